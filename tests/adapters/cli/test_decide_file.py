import csv
import json

import pytest

from adapters.cli.client import Client
from domain.errors import UnavailableError
from tests.support import loans
from tests.support.bank import ok, refused
from tests.support.cli import lendglass


def test_each_application_of_a_batch_gets_the_answer_that_it_would_get_alone(bank):
    good, wrong = bank.application(), bank.application(loans.POOR | {"housing": "castle"})
    keyed = bank.application(idempotency_key="K")
    batch = [
        good,
        wrong,
        7,
        good,
        keyed,
        keyed | {"application_id": "B"},
        good | {"idempotency_key": 1},
    ]
    results = ok(bank.originator.post("/decide/batch", json={"applications": batch}))["results"]
    codes = [each["error"] and each["error"]["code"] for each in results]
    assert codes == [None, "invalid", "invalid", None, None, "idempotency_key_reused", "invalid"]
    assert (
        results[0]["decision"]
        == results[3]["decision"]
        == ok(bank.originator.post("/decide", json=good))
    )
    assert results[1]["error"] == bank.originator.post("/decide", json=wrong).json()
    assert bank.count("decisions") == 2
    assert "applications" in refused(
        bank.originator.post("/decide/batch", json={"applications": [{}] * 1001}), 422
    )


@pytest.fixture
def run(bank, here):
    def run_file(expect=0):
        options = ["--id", "id", "--out", "out.csv", "--answers", "answers.jsonl"]
        return lendglass(
            "decide", "data.csv", *options, bank=bank, role="originator", expect=expect
        )

    return run_file


def results(here):
    with (here / "out.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_file_is_resumed_after_a_lost_answer_and_after_a_correction(bank, here, run, monkeypatch):
    (here / "data.csv").write_text(loans.csv_text(700) + "=X,100,high,0,30,own,1\nshort,1\n")
    send, calls = Client.send, []

    def losing_the_second_answer(client, method, path, **request):
        calls.append(answer := send(client, method, path, **request))
        if len(calls) == 3:
            raise UnavailableError("No answer.")
        return answer

    monkeypatch.setattr(Client, "send", losing_the_second_answer)
    assert "Stopped after 500 rows" in run(expect=3).err
    bank.days_ahead = 3
    assert "Decided 700 of 702" in run().err
    *decided, mistyped, short = results(here)
    wanted = loans.decide(loans.version(), *loans.applicants(700, seed=0))
    assert [(row["outcome"], row["score"] and float(row["score"])) for row in decided] == [
        (each.outcome, each.score or "") for each in wanted
    ]
    assert (mistyped["application_id"], mistyped["error"][:29]) == (
        "'=X",
        "line 702: features.debt_ratio",
    )
    assert short["error"].startswith("line 703: has 2 cells")

    (here / "data.csv").write_text(loans.csv_text(700) + "=X,100,0.5,0,30,own,1\n")
    run()
    assert (results(here)[:700], bank.count("decisions")) == (decided, 701)
    answers = (here / "answers.jsonl").read_text().splitlines()
    (here / "answers.jsonl").write_text(answers[-1])
    assert json.loads(answers[-1])["application_id"] == "=X"
    lendglass("audit", "prove", "--receipts", "answers.jsonl", bank=bank, role="originator")


def test_answers_can_be_asked_for_on_a_second_run(here, run):
    (here / "data.csv").write_text(loans.csv_text(3))
    (here / "out.csv").write_text("from a run without --answers")
    run()
    assert len((here / "answers.jsonl").read_text().splitlines()) == len(results(here)) == 3


def test_the_table_and_the_answers_cannot_share_a_new_file(bank, here):
    (here / "data.csv").write_text(loans.csv_text(3))
    options = ["--id", "id", "--out", "both", "--answers", here / "both"]
    result = lendglass("decide", "data.csv", *options, bank=bank, role="originator", expect=2)
    assert "different files" in result.err
    assert bank.count("decisions") == 0
