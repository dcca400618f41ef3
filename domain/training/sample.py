"""Past applicants with known outcomes."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from domain.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Sample:
    values: Floats
    """A column for each of the spec's features, encoded as `domain.binning` describes."""
    bad: Flags
    weights: Floats

    def __len__(self) -> int:
        return len(self.bad)

    def __getitem__(self, which: Flags | Ints) -> Self:
        return type(self)(self.values[which], self.bad[which], self.weights[which])

    def fit_weights(self, bad_weight: float = 1) -> Floats:
        """Weights that average 1, so that their unit changes neither cuts nor penalties."""
        relative = self.weights / self.weights.max() * np.where(self.bad, bad_weight, 1.0)
        normalised: Floats = relative / relative.mean()
        return normalised

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for array in (self.values, self.bad, self.weights):
            # Adding zero makes -0.0 and 0.0 one value.
            digest.update(np.ascontiguousarray(array + 0.0, "<f8").data)
        return digest.hexdigest()
