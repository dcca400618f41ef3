"""kill -9 under load, on the real HELOC applicants."""

import csv
import json
import os
import subprocess
from functools import partial

import psutil

from tests.support.load import drive
from tests.support.postgres import sql
from tests.support.server import LENDGLASS, Demo


def test_no_answered_decision_is_lost_and_every_one_replays(tmp_path, heloc_file):
    with heloc_file.open() as file:
        rows = [
            {name: int(cell) for name, cell in row.items() if name != "RiskPerformance"}
            for row in csv.DictReader(file)
        ]
    bodies = [
        json.dumps({"application_id": f"H-{at}", "features": row}).encode()
        for at, row in enumerate(rows)
    ]
    answered = {}

    def load(demo, victims=(), after=None):
        def on_answer(status, body):
            if status == 200:
                application = json.loads(body)["application_id"]
                assert answered.setdefault(application, body) == body
            if len(answered) == after:
                for victim in list(victims):
                    victims.remove(victim)
                    victim.kill()

        key = demo.keys["originator"]
        return drive(demo.port, key, bodies, connections=32, seconds=300, on_answer=on_answer)

    # First the service alone, and then the database with it.
    for after, with_database in [(2_000, False), (5_000, True)]:
        with Demo(tmp_path, "--data", heloc_file) as demo:
            service = psutil.Process(demo.process.pid)
            load(demo, [service, *(service.children(True) if with_database else [])], after)
            assert after <= len(answered) < len(rows)
    with Demo(tmp_path, "--data", heloc_file) as demo:
        stored = sql(demo.database_url, "SELECT id::text FROM decisions")
        assert {(json.loads(body)["decision_id"],) for body in answered.values()} <= set(stored)
        assert load(demo).statuses == {200: len(rows)}
        settings = {"LENDGLASS_URL": demo.url, "LENDGLASS_KEY": demo.keys["auditor"]}
        run = partial(subprocess.check_output, env=os.environ | settings)
        report = run([LENDGLASS, "replay", "--all", "--json"])
        run([LENDGLASS, "audit", "check"])
        run([LENDGLASS, "audit", "export", "--out", tmp_path / "bundle"])
    (tmp_path / "answers").write_bytes(b"\n".join(answered.values()))
    run([LENDGLASS, "audit", "verify", tmp_path / "bundle", "--receipts", tmp_path / "answers"])
    assert json.loads(report)["counts"] == {"match": len(rows) + 1}  # The demo made one itself.
    decisions = [json.loads(body) for body in answered.values()]
    assert all(bool(each["reasons"]) == (each["outcome"] != "approve") for each in decisions)
    unscored = [each["reasons"] for each in decisions if each["score"] is None]
    assert [[reason["code"] for reason in own] for own in unscored] == [["NO_CREDIT_FILE"]] * 588
