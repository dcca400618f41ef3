"""Gathers what the log adds to a model document."""

from collections.abc import Callable
from typing import Any, NamedTuple

from domain.access import Caller
from domain.decision import Decider
from domain.errors import LendglassError
from domain.lifecycle import predecessor
from domain.version import ModelVersion
from service import monitoring, versions
from service.context import Context
from service.monitoring import FairnessQuery, PerformanceQuery, StabilityQuery


class Material(NamedTuple):
    decider: Decider
    logged: dict[str, Any]
    """The version's record, and each report or else the reason that it is not shown."""
    earlier: ModelVersion | None


def material_for(context: Context, caller: Caller, wanted: str) -> Material:
    record = versions.get_version(context, caller, wanted)

    def report(make: Callable[..., object], query: object) -> object:
        if not record.actors("approved"):
            return "This version has decided nothing."
        try:
            return make(context, caller, query)
        except LendglassError as error:
            if error.code not in ("forbidden", "no_protected_store"):
                raise
            return error.message

    logged = {
        "record": record,
        "stability": report(monitoring.stability, StabilityQuery(model_version=wanted, by="month")),
        "performance": report(monitoring.performance, PerformanceQuery(model_version=wanted)),
        "fairness": report(monitoring.fairness, FairnessQuery(model_version=wanted)),
    }
    before = predecessor(versions.list_versions(context, caller), record)
    earlier = versions.loaded_version(context, caller, before).version if before else None
    return Material(versions.loaded_version(context, caller, wanted), logged, earlier)
