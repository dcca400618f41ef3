"""Decisions: their entries, and the columns by which they are found."""

from collections.abc import Iterator, Sequence
from uuid import UUID

import orjson
from sqlalchemy import ColumnElement, Connection, select

from adapters.postgres.log import STORE_ENTRIES, entry_parameters, read_entries, select_entries
from adapters.postgres.tables import decisions, entries
from adapters.stamps import first_id_at
from domain.audit.entry import StoredEntry
from service.ports import Claim, Earlier, NewDecision
from service.query import DecisionFilter

_CLAIM = "SELECT * FROM claim_requests(%s::json, %s::timestamptz)"
_ADD = (
    STORE_ENTRIES
    + """
    INSERT INTO decisions
    SELECT id, at, score, actor, application_id, applicant_ref, model, model_version, outcome,
        reasons, decode(content, 'hex'), decode(key, 'hex')
    FROM json_to_recordset(%(decisions)s::json) AS (
        id uuid, at timestamptz, score float8, actor text, application_id text, applicant_ref text,
        model text, model_version text, outcome text, reasons text[], content text, key text
    )
    """
)
_EQUAL = ("application_id", "applicant_ref", "outcome", "model", "model_version", "actor")


class PostgresDecisions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def claim(self, claims: Sequence[Claim], since: str) -> tuple[str, dict[Claim, Earlier]]:
        listed = orjson.dumps([(content.hex(), key and key.hex()) for content, key in claims])
        head, *found = self._connection.exec_driver_sql(_CLAIM, (listed.decode(), since)).all()
        if not found:
            return str(head.revision), {}
        query = select_entries().where(entries.c.id.in_([str(row.decision_id) for row in found]))
        stored = {entry.id: entry for entry in read_entries(self._connection, query)}
        return str(head.revision), {
            claims[row.place - 1]: Earlier(row.decided_content, stored[str(row.decision_id)])
            for row in found
        }

    def add(self, new: Sequence[NewDecision]) -> None:
        rows = [
            {
                "id": decision.decision_id,
                "at": decision.decided_at,
                "score": decision.score,
                "actor": decision.caller,
                "application_id": decision.application_id,
                "applicant_ref": decision.applicant_ref,
                "model": decision.model,
                "model_version": decision.model_version,
                "outcome": decision.outcome,
                "reasons": [reason.code for reason in decision.reasons],
                "content": content.hex(),
                "key": key and key.hex(),
            }
            for _, decision, (content, key) in new
        ]
        parameters = entry_parameters([each.entry for each in new])
        self._connection.exec_driver_sql(
            _ADD, {**parameters, "decisions": orjson.dumps(rows).decode()}
        )

    def get(self, decision_id: str) -> StoredEntry | None:
        try:
            wanted = str(UUID(decision_id))
        except ValueError:
            return None
        query = select_entries().where(entries.c.id == wanted, entries.c.kind == "decision")
        return next(iter(read_entries(self._connection, query)), None)

    def find(self, wanted: DecisionFilter, before: str | None, limit: int) -> list[StoredEntry]:
        page = select(decisions.c.id).where(*matching(wanted))
        if before:
            page = page.where(decisions.c.id < before)
        page = page.order_by(decisions.c.id.desc()).limit(limit)
        query = select_entries().where(entries.c.id.in_(page)).order_by(entries.c.id.desc())
        return read_entries(self._connection, query)

    def walk(self, after: str | None, limit: int) -> list[StoredEntry]:
        page = select(entries.c.id).where(entries.c.kind == "decision").correlate(None)
        if after:
            page = page.where(entries.c.id > after)
        page = page.order_by(entries.c.id).limit(limit)
        query = select_entries().where(entries.c.id.in_(page)).order_by(entries.c.id)
        return read_entries(self._connection, query)


def matching(wanted: DecisionFilter) -> Iterator[ColumnElement[bool]]:
    for name in _EQUAL:
        if (value := getattr(wanted, name)) is not None:
            yield decisions.c[name] == value
    if wanted.reason is not None:
        yield decisions.c.reasons.bool_op("@>")([wanted.reason])
    if wanted.min_score is not None:
        yield decisions.c.score >= wanted.min_score
    if wanted.max_score is not None:
        yield decisions.c.score <= wanted.max_score
    # An id begins with its time, so the primary key serves as the index on time.
    if wanted.start is not None:
        yield decisions.c.id >= first_id_at(wanted.start)
    if wanted.end is not None:
        yield decisions.c.id < first_id_at(wanted.end)
