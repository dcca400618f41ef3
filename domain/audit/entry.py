"""A log entry: a small public leaf, and a payload to which the leaf commits.

The leaf holds no personal data, only a salted hash of the payload. Erasing payload and salt
therefore leaves the leaf, and every proof about it, as it was.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import orjson
from pydantic import ValidationError

from domain.shape import Digest, adapter, shape
from domain.times import Timestamp

SALT_BYTES = 16

Kind = Literal[
    "decision",
    "decision.replayed",
    "version.submitted",
    "version.approved",
    "version.activated",
    "version.withdrawn",
    "key.created",
    "key.revoked",
]


@shape
class Leaf:
    format: Literal[1] = 1
    id: str
    kind: Kind
    at: Timestamp
    actor: str
    subject: str | None
    """The id of what the entry is about. For a decision, its model version."""
    commitment: Digest
    """SHA-256 of the salt followed by the payload."""


@dataclass(frozen=True)
class Entry:
    """An entry on its way into the log."""

    leaf: Leaf
    salt: bytes
    payload: bytes

    @classmethod
    def of(
        cls,
        id: str,
        kind: Kind,
        at: str,
        actor: str,
        subject: str | None,
        salt: bytes,
        payload: bytes,
    ) -> Self:
        committed = commitment(salt, payload)
        leaf = Leaf(id=id, kind=kind, at=at, actor=actor, subject=subject, commitment=committed)
        return cls(leaf, salt, payload)

    @property
    def leaf_bytes(self) -> bytes:
        return orjson.dumps(self.leaf)


@dataclass(frozen=True)
class StoredEntry:
    """An entry as it was read back. Nothing in it is trusted until it is checked."""

    id: str
    leaf_bytes: bytes
    salt: bytes | None
    payload: bytes | None

    @cached_property
    def leaf(self) -> Leaf | None:
        """None if the bytes are not the leaf of this entry."""
        try:
            leaf = adapter(Leaf).validate_json(self.leaf_bytes)
        except ValidationError:
            return None
        return leaf if leaf.id == self.id else None

    def damage(self) -> str | None:
        if self.leaf is None:
            return "its leaf is not valid"
        if self.salt is None or self.payload is None:
            return "its payload is missing"
        if (
            len(self.salt) != SALT_BYTES
            or commitment(self.salt, self.payload) != self.leaf.commitment
        ):
            return "its payload does not match its commitment"
        return None


def commitment(salt: bytes, payload: bytes) -> str:
    return hashlib.sha256(salt + payload).hexdigest()
