"""Stopwatches."""

import time
from collections import defaultdict


class Requests:
    """By name, the seconds that each successful request took."""

    def __init__(self):
        self.seconds = defaultdict(list)

    def __call__(self, name, response):
        self.seconds[name].append(response.raise_for_status().elapsed.total_seconds())
        return response


def timed_call(job, *arguments, **named):
    """Its result, and the seconds that it took."""
    started = time.perf_counter()
    return job(*arguments, **named), time.perf_counter() - started
