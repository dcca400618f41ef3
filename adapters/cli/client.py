"""Talks to a running service, so that each act has an actor."""

import os
from typing import TYPE_CHECKING, Any, Self

from adapters.cli.options import DEFAULT_PORT
from domain.errors import Fault, InvalidError, LendglassError, UnavailableError

if TYPE_CHECKING:
    import httpx


class Client:
    def __init__(self, url: str, key: str) -> None:
        import httpx

        if not url.startswith(("http://", "https://")):
            raise InvalidError("LENDGLASS_URL must begin with http:// or https://.")
        if not (key.isascii() and key.isprintable()):
            raise InvalidError("LENDGLASS_KEY is not a key.")
        self._url = url
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=300,
            # A proxy in the environment must not be handed the key of a plain, local service.
            trust_env=url.startswith("https://"),
        )

    @classmethod
    def from_environment(cls) -> Self:
        if not (key := os.environ.get("LENDGLASS_KEY", "").strip()):
            raise InvalidError(
                "Set LENDGLASS_KEY to your API key, and LENDGLASS_URL to the service."
            )
        return cls(os.environ.get("LENDGLASS_URL") or f"http://127.0.0.1:{DEFAULT_PORT}", key)

    def get(self, path: str, **query: Any) -> Any:
        return self.send("GET", path, params=query).json()

    def post(self, path: str, body: object = None) -> Any:
        return self.send("POST", path, json=body).json()

    def send(self, method: str, path: str, **request: Any) -> "httpx.Response":
        import httpx

        try:
            response = self._http.request(method, path, **request)
        except httpx.TransportError as error:
            raise UnavailableError(f"No answer from {self._url}: {error}") from None
        if not response.is_success:
            raise _refusal(response)
        return response


def _refusal(response: "httpx.Response") -> LendglassError:
    kind = UnavailableError if response.status_code >= 500 else LendglassError
    if response.headers.get("content-type") != "application/problem+json":
        return kind(f"{response.url} answered {response.status_code}. Is it Lendglass?")
    problem = response.json()
    return kind(problem["detail"], [Fault(**each) for each in problem["errors"]], problem["code"])
