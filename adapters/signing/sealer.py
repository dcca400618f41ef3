"""Seals and signs the log in the background."""

import threading
from typing import Self

import structlog

from domain.errors import LendglassError
from service.context import Context
from service.sealing import seal_and_sign

_PAUSE_SECONDS, _BUSY_PAUSE_SECONDS = 0.5, 0.1
_MANY = 100
"""Entries. Requests wait while they are sealed, so a busy log is sealed in smaller parts."""


class Sealer:
    """Runs while it is entered, and once more at each end."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._last_failure, self._size, self._is_busy = "", 0, False

    def __enter__(self) -> Self:
        self._seal()
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._seal()

    def _run(self) -> None:
        while not self._stopping.wait(_BUSY_PAUSE_SECONDS if self._is_busy else _PAUSE_SECONDS):
            self._seal()

    def _seal(self) -> None:
        """A failure that lasts is logged once."""
        failure, before = "", self._size
        try:
            self._size = seal_and_sign(self._context, wait=False).checkpoint.size
        except Exception as error:
            failure = str(error) if isinstance(error, LendglassError) else "unexpected"
            if failure != self._last_failure:
                structlog.get_logger().exception("sealing_failed", detail=failure)
        self._last_failure, self._is_busy = failure, self._size - before >= _MANY
