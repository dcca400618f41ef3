"""Reads stored decisions. An originator sees only its own."""

from dataclasses import fields, replace
from typing import Any

import orjson

from domain.access import Act, Caller
from domain.audit.entry import StoredEntry
from domain.errors import NotFoundError, TamperedError
from domain.record import DecisionSummary
from service.context import Context
from service.ports import Transaction
from service.query import DecisionFilter

_SUMMARY = [field.name for field in fields(DecisionSummary)]


def get_decision(context: Context, caller: Caller, decision_id: str) -> bytes:
    with context.store.transaction() as tx:
        return intact_payload(visible_decision(tx, caller, decision_id))


def find_decisions(
    context: Context, caller: Caller, wanted: DecisionFilter, cursor: str | None, limit: int
) -> tuple[list[dict[str, Any]], str | None]:
    """A page of summaries, newest first, and the cursor of the next page."""
    with context.store.transaction() as tx:
        found = tx.decisions.find(within_reach(caller, wanted), cursor, limit + 1)
    records = [orjson.loads(intact_payload(entry)) for entry in found[:limit]]
    items = [{name: record[name] for name in _SUMMARY} for record in records]
    return items, found[limit - 1].id if len(found) > limit else None


def within_reach(caller: Caller, wanted: DecisionFilter) -> DecisionFilter:
    caller.require(Act.READ_OWN_DECISIONS)
    if wanted.actor not in (None, caller.principal):
        caller.require(Act.READ_ALL_DECISIONS)
    return wanted if caller.may(Act.READ_ALL_DECISIONS) else replace(wanted, actor=caller.principal)


def visible_decision(tx: Transaction, caller: Caller, decision_id: str) -> StoredEntry:
    """Another originator's decision is answered as if it did not exist."""
    caller.require(Act.READ_OWN_DECISIONS)
    if entry := tx.decisions.get(decision_id):
        own = entry.leaf is not None and entry.leaf.actor == caller.principal
        if own or caller.may(Act.READ_ALL_DECISIONS):
            return entry
    raise NotFoundError("There is no such decision.")


def intact_payload(entry: StoredEntry) -> bytes:
    if damage := entry.damage():
        raise TamperedError(f"The record of decision {entry.id} was changed: {damage}.")
    assert entry.payload is not None
    return entry.payload
