"""Real credit files and public test vectors, which are not part of the repository."""

import os
from pathlib import Path

VARIABLE = "LENDGLASS_TEST_DATA"
"""Names a folder that holds data/ and vectors/."""

HELOC = "data/heloc_dataset_v1.csv"


def find(name):
    folder = os.environ.get(VARIABLE)
    return Path(folder, name).resolve() if folder else None
