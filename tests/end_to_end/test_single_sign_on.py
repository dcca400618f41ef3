"""Against oidc-provider-mock, on loopback."""

import re
from datetime import timedelta
from uuid import uuid4

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from oidc_provider_mock import run_server_in_thread

from domain.identity import ConsoleClient, IdentitySettings
from tests.support import loans
from tests.support.bank import ok, refused, running_bank
from tests.support.cli import lendglass
from tests.support.server import client, free_port

ROLES = {"compliance": ("credit-officers",), "originator": ("origination",)}
OFFICER = {"email": "Officer@Bank.example", "access": {"groups": ["credit-officers", "admin"]}}


@pytest.fixture
def issuer(request, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setenv("no_proxy", "*")
    lifetime = getattr(request, "param", timedelta(hours=1))
    with run_server_in_thread(require_nonce=True, access_token_max_age=lifetime) as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def bank(database, tmp_path, issuer):
    port = free_port()
    identity = IdentitySettings(
        issuer=issuer,
        audience="api",
        console=ConsoleClient(client_id="console", url=f"http://127.0.0.1:{port}"),
        roles_claim="access.groups",
        roles=ROLES,
    )
    with running_bank(database, tmp_path, port=port, identity=identity, client_secret="s") as made:
        made.publish(loans.version())
        yield made


def authorise(url, claims):
    """Where the provider sends the browser back to."""
    httpx.put(httpx.URL(url).join("/users/s-1"), json=claims).raise_for_status()
    return httpx.post(url, data={"sub": "s-1"}).headers["location"]


def token(issuer, claims, audience="api"):
    asked = {"client_id": audience, "redirect_uri": "http://localhost/", "response_type": "code"}
    url = httpx.URL(
        f"{issuer}/oauth2/authorize", params=asked | {"scope": "openid email", "nonce": uuid4()}
    )
    code = httpx.URL(authorise(url, claims)).params["code"]
    form = {"grant_type": "authorization_code", "code": code, "redirect_uri": asked["redirect_uri"]}
    return httpx.post(f"{issuer}/oauth2/token", data=form, auth=(audience, "s")).json()["id_token"]


def test_a_person_signs_in_and_cannot_approve_what_their_key_submitted(bank, issuer):
    author = bank.as_("officer@bank.example", "modeller")
    version = ok(author.post("/versions", content=loans.version(description="Own")))["id"]
    with httpx.Client(base_url=bank.url) as browser:
        door = browser.get(f"/console/models/{version}", follow_redirects=True).text
        away = browser.get(re.search('href="(/console/sso.*?)"', door)[1]).headers["location"]
        back = authorise(away, OFFICER)
        assert httpx.get(back).status_code == 403  # In another browser.
        assert browser.get(back.replace("state=", "state=x")).status_code == 403
        page = browser.get(back, follow_redirects=True).text
        assert "someone else must approve it" in page
        assert re.search('class="roles">compliance<', page)
        bank.days_ahead = 0.05
        assert browser.get("/console/models").status_code == 303
    same_person = client(bank.url, token(issuer, OFFICER))
    refused(same_person.post(f"/versions/{version}/approve"), 403, "author_cannot_approve")


def test_a_systems_token_decides_and_can_hold_no_other_role(bank, issuer):
    system = client(
        bank.url, token(issuer, {"access": {"groups": ["origination", "credit-officers"]}})
    )
    for _ in range(2):
        assert ok(system.post("/decide", json=bank.application()))["caller"] == "s-1"
    refused(system.get("/log/acts"), 403)


def test_only_the_providers_own_tokens_for_this_audience_are_taken(bank, issuer):
    good = token(issuer, OFFICER)
    claims, header = (
        jwt.decode(good, options={"verify_signature": False}),
        jwt.get_unverified_header(good),
    )
    named = {k: v for k, v in header.items() if k == "kid"}
    ok(client(bank.url, good).get("/versions"))
    for bad in [
        token(issuer, OFFICER, "console"),
        token(issuer, OFFICER | {"email_verified": False}),
        token(issuer, OFFICER | {"access": {"groups": ["admin", "compliance"]}}),
        jwt.encode(
            claims, jwt.Key.load(rsa.generate_private_key(65537, 2048), "RS256"), "RS256", named
        ),
        jwt.encode(claims, None, "none", named),
        jwt.encode(claims, jwt.Key.load("a" * 32, "HS256"), "HS256", named),
        "not.a.token",
    ]:
        refused(client(bank.url, bad).get("/versions"), 401)


@pytest.mark.parametrize("issuer", [timedelta(minutes=-5)], indirect=True)
def test_an_expired_token_is_refused(bank, issuer):
    assert "expired" in client(bank.url, token(issuer, OFFICER)).get("/versions").text


def test_without_the_provider_tokens_wait_and_keys_work(database, tmp_path):
    identity = IdentitySettings(issuer=f"http://127.0.0.1:{free_port()}", audience="a", roles=ROLES)
    with running_bank(database, tmp_path, identity=identity) as bank:
        refused(client(bank.url, jwt.encode({}, None, "none")).get("/versions"), 503)
        ok(bank.auditor.get("/versions"))


def test_a_provider_without_https_is_refused(tmp_path):
    (file := tmp_path / "identity.toml").write_text(
        'issuer = "http://login.example"\naudience = "a"\nroles.auditor = ["x"]'
    )
    assert "issuer: must begin with https" in lendglass("serve", "--identity", file, expect=2).err
