"""Signed notes and their Ed25519 keys, as in c2sp.org/signed-note."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from domain.errors import MalformedError

_ED25519 = b"\x01"
_KEY = re.compile(r"([^\s+]+)\+[0-9a-f]{8}\+(A[A-Za-z0-9+/]{43})")


@dataclass(frozen=True)
class PublicKey:
    name: str
    raw: bytes

    @classmethod
    def parse(cls, text: str) -> Self:
        if found := _KEY.fullmatch(text):
            key = cls(found[1], b64decode(found[2])[1:])
            if str(key) == text:
                return key
        raise MalformedError("A public key looks like lendglass/ID+8-DIGITS+44-CHARACTERS.")

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{b64encode(_ED25519 + self.raw).decode()}"

    @cached_property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + _ED25519 + self.raw).digest()[:4]

    def has_signed(self, note: str) -> bool:
        """Signatures by other keys are ignored."""
        text = text_of(note)
        for line in note[len(text) + 1 :].splitlines():
            with suppress(ValueError, InvalidSignature):
                dash, name, encoded = line.split(" ")
                signature = b64decode(encoded, validate=True)
                if (dash, name, signature[:4]) == ("\u2014", self.name, self.id):
                    Ed25519PublicKey.from_public_bytes(self.raw).verify(
                        signature[4:], text.encode()
                    )
                    return True
        return False


class PrivateKey:
    def __init__(self, name: str, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = PublicKey(name, self._key.public_key().public_bytes_raw())

    def signature_line(self, text: str) -> str:
        signature = b64encode(self.public.id + self._key.sign(text.encode())).decode()
        return f"\u2014 {self.public.name} {signature}\n"


def signed(text: str, keys: Iterable[PrivateKey]) -> str:
    """`text` ends in a newline."""
    return text + "\n" + "".join([key.signature_line(text) for key in keys])


def text_of(note: str) -> str:
    """What the signatures cover. It means nothing until one of them is verified."""
    return note.rpartition("\n\n")[0] + "\n"
