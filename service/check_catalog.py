"""Compares the keys and versions in force with what the log says that they should be."""

from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from domain.errors import TamperedError
from domain.lifecycle import Action, Event, status_of
from service.acts import acts_of
from service.context import intact_version
from service.ports import Transaction
from service.versions import KINDS


def catalog_findings(tx: Transaction) -> Iterator[str]:
    yield from _key_findings(tx)
    yield from _version_findings(tx)


def _key_findings(tx: Transaction) -> Iterator[str]:
    revoked = {act.subject for act in acts_of(tx, "key.revoked")}
    logged = {
        (act.details["digest"], act.details["principal"], tuple(act.details["roles"]))
        for act in acts_of(tx, "key.created")
        if act.details and act.subject not in revoked
    }
    in_force = {(key.hex(), each.principal, each.roles) for key, each in tx.keys.callers().items()}
    for _, principal, roles in sorted(in_force - logged):
        yield f"A key of {principal!r} is in force as {list(roles)}, and the log grants none such."
    for _, principal, _ in sorted(logged - in_force):
        yield f"A key of {principal!r} was changed or removed with no entry in the log."


def _version_findings(tx: Transaction) -> Iterator[str]:
    histories: dict[str | None, set[Event]] = defaultdict(set)
    models, activated_last = {}, {}
    for action in get_args(Action):
        for act in acts_of(tx, KINDS[action]):
            histories[act.subject].add(Event(action=action, actor=act.actor, at=act.at))
            models[act.subject] = model = act.details and act.details["model"]
            if action == "activated":
                activated_last[model] = act.subject
    for stored in tx.versions.all():
        history = histories.pop(stored.id, set())
        status = status_of(history, activated_last=activated_last.get(stored.model) == stored.id)
        logged = history, status, models.get(stored.id)
        if logged != (set(stored.history), stored.status, stored.model):
            yield f"The history of model version {stored.id} disagrees with the log."
        try:
            intact_version(tx, stored.id)
        except TamperedError as error:
            yield error.message
    for version in histories:
        yield f"Model version {version} is in the log, and is no longer stored."
