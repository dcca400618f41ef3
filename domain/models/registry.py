"""The families that a model version can hold."""

from domain.models.two_layer import TwoLayer

Model = TwoLayer
