import re
from typing import get_args

import httpx

from domain.access import Role
from tests.support.bank import ok, refused
from tests.support.server import client

OVERSEERS = {"compliance", "auditor"}
NOTIFIERS = {"originator", "compliance"}


def test_nothing_but_health_checks_and_docs_is_open(bank):
    paths = ok(bank.admin.get("/openapi.json"))["paths"]
    with httpx.Client(base_url=bank.url, trust_env=False) as stranger:
        opened = {
            path
            for path, methods in paths.items()
            for method in methods
            for headers in ({}, {"Authorization": "Bearer lg_0_0"})
            if stranger.request(method, re.sub("{.*?}", "1", path), headers=headers).status_code
            != 401
        }
    assert opened == {"/healthz", "/readyz"}


def test_each_role_may_do_only_its_own_work(bank):
    decided = bank.decide()["decision_id"]
    key = {"principal": "p", "roles": ["auditor"]}
    for method, path, body, roles in [
        ("POST", "/decide", bank.application(), {"originator"}),
        ("GET", "/decisions", None, {"originator", "reviewer", *OVERSEERS}),
        ("GET", f"/decisions/{decided}", None, {"originator", "reviewer", *OVERSEERS}),
        ("POST", "/replay", {"decision_id": decided}, OVERSEERS),
        ("POST", "/replay/all", {}, OVERSEERS),
        ("POST", "/versions", {}, {"modeller"}),
        ("GET", f"/versions/{bank.live}/file", None, {"reviewer", "modeller", *OVERSEERS}),
        ("POST", f"/versions/{bank.live}/approve", None, {"compliance"}),
        ("POST", f"/versions/{bank.live}/withdraw", None, {"compliance"}),
        ("GET", f"/decisions/{decided}/proof", None, {"originator", "reviewer", *OVERSEERS}),
        ("GET", "/decisions/counts", None, {"originator", "reviewer", *OVERSEERS}),
        ("GET", "/decisions/export", None, OVERSEERS),
        ("POST", "/decide/batch", {}, {"originator"}),
        ("POST", "/simulate", bank.application(), {"reviewer", "modeller", "compliance"}),
        ("GET", f"/decisions/{decided}/explanation", None, {"originator", "reviewer", *OVERSEERS}),
        ("GET", f"/decisions/{decided}/contradictions", None, {"reviewer", *OVERSEERS}),
        ("GET", "/models", None, {"originator", "reviewer", "modeller", *OVERSEERS}),
        ("GET", "/applications/A-1", None, {"originator", "reviewer", *OVERSEERS}),
        ("GET", "/queues/due", None, {"originator", "reviewer", *OVERSEERS}),
        ("POST", f"/decisions/{decided}/reviews", {"action": "decline"}, {"reviewer"}),
        ("GET", f"/decisions/{decided}/reviews", None, {"reviewer", *OVERSEERS}),
        ("POST", f"/decisions/{decided}/notices", {"name": "N", "address": "A"}, NOTIFIERS),
        ("POST", f"/decisions/{decided}/notices/sent", {"channel": "post"}, NOTIFIERS),
        ("POST", f"/decisions/{decided}/reconsider", {}, {"compliance"}),
        ("GET", f"/decisions/{decided}/dossier", None, OVERSEERS),
        ("POST", "/applicants/export", {"decision_id": decided}, {"compliance"}),
        ("POST", f"/versions/{bank.live}/backtest", {}, {"modeller", "compliance"}),
        ("POST", f"/versions/{bank.live}/shadow/start", None, {"modeller", "compliance"}),
        ("GET", "/monitoring/stability", None, {"modeller", *OVERSEERS}),
        ("GET", "/monitoring/performance", None, {"modeller", *OVERSEERS}),
        ("GET", "/monitoring/metrics", None, {"modeller", *OVERSEERS}),
        ("GET", "/monitoring/fairness", None, OVERSEERS),
        ("POST", "/monitoring/outcomes", {"items": []}, {"modeller", "compliance"}),
        ("POST", "/monitoring/protected", {"items": []}, {"compliance"}),
        ("GET", "/monitoring/training-set", None, {"modeller", "compliance"}),
        ("GET", "/log/checkpoint", None, set(get_args(Role))),
        ("GET", "/log/acts", None, OVERSEERS),
        ("GET", "/log/export", None, OVERSEERS),
        ("POST", "/log/check", {}, OVERSEERS),
        ("POST", "/log/keys/rotate", None, {"admin"}),
        ("GET", "/holds", None, OVERSEERS),
        ("POST", "/holds", {"matter": "M"}, {"compliance"}),
        ("POST", "/holds/0/release", None, {"compliance"}),
        ("POST", "/erasures", {"decision_id": decided}, {"compliance"}),
        ("POST", "/purge", {}, {"compliance"}),
        ("GET", "/keys", None, {"admin", *OVERSEERS}),
        ("POST", "/keys", key, {"admin"}),
        ("POST", "/keys/0/revoke", None, {"admin"}),
    ]:
        statuses = {r: bank.as_(r).request(method, path, json=body) for r in get_args(Role)}
        assert {r for r, answer in statuses.items() if answer.status_code != 403} == roles, path


def test_an_originator_reads_only_its_own_decisions(bank):
    decided, other = bank.decide()["decision_id"], bank.as_("other", "originator")
    refused(other.get(f"/decisions/{decided}"), 404)
    for part in ("proof", "status", "notices", "explanation"):
        refused(other.get(f"/decisions/{decided}/{part}"), 404)
    refused(other.post(f"/decisions/{decided}/notices", json={"name": "N", "address": "A"}), 404)
    refused(other.get("/applications/A-1"), 404)
    assert ok(other.get("/queues/due"))["items"] == []
    assert ok(other.get("/decisions"))["items"] == []
    refused(other.get("/decisions", params={"actor": "originator"}), 403)


def test_a_key_is_stored_hashed_and_stops_working_when_revoked(bank):
    made = ok(bank.admin.post("/keys", json={"principal": "los", "roles": ["originator"]}))
    los, application = client(bank.url, made["key"]), bank.application()
    ok(los.post("/decide", json=application))
    stored = bank.sql(
        "SELECT k::text FROM api_keys k UNION SELECT encode(payload, 'escape') FROM payloads"
    )
    assert made["key"].split("_")[-1] not in str(stored)
    ok(bank.admin.post(f"/keys/{made['id']}/revoke"))
    refused(los.post("/decide", json=application), 401)
    refused(los.get("/decisions"), 401)


def test_the_last_admin_key_cannot_be_revoked(empty_bank):
    [only] = ok(empty_bank.admin.get("/keys"))["items"]
    refused(empty_bank.admin.post(f"/keys/{only['id']}/revoke"), 409, "last_admin")
