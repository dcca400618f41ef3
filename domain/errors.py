"""Every refusal. The adapters map each kind once, to HTTP and to exit codes."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """One thing wrong with one field."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class LendglassError(Exception):
    """`code` is stable and meant for programs; the message is meant for people."""

    code = "error"

    def __init__(self, message: str, faults: Iterable[Fault] = (), code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.faults = tuple(faults)
        self.code = code or self.code

    def __str__(self) -> str:
        return "\n  ".join([self.message, *map(str, self.faults)])


class MalformedError(LendglassError):
    code = "malformed"


class InvalidError(LendglassError):
    code = "invalid"


class TooLargeError(LendglassError):
    code = "too_large"


class UnauthenticatedError(LendglassError):
    code = "unauthenticated"


class ForbiddenError(LendglassError):
    code = "forbidden"


class NotFoundError(LendglassError):
    code = "not_found"


class ConflictError(LendglassError):
    code = "conflict"


class ErasedError(LendglassError):
    code = "erased"


class TamperedError(LendglassError):
    """Something stored no longer agrees with its hash."""

    code = "tampered"


class UnavailableError(LendglassError):
    """Something that Lendglass depends on is down. The same call may succeed later."""

    code = "unavailable"
