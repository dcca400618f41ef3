"""Every family, on narrow, wide and many-levelled data, through the CLI, HTTP and the console."""

import itertools
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import get_args

import numpy as np
import orjson
import pyarrow as pa
from pyarrow import csv

from adapters.cli.output import print_table
from benchmarks.service import go_live, live_service
from domain.training.names import FamilyName
from tests.support.console import signed_in
from tests.support.load import drive
from tests.support.server import LENDGLASS, client

# Rows, numeric features, and the levels of one more category.
SHAPES = {
    "10 features, 1,000 rows": (1_000, 9, 4),
    "200 features, 20,000 rows": (20_000, 199, 4),
    "500 levels, 100,000 rows": (100_000, 9, 500),
    "10 features, 1,000,000 rows": (1_000_000, 9, 4),
}
FAMILIES = get_args(FamilyName)
_SAMPLES = 15


def run(shapes=SHAPES, families=FAMILIES):
    with live_service() as (server, demo):
        for number, (name, shape) in enumerate(shapes.items()):
            folder = demo.folder.parent
            csv.write_csv(_applicants(*shape, seed=number), folder / "past.csv")
            people = _applicants(1_000, *shape[1:], seed=100).drop(["bad"]).to_pylist()
            columns = []
            for family in families:
                figures = _commands(folder, model := f"{family}-{number}", family)
                columns.append(figures | _served(server, demo, model, people))
            rows = [[each, *(own[each] for own in columns)] for each in columns[0]]
            print_table([name, *families], rows)
            print(flush=True)


def _applicants(rows, numbers, levels, seed):
    """Correlated columns, of which the first few tell the most."""
    random = np.random.default_rng(seed)
    risk = random.normal(size=rows)
    columns = {
        f"x{at}": np.round(
            50 + 10 * (random.normal(size=rows) + risk / (1 + at / 3)).clip(-3, 3), 1
        )
        for at in range(numbers)
    }
    level = random.permutation(rows) % levels
    bad = random.logistic(size=rows) < 1.5 * risk + 0.5 * np.sin(level) - 1.5
    return pa.table(columns | {"trade": [f"t{each}" for each in level], "bad": bad.astype(int)})


def _commands(folder, model, family):
    data, spec, version = (folder / name for name in ("past.csv", f"{model}.toml", "version.json"))
    drafting = ["init", data, "--target", "bad", "--bad", "1", "--family", family, "--out", spec]
    figures = {"init, s": _seconds(*drafting)}
    text = re.sub("(?m)^name = .*", f'name = "{model}"', spec.read_text(), count=1)
    spec.write_text(re.sub('(?m)^(\\S+) = ""', r'\1 = "A weakness in \1"', text))
    figures["train, s"] = _seconds("train", spec, data, "--out", version)
    figures["score, s"] = _seconds("score", version, data, "--out", folder / "scored.csv")
    on_file = ["--version", version, "--data", data]
    return figures | {"monitor stability, s": _seconds("monitor", "stability", *on_file)}


def _seconds(*arguments):
    started = time.perf_counter()
    done = subprocess.run([LENDGLASS, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return f"{time.perf_counter() - started:.1f}"


def _served(server, demo, model, people):
    go_live(server, demo, Path(demo.folder.parent, "version.json").read_bytes())
    bodies = (
        orjson.dumps({"application_id": str(number), "model": model, "features": each})
        for number, each in enumerate(itertools.cycle(people))
    )
    key, officer = demo.keys["originator"], client(server.url, demo.keys["compliance"])
    alone, load = (drive(server.port, key, bodies, connections=n, seconds=2) for n in (1, 32))
    assert list(load.statuses) == [200], load.statuses
    browser, times = signed_in(server.url, demo.keys["compliance"]), {}
    declines = officer.get("/decisions", params={"model": model, "outcome": "decline"}).json()
    for each in declines["items"][:_SAMPLES]:
        path = f"/decisions/{each['decision_id']}"
        values = {f"features.{k}": v for k, v in officer.get(path).json()["features"].items()}
        for name, answer in {
            "replay": officer.post("/replay", json={"decision_id": each["decision_id"]}),
            "explanation": officer.get(f"{path}/explanation"),
            "dossier": officer.get(f"{path}/dossier?format=html"),
            "decision's page": browser.get(f"/console{path}"),
            "what-if": browser.submit(f"/explorer/{each['model_version']}", **values),
        }.items():
            times.setdefault(name, []).append(answer.raise_for_status().elapsed.total_seconds())
    document = officer.get(f"/versions/{each['model_version']}/document").raise_for_status()
    times["model document"] = [document.elapsed.total_seconds()]
    return {
        "/decide, a second": f"{load.rate:,.0f}",
        "/decide alone, ms": f"{median(alone.latencies) * 1e3:.1f}",
        **{f"{name}, ms": f"{median(own) * 1e3:,.0f}" for name, own in times.items()},
    }
