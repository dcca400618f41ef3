"""Loads outcomes and protected attributes, and exports the next training set."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from datetime import date, timedelta
from typing import Annotated, NamedTuple

import orjson
from pydantic import Field, StrictBool

from domain import limits
from domain.access import Act, Caller
from domain.audit.entry import Entry
from domain.errors import ConflictError, Fault
from domain.record import Decision, read_decision
from domain.retention import months_after
from domain.shape import FaultsError, Line, Name, Principal, refuse, shape
from domain.times import Day
from service.context import Context
from service.decisions import export_decisions
from service.ports import Transaction
from service.query import DecisionFilter, EntryId
from service.report_ports import ProtectedStore, Repayment

_Share = Annotated[float, Field(ge=0, le=1)]


@shape
class About:
    """Names a decision, or else an application."""

    decision_id: EntryId | None = None
    application_id: Line | None = None


@shape
class LoanOutcome(About):
    bad: StrictBool
    observed_on: Day


@shape
class Attributes(About):
    attributes: Annotated[
        dict[Name, Line | Annotated[dict[Line, _Share], Field(max_length=limits.GROUPS)]],
        Field(max_length=20),
    ]
    """For each, a group, or the probability of each group. An empty object clears it."""

    def __post_init__(self) -> None:
        for name, given in self.attributes.items():
            if isinstance(given, dict) and sum(given.values()) > 1.02:
                raise FaultsError([Fault(f"attributes.{name}", "must add up to 1 at most")])


@shape
class Load:
    actor: Principal | None = None
    """The originator whose application ids these are. Needed where several use the same one."""


@shape
class OutcomeLoad(Load):
    items: Annotated[list[LoanOutcome], Field(max_length=limits.BATCH_SIZE)]


@shape
class AttributeLoad(Load):
    items: Annotated[list[Attributes], Field(max_length=limits.BATCH_SIZE)]

    def __post_init__(self) -> None:
        groups = {
            (k, g) for each in self.items for k, v in each.attributes.items() for g in _shares(v)
        }
        refuse(
            Fault(f"items.{name}", f"may have at most {limits.GROUPS} groups. Put it in bands.")
            for name, count in Counter(name for name, _ in groups).items()
            if count > limits.GROUPS
        )


@shape
class Loaded:
    stored: int
    unchanged: int
    unmatched: dict[int, str]
    """By place in the list, from 0: why it was not stored."""


class TrainingRow(NamedTuple):
    decision: Decision
    bad: bool | None
    """None where there is no mature outcome."""


def load_outcomes(context: Context, caller: Caller, load: OutcomeLoad) -> Loaded:
    """A later observation replaces an earlier one, and one of the same day corrects it."""
    caller.require(Act.KEEP_OUTCOMES)
    today = context.stamp().at[:10]
    with context.store.transaction() as tx:
        matched, unmatched = _matched(tx, load, load.items)
        tx.reports.lock_repayments()
        known = tx.reports.repayments([each for found in matched.values() for each, _ in found])
        told = {(f[0], load.items[at].observed_on, load.items[at].bad) for at, f in matched.items()}
        new, stored = {}, 0
        for place, found in matched.items():
            given = Repayment(load.items[place].bad, load.items[place].observed_on)
            decision = _booked(found, known, given.observed_on)
            if decision is None or given.observed_on > _day_after(today):
                unmatched[place] = f"observed_on must be from {found[0][1]}, when decided, to today"
            elif (found[0], given.observed_on, not given.bad) in told:
                unmatched[place] = "it is given as both good and bad on that day"
            elif decision not in known or (
                given != known[decision] and given.observed_on >= known[decision].observed_on
            ):
                known[decision] = new[decision] = given
                stored += 1
        tx.log.append([_outcome_entry(context, caller, each, own) for each, own in new.items()])
        tx.reports.put_repayments(new)
    return Loaded(
        stored=stored, unchanged=len(load.items) - stored - len(unmatched), unmatched=unmatched
    )


def load_attributes(context: Context, caller: Caller, load: AttributeLoad) -> Loaded:
    """For every decision on the application. The log says how many were loaded, and never what."""
    caller.require(Act.KEEP_PROTECTED)
    store = protected_store(context)
    with context.store.transaction() as tx:
        matched, unmatched = _matched(tx, load, load.items)
        context.record(tx, "protected.loaded", caller.principal, None, count=len(matched))
    store.put(
        {
            (decision, name): _shares(given)
            for place, found in matched.items()
            for decision, _ in found
            for name, given in load.items[place].attributes.items()
        }
    )
    return Loaded(stored=len(matched), unchanged=0, unmatched=unmatched)


def training_set(
    context: Context, caller: Caller, wanted: DecisionFilter, months: int | None
) -> tuple[list[str], Iterator[list[TrainingRow]]]:
    """The names of the features, and pages of rows."""
    names, pages = export_decisions(context, caller, wanted, Act.KEEP_OUTCOMES)
    return names, (_with_outcomes(context, page, months) for page in pages)


def protected_store(context: Context) -> ProtectedStore:
    if context.protected is None:
        message = (
            "The service has no store for protected attributes: give it --fairness-database-url."
        )
        raise ConflictError(message, code="no_protected_store")
    return context.protected


def _outcome_entry(context: Context, caller: Caller, decision: str, own: Repayment) -> Entry:
    payload = orjson.dumps(own._asdict())
    return context.entry(context.stamp(), "outcome.recorded", caller.principal, decision, payload)


def _with_outcomes(context: Context, page: list[bytes], months: int | None) -> list[TrainingRow]:
    decisions, rows = list(map(read_decision, page)), []
    with context.store.transaction() as tx:
        known = tx.reports.repayments([each.decision_id for each in decisions])
        for each in decisions:
            own = (
                context.decider(tx, each.model_version).version.training.months
                if months is None
                else months
            )
            found = known.get(each.decision_id)
            mature = found and found.observed_on >= months_after(each.decided_at, own)[:10]
            rows.append(TrainingRow(each, found.bad if found and mature else None))
    return rows


def _matched(
    tx: Transaction, load: Load, items: Sequence[About]
) -> tuple[dict[int, list[tuple[str, str]]], dict[int, str]]:
    """By place: each decision's id and day, oldest first; and why the others have none."""
    keys = [(each.decision_id, None if each.decision_id else each.application_id) for each in items]
    matched, unmatched = {}, {}
    for place, found in enumerate(tx.reports.matches(keys)):
        own = [each for each in found if load.actor in (None, each[0])]
        if len({actor for actor, _, _ in own}) == 1:
            matched[place] = [(decision, day) for _, decision, day in own]
        else:
            unmatched[place] = "several originators use this id" if own else "no decision matches"
    return matched, unmatched


def _booked(found: list[tuple[str, str]], known: Container[str], observed_on: str) -> str | None:
    """An application is one loan: that of its decision with an outcome, or else of its latest."""
    earlier = [decision for decision, day in reversed(found) if day <= observed_on]
    return max(earlier, key=known.__contains__, default=None)


def _shares(given: str | dict[str, float]) -> dict[str, float]:
    """Rounded probabilities may add up to a little over 1."""
    if isinstance(given, str):
        return {given: 1}
    return {group: share / max(sum(given.values()), 1) for group, share in given.items() if share}


def _day_after(day: str) -> str:
    """Today, somewhere."""
    return (date.fromisoformat(day) + timedelta(days=1)).isoformat()
