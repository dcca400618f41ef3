"""A read replica, which is used only while it has all that the primary has committed."""

import time

import structlog
from sqlalchemy import Engine, text

from adapters.postgres.engine import begin, open_engine
from domain.errors import UnavailableError

_WAIT_SECONDS, _REST_SECONDS = 1, 30
_WHERE = text("SELECT pg_current_wal_flush_lsn()::text AS lsn, origin FROM tree_head")
_HAS_REACHED = text(
    "SELECT pg_last_wal_replay_lsn() >= CAST(:lsn AS pg_lsn) AND origin = :origin FROM tree_head"
)


class ReadReplica:
    def __init__(self, url: str, primary: Engine) -> None:
        self._engine, self._primary = open_engine(url, writes=False), primary
        self._resting_until = 0.0

    def current_engine(self) -> Engine:
        """The primary's, if the replica is down or does not catch up in a moment."""
        if time.monotonic() >= self._resting_until:
            with begin(self._primary) as connection:
                where = connection.execute(_WHERE).one()._asdict()
            if self._reaches(where):
                return self._engine
            structlog.get_logger().warning("replica_not_used", seconds=_REST_SECONDS)
            self._resting_until = time.monotonic() + _REST_SECONDS
        return self._primary

    def close(self) -> None:
        self._engine.dispose()

    def _reaches(self, where: dict[str, str]) -> bool:
        deadline = time.monotonic() + _WAIT_SECONDS
        try:
            with begin(self._engine) as connection:
                while not (reached := connection.scalar(_HAS_REACHED, where)):
                    if time.monotonic() > deadline:
                        break
                    time.sleep(0.005)
        except UnavailableError:
            return False
        return bool(reached)
