"""Log entries."""

from collections.abc import Sequence
from typing import Any

import orjson
from sqlalchemy import Connection, Select, select

from adapters.postgres.tables import entries, payloads
from domain.audit.entry import Entry, StoredEntry

# Many rows go in one statement, as one JSON text: the driver would spend longer on an array for
# each column than the whole decision takes.
STORE_ENTRIES = """
    WITH new AS (
        SELECT * FROM ROWS FROM (
            json_to_recordset(%(entries)s::json) AS (
                id uuid, at timestamptz, kind text, actor text, subject text, leaf text, salt text
            ),
            unnest(%(payloads)b::bytea[])
        ) AS given (id, at, kind, actor, subject, leaf, salt, payload)
    ), stored_payloads AS (
        INSERT INTO payloads SELECT id, decode(salt, 'hex'), payload FROM new
    ), stored_entries AS (
        INSERT INTO entries SELECT id, at, kind, actor, subject, convert_to(leaf, 'UTF8') FROM new
    )
"""


def entry_parameters(new: Sequence[Entry]) -> dict[str, Any]:
    rows = [
        {
            "id": entry.leaf.id,
            "at": entry.leaf.at,
            "kind": entry.leaf.kind,
            "actor": entry.leaf.actor,
            "subject": entry.leaf.subject,
            "leaf": entry.leaf_bytes.decode(),
            "salt": entry.salt.hex(),
        }
        for entry in new
    ]
    return {"entries": orjson.dumps(rows).decode(), "payloads": [entry.payload for entry in new]}


def select_entries() -> Select[*tuple[Any, ...]]:
    """The columns of a `StoredEntry`."""
    return select(entries.c.id, entries.c.leaf, payloads.c.salt, payloads.c.payload).outerjoin_from(
        entries, payloads, entries.c.id == payloads.c.id
    )


def read_entries(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[StoredEntry]:
    return [StoredEntry(*row) for row in connection.execute(query)]


class PostgresLog:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def append(self, new: Sequence[Entry]) -> None:
        self._connection.exec_driver_sql(STORE_ENTRIES + "SELECT", entry_parameters(new))
