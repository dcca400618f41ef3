"""The `Notary` port, on a folder that all workers and replicas share.

secrets.json      the origin, the signing key, the tagging secret, and the notes of all keys
ID/public-key     for auditors; ID is the end of the origin
ID/checkpoint     the last one signed
ID/daily/DATE     the first one of each day
"""

import fcntl
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from adapters.files.disk import write_file
from domain.audit.notes import PrivateKey, signed
from domain.audit.statements import key_text
from domain.errors import MalformedError, UnavailableError


class FolderNotary:
    origin: str
    key_notes: list[str]

    def __init__(self, data_dir: Path) -> None:
        """Makes the keys if the folder has none."""
        self._folder, self._loaded = data_dir / "log", b""
        self._secrets = self._folder / "secrets.json"
        for folder in (data_dir, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._locked():
            if not self._secrets.exists():
                self._tag_secret = secrets.token_bytes(32)
                self.take_new_origin()
            self._load()

    def tag(self, message: bytes) -> bytes:
        return blake2b(message, digest_size=16, key=self._tag_secret).digest()

    def sign(self, text: str) -> str:
        return signed(text, [self._key])

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        try:
            with self._locked():
                self._load()
                yield
        except OSError as error:
            raise UnavailableError(f"The data folder cannot be used: {error.strerror}.") from error

    def last_checkpoint(self) -> str | None:
        path = self._public / "checkpoint"
        return path.read_text("utf-8", "replace") if path.exists() else None

    def keep_checkpoint(self, note: str, day: str) -> None:
        write_file(self._public / "checkpoint", note.encode())
        if not (daily := self._public / "daily" / day).exists():
            daily.parent.mkdir(exist_ok=True)
            write_file(daily, note.encode())

    def rotate_key(self) -> None:
        self._save(self.origin, self.key_notes, self._key)

    def take_new_origin(self) -> None:
        self._save(f"lendglass/{secrets.token_hex(8)}", [], None)

    @property
    def _public(self) -> Path:
        return self._folder / self.origin.rpartition("/")[2]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with (self._folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _save(self, origin: str, notes: list[str], replaced: PrivateKey | None) -> None:
        """With a new key. The private half of the one that it replaces is gone for good."""
        key = PrivateKey(origin, seed := secrets.token_bytes(32))
        text = key_text(key.public, replaced.public if replaced else None)
        document = {
            "format": 1,
            "origin": origin,
            "signing_key": seed.hex(),
            "tag_secret": self._tag_secret.hex(),
            "key_notes": [*notes, signed(text, filter(None, [key, replaced]))],
        }
        write_file(self._secrets, json.dumps(document, indent=2).encode(), 0o600)
        self._load()
        self._public.mkdir(exist_ok=True)
        write_file(self._public / "public-key", f"{key.public}\n".encode())

    def _load(self) -> None:
        if (content := self._secrets.read_bytes()) == self._loaded:
            return
        try:
            document = json.loads(content)
            self._key = PrivateKey(document["origin"], bytes.fromhex(document["signing_key"]))
            self._tag_secret = bytes.fromhex(document["tag_secret"])
            self.origin, self.key_notes = document["origin"], document["key_notes"]
        except (ValueError, KeyError, TypeError):
            raise MalformedError(f"{self._secrets} is damaged. Restore it from a backup.") from None
        self._loaded = content
