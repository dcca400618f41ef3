"""What training or importing a model gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.arrays import Floats
from domain.features import Feature
from domain.models.registry import Model
from domain.record import Method


@dataclass(frozen=True)
class Fit:
    features: tuple[Feature, ...]
    model: Model
    risks: Sequence[Floats] = ()
    """For each feature, how risky each bin is next to its others, if the model says so itself."""
    stated: tuple[Method, Sequence[int]] | None = None
    """A reason method whose baseline came with the model."""
