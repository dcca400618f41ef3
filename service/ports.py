"""What the use cases need from outside."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from domain.access import Caller, KeyRecord
from domain.audit.entry import Entry, StoredEntry
from domain.lifecycle import Event, VersionRecord
from domain.record import Decision
from service.query import DecisionFilter


class Stamp(NamedTuple):
    """The time, id and randomness of one new entry. Ids sort by time."""

    id: str
    at: str
    salt: bytes


class Claim(NamedTuple):
    """What makes two requests the same one. Both are hashes that include the principal."""

    content: bytes
    idempotency_key: bytes | None


class NewDecision(NamedTuple):
    entry: Entry
    decision: Decision
    claim: Claim


class Earlier(NamedTuple):
    """The stored decision that a claim belongs to."""

    content: bytes
    entry: StoredEntry


class Log(Protocol):
    def append(self, new: Sequence[Entry]) -> None: ...


class Decisions(Protocol):
    def claim(self, claims: Sequence[Claim], since: str) -> tuple[str, dict[Claim, Earlier]]:
        """Hold the claims and the catalog until commit, waiting for any other holder of a claim.

        Returns the catalog's revision, and the decisions already made: under the idempotency key
        at any time or, for a claim without one, on the same content after `since`.
        """

    def add(self, new: Sequence[NewDecision]) -> None: ...

    def get(self, decision_id: str) -> StoredEntry | None: ...

    def find(self, wanted: DecisionFilter, before: str | None, limit: int) -> list[StoredEntry]:
        """Newest first."""

    def walk(self, after: str | None, limit: int) -> list[StoredEntry]:
        """Every decision entry in id order, whatever has become of its other rows."""


class Versions(Protocol):
    def add(self, version_id: str, model: str, synthetic: bool, body: bytes) -> None:
        """Does nothing if the version is there."""

    def add_event(self, version_id: str, entry_id: str, event: Event) -> None: ...

    def body(self, version_id: str) -> bytes | None: ...

    def all(self) -> list[VersionRecord]:
        """In the order of submission."""


class Keys(Protocol):
    def add(self, key: KeyRecord, digest: bytes) -> None: ...

    def revoke(self, key_id: str, at: str) -> None: ...

    def all(self) -> list[KeyRecord]: ...

    def callers(self) -> dict[bytes, Caller]:
        """The keys in force, by digest."""


class Revisions(Protocol):
    """The catalog is the keys and the versions' statuses. Each change gives it a new revision."""

    def current(self) -> str: ...

    def advance(self) -> None:
        """Wait for the decisions in flight, and hold off new ones until commit."""


class Transaction(Protocol):
    @property
    def log(self) -> Log: ...
    @property
    def decisions(self) -> Decisions: ...
    @property
    def versions(self) -> Versions: ...
    @property
    def keys(self) -> Keys: ...
    @property
    def revisions(self) -> Revisions: ...


class Store(Protocol):
    def transaction(self) -> AbstractContextManager[Transaction]:
        """Commits durably on leaving, or raises. `UnavailableError` if the database is down."""
