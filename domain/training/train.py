"""From a spec and a sample to a model, of whichever family."""

from collections.abc import Callable

import numpy as np

from domain.arrays import Floats, Ints
from domain.binning import Binner
from domain.errors import InvalidError
from domain.training.assembly import assemble
from domain.training.boosted import fit_boosted
from domain.training.fitted import Fit
from domain.training.layout import scorable
from domain.training.linear import fit_logistic
from domain.training.names import FamilyName
from domain.training.points import fit_additive
from domain.training.sample import Sample
from domain.training.scorecard import fit_scorecard
from domain.training.spec import RejectSpec, Spec
from domain.training.two_layer import fit_two_layer
from domain.version import ModelVersion

_FAMILIES: dict[FamilyName, Callable[[Spec, Sample], Fit]] = {
    "two-layer": fit_two_layer,
    "additive": fit_additive,
    "scorecard": fit_scorecard,
    "logistic": fit_logistic,
    "boosted": fit_boosted,
}


def train(spec: Spec, everyone: Sample) -> ModelVersion:
    sample = scorable(spec, everyone)
    return assemble(spec, fit(spec, sample), everyone, sample)


def fit(spec: Spec, sample: Sample) -> Fit:
    """`sample` must hold only scorable rows. With [rejects], those without an outcome are such."""
    family = _FAMILIES[spec.model.family]
    if spec.is_typed_in:
        return family(spec, sample)
    accepted = sample[sample.known]
    if min(accepted.bad.sum(), (~accepted.bad).sum()) < 2:
        raise InvalidError(
            f"Training needs both good and bad outcomes, and {accepted.bad.sum():,} of the "
            f"{len(accepted):,} usable rows are bad. Check data.target and data.bad in the spec."
        )
    fitted = family(spec, accepted)
    if spec.rejects is None or sample.known.all():
        return fitted
    rejects = sample[~sample.known]
    inferred = _inferred(spec.rejects, rejects, spec.scale.pds(scores_of(fitted, rejects)))
    return family(spec, Sample.joined([accepted, *inferred]))


def scores_of(fitted: Fit, sample: Sample) -> Ints:
    """A value that the fit never met is scored too: in a binned model, as the riskiest bin."""
    rows = Binner.of(fitted.features).locate(sample.values)
    return fitted.model.bind(fitted.features).scores(rows)


def _inferred(assumed: RejectSpec, rejects: Sample, pds: Floats) -> list[Sample]:
    """Fuzzy augmentation: each reject twice, as bad and as good, by the chance of either."""
    bad = assumed.odds * pds / (assumed.odds * pds + 1 - pds)
    return [
        Sample(
            rejects.values, np.full(len(rejects), outcome), rejects.weights * assumed.weight * share
        )
        for outcome, share in [(True, bad), (False, 1 - bad)]
    ]
