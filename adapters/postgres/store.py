"""The `Store` port."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from adapters.postgres.cases import PostgresCases
from adapters.postgres.catalog import (
    PostgresKeys,
    PostgresRevisions,
    PostgresSessions,
    PostgresVersions,
)
from adapters.postgres.decisions import PostgresDecisions
from adapters.postgres.engine import begin, open_engine
from adapters.postgres.log import PostgresLog
from adapters.postgres.monitoring import PostgresReports
from adapters.postgres.tree import PostgresTree


class PostgresTransaction:
    def __init__(self, connection: Connection) -> None:
        self.log = PostgresLog(connection)
        self.tree = PostgresTree(connection)
        self.decisions = PostgresDecisions(connection)
        self.cases = PostgresCases(connection)
        self.reports = PostgresReports(connection)
        self.versions = PostgresVersions(connection)
        self.keys = PostgresKeys(connection)
        self.sessions = PostgresSessions(connection)
        self.revisions = PostgresRevisions(connection)


class PostgresStore:
    def __init__(self, database_url: str) -> None:
        self._engine = open_engine(database_url)

    @contextmanager
    def transaction(self, *, snapshot: bool = False) -> Iterator[PostgresTransaction]:
        with begin(self._engine) as connection:
            if snapshot:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield PostgresTransaction(connection)

    def close(self) -> None:
        self._engine.dispose()
