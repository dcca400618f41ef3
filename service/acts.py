"""Reads the log: its acts a page at a time, or all of it for an outside auditor."""

from collections.abc import Iterator
from typing import Any

import orjson

from domain import limits
from domain.access import Act, Caller
from domain.audit.bundle import write_line
from domain.audit.entry import Kind, StoredEntry
from domain.errors import TamperedError
from domain.shape import shape
from service.context import Context
from service.integrity import intact_payload
from service.ports import Transaction
from service.query import ActFilter
from service.sealing import Signed, last_signed, seal_and_sign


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


def export_log(context: Context, caller: Caller) -> Iterator[bytes]:
    """Lines of entries exactly as they are stored, sound or not; then one with the checkpoint."""
    caller.require(Act.AUDIT)
    with context.store.transaction() as tx:
        context.record(tx, "log.exported", caller.principal, None)
    return _lines(context, best_checkpoint(context))


def best_checkpoint(context: Context) -> Signed:
    """A log that can no longer be signed is the one that most needs to be examined."""
    try:
        return seal_and_sign(context, wait=True)
    except TamperedError:
        return last_signed(context)


def _lines(context: Context, signed: Signed) -> Iterator[bytes]:
    start, erasures = 0, set()
    while start < signed.checkpoint.size:
        end = min(start + limits.PAGE_SIZE, signed.checkpoint.size)
        with context.store.reading() as tx:
            page = tx.log.sealed(start, end)
        yield b"".join(map(write_line, page))
        erasures |= {entry.erasure for entry in page if entry.erasure}
        erasures -= {entry.id for entry in page}
        start = end
        if erasures and start == signed.checkpoint.size:
            # Something was erased while this ran, so the export must reach that erasure too.
            signed, erasures = best_checkpoint(context), set()
    yield orjson.dumps({"checkpoint": signed.note, "keys": signed.key_notes}) + b"\n"
