"""The life of a model version: submitted, approved, activated, withdrawn."""

from collections.abc import Iterable
from typing import Literal

from domain.errors import ConflictError, Fault, ForbiddenError, InvalidError
from domain.shape import shape
from domain.times import Timestamp

Action = Literal["submitted", "approved", "activated", "withdrawn"]
Status = Literal["submitted", "approved", "live", "withdrawn"]


@shape
class Event:
    action: Action
    actor: str
    at: Timestamp


@shape
class VersionRecord:
    id: str
    """The SHA-256 of the version's file."""
    model: str
    synthetic: bool
    status: Status
    history: tuple[Event, ...]

    def actors(self, action: Action) -> set[str]:
        return {event.actor for event in self.history if event.action == action}

    @property
    def may_decide(self) -> bool:
        return self.status in ("approved", "live")


def status_of(history: Iterable[Event], *, activated_last: bool) -> Status:
    """`activated_last` says that no other version of the model was activated after this one."""
    actions = {event.action for event in history}
    if "withdrawn" in actions:
        return "withdrawn"
    if "approved" not in actions:
        return "submitted"
    return "live" if activated_last else "approved"


def is_needed(action: Action, version: VersionRecord, actor: str) -> bool:
    """Whether the action would change anything. Raises where it is not allowed."""
    if action == "withdrawn":
        return version.status != "withdrawn"
    if version.status == "withdrawn":
        raise ConflictError("This version was withdrawn, which is final.", code="version_withdrawn")
    if action == "submitted":
        return version.status == "submitted" and actor not in version.actors("submitted")
    if action == "approved":
        if actor in version.actors("submitted"):
            raise ForbiddenError(
                "Whoever submitted a version cannot approve it.", code="author_cannot_approve"
            )
        return version.status == "submitted"
    if version.status == "submitted":
        raise ConflictError("This version has not been approved.", code="version_not_approved")
    return version.status != "live"


class Shelf:
    """All versions, arranged to tell which one decides a request."""

    def __init__(self, versions: Iterable[VersionRecord]) -> None:
        self._by_id = {version.id: version for version in versions}
        self.live = {v.model: v.id for v in self._by_id.values() if v.status == "live"}

    def choose(self, model: str | None, pinned: str | None) -> str:
        if pinned is not None:
            return self._pinned(model, pinned)
        if model is None and len(self.live) == 1:
            return next(iter(self.live.values()))
        if model in self.live:
            return self.live[model]
        if not self.live:
            raise ConflictError("No model is live.", code="no_live_model")
        fault = Fault("model", f"must be one of the live models: {', '.join(sorted(self.live))}")
        raise InvalidError("The application is not valid.", [fault])

    def _pinned(self, model: str | None, pinned: str) -> str:
        version = self._by_id.get(pinned)
        if version is None or model not in (None, version.model):
            fault = Fault("model_version", "is not a version of this model")
            raise InvalidError("The application is not valid.", [fault])
        if not version.may_decide:
            code = "version_withdrawn" if version.status == "withdrawn" else "version_not_approved"
            fault = Fault("model_version", f"is {version.status}, and only an approved one decides")
            raise ConflictError("The pinned version may not decide.", [fault], code)
        return pinned


def predecessor(versions: Iterable[VersionRecord], of: VersionRecord) -> str | None:
    """The model's last version to be activated before this one first was, or else by now."""
    activations = sorted(
        (event.at, each.id)
        for each in versions
        for event in each.history
        if each.model == of.model and event.action == "activated"
    )
    ids = [*(each for _, each in activations), of.id]
    return next(reversed(ids[: ids.index(of.id)]), None)
