"""`make wheel-check` runs the same check under another version of Python."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

_DISPATCHED = np.show_config("dicts")["SIMD Extensions"].get("found", [])
PLAIN_CPU = {
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": " ".join(_DISPATCHED),
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX,-AVX2,-AVX512F",
    "OPENBLAS_CORETYPE": "Nehalem" if platform.machine() == "x86_64" else "ARMV8",
}


@pytest.mark.parametrize("settings", [{}, PLAIN_CPU], ids=["native", "without FMA and AVX"])
def test_golden_decisions_come_out_byte_for_byte(settings):
    check = [sys.executable, Path(__file__).with_name("check.py")]
    result = subprocess.run(check, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
