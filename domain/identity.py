"""From the claims of an identity provider's token to a caller."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field

from domain.access import Caller, Role
from domain.errors import Fault, InvalidError, UnauthenticatedError
from domain.shape import Line, Principal, read, refuse, shape

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@shape
class ConsoleClient:
    client_id: Line
    url: Line
    """Where people reach the service. The provider must allow URL/console/sso/callback."""
    scopes: Line = "openid email"
    session_minutes: Annotated[int, Field(ge=1, le=480)] = 60
    """Someone whom the provider removes keeps their session for this long at most."""


@shape
class _Named:
    principal: Principal


@shape
class IdentitySettings:
    issuer: Line
    audience: Line | None = None
    """Of the bearer tokens that the API accepts. Without one, it accepts none."""
    console: ConsoleClient | None = None
    principal_claim: Line = "email"
    roles_claim: Line = "roles"
    """Its name, or a path with dots."""
    roles: dict[Role, tuple[Line, ...]]
    """For each role, the values of that claim which grant it."""

    def __post_init__(self) -> None:
        refuse(self._faults())

    def _faults(self) -> Iterator[Fault]:
        urls = {"issuer": self.issuer} | ({"console.url": self.console.url} if self.console else {})
        for name, url in urls.items():
            if not is_private_channel(url):
                yield Fault(name, "must begin with https://")
        if not (self.audience or self.console):
            yield Fault("audience", "is required, unless there is a [console] table")

    def caller_of(self, claims: Mapping[str, Any]) -> Caller:
        """A token that names no person is a system's, and may only originate.

        Otherwise one person could be two principals, and approve their own version.
        """
        given = _claim(claims, self.roles_claim)
        held = given.split() if isinstance(given, str) else given if isinstance(given, list) else []
        roles = [role for role, values in self.roles.items() if any(v in held for v in values)]
        if self.principal_claim == "email" and claims.get("email_verified") in (False, "false"):
            raise UnauthenticatedError("The identity provider has not verified this address.")
        if (name := _claim(claims, self.principal_claim)) is None:
            name, roles = claims["sub"], [role for role in roles if role == "originator"]
        try:
            lowered = name.lower() if isinstance(name, str) and name.isascii() else name
            principal = read(_Named, {"principal": lowered}, "token").principal
        except InvalidError as error:
            raise UnauthenticatedError("The token's name cannot be used.", error.faults) from None
        if not roles:
            raise UnauthenticatedError(
                f"The token grants no role. It needs the claims {self.principal_claim} and "
                f"{self.roles_claim}."
            )
        return Caller(principal, tuple(sorted(roles)), b"")


def is_private_channel(url: str) -> bool:
    parts = urlsplit(url)
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)


def _claim(claims: Mapping[str, Any], path: str) -> Any:
    """A name may itself have dots, as one that is a URL does."""
    first, _, rest = path.partition(".")
    if path in claims or not isinstance(claims.get(first), dict):
        return claims.get(path)
    return _claim(claims[first], rest)
