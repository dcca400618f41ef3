"""Stratified cross-validation. Cuts and weights are fitted afresh in each fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from domain.arrays import Flags, Ints
from domain.binning import Binner
from domain.errors import InvalidError
from domain.training import metrics
from domain.training.sample import Sample
from domain.training.spec import Spec
from domain.training.train import fit

METRICS = {
    "auc": metrics.auc,
    "accuracy": metrics.accuracy,
    "average_precision": metrics.average_precision,
}


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float


def stratified_folds(bad: Flags, folds: int, seed: int) -> Ints:
    """The fold of each row. Goods and bads are each dealt out in turn."""
    if not 2 <= folds <= (rarer := min(bad.sum(), (~bad).sum())):
        raise InvalidError(f"Folds must number from 2 to {rarer}, the rows of the rarer outcome.")
    shuffled = np.random.default_rng(seed).permutation(len(bad))
    fold = np.empty(len(bad), np.int64)
    fold[shuffled[np.argsort(bad[shuffled], kind="stable")]] = np.arange(len(bad)) % folds
    return fold


def cross_validate(spec: Spec, sample: Sample, folds: int, seed: int) -> Iterator[dict[str, float]]:
    """Each fold's metrics. A held-out value that its fold never saw scores as the riskiest bin."""
    fold = stratified_folds(sample.bad, folds, seed)
    for held_out in range(folds):
        fitted, test = fit(spec, sample[fold != held_out]), sample[fold == held_out]
        rows = Binner.of(fitted.features).locate(test.values)
        pds = spec.scale.pds(fitted.model.bind(fitted.features).scores(rows))
        yield {name: metric(pds, test.bad, test.weights) for name, metric in METRICS.items()}


def summarise(folds: list[dict[str, float]]) -> dict[str, Spread]:
    columns = {name: [fold[name] for fold in folds] for name in folds[0]}
    return {name: Spread(fmean(values), stdev(values)) for name, values in columns.items()}
