"""Signed notes and their Ed25519 keys, as in c2sp.org/signed-note."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

from nacl.bindings import crypto_sign, crypto_sign_BYTES, crypto_sign_seed_keypair
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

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
            with suppress(ValueError, BadSignatureError):
                dash, name, encoded = line.split(" ")
                signature = b64decode(encoded, validate=True)
                if (dash, name, signature[:4]) == ("\u2014", self.name, self.id):
                    VerifyKey(self.raw).verify(text.encode(), signature[4:])
                    return True
        return False


class PrivateKey:
    def __init__(self, name: str, seed: bytes) -> None:
        public, self._secret = crypto_sign_seed_keypair(seed)
        self.public = PublicKey(name, public)

    def signature_line(self, text: str) -> str:
        raw = crypto_sign(text.encode(), self._secret)[:crypto_sign_BYTES]
        signature = b64encode(self.public.id + raw).decode()
        return f"\u2014 {self.public.name} {signature}\n"


def signed(text: str, keys: Iterable[PrivateKey]) -> str:
    """`text` ends in a newline."""
    return text + "\n" + "".join([key.signature_line(text) for key in keys])


def text_of(note: str) -> str:
    """What the signatures cover. It means nothing until one of them is verified."""
    return note.rpartition("\n\n")[0] + "\n"
