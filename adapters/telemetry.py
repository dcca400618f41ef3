"""Logs, as JSON lines on standard error. No applicant's data reaches them."""

import logging
import sys
import traceback
from typing import Any

import structlog
from structlog.typing import EventDict


def configure_logging() -> None:
    """Covers the libraries' loggers too."""
    structlog.configure(
        processors=[
            _without_exception_text,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.stdlib.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                _without_exception_text,
                structlog.processors.JSONRenderer(),
            ]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def _without_exception_text(_logger: Any, _level: str, event: EventDict) -> EventDict:
    """An exception's message may quote a value, so only its type and its frames are logged."""
    if given := event.pop("exc_info", None):
        error = given[1] if isinstance(given, tuple) else sys.exception()
        chain: list[dict[str, object]] = []
        while error is not None and len(chain) < 5:
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
            chain.append({"type": type(error).__name__, "frames": places})
            error = error.__cause__ or error.__context__
        event["exception"] = chain
    return event
