"""Gathers concurrent requests into groups that share a transaction.

There is no timer. A request that finds a thread idle goes at once; otherwise it goes with all that
arrived while the last group was being decided and committed.
"""

import asyncio
import queue
import threading
import time
from bisect import bisect
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter

import structlog

from domain import limits
from domain.errors import UnavailableError
from service.decide import Answer, Request

_THREADS = 2  # One can decide while the other waits for the disk.

_Waiting = tuple[Request, asyncio.Future[Answer | Exception], float]
"""With the time after which its caller is better told to come again."""


class GroupCommit:
    def __init__(self, decide: Callable[[Sequence[Request]], list[Answer]]) -> None:
        self._decide = decide
        self._loop = asyncio.get_running_loop()
        self._waiting: queue.SimpleQueue[_Waiting | None] = queue.SimpleQueue()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(_THREADS)]
        for thread in self._threads:
            thread.start()

    async def decide(self, request: Request) -> Answer | Exception:
        if self._waiting.qsize() >= limits.QUEUED_DECISIONS:
            return _overloaded()
        answer: asyncio.Future[Answer | Exception] = self._loop.create_future()
        self._waiting.put((request, answer, time.monotonic() + limits.QUEUED_SECONDS))
        return await answer

    def close(self) -> None:
        self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while group := self._next_group():
            late = bisect(group, time.monotonic(), key=itemgetter(2))
            timely = [request for request, _, _ in group[late:]]
            answers = [*(_overloaded() for _ in range(late)), *self._answers(timely)]
            self._loop.call_soon_threadsafe(_deliver, group, answers)

    def _next_group(self) -> list[_Waiting]:
        group: list[_Waiting] = []
        with suppress(queue.Empty):
            while len(group) < limits.GROUP_SIZE:
                if (waiting := self._waiting.get(block=not group)) is None:
                    self._waiting.put(None)  # For the other threads.
                    break
                group.append(waiting)
        return group

    def _answers(self, requests: list[Request]) -> Sequence[Answer | Exception]:
        try:
            return self._decide(requests)
        except Exception as error:
            if len(requests) == 1 or isinstance(error, UnavailableError):
                return [error] * len(requests)
            # One bad request must not fail its neighbours.
            structlog.get_logger().exception("group_failed", size=len(requests))
            return [answer for request in requests for answer in self._answers([request])]


def _overloaded() -> UnavailableError:
    return UnavailableError("Too many requests are waiting.", code="overloaded")


def _deliver(group: list[_Waiting], answers: Sequence[Answer | Exception]) -> None:
    for (_, future, _), answer in zip(group, answers, strict=True):
        if not future.cancelled():
            future.set_result(answer)
