"""The one place where adapters are wired to the service."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from adapters.http.app import create_app
from adapters.postgres.embedded import EmbeddedCluster
from adapters.postgres.monitoring import PostgresProtectedStore
from adapters.postgres.schema import migrate
from adapters.postgres.store import PostgresStore
from adapters.printing.letters import LetterPrinter
from adapters.signing.notary import FolderNotary
from adapters.solver.explainer import explain_elsewhere
from adapters.stamps import stamp_now
from adapters.telemetry import configure_logging
from domain.errors import ConflictError
from domain.retention import Retention
from domain.shape import adapter, shape
from service.context import Context
from service.log_identity import open_log
from service.ports import Stamp

_WORKER_SETTINGS = "LENDGLASS_WORKER_SETTINGS"


@shape
class Settings:
    """All that a worker process needs to know. It learns them from the environment."""

    database_url: str
    data_dir: Path
    fairness_database_url: str | None = None
    retention: Retention = field(default_factory=Retention)


@dataclass(frozen=True)
class Database:
    owner_url: str
    service_url: str
    fairness_url: str | None = None
    absent_roles: Sequence[str] = ()


@contextmanager
def running_database(data_dir: Path, database_url: str | None) -> Iterator[Database]:
    """The given database, or else the embedded one. Either way its schema is up to date."""
    # Unwind on SIGTERM too, so that the cluster is shut down before the process is gone.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if database_url:
        yield Database(database_url, database_url, None, migrate(database_url))
    else:
        with EmbeddedCluster(data_dir) as cluster:
            yield Database(cluster.owner_url, cluster.service_url, cluster.fairness_url)


@contextmanager
def direct_context(data_dir: Path, database_url: str | None) -> Iterator[Context]:
    """For acts that no key exists for. Joins the embedded cluster if a service is running it."""
    with ExitStack() as stack:
        try:
            url = stack.enter_context(running_database(data_dir, database_url)).service_url
        except ConflictError as error:
            if error.code != "already_running":
                raise
            url = EmbeddedCluster(data_dir).service_url
        yield make_context(Settings(database_url=url, data_dir=data_dir))


def make_context(settings: Settings, stamp: Callable[[], Stamp] = stamp_now) -> Context:
    store, notary = PostgresStore(settings.database_url), FolderNotary(settings.data_dir)
    url = settings.fairness_database_url
    protected = PostgresProtectedStore(url) if url else None
    return Context(
        store, notary, LetterPrinter(), explain_elsewhere, stamp, settings.retention, protected
    )


def free_port(host: str, port: int) -> int:
    """Fails before anything slow is started. Port 0 picks one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise ConflictError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    context = make_context(settings)
    open_log(context)
    context.close()
    os.environ[_WORKER_SETTINGS] = adapter(Settings).dump_json(settings).decode()
    configure_logging()
    uvicorn.run(
        f"{__name__}:worker_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_config=None,
        access_log=False,  # A query string can name an applicant.
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=10,
        timeout_worker_healthcheck=60,
    )


def worker_app() -> FastAPI:
    configure_logging()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_follow, args=[parent], daemon=True).start()
    return create_app(make_context(adapter(Settings).validate_json(os.environ[_WORKER_SETTINGS])))


def _follow(parent: multiprocessing.process.BaseProcess) -> None:
    """A worker that outlived a killed parent would keep the port."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
