"""A running service with default settings, whose live version never saw the applicants."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.heloc import workload
from tests.support.server import LENDGLASS, Demo, Server, client


@contextmanager
def live_service():
    """Yields the server and the demo that set its folder up, which has the keys."""
    # Not the temporary folder of the system, which may be in memory and so flush nothing.
    with TemporaryDirectory(prefix=".lendglass-bench-", dir=".") as name:
        folder = Path(name).resolve()
        body = workload().version()
        (folder / "version.json").write_bytes(body)
        with Demo(folder) as demo:
            go_live(demo, demo, body)
        with Server(
            [LENDGLASS, "serve", "--data-dir", demo.folder], folder / "serve.log"
        ) as server:
            yield server, demo


def go_live(server, demo, body):
    modeller, officer = (client(server.url, demo.keys[role]) for role in ("modeller", "compliance"))
    version = modeller.post("/versions", content=body).json()["id"]
    for action in ("approve", "activate"):
        officer.post(f"/versions/{version}/{action}").raise_for_status()


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) // 1000 for line in status if "VmHWM" in line), 0)
