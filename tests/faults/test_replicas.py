"""Two replicas under load, while one thing after another is broken.

`make faults` runs it for longer, and `--fault-seed` repeats an order.
"""

import errno
import itertools
import json
import random
import resource
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest

from tests.support import loans
from tests.support.bank import running_bank
from tests.support.cli import lendglass
from tests.support.nodes import Network, Node, database_at, open_folder
from tests.support.server import LENDGLASS, Server, client, wait_for

_CALLERS = 6


class System:
    def __init__(self, stack, folder, seed):
        self.random, self._stack, self._folder = random.Random(seed), stack, folder
        self._homes, self._names = stack.enter_context(open_folder()), itertools.count()
        self.primary = self._node(None)
        self._add_standby()
        self.network = stack.enter_context(Network(self.primary.port, seed))
        database = database_at(self.network.port)
        with running_bank(database, folder / "data") as bank:
            bank.publish(loans.version())
            self.keys = {role: bank.key(role) for role in ("originator", "auditor")}
        serve = [LENDGLASS, "serve", "--data-dir", bank.folder, "--database-url"]
        self.replicas = [
            stack.enter_context(Server([*serve, database.service_url, "--workers", n], folder / n))
            for n in "21"
        ]

    def kill_a_worker(self):
        children = psutil.Process(self.replicas[0].process.pid).children()
        self.random.choice([c for c in children if "spawn_main" in str(c.cmdline())]).kill()

    def kill_a_replica_with_its_sealer(self):
        self.replicas[1].process.kill()
        self.replicas[1].process.wait()
        self.replicas[1].__enter__()

    def kill_postgres(self):
        self.primary.kill()
        self.primary.start()

    def cut_connections(self):
        self.network.loss = 0.1
        time.sleep(3)
        self.network.loss = 0

    def fill_the_disk(self):
        with self._no_room():
            time.sleep(3)
        self.primary.kill()  # It may have stopped by itself.
        self.primary.start()

    def promote_the_standby(self):
        self.primary.kill()
        self.primary = self._standby
        self.primary.sql("SELECT pg_promote()")
        self._add_standby()
        self.network.target = self.primary.port

    def _add_standby(self):
        self._standby = self._node(self.primary)
        self.primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        self.primary.sql("SELECT pg_reload_conf()")
        in_step = "SELECT FROM pg_stat_replication WHERE sync_state = 'sync'"
        wait_for(lambda: self.primary.sql(in_step))

    def _node(self, primary):
        """On a small disk of its own, where this account may mount one."""
        (home := self._homes / str(next(self._names))).mkdir()
        home.chmod(0o777)
        mount = ["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", home]
        if subprocess.run(mount, capture_output=True).returncode == 0:
            self._stack.callback(subprocess.run, ["umount", "-l", home])
        return self._stack.enter_context(Node(home / "data", primary))

    @contextmanager
    def _no_room(self):
        """Without its own disk, the server is forbidden to write past any file's first page."""
        home = self.primary.folder.parent
        if home.is_mount():
            with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
                _fill(home / "filler")
        else:
            for process in self.primary.processes():
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(resource.RLIMIT_FSIZE, (8192, 8192))
        yield
        (home / "filler").unlink(missing_ok=True)


def _fill(path):
    with path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**22))


FAULTS = [
    System.kill_a_worker,
    System.kill_a_replica_with_its_sealer,
    System.kill_postgres,
    System.cut_connections,
    System.fill_the_disk,
    System.promote_the_standby,
]


class Callers:
    """Each sends an application to either replica until it is answered, and then once more."""

    def __init__(self, system):
        self._system, self._people = system, loans.applicants(200)
        self._numbers, self.answers, self.failures = itertools.count(), {}, Counter()

    @contextmanager
    def calling(self, fault):
        self._fault, self._stopping = fault, threading.Event()
        with ThreadPoolExecutor(_CALLERS) as pool:
            callers = [pool.submit(self._call) for _ in range(_CALLERS)]
            try:
                self._wait_for_more()
                yield
                self._wait_for_more()
            finally:
                self._stopping.set()
                for each in callers:
                    each.result()

    def _wait_for_more(self):
        wanted = len(self.answers) + 100
        wait_for(lambda: len(self.answers) >= wanted)

    def _call(self):
        clients = [client(s.url, self._system.keys["originator"]) for s in self._system.replicas]
        while not self._stopping.is_set():
            number = next(self._numbers)
            body = {"application_id": str(number), "features": self._people[number % 200]}
            request = {
                "json": body,
                "headers": {"Idempotency-Key": str(number)} if number % 2 else {},
            }
            self.answers[str(number)] = first = self._answer(clients, request)
            assert self._answer(clients, request) == first

    def _answer(self, clients, request):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                response = self._system.random.choice(clients).post("/decide", **request)
                if response.is_success:
                    return response.content
                assert (response.status_code, response.json()["code"]) == (503, "unavailable")
            self.failures[self._fault] += 1
            time.sleep(0.05)
        raise TimeoutError


def test_no_fault_loses_or_repeats_a_decision(request, tmp_path):
    rounds, seed = map(request.config.getoption, ("--fault-rounds", "--fault-seed"))
    with ExitStack() as stack:
        system = System(stack, tmp_path, seed)
        callers, since = Callers(system), []
        service = SimpleNamespace(url=system.replicas[1].url, key=system.keys.get)
        auditor = {"bank": service, "role": "auditor"}
        order = [
            fault for _ in range(rounds) for fault in system.random.sample(FAULTS, len(FAULTS))
        ]
        for step, fault in enumerate(order):
            with callers.calling(fault.__name__):
                fault(system)
            stored = system.primary.sql("SELECT application_id, id::text FROM decisions")
            answered = [(k, json.loads(v)["decision_id"]) for k, v in callers.answers.items()]
            assert sorted(stored) == sorted(answered), fault.__name__
            lendglass("audit", "check", **auditor)
            lendglass("audit", "export", "--out", bundle := tmp_path / f"bundle-{step}", **auditor)
            (receipts := tmp_path / "answers").write_bytes(b"\n".join(callers.answers.values()))
            lendglass("audit", "verify", bundle, "--replay", "--receipts", receipts, *since)
            since = ["--since", bundle / "checkpoint"]
    print(f"{len(callers.answers):,} decisions. Requests that failed: {dict(callers.failures)}")
    assert callers.failures.keys() >= {each.__name__ for each in FAULTS[1:]}
