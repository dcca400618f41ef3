"""The verifier's `Unexplained`, in a temporary file, so that its memory stays flat."""

import sqlite3
from collections.abc import Sequence


class UnexplainedOnDisk:
    def __init__(self) -> None:
        self._scratch = sqlite3.connect("")
        self._scratch.execute("CREATE TABLE bare (id TEXT PRIMARY KEY, place INT) WITHOUT ROWID")

    def add(self, entry_id: str, index: int) -> None:
        self._scratch.execute("INSERT OR IGNORE INTO bare VALUES (?, ?)", (entry_id, index))

    def discard(self, entry_ids: Sequence[str]) -> None:
        self._scratch.executemany("DELETE FROM bare WHERE id = ?", zip(entry_ids))

    def first(self) -> tuple[str, int] | None:
        found: tuple[str, int] | None = self._scratch.execute(
            "SELECT id, place FROM bare ORDER BY place LIMIT 1"
        ).fetchone()
        return found

    def close(self) -> None:
        self._scratch.close()
