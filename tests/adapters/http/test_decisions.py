import csv
import io
import json
from collections import Counter
from unittest.mock import ANY

from domain import limits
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
    response = bank.auditor.get("/decisions?applicant_ref=&outcome=&outcom=")
    assert refused(response, 422).keys() == {"applicant_ref", "outcom"}


def test_a_decision_is_read_back_as_it_was_answered(bank):
    answer = bank.decide()
    assert ok(bank.reviewer.get(f"/decisions/{answer['decision_id']}")) == answer
    refused(bank.reviewer.get("/decisions/nonsense"), 404)


def test_counts_agree_with_a_scan(bank):
    made = []
    for at, person in enumerate(loans.applicants(60)):
        bank.days_ahead = at
        made.append(bank.decide(person))
    for by, keys in {
        "month,outcome": lambda d: [(d["decided_at"][:7], d["outcome"])],
        "day,actor": lambda d: [(d["decided_at"][:10], d["caller"])],
        "score": lambda d: [(d["score"] and d["score"] // 10 * 10,)],
        "reason,model_version": lambda d: [(r["code"], bank.live) for r in d["reasons"]],
        "": lambda d: [()],
    }.items():
        groups = ok(bank.auditor.get("/decisions/counts", params={"by": by}))["items"]
        counted = {tuple(group.values())[:-1]: group["count"] for group in groups}
        assert counted == Counter(key for each in made for key in keys(each)), by
    assert ok(bank.as_("other", "originator").get("/decisions/counts"))["items"] == [{"count": 0}]


def test_exports_hold_every_match_and_no_formula(bank, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_SIZE", 2)
    bank.decide(loans.GOOD)
    names = ["=1+1", "@SUM(A1)", 'a,"b";c', "Zoë", "-2"]
    made = [bank.decide(loans.POOR | {"months_on_file": -9}, application_id=name) for name in names]
    query = {"outcome": "decline", "from": made[0]["decided_at"][:10]}
    lines = bank.auditor.get("/decisions/export", params=query | {"format": "jsonl"}).text
    records = [json.loads(line) | {"receipt": ANY} for line in lines.splitlines()]
    assert records == made[::-1]
    rows = list(
        csv.DictReader(io.StringIO(bank.auditor.get("/decisions/export", params=query).text))
    )
    assert [row["application_id"] for row in rows[::-1]] == [
        "'=1+1",
        "'@SUM(A1)",
        *names[2:4],
        "'-2",
    ]
    assert (rows[0]["features.months_on_file"], rows[0]["reason_texts"]) == ("-9", "No credit file")
