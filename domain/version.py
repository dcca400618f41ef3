"""A model version: one immutable JSON file that holds all that a decision depends on."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Literal

import orjson
from pydantic import Field

from domain import limits
from domain.conditions import Condition
from domain.errors import Fault, MalformedError
from domain.explanations.reasons import Reasoning
from domain.features import Feature
from domain.models.registry import Model
from domain.policy import Policy
from domain.reference import Reference
from domain.scale import Scale
from domain.shape import Digest, Line, Name, Sentence, adapter, read, refuse, shape


@shape
class Training:
    fingerprint: Digest
    """SHA-256 of the values, outcomes and weights, however their file was saved."""
    rows: int
    bads: int
    excluded: int
    """Rows that a policy rule left out."""
    synthetic: bool
    """Whether the applicants were generated, and not real."""


@shape
class ModelVersion:
    format: Literal[1] = 1
    name: Name
    """The model that this is a version of."""
    description: Sentence
    features: Annotated[tuple[Feature, ...], Field(min_length=1, max_length=limits.FEATURES)]
    codes: dict[str, Line]
    """What each special code means."""
    scale: Scale
    model: Model
    policy: Policy
    reasons: Reasoning
    conditions: Annotated[tuple[Condition, ...], Field(max_length=limits.CONDITIONS)]
    """What a consistent rule is made of, in the order that breaks ties."""
    training: Training
    reference: Reference

    def __post_init__(self) -> None:
        refuse(self._faults())

    def _faults(self) -> Iterator[Fault]:
        by_name = {feature.name: feature for feature in self.features}
        if len(by_name) < len(self.features):
            yield Fault("features", "two have the same name")
        yield from self.model.faults(self.features)
        yield from self.policy.faults(self.features)
        yield from self.reference.faults(self.features)
        for threshold in (self.policy.approve_at, self.policy.refer_at or 0):
            if self.scale.units(threshold) / self.scale.per_point != threshold:
                yield Fault("policy", "a threshold has more decimal places than the score")
        if len(self.reasons.baseline) != len(self.features):
            yield Fault("reasons.baseline", "must have one number for each feature")
        if len(set(self.conditions)) < len(self.conditions):
            yield Fault("conditions", "lists a condition twice")
        for at, each in enumerate(self.conditions):
            if mistake := each.mistake(by_name):
                yield Fault(f"conditions.{at}", mistake)
            elif each.is_comparison and each.value not in by_name[each.feature].edges:
                yield Fault(f"conditions.{at}", f"must be at an edge of {each.feature}")


def version_id(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def write_version(version: ModelVersion) -> bytes:
    """One top-level key a line, so that line-based tools show which part changed."""
    document = adapter(ModelVersion).dump_python(version, mode="json")
    lines = [orjson.dumps(key) + b": " + orjson.dumps(part) for key, part in document.items()]
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def read_version(body: bytes) -> ModelVersion:
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise MalformedError(f"The model version is not JSON: {error}") from None
    return read(ModelVersion, document, "model version")
