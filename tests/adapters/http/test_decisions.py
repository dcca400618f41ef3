from tests.support import loans
from tests.support.bank import ok, refused


def found(bank, **query):
    ids, cursor = [], ""
    while cursor is not None:
        page = ok(bank.auditor.get("/decisions", params={**query, "limit": 7, "cursor": cursor}))
        ids += [item["decision_id"] for item in page["items"]]
        cursor = page["next_cursor"]
    return ids


def test_filters_and_paging_agree_with_a_scan(bank):
    people = loans.applicants(60)
    made = [bank.decide(each, applicant_ref=f"P{at % 9}") for at, each in enumerate(people[:30])]
    newer = bank.publish(loans.version(policy={"approve_at": 520}))
    made += [bank.decide(each) for each in people[30:]]
    start, end = made[10]["decided_at"], made[40]["decided_at"]
    for query, wanted in [
        ({}, lambda d: True),
        ({"application_id": "A-7"}, lambda d: d["application_id"] == "A-7"),
        ({"applicant_ref": "P3"}, lambda d: d["applicant_ref"] == "P3"),
        ({"outcome": "decline"}, lambda d: d["outcome"] == "decline"),
        ({"model_version": newer}, lambda d: d["model_version"] == newer),
        ({"reason": "DEBT"}, lambda d: "DEBT" in [r["code"] for r in d["reasons"]]),
        ({"min_score": 500, "max_score": 530}, lambda d: 500 <= (d["score"] or 0) <= 530),
        ({"from": start, "to": end}, lambda d: start <= d["decided_at"] < end),
    ]:
        expected = [each["decision_id"] for each in reversed(made) if wanted(each)]
        assert expected
        assert found(bank, **query) == expected, query


def test_a_misspelt_or_invalid_filter_is_refused(bank):
    response = bank.auditor.get("/decisions?outcom=decline&from=May&limit=0&reason=a&reason=b")
    assert refused(response, 422).keys() == {"outcom", "from", "limit", "reason"}


def test_a_decision_is_read_back_as_it_was_answered(bank):
    answer = bank.decide()
    assert ok(bank.reviewer.get(f"/decisions/{answer['decision_id']}")) == answer
    refused(bank.reviewer.get("/decisions/nonsense"), 404)
