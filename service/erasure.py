"""Erases decisions: on request, or because they are past retention.

Payloads, salts and search columns go. Leaves stay, and with them every proof.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

import orjson

from domain import limits
from domain.access import Act, Caller
from domain.audit.entry import StoredEntry
from domain.errors import ConflictError, Fault, InvalidError, NotFoundError, TamperedError
from domain.shape import Line, Name, shape
from service.context import Context
from service.holds import Hold, all_holds
from service.integrity import damage_to, intact_payload
from service.ports import Transaction
from service.query import IDENTIFIERS, DecisionFilter, EntryId

_NAMING = ("decision_id", *IDENTIFIERS)


@shape
class ErasureRequest:
    decision_id: EntryId | None = None
    application_id: Line | None = None
    applicant_ref: Line | None = None
    actor: Name | None = None
    """The originator whose identifiers these are. Needed where several use the same one."""
    dry_run: bool = False


@shape
class Erasure:
    decisions: list[str]
    entry: str | None
    """The id of the erasure's own entry. Null where nothing was erased."""
    next_cursor: str | None = None


def erase(context: Context, caller: Caller, request: ErasureRequest) -> Erasure:
    """All of the decisions that the request names, or none."""
    caller.require(Act.KEEP_RECORDS)
    named = {name: getattr(request, name) for name in _NAMING}
    if not any(named.values()):
        raise InvalidError(f"Say whom to erase, with one of {', '.join(_NAMING)}.")
    wanted = DecisionFilter(**named, actor=request.actor)
    with context.store.transaction() as tx:
        tx.log.lock_erasure()
        ids = tx.decisions.ids(wanted, [], None, limits.PAGE_SIZE + 1)
        if not ids:
            raise NotFoundError("No stored decision matches. It may have been erased already.")
        if len(ids) > limits.PAGE_SIZE:
            raise InvalidError(f"More than {limits.PAGE_SIZE:,} decisions match.")
        entries, holds = _proven(context, tx, ids), all_holds(context, tx)
        if len(actors := sorted({entry.leaf.actor for entry in entries if entry.leaf})) > 1:
            fault = Fault("actor", f"must be one of {', '.join(actors)}")
            raise InvalidError("Several originators use this identifier.", [fault])
        if held := list(_held(tx, wanted, ids, holds)):
            raise ConflictError("Nothing was erased: a legal hold applies.", held, "under_hold")
        if recent := list(_too_recent(context, entries)):
            message = "Nothing was erased: the law requires the record for longer."
            raise ConflictError(message, recent, "inside_minimum_retention")
        entry = None if request.dry_run else _erase(context, tx, caller, entries, holds, "request")
    return Erasure(decisions=ids, entry=entry)


def purge(context: Context, caller: Caller, cursor: str | None, dry_run: bool) -> Erasure:
    """The next page of decisions that are past retention and under no hold."""
    caller.require(Act.KEEP_RECORDS)
    now, retention = context.stamp().at, context.retention
    with context.store.transaction() as tx:
        tx.log.lock_erasure()
        holds = all_holds(context, tx)
        old = DecisionFilter(end=retention.none_expired_after(now))
        held = [hold.covers for hold in holds if not hold.released_at]
        ids = tx.decisions.ids(old, held, cursor, limits.PAGE_SIZE)
        due = [
            e for e in _proven(context, tx, ids) if e.leaf and retention.expires(e.leaf.at) <= now
        ]
        entry = (
            _erase(context, tx, caller, due, holds, "retention") if due and not dry_run else None
        )
    next_cursor = ids[-1] if len(ids) == limits.PAGE_SIZE else None
    return Erasure(decisions=[each.id for each in due], entry=entry, next_cursor=next_cursor)


def _proven(context: Context, tx: Transaction, ids: Sequence[str]) -> list[StoredEntry]:
    """An erasure must not make earlier tampering look lawful."""
    entries = tx.log.get(ids)
    if damaged := damage_to(context, tx, entries):
        faults = [Fault(entry_id, damage) for entry_id, damage in damaged.items()]
        raise TamperedError("Nothing was erased: records were changed.", faults)
    return entries


def _held(
    tx: Transaction, wanted: DecisionFilter, ids: list[str], holds: list[Hold]
) -> Iterator[Fault]:
    for hold in holds:
        if not hold.released_at:
            free = set(tx.decisions.ids(wanted, [hold.covers], None, len(ids)))
            yield from (Fault(i, f"is under the hold {hold.id}") for i in ids if i not in free)


def _too_recent(context: Context, entries: list[StoredEntry]) -> Iterator[Fault]:
    now = context.stamp().at
    for entry in entries:
        if entry.leaf and (until := context.retention.erasable_from(entry.leaf.at)) > now:
            yield Fault(entry.id, f"must be kept until {until}")


def _erase(
    context: Context,
    tx: Transaction,
    caller: Caller,
    decisions: list[StoredEntry],
    holds: list[Hold],
    ground: Literal["request", "retention"],
) -> str:
    """With the decisions go the acts on them, and the released holds that name them."""
    records = [orjson.loads(intact_payload(entry)) for entry in decisions]
    names = {(name, record[name]) for record in records for name in _NAMING}
    spent = [h.id for h in holds if h.released_at and names & h.covers.given().items()]
    ids = [entry.id for entry in decisions]
    gone = [*ids, *tx.log.about(ids), *spent]
    details = {"ground": ground, "retention": context.retention, "entries": gone}
    erasure = context.record(tx, "erasure", caller.principal, None, **details).leaf.id
    tx.log.erase(erasure)
    return erasure
