"""Reads the log's acts: the entries that are not decisions."""

from typing import Any

import orjson

from domain.access import Act, Caller
from domain.audit.entry import Kind, StoredEntry
from domain.shape import shape
from service.context import Context
from service.integrity import intact_payload
from service.ports import Transaction
from service.query import ActFilter


@shape
class LoggedAct:
    id: str
    kind: Kind
    at: str
    actor: str
    subject: str | None
    details: dict[str, Any] | None
    """Null once erased."""


@shape
class ActPage:
    items: list[LoggedAct]
    next_cursor: str | None


def find_acts(
    context: Context, caller: Caller, wanted: ActFilter, cursor: str | None, limit: int
) -> ActPage:
    caller.require(Act.AUDIT)
    with context.store.transaction() as tx:
        found = tx.log.acts(wanted, cursor, limit + 1)
    next_cursor = found[limit - 1].id if len(found) > limit else None
    return ActPage(items=list(map(read_act, found[:limit])), next_cursor=next_cursor)


def acts_of(tx: Transaction, kind: Kind) -> list[LoggedAct]:
    """All of one kind, oldest first."""
    return [read_act(entry) for entry in reversed(tx.log.acts(ActFilter(kind=kind), None, None))]


def read_act(entry: StoredEntry) -> LoggedAct:
    erased = entry.erasure and entry.payload is None and not entry.damage()
    details = None if erased else orjson.loads(intact_payload(entry))
    leaf = entry.leaf
    assert leaf is not None
    return LoggedAct(
        id=leaf.id,
        kind=leaf.kind,
        at=leaf.at,
        actor=leaf.actor,
        subject=leaf.subject,
        details=details,
    )
