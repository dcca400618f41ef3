"""optbinning's scorecard with its default settings, told the same categories and special codes."""

import warnings

import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression

warnings.filterwarnings("ignore")


def frame(spec, sample):
    columns = {}
    for (name, declared), column in zip(spec.features.items(), sample.values.T, strict=True):
        texts = np.array([*declared.categories, None], object)
        columns[name] = (
            texts[np.nan_to_num(column, nan=-1).astype(int)] if declared.is_category else column
        )
    return pd.DataFrame(columns)


def fit(spec, table, bad, trend="auto"):
    """Codes and missing values get their own WoE, and not the default of 0."""
    codes = {
        name: {"monotonic_trend": trend}
        | ({"special_codes": {str(code): code for code in each.special}} if each.special else {})
        for name, each in spec.features.items()
    }
    process = BinningProcess(
        list(spec.features),
        categorical_variables=[name for name, each in spec.features.items() if each.is_category],
        binning_fit_params=codes,
    )
    scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    card = Scorecard(process, LogisticRegression(), "pdo_odds", scaling)
    return card.fit(table, bad.astype(int), metric_special="empirical", metric_missing="empirical")
