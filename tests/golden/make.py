"""Adds the golden files that are absent. One that a release has shipped must never change."""

import gzip
from dataclasses import replace
from pathlib import Path

import orjson

from adapters.examples import heloc
from adapters.formats.detect import read_model
from domain.application import Application
from domain.binning import decode
from domain.decision import Case, Decider
from domain.training.importing import importer_of
from domain.training.sample import Sample
from domain.training.spec_text import parse_spec, read_spec
from domain.training.train import train
from domain.version import write_version
from tests.support import loans, pmml


def synthetic_heloc():
    spec = read_spec(heloc.spec_text())
    spec = replace(spec, data=replace(spec.data, synthetic=True))
    body = write_version(train(spec, heloc.synthetic_applicants(spec, 2000, seed=0)))
    people = heloc.synthetic_applicants(spec, 150, seed=1).values
    return body, [decode(spec.features, row) for row in people]


def imported_card():
    importer = importer_of(
        read_model(pmml.JOINT.encode()), "card", parse_spec(pmml.JOINT_SPEC), False
    )
    people = [{"a": a / 7, "b": 0.3 + b / 3} for a in range(10) for b in range(10)]
    return write_version(importer.version("0" * 64, Sample.of_nobody(2))), people


MAKERS = {
    **{
        family: lambda family=family: (loans.of_family(family), loans.applicants(100))
        for family in ("additive", "scorecard", "logistic", "boosted")
    },
    "pmml": imported_card,
    "synthetic-heloc": synthetic_heloc,
    "loans": lambda: (loans.version(reasons={"method": "population-mean"}), loans.applicants(150)),
}

for name, make in MAKERS.items():
    if not (path := Path(__file__).with_name(f"{name}.version.json.gz")).exists():
        body, people = make()
        at = "2027-01-01T00:00:00.000000Z"
        cases = [
            Case(Application(application_id=f"G-{number}", features=each), "id", at, "golden")
            for number, each in enumerate(people)
        ]
        lines = b"\n".join(map(orjson.dumps, Decider(body).decide(cases)))
        path.write_bytes(gzip.compress(body, mtime=0))
        path.with_name(f"{name}.decisions.jsonl.gz").write_bytes(gzip.compress(lines, mtime=0))
