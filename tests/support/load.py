"""A small closed-loop HTTP load generator for loopback. It stays cheap next to the server."""

import asyncio
import math
import re
import time
from dataclasses import dataclass, field

import uvloop

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Load:
    seconds: float = 0
    latencies: list = field(default_factory=list)
    statuses: dict = field(default_factory=dict)

    @property
    def rate(self):
        return self.statuses.get(200, 0) / self.seconds


def drive(port, key, bodies, *, connections, seconds=math.inf, on_answer=None, path="/decide"):
    """Posts until the time is up, the bodies run out or the server goes away."""
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
        "Content-Type: application/json\r\nContent-Length: "
    ).encode()
    load, bodies = Load(), iter(bodies)

    class Connection(asyncio.Protocol):
        def __init__(self):
            self.closed = asyncio.get_running_loop().create_future()

        def connection_made(self, transport):
            self.transport = transport
            self.send()

        def send(self):
            self.received, self.sent_at = b"", time.perf_counter()
            if self.sent_at > started + seconds or (body := next(bodies, None)) is None:
                self.transport.close()
            else:
                self.transport.write(b"%s%d\r\n\r\n%s" % (head, len(body), body))

        def data_received(self, data):
            self.received += data
            headers, blank, body = self.received.partition(b"\r\n\r\n")
            if blank and len(body) == int(_LENGTH.search(headers)[1]):
                status = int(headers[9:12])
                load.latencies.append(time.perf_counter() - self.sent_at)
                load.statuses[status] = load.statuses.get(status, 0) + 1
                if on_answer:
                    on_answer(status, body)
                self.send()

        def connection_lost(self, _error):
            self.closed.set_result(None)

    async def run():
        connect = asyncio.get_running_loop().create_connection
        opened = [await connect(Connection, "127.0.0.1", port) for _ in range(connections)]
        await asyncio.gather(*(connection.closed for _, connection in opened))

    started = time.perf_counter()
    uvloop.run(run())
    load.seconds = time.perf_counter() - started
    return load
