import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.cli import lendglass, scored


def drafted(data, target, bad, *options):
    said = lendglass("init", data, "--target", target, "--bad", bad, "--out", "spec.toml", *options)
    return tomllib.loads(Path("spec.toml").read_text())["features"], said.out


@pytest.fixture
def book(here):
    random, count = np.random.default_rng(0), 2000
    late, income = random.poisson(1, count), random.lognormal(10, 0.5, count).round(2)
    bad = random.logistic(size=count) < 8 + late - np.log(income)
    columns = {
        "Loan ID": random.permutation(10**6)[:count],
        "Customer": [f"Customer {number}" for number in range(count)],
        "Opened": pd.date_range("2020-01-01", periods=count).strftime("%d/%m/%Y"),
        "Late": np.where(random.random(count) < 0.05, -9, late),
        "Months since late": np.where(late, random.integers(0, 60, count), 999),
        'Income "net"': np.where(random.random(count) < 0.1, "refused", income),
        "Region": random.choice(["NA", "EU", "07"], count),
        "Branch": random.choice(["01", "02", "1"], count),
        "Account age": random.integers(0, 90, count),
        "Age": random.integers(18, 90, count),
        "CUSTAGE": random.integers(18, 90, count),
        "customerid": random.permutation(10**6)[:count],
        "issue_d": random.choice(["Dec-2022", "Jan-2023"], count),
        "Q7": random.choice(["Male", "Female"], count),
        "Currency": "USD",
        "Unused": "",
        "Written off": np.where(bad, income.round(), 0),
        "Channel": random.choice(["web", "shop"], count),
        "Outcome": np.where(bad, "Bad", "Good"),
    }
    pd.DataFrame(columns).to_csv("book.csv", index=False)
    return "book.csv"


def test_each_column_is_read_or_set_aside_with_a_reason(book):
    features, said = drafted(book, "Outcome", "Bad", "--ignore", "Channel")
    for name, why in {
        "Loan ID": "an identifier",
        "Customer": "an identifier",
        "Opened": "a date",
        "Age": "protected (age)",
        "CUSTAGE": "protected (age)",
        "customerid": "an identifier",
        "issue_d": "a date",
        "Q7": "protected (sex)",
        "Currency": "constant",
        "Unused": "empty",
        "Written off": "a likely leak",
        "Channel": "ignored",
    }.items():
        assert f"Set aside {name}: {why}" in said
        assert name not in features
    assert features["Late"].items() >= {"special": [-9], "risk": "rises", "min": 0}.items()
    assert features["Months since late"]["special"] == [999]
    income = features['Income "net"']
    assert income.items() >= {"type": "number", "risk": "falls", "missing_as": ["refused"]}.items()
    assert features["Region"] == {"type": "category", "categories": ["07", "EU", "NA"]}
    assert features["Branch"]["categories"] == ["01", "02", "1"]
    assert "Account age" in features


def test_a_draft_scores_offline_and_is_not_approved_without_its_texts(book, bank):
    drafted(book, "Outcome", "Bad")
    version = lendglass("train", "spec.toml", book, "--out", "version.json").out.strip()
    assert {row["outcome"] for row in scored("version.json", book)} == {"approve", "decline"}
    lendglass("models", "submit", "version.json", bank=bank, role="modeller")
    refusal = lendglass("models", "approve", version, bank=bank, role="compliance", expect=2)
    assert "reasons.texts.Late: needs a text" in refusal.err


def test_one_mistyped_amount_is_named_and_does_not_make_a_column_text(book, here):
    table = pd.read_csv(book, dtype=str, keep_default_na=False)
    table.loc[5, "Account age"] = "4O"
    table.to_csv(book, index=False)
    refusal = lendglass("init", book, "--target", "Outcome", "--bad", "Bad", "--out", "s", expect=2)
    assert 'Line 7, Account age: "4O" is not a number' in refusal.err


TAIWAN = ("default payment next month", "1", ["ID", "SEX", "MARRIAGE", "AGE"], 0.75)


@pytest.mark.parametrize(
    ("name", "target", "bad", "set_aside", "least_auc"),
    [
        ("heloc_dataset_v1.csv", "RiskPerformance", "Bad", [], 0.8),
        ("german.data", "21", "2", [], 0.76),
        ("SouthGermanCredit.asc", "kredit", "0", ["famges", "alter", "gastarb"], 0.75),
        ("taiwan_default.csv", *TAIWAN),
        ("taiwan_default.xlsx", *TAIWAN),
        ("taiwan_default_two_headers.csv", *TAIWAN),
        ("hmeq.csv", "BAD", "1", [], 0.89),
        ("hmda_race_sex.csv", "action_taken", "0", ["interest_rate", "derived_race"], 0.7),
        ("bankloan_fr_semicolon.csv", "defaut", "1", ["age"], 0.79),
    ],
)
def test_three_commands_on_each_public_file(
    here, shared_file, name, target, bad, set_aside, least_auc
):
    data = shared_file(f"data/{name}")
    _, said = drafted(data, target, bad)
    assert all(f"Set aside {each}:" in said for each in set_aside)
    assert bool(set_aside) == ("Set aside" in said)
    lendglass("train", "spec.toml", data, "--out", "version.json")
    report = json.loads(lendglass("evaluate", "spec.toml", data, "--folds", 3, "--json").out)
    assert report["auc"]["mean"] > least_auc


@pytest.mark.parametrize(("rows", "is_kept"), [(10_000, True), (5_000, False)])
def test_five_hundred_categories_are_kept_only_with_enough_rows_for_each(here, rows, is_kept):
    random = np.random.default_rng(0)
    book = {"trade": [f"t{at % 500}" for at in range(rows)], "debt": random.random(rows)}
    pd.DataFrame(book | {"bad": random.integers(0, 2, rows)}).to_csv("book.csv", index=False)
    features, said = drafted("book.csv", "bad", "1")
    assert len(features.get("trade", {}).get("categories", ())) == 500 * is_kept
    assert ("more than 250 categories" in said) != is_kept
