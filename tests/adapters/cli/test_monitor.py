"""Reports on a file, against scikit-learn and fairlearn."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from sklearn.metrics import roc_auc_score, roc_curve

from tests.support import loans
from tests.support.cli import lendglass, scored, write_csv


def report(*arguments, expect=0):
    return json.loads(lendglass("monitor", *arguments, "--json", expect=expect).out)


def book(rows=4000):
    """One group has shorter files, and the other attribute is noise."""
    random, people = np.random.default_rng(3), loans.applicants(rows, seed=5)
    return [
        {
            **each,
            "bad": int(bad),
            "planted": "AB"[int(random.random() < (0.8 if each["months_on_file"] < 120 else 0.1))],
            "noise": random.choice(["X", "Y", "Z"]),
        }
        for each, bad in zip(people, loans.sample(rows, seed=5).bad, strict=True)
    ]


@pytest.fixture
def on_file(here):
    Path("version.json").write_bytes(loans.version())
    return ["--version", "version.json", "--data", "book.csv"]


@pytest.mark.parametrize(
    ("name", "target", "bad", "attribute"),
    [
        ("taiwan_default.csv", "default payment next month", "1", "SEX"),
        ("hmda_race_sex.csv", "action_taken", "0", "derived_race"),
    ],
)
def test_figures_agree_with_other_libraries(here, shared_file, name, target, bad, attribute):
    data, outcome = shared_file(f"data/{name}"), ["--target", target, "--bad", bad]
    lendglass("init", data, *outcome, "--out", "spec.toml")
    lendglass("train", "spec.toml", data, "--out", "version.json")
    rows = pd.read_csv(data, dtype=str, keep_default_na=False)
    made = pd.DataFrame(scored("version.json", data))
    is_bad, score, refused = (
        rows[target] == bad,
        made.score.astype(float),
        made.outcome != "approve",
    )
    on_file = ["--version", "version.json", "--data", data, *outcome]

    overall = report("performance", *on_file, expect=None)["overall"]
    false, true, _ = roc_curve(is_bad, -score)
    assert overall["auc"] == pytest.approx(roc_auc_score(is_bad, -score), abs=1e-6)
    assert overall["ks"] == pytest.approx(max(true - false), abs=1e-6)

    found = report("fairness", *on_file, "--attribute", attribute, expect=None)
    found = found["attributes"][attribute]
    wanted = {"refused": fair.selection_rate, "fpr": fair.false_positive_rate}
    theirs = fair.MetricFrame(
        metrics=wanted, y_true=is_bad, y_pred=refused, sensitive_features=rows[attribute]
    ).by_group
    assert found["groups"].keys() == set(theirs.index)
    best = 1 - theirs.refused[found["reference"]]
    for group, ours in found["groups"].items():
        approved = 1 - theirs.refused[group]
        assert ours["approval_rate"]["value"] == pytest.approx(approved)
        assert ours["adverse_impact_ratio"]["value"] == pytest.approx(approved / best)
        if is_bad[rows[attribute] == group].all():  # There fairlearn gives 0.
            assert ours["false_positive_rate"] is None
        else:
            assert ours["false_positive_rate"]["value"] == pytest.approx(theirs.fpr[group])
        assert ours["mean_score"] == pytest.approx(score[rows[attribute] == group].mean())


def test_a_planted_proxy_is_flagged_and_noise_is_not(on_file):
    write_csv("book.csv", book())
    found = report("fairness", *on_file, "--attribute", "planted", expect=1)["attributes"]
    proxies = found["planted"]["proxies"]
    assert [name for name, each in proxies["features"].items() if each["flagged"]] == [
        "months_on_file"
    ]
    assert proxies["together"]["flagged"]
    found = report("fairness", *on_file, "--attribute", "noise")["attributes"]["noise"]
    assert (found["flags"], found["proxies"]["together"]["flagged"]) == ([], False)


def test_a_planted_drift_is_flagged_and_noise_is_not(on_file):
    write_csv("book.csv", rows := book())
    assert "stable" in lendglass("monitor", "stability", *on_file).out
    write_csv("book.csv", [each | {"income": None} for each in rows[:1500]] + rows[1500:])
    features = report("stability", *on_file, expect=1)["features"]
    assert [name for name, each in features.items() if each["reading"] != "stable"] == ["income"]
    write_csv("book.csv", [each | {"housing": "tent"} for each in rows[:100]] + rows[100:])
    assert report("stability", *on_file, expect=1)["invalid"] == 100


def test_probabilities_count_each_person_in_part(on_file):
    write_csv("book.csv", [each | {"a": 0.25, "b": 0.5} for each in book(400)])
    groups = report("fairness", *on_file, "--attribute", "g=a,b")["attributes"]["g"]["groups"]
    assert {name: each["count"] for name, each in groups.items()} == {
        "(unlabelled)": 100,
        "a": 100,
        "b": 200,
    }


def test_dropping_a_proxy_that_adds_little_is_found_less_discriminatory(here):
    """`area` tells the group X, which defaults a little more."""
    rows, random = book(6000), np.random.default_rng(0)
    for each in rows:
        each["area"] = random.normal(3 * (each["noise"] == "X"))
        each["bad"] |= each["noise"] == "X" and random.random() < 0.12
    write_csv("book.csv", rows)
    Path("spec.toml").write_text(loans.SPEC + '[features.area]\ntype = "number"\nrisk = "rises"\n')
    found = report("alternatives", "spec.toml", "book.csv", "--attribute", "noise")
    better = {each["change"] for each in found["alternatives"] if each["less_discriminatory"]}
    assert found["groups"][0] == "X"
    assert "without area" in better
    assert all("area" in each for each in better)


def test_a_report_on_the_log_drops_no_attribute_in_silence():
    result = lendglass("monitor", "fairness", "--attribute", "sex", "--attribute", "age", expect=2)
    assert "give one --attribute" in result.err
