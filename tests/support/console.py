"""The console without a browser."""

import re

import httpx


class SignedIn(httpx.Client):
    form_token = ""

    def submit(self, path, **fields):
        return self.post(f"/console{path}", data={"form_token": self.form_token, **fields})


def signed_in(url, key):
    client = SignedIn(base_url=url, trust_env=False, timeout=120)
    page = client.post("/console/sign-in", data={"key": key}, follow_redirects=True)
    client.form_token = re.search(r'name="form_token" value="(\w+)"', page.text)[1]
    return client
