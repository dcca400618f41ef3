"""How long the program takes to answer, with its code compiled before."""

import subprocess
import time
from statistics import median

from adapters.cli.output import print_table
from benchmarks.heloc import workload
from benchmarks.service import live_service
from tests.support.load import drive
from tests.support.server import LENDGLASS


def run():
    times = {
        "lendglass --help": [],
        "serve, until ready": [],
        "first /decide": [],
        "later ones": [],
    }
    with live_service() as (server, demo):
        for _ in range(5):
            server.__exit__()
            started = time.perf_counter()
            subprocess.run([LENDGLASS, "--help"], capture_output=True, check=True)
            times["lendglass --help"].append(time.perf_counter() - started)
            started = time.perf_counter()
            server.__enter__()
            times["serve, until ready"].append(time.perf_counter() - started)
            key, bodies = demo.keys["originator"], workload().bodies()
            next(bodies)
            first, *later = drive(server.port, key, bodies, connections=1, seconds=0.5).latencies
            times["first /decide"].append(first)
            times["later ones"] += later
    print_table(["", "median ms"], [[k, f"{median(v) * 1e3:,.1f}"] for k, v in times.items()])
