"""The spec: what a modeller writes down, in TOML, before training."""

import tomllib
from collections.abc import Iterator
from dataclasses import field, replace
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from domain import limits
from domain.errors import Fault, MalformedError
from domain.explanations.reasons import ReasonWording
from domain.features import Input
from domain.policy import PolicyRule, Rules, Threshold
from domain.scale import Scale
from domain.shape import Line, Name, Number, Sentence, read, refuse, shape

EVERY_FEATURE = "*"
Probability = Annotated[float, Field(gt=0, lt=1)]


@shape
class DataSpec:
    target: Line
    """The column that holds the outcome."""
    bad: Line | int
    """The value in that column that means a bad outcome."""
    weight: Line | None = None
    """A column of row weights."""
    synthetic: bool = False
    """Marks the version, and every decision that it makes, as built on generated applicants."""


@shape
class FeatureSpec(Input):
    safest: tuple[Number, ...] = ()
    """Special codes that must score at least as well as any ordinary value, such as "never"."""
    reason: Line | None = None
    """The reason code of ordinary values. The default is the feature's name."""
    reason_low: Line | None = None
    """Replaces `reason` below the safest interval."""
    reason_high: Line | None = None
    """Replaces `reason` above the safest interval."""
    reason_from: dict[Number, Line] = field(default_factory=dict)
    """Replaces `reason` from each value up to the next."""
    reason_for: dict[str, Line] = field(default_factory=dict)
    """The reason code of each special code or category."""
    reason_missing: Line | None = None

    def _faults(self) -> Iterator[Fault]:
        yield from super()._faults()
        if not set(self.safest) <= set(self.special) or (self.safest and self.risk == "free"):
            yield Fault("safest", 'takes codes from special, and needs risk = "rises" or "falls"')
        for key in self.reason_for.keys() - {*self.categories, *map(str, self.special)}:
            yield Fault(f"reason_for.{key}", "is not one of the special codes or categories")
        if self.is_category and (self.reason_from or self.reason_low or self.reason_high):
            yield Fault("type", "a category takes its reasons from reason and reason_for")


@shape
class ModelSpec:
    family: Literal["two-layer"] = "two-layer"
    subscales: dict[Line, Annotated[tuple[str, ...], Field(min_length=1)]] = field(
        default_factory=dict
    )
    """The features of each subscale. A feature that none names is a subscale of its own."""
    max_bins: Annotated[int, Field(ge=2, le=100)] = 8
    """The most intervals that a numeric feature is cut into."""
    min_bin_share: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    """The least share of the rows with an ordinary value that an interval may hold."""
    penalty: Annotated[float, Field(gt=0, le=1e6)] = 4.0
    """The strength of the L2 penalty, as the precision of a normal prior on each coefficient."""
    bad_weight: Annotated[float, Field(ge=1e-3, le=1e3)] = 1.0
    """How much more a bad outcome counts in the fit. The PD is recalibrated afterwards."""
    fine_tune: bool = True
    """Whether both layers are adjusted together after they are fitted one by one."""


@shape
class PolicySpec(Rules):
    approve_at: Threshold | None = None
    """The lowest score that is approved."""
    approve_pd: Probability | None = None
    """The same threshold, as the highest PD that is approved."""
    refer_at: Threshold | None = None
    """The lowest score that is referred and not declined."""
    refer_pd: Probability | None = None


@shape
class Spec:
    name: Name
    description: Sentence = ""
    data: DataSpec
    features: Annotated[dict[Line, FeatureSpec], Field(min_length=1, max_length=limits.FEATURES)]
    codes: dict[str, Line] = field(default_factory=dict)
    """What each special code means, for the consistent rule's sentence."""
    model: ModelSpec = field(default_factory=ModelSpec)
    scale: Scale = field(default_factory=Scale)
    policy: PolicySpec
    reasons: ReasonWording = field(default_factory=ReasonWording)

    def __post_init__(self) -> None:
        refuse(self._faults())

    def _faults(self) -> Iterator[Fault]:
        policy = self.policy
        yield from Rules(rules=self.rules).rule_faults(self.features)
        if (policy.approve_at is None) == (policy.approve_pd is None):
            yield Fault("policy", "needs either approve_at (a score) or approve_pd")
        if policy.refer_at is not None and policy.refer_pd is not None:
            yield Fault("policy", "takes refer_at or refer_pd, not both")
        for column in {self.data.target, self.data.weight} & self.features.keys():
            yield Fault(f"features.{column}", "is the target or the weight, and cannot be scored")
        placed: set[str] = set()
        for subscale, members in self.model.subscales.items():
            for name in members:
                if name not in self.features:
                    yield Fault(f"model.subscales.{subscale}", f"{name} is not one of the features")
                elif name in placed:
                    yield Fault(f"model.subscales.{subscale}", f"{name} is already in a subscale")
                placed.add(name)

    @cached_property
    def rules(self) -> tuple[PolicyRule, ...]:
        """The policy's rules, with a condition on `*` written out for each feature."""
        return tuple(
            replace(
                rule,
                when=tuple(
                    replace(each, feature=name)
                    for each in rule.when
                    for name in (self.features if each.feature == EVERY_FEATURE else [each.feature])
                ),
            )
            for rule in self.policy.rules
        )


def read_spec(text: str) -> Spec:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise MalformedError(f"The spec is not TOML: {error}") from None
    return read(Spec, document, "spec")
