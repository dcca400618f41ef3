import httpx

from tests.support.bank import ok
from tests.support.console import signed_in


def is_in(client):
    return client.get("/console/decisions").status_code == 200


def test_the_cookie_is_guarded_and_is_no_key(bank):
    with httpx.Client(base_url=bank.url, trust_env=False) as client:
        form = {"key": bank.key("auditor"), "next": "https://elsewhere.example"}
        answer = client.post("/console/sign-in", data=form)
        cookie = answer.headers["set-cookie"]
        assert all(each in cookie for each in ("HttpOnly", "SameSite=lax", "Max-Age=28800"))
        assert answer.headers["location"] == "/console/"
        page = client.get("/console/decisions")
        assert "default-src 'none'" in page.headers["content-security-policy"]
        as_key = {"Authorization": f"Bearer {answer.cookies['lendglass_session']}"}
        assert client.get("/decisions", headers=as_key).status_code == 401
        remote = client.post("/console/sign-in", data=form, headers={"Host": "credit.example"})
        assert "Secure" in remote.headers["set-cookie"]
        assert client.post("/console/sign-in", data={"key": "lg_0_0"}).status_code == 401


def test_a_session_ends_with_its_key_its_time_or_a_sign_out(bank):
    made = ok(bank.admin.post("/keys", json={"principal": "p", "roles": ["auditor"]}))
    revoked = signed_in(bank.url, made["key"])
    left, expired = (signed_in(bank.url, bank.key("auditor")) for _ in range(2))
    assert all(map(is_in, (revoked, left, expired)))
    ok(bank.admin.post(f"/keys/{made['id']}/revoke"))
    stolen = dict(left.cookies)
    left.submit("/sign-out")
    left.cookies = stolen
    assert list(map(is_in, (revoked, left, expired))) == [False, False, True]
    bank.days_ahead = 0.34
    assert not is_in(expired)


def test_a_form_needs_its_own_sessions_token(bank):
    officer, other = (signed_in(bank.url, bank.key("compliance")) for _ in range(2))
    for token in ("", other.form_token, "é"):
        assert officer.submit("/audit/holds", matter="M", form_token=token).status_code == 403
    assert ok(bank.auditor.get("/holds"))["items"] == []
    assert officer.submit("/audit/holds", matter="M").status_code == 303
    officer.headers["Sec-Fetch-Site"] = "cross-site"
    assert officer.submit("/sign-in", key=bank.key("auditor")).status_code == 403
