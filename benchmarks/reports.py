"""Monitoring, over a log whose decisions all fall in one month."""

import random
import time

from tests.support.postgres import sql
from tests.support.server import client


def load_everyone(server, demo, after):
    """An outcome for each approval, and a group for each decision. Returns the last id."""
    officer, draw = client(server.url, demo.keys["compliance"]), random.Random(0).random
    page = "SELECT id::text, outcome, at::date::text FROM decisions WHERE id > %s ORDER BY id"
    while rows := sql(demo.database_url, f"{page} LIMIT 1000", after):
        outcomes = [
            {"decision_id": each, "bad": draw() < 0.25, "observed_on": day}
            for each, outcome, day in rows
            if outcome == "approve"
        ]
        groups = [
            {"decision_id": each, "attributes": {"group": "AABC"[int(draw() * 4)]}}
            for each, _, _ in rows
        ]
        for path, items in [("outcomes", outcomes), ("protected", groups)]:
            officer.post(f"/monitoring/{path}", json={"items": items}).raise_for_status()
        after = rows[-1][0]
    return after


def time_reports(server, demo):
    officer, figures = client(server.url, demo.keys["compliance"]), {}
    for name in ("stability", "performance?months=0", "fairness?months=0"):
        started = time.perf_counter()
        officer.get(f"/monitoring/{name}").raise_for_status()
        figures[f"{name.partition('?')[0]}, s"] = f"{time.perf_counter() - started:.2f}"
    return figures
