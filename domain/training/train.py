"""From a spec and a sample to a complete model version."""

from collections.abc import Callable
from decimal import Decimal

import numpy as np

from domain import limits
from domain.arrays import Ints
from domain.binning import Rows
from domain.conditions import conditions_of
from domain.errors import InvalidError
from domain.explanations.reasons import Reasoning
from domain.models.family import Scoring
from domain.outcome import APPROVE
from domain.policy import Judge, Policy
from domain.record import Method
from domain.reference import Reference
from domain.scale import Scale
from domain.shape import FaultsError, Number
from domain.training.fitting import Fit
from domain.training.layout import scorable, with_sided_reasons
from domain.training.sample import Sample
from domain.training.spec import Spec
from domain.training.two_layer import fit_two_layer
from domain.version import ModelVersion, Training

_FAMILIES: dict[str, Callable[[Spec, Sample], Fit]] = {"two-layer": fit_two_layer}
_NEAR_SHARE, _NEAR_LEAST = 0.05, 50


def fit(spec: Spec, sample: Sample) -> Fit:
    """`sample` must hold only scorable rows."""
    if sample.bad.all() or not sample.bad.any():
        raise InvalidError(
            f"Training needs both good and bad outcomes, and {sample.bad.sum():,} of the "
            f"{len(sample):,} usable rows are bad. Check data.target and data.bad in the spec."
        )
    return _FAMILIES[spec.model.family](spec, sample)


def train(spec: Spec, everyone: Sample) -> ModelVersion:
    sample = scorable(spec, everyone)
    fitted = fit(spec, sample)
    features = tuple(map(with_sided_reasons, fitted.features, spec.features.values(), fitted.risks))
    model = fitted.model.bind(features)
    scores = model.scores(fitted.rows)
    policy = _policy(spec)
    outcomes = Judge(policy, features, spec.scale).judge(fitted.rows.bins, scores).outcomes
    if not (outcomes == APPROVE).any():
        raise InvalidError(
            f"The policy approves none of the training rows. Its threshold is {policy.approve_at}, "
            f"and their highest score is {scores.max() / spec.scale.per_point}."
        )
    baseline = _baseline(spec.reasons.method, model, fitted.rows, scores, outcomes)
    kept = np.random.default_rng(0).permutation(len(sample))[: limits.REFERENCE_ROWS]
    try:
        return ModelVersion(
            name=spec.name,
            description=spec.description,
            features=features,
            codes=spec.codes,
            scale=spec.scale,
            model=fitted.model,
            policy=policy,
            reasons=Reasoning(**vars(spec.reasons), baseline=tuple(baseline.tolist())),
            conditions=tuple(each for feature in features for each in conditions_of(feature)),
            training=Training(
                fingerprint=everyone.fingerprint(),
                rows=len(sample),
                bads=int(sample.bad.sum()),
                excluded=len(everyone) - len(sample),
                synthetic=spec.data.synthetic,
            ),
            reference=Reference.of(
                features, fitted.rows.bins[kept], scores[kept], sample.bad[kept]
            ),
        )
    except FaultsError as error:
        raise InvalidError("The spec does not make a valid version.", error.faults) from None


def _policy(spec: Spec) -> Policy:
    wanted = spec.policy
    approve_at = _threshold(spec.scale, wanted.approve_at, wanted.approve_pd)
    assert approve_at is not None
    return Policy(
        rules=spec.rules,
        unseen=wanted.unseen,
        unseen_reason=wanted.unseen_reason,
        approve_at=approve_at,
        refer_at=_threshold(spec.scale, wanted.refer_at, wanted.refer_pd),
    )


def _threshold(scale: Scale, score: Number | None, pd: float | None) -> float | None:
    """Rounded up to the score's precision, so that the threshold shown is the one applied."""
    exact: Number | Decimal | None = score if pd is None else scale.score_at(pd)
    return None if exact is None else scale.units(exact) / scale.per_point


def _baseline(method: Method, model: Scoring, rows: Rows, scores: Ints, outcomes: Ints) -> Ints:
    if method == "best-bin":
        return model.best_baseline()
    if method == "population-mean":
        return model.average_baseline(rows)
    approved = np.flatnonzero(outcomes == APPROVE)
    count = min(max(round(_NEAR_SHARE * len(approved)), _NEAR_LEAST), len(approved))
    # Rows tied with the last one all count, so that the file's order does not matter.
    highest = np.sort(scores[approved])[count - 1]
    return model.average_baseline(rows[approved[scores[approved] <= highest]])
