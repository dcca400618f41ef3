"""Public credit files, each with the spec that `init` drafts for it."""

from dataclasses import replace

from adapters.files.applicants import read_sample
from adapters.files.cells import ReadOptions
from adapters.files.survey import survey
from domain.drafting.signal import signal_of
from domain.drafting.toml import draft_text
from domain.training.layout import scorable
from domain.training.spec_text import read_spec
from tests.support import shared

FILES = {
    "HELOC": (shared.HELOC, "RiskPerformance", "Bad"),
    "German": ("data/german.data", "column_21", "2"),
    "Taiwan": ("data/taiwan_default.csv", "default payment next month", "1"),
    "HMEQ": ("data/hmeq.csv", "BAD", "1"),
}


def drafted(file, target, bad):
    """The spec's text, and the rows that it scores."""
    path = shared.find(file)
    text = draft_text(
        survey(path, target, bad, [], ReadOptions())[0], "m", target, bad, "scorecard"
    )
    spec = read_spec(text)
    return text, scorable(spec, read_sample(path, spec, ReadOptions())[0])


def directions(spec, sample):
    """As `init` would draft them from these rows alone."""
    return [
        ("free", "rises", "falls")[signal_of(declared, column, sample.bad).direction]
        for declared, column in zip(spec.features.values(), sample.values.T, strict=True)
    ]


def directed(spec, risks):
    pairs = zip(spec.features.items(), risks, strict=True)
    return replace(spec, features={name: replace(each, risk=risk) for (name, each), risk in pairs})
