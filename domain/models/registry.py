"""The families that a model version can hold."""

from typing import Annotated

from pydantic import Field

from domain.models.card import Card
from domain.models.linear import Linear
from domain.models.points import PointsTable
from domain.models.trees import Trees
from domain.models.two_layer import TwoLayer

Model = Annotated[TwoLayer | PointsTable | Linear | Trees | Card, Field(discriminator="family")]
