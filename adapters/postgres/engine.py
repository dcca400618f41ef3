"""Connections, and what their failures mean."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url

from domain.errors import InvalidError, UnavailableError

_CONNECT_SECONDS = 3
_STATEMENT_SECONDS = 60


def open_engine(database_url: str) -> Engine:
    try:
        url = make_url(database_url)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InvalidError("A database URL looks like postgresql://user:password@host/database.")
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={
            "connect_timeout": _CONNECT_SECONDS,
            "tcp_user_timeout": 10_000,
            "client_encoding": "utf8",
        },
        isolation_level="READ COMMITTED",
        pool_size=8,
        max_overflow=12,
        pool_timeout=_CONNECT_SECONDS,
        pool_pre_ping=True,
        pool_use_lifo=True,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _configure_session)
    return engine


def _configure_session(connection: Any, _record: object) -> None:
    """An answer promises that the decision is on disk, whatever the server's default is."""
    connection.execute(
        f"SET statement_timeout = '{_STATEMENT_SECONDS}s'; SET jit = off; SET timezone = 'UTC';"
        "SELECT set_config('synchronous_commit', 'on', false)"
        " WHERE current_setting('synchronous_commit') = 'off'"
    )
    connection.commit()


@contextmanager
def begin(engine: Engine) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            yield connection
    except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
        raise UnavailableError("The database is not available. Send the request again.") from error
