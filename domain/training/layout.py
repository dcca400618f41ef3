"""Lays a spec's features out in bins, counts the sample in them, and gives each its reason code."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from domain.arrays import Floats
from domain.binning import Binner, Rows
from domain.features import Bin, Feature, Input
from domain.policy import RuleTable
from domain.shape import Number
from domain.training.sample import Sample
from domain.training.spec import FeatureSpec, Spec

Cuts = Sequence[Sequence[Number]]
"""For each feature, the points at which the model may change."""


def lay_out(spec: Spec, sample: Sample, cuts: Cuts) -> tuple[tuple[Feature, ...], Rows]:
    """The edges are the model's cuts, and every point at which a rule or a reason changes."""
    edges = [
        sorted({*own, *declared.reason_from, *_compared_values(spec, name)})
        for (name, declared), own in zip(spec.features.items(), cuts, strict=True)
    ]
    rows = Binner(spec.features, edges).locate(sample.values)
    features = []
    for at, (name, declared) in enumerate(spec.features.items()):
        own = edges[at]
        reasons = _reason_codes(name, declared, own)
        counts = np.bincount(rows.bins[:, at] * 2 + sample.bad, minlength=2 * len(reasons))
        bins = tuple(
            Bin(reason=reason, rows=goods + bads, bads=bads)
            for reason, (goods, bads) in zip(reasons, counts.reshape(-1, 2).tolist(), strict=True)
        )
        shared = {each.name: getattr(declared, each.name) for each in fields(Input)}
        features.append(Feature(**shared, name=name, edges=tuple(own), bins=bins))
    return tuple(features), rows


def scorable(spec: Spec, sample: Sample) -> Sample:
    """The rows that count: those with any weight that no policy rule leaves unscored."""
    features, rows = lay_out(spec, sample, [()] * len(spec.features))
    excluding = RuleTable([rule for rule in spec.rules if not rule.scored], features)
    return sample[~excluding.fired(rows.bins).any(axis=1) & (sample.weights > 0)]


def _compared_values(spec: Spec, name: str) -> list[Number]:
    conditions = (each for rule in spec.rules for each in rule.when if each.feature == name)
    return [c.value for c in conditions if c.is_comparison and isinstance(c.value, int | float)]


def _reason_codes(name: str, declared: FeatureSpec, edges: Sequence[Number]) -> list[str]:
    """A special code or a missing value never borrows the reason of the ordinary values."""
    general = declared.reason or name
    codes = [declared.reason_for.get(category, general) for category in declared.categories]
    if not declared.is_category:
        codes.append(general)
        for edge in edges:
            codes.append(declared.reason_from.get(edge, codes[-1]))
    codes += [declared.reason_for.get(str(code), f"{name}:{code}") for code in declared.special]
    return codes + ([declared.reason_missing or f"{name}:missing"] if declared.missing else [])


def with_sided_reasons(feature: Feature, declared: FeatureSpec, risks: Floats) -> Feature:
    """Give each end of a U-shaped feature its own reason, now that the safest part is known."""
    if feature.is_category:
        return feature
    intervals = risks[: feature.intervals]
    safest = np.flatnonzero(intervals == intervals.min())
    bins = list(feature.bins)
    for at in range(feature.intervals):
        if at < safest[0] and declared.reason_low:
            bins[at] = replace(bins[at], reason=declared.reason_low)
        elif at > safest[-1] and declared.reason_high:
            bins[at] = replace(bins[at], reason=declared.reason_high)
    return replace(feature, bins=tuple(bins))
