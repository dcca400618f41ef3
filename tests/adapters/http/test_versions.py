import hashlib

import pytest

from tests.support import loans
from tests.support.bank import ok, refused, running_bank
from tests.support.server import client


def submit(bank, body):
    return ok(bank.modeller.post("/versions", content=body))["id"]


def try_pinned(bank, version):
    return bank.originator.post("/decide", json=bank.application(model_version=version))


def test_a_version_is_addressed_by_its_hash_and_comes_back_unchanged(bank):
    assert bank.live == hashlib.sha256(loans.version()).hexdigest()
    assert bank.auditor.get(f"/versions/{bank.live}/file").content == loans.version()
    history = ok(bank.auditor.get(f"/versions/{bank.live}"))["history"]
    assert [(event["action"], event["actor"]) for event in history] == [
        ("submitted", "modeller"),
        ("approved", "compliance"),
        ("activated", "compliance"),
    ]


def test_an_author_cannot_approve_with_any_of_their_keys(empty_bank):
    version = submit(empty_bank, loans.version())
    response = empty_bank.as_("modeller", "compliance").post(f"/versions/{version}/approve")
    refused(response, 403, "author_cannot_approve")


def test_an_unapproved_version_never_decides(empty_bank):
    bank = empty_bank
    version = submit(bank, loans.version())
    refused(bank.compliance.post(f"/versions/{version}/activate"), 409, "version_not_approved")
    refused(try_pinned(bank, version), 409, "version_not_approved")
    refused(try_pinned(bank, None), 409, "no_live_model")


@pytest.mark.parametrize("code", ["DEBT", "NO_INCOME", "MANY_LATE"])
def test_a_version_that_lacks_a_reason_text_cannot_be_approved(empty_bank, code):
    texts = loans.spec().reasons.texts | {code: " "}
    version = submit(empty_bank, loans.version(reasons={"texts": texts}))
    faults = refused(empty_bank.compliance.post(f"/versions/{version}/approve"), 422)
    assert list(faults) == [f"reasons.texts.{code}"]


def test_activation_pinning_and_rolling_back(bank):
    stricter = bank.publish(loans.version(policy={"approve_at": 520}))
    assert bank.decide()["model_version"] == stricter
    assert bank.decide(model_version=bank.live)["threshold"] == 510
    ok(bank.compliance.post(f"/versions/{bank.live}/activate"))
    assert bank.decide()["model_version"] == bank.live


def test_a_withdrawn_version_stops_deciding_on_every_server_and_still_replays(bank):
    with running_bank(bank.database, bank.folder) as second:
        elsewhere = client(second.url, bank.key("originator"))
        decision = ok(elsewhere.post("/decide", json=bank.application()))
        ok(bank.compliance.post(f"/versions/{bank.live}/withdraw"))
        refused(elsewhere.post("/decide", json=bank.application()), 409, "no_live_model")
    refused(try_pinned(bank, bank.live), 409, "version_withdrawn")
    refused(bank.compliance.post(f"/versions/{bank.live}/activate"), 409, "version_withdrawn")
    assert bank.replay(decision)["status"] == "match"


def test_with_two_models_live_a_request_must_name_one(bank):
    cards = bank.publish(loans.version(name="cards"))
    assert "cards, loans" in refused(try_pinned(bank, None), 422)["model"]
    assert bank.decide(model="cards")["model_version"] == cards
    assert bank.decide(model="loans")["model_version"] == bank.live


def test_openapi_shows_the_live_fields_and_an_example_that_works(bank):
    document = ok(bank.originator.get("/openapi.json"))
    features = document["components"]["schemas"]["Application"]["properties"]["features"]
    assert features["required"] == list(loans.GOOD)
    body = document["paths"]["/decide"]["post"]["requestBody"]["content"]["application/json"]
    assert ok(bank.originator.post("/decide", json=body["examples"]["loans"]["value"]))["outcome"]
