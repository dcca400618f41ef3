"""The one kind of test that policy rules and consistent rules both make of an applicant."""

from collections.abc import Mapping
from typing import Literal

from pydantic import StrictFloat, StrictInt

from domain.features import Feature, Input
from domain.shape import Line, shape


@shape
class Condition:
    """`<` and `>=` hold only for ordinary numbers. `==` and `!=` test a category, code or null."""

    feature: Line
    op: Literal["<", ">=", "==", "!="]
    value: StrictInt | StrictFloat | str | None = None

    @property
    def is_comparison(self) -> bool:
        return self.op in ("<", ">=")

    def mistake(self, inputs: Mapping[str, Input]) -> str | None:
        """Why this condition cannot be tested on these inputs, if it cannot."""
        if (subject := inputs.get(self.feature)) is None:
            return f"{self.feature} is not one of the features"
        if self.is_comparison:
            if subject.is_category or not isinstance(self.value, int | float):
                return f"{self.op} compares a numeric feature with a number"
        elif self.value not in subject.named_values:
            return (
                f"{self.op} needs a declared category, special code or missing value of "
                f"{self.feature}; compare ordinary numbers with < or >="
            )
        return None

    def by_bin(self, feature: Feature) -> list[bool]:
        """Whether this holds in each bin. A comparison's value must be one of the edges."""
        bins = range(len(feature.bins))
        if not self.is_comparison:
            own = feature.intervals + feature.named_values.index(self.value)
            return [(index == own) == (self.op == "==") for index in bins]
        first_above = feature.edges.index(self.value) + 1
        inside = range(first_above) if self.op == "<" else range(first_above, feature.intervals)
        return [index in inside for index in bins]

    def in_words(self, feature: Input, meanings: Mapping[str, str]) -> str:
        subject = feature.label or self.feature
        if self.op == "<":
            return f"{subject} is below {self.value}"
        if self.op == ">=":
            return f"{subject} is {self.value} or more"
        verb = "is" if self.op == "==" else "is not"
        if self.value is None:
            return f"{subject} {verb} missing"
        if feature.is_category:
            return f'{subject} {verb} "{self.value}"'
        meaning = meanings.get(str(self.value))
        return f"{subject} {verb} coded {self.value}" + (f" ({meaning})" if meaning else "")


def conditions_of(feature: Feature) -> list[Condition]:
    """Each edge in both directions, then each named value seen in training and its complement."""
    name = feature.name
    found = []
    for edge in feature.edges:
        found += [Condition(feature=name, op=op, value=edge) for op in ("<", ">=")]
    for value, seen in zip(feature.named_values, feature.seen[feature.intervals :], strict=True):
        if seen:
            found += [Condition(feature=name, op=op, value=value) for op in ("==", "!=")]
    return found
