"""Trains the two-layer additive risk model (Chen et al. 2022, section 3.3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from domain.arrays import Floats
from domain.binning import Rows
from domain.features import Feature
from domain.models.two_layer import Subscale, TwoLayer
from domain.sigmoid import LOG_ODDS_UNIT
from domain.training.fitting import (
    Fit,
    StepBasis,
    calibrating_shift,
    find_cuts,
    log_loss,
    minimise,
)
from domain.training.layout import lay_out
from domain.training.sample import Sample
from domain.training.spec import Spec


class _Weights(NamedTuple):
    """The paper's beta, b_k, alpha and b."""

    steps: Floats
    biases: Floats
    alphas: Floats
    intercept: Floats


def fit_two_layer(spec: Spec, sample: Sample) -> Fit:
    weights = sample.fit_weights(spec.model.bad_weight)
    cuts = find_cuts(spec, sample, weights)
    features, rows = lay_out(spec, sample, cuts)
    subscales = _subscales(spec)
    network = _Network(spec, sample, features, rows, StepBasis(spec, features, cuts))
    fitted = network.fit_second_layer(network.fit_first_layer())
    if spec.model.fine_tune:
        fitted = network.fine_tune(fitted)
    intercept = fitted.intercept[0] + calibrating_shift(network.forward(fitted)[1], sample)

    final, rows = lay_out(spec, sample, network.basis.steps_taken(fitted.steps, cuts))
    risks = list(map(_on_fewer_edges, network.basis.risks(fitted.steps), features, final))
    stored = {
        feature.name: tuple(np.rint(own * LOG_ODDS_UNIT).astype(int).tolist())
        for feature, own in zip(final, risks, strict=True)
    }
    scale = spec.scale
    per_log_odds = float(scale.factor) * scale.per_point
    model = TwoLayer(
        ceiling=round(float(scale.offset) * scale.per_point - per_log_odds * intercept),
        subscales=tuple(
            Subscale(
                name=name,
                weight=round(alpha * per_log_odds),
                bias=round(bias * LOG_ODDS_UNIT),
                risks={member: stored[member] for member in subscales[name]},
            )
            for name, bias, alpha in zip(subscales, fitted.biases, fitted.alphas, strict=True)
        ),
    )
    return Fit(final, rows, model, risks)


def _subscales(spec: Spec) -> dict[str, tuple[str, ...]]:
    subscales = dict(spec.model.subscales)
    placed = {name for members in subscales.values() for name in members}
    for name in spec.features:
        if name not in placed:
            subscales[name] = (*subscales.get(name, ()), name)
    return subscales


def _on_fewer_edges(risks: Floats, before: Feature, after: Feature) -> Floats:
    dropped = [at + 1 for at, edge in enumerate(before.edges) if edge not in after.edges]
    return np.delete(risks, dropped)


class _Network:
    """Arrays of subscale values have a row for each subscale and a column for each applicant."""

    def __init__(
        self, spec: Spec, sample: Sample, features: Sequence[Feature], rows: Rows, basis: StepBasis
    ) -> None:
        self.basis = basis
        self._bad = sample.bad
        self._weights = sample.fit_weights(spec.model.bad_weight)
        self._penalty = spec.model.penalty
        position = {feature.name: at for at, feature in enumerate(features)}
        members = [[position[name] for name in own] for own in _subscales(spec).values()]
        self._size = len(members)
        indexes = [(rows.bins[:, own] + basis.first_bin[own]).ravel() for own in members]
        row_ends = np.cumsum(np.repeat([len(own) for own in members], len(rows)))
        self._one_hot = sparse.csr_array(
            (np.ones(rows.bins.size), np.concatenate(indexes), np.concatenate([[0], row_ends])),
            shape=(self._size * len(rows), basis.first_bin[-1]),
        )

    def forward(self, weights: _Weights) -> tuple[Floats, Floats]:
        """The subscales' risks, and the final log-odds."""
        risks = expit(self._subscale_log_odds(weights.steps, weights.biases))
        return risks, weights.intercept + (weights.alphas[:, None] * risks).sum(axis=0)

    def fit_first_layer(self) -> _Weights:
        """Each subscale on its own predicts the outcome. Their losses are independent."""
        count = len(self.basis.non_negative)

        def objective(flat: Floats) -> tuple[float, Floats]:
            steps, biases = flat[:count], flat[count:]
            loss, slope = log_loss(self._subscale_log_odds(steps, biases), self._bad, self._weights)
            on_steps, on_biases = self._backward(slope)
            loss += self._penalty * (steps**2).sum() / 2
            return loss, np.concatenate([on_steps + self._penalty * steps, on_biases])

        signs = np.concatenate([self.basis.non_negative, np.zeros(self._size, np.bool_)])
        flat = minimise(objective, np.zeros(len(signs)), signs)
        return _Weights(flat[:count], flat[count:], np.zeros(self._size), np.zeros(1))

    def fit_second_layer(self, first: _Weights) -> _Weights:
        risks, _ = self.forward(first)

        def objective(flat: Floats) -> tuple[float, Floats]:
            alphas = flat[:-1]
            log_odds = flat[-1] + (alphas[:, None] * risks).sum(axis=0)
            loss, slope = log_loss(log_odds, self._bad, self._weights)
            # Risks span a quarter of what log-odds do, so the same prior is 16 times as wide.
            penalty = self._penalty / 16
            on_alphas = (risks * slope).sum(axis=1) + penalty * alphas
            return loss + penalty * (alphas**2).sum() / 2, np.append(on_alphas, slope.sum())

        flat = minimise(objective, np.zeros(self._size + 1), np.arange(self._size + 1) < self._size)
        return first._replace(alphas=flat[:-1], intercept=flat[-1:])

    def fine_tune(self, staged: _Weights) -> _Weights:
        """Both layers at once, held near the staged fit so that each subscale keeps its meaning."""
        start = np.concatenate(staged)
        ends = np.cumsum([len(part) for part in staged])[:-1]
        stiffness = 2 * self._penalty

        def objective(flat: Floats) -> tuple[float, Floats]:
            weights = _Weights(*np.split(flat, ends))
            risks, log_odds = self.forward(weights)
            loss, slope = log_loss(log_odds, self._bad, self._weights)
            first_layer = self._backward(weights.alphas[:, None] * risks * (1 - risks) * slope)
            gradient = np.concatenate([*first_layer, (risks * slope).sum(axis=1), [slope.sum()]])
            drift = flat - start
            return loss + stiffness * (drift**2).sum() / 2, gradient + stiffness * drift

        free, bound = np.zeros(self._size, np.bool_), np.ones(self._size, np.bool_)
        signs = np.concatenate([self.basis.non_negative, free, bound, [False]])
        return _Weights(*np.split(minimise(objective, start, signs), ends))

    def _subscale_log_odds(self, steps: Floats, biases: Floats) -> Floats:
        sums: Floats = self._one_hot @ (self.basis.matrix @ steps)
        return sums.reshape(self._size, -1) + biases[:, None]

    def _backward(self, slope: Floats) -> tuple[Floats, Floats]:
        """From a gradient in the subscales' log-odds to gradients in the steps and the biases."""
        return self.basis.matrix.T @ (self._one_hot.T @ slope.ravel()), slope.sum(axis=1)
