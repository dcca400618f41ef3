"""The service on a real socket and a real database, in the test's own process."""

import itertools
import threading
import time
from contextlib import contextmanager
from functools import cache

import uvicorn

from adapters.http.app import create_app
from adapters.postgres.store import PostgresStore
from adapters.stamps import stamp_at
from service.context import Context
from service.keys import DATABASE_OWNER, KeyRequest, create_key
from tests.support import loans
from tests.support.postgres import sql
from tests.support.server import client, free_port, wait_for


class Bank:
    """`bank.auditor` is a client with that role, and so on for each."""

    def __init__(self, database, folder):
        self.database, self.folder, self.port = database, folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.days_ahead = 0
        self.context = Context(PostgresStore(database.service_url), self._stamp)
        self.key = cache(self._key)
        self.as_ = cache(lambda *who: client(self.url, self.key(*who)))
        self._numbers = itertools.count(1)

    def __getattr__(self, role):
        return self.as_(role)

    def publish(self, body):
        version = ok(self.modeller.post("/versions", content=body))["id"]
        for action in ("approve", "activate"):
            ok(self.compliance.post(f"/versions/{version}/{action}"))
        return version

    def application(self, features=loans.POOR, **fields):
        return {"application_id": f"A-{next(self._numbers)}", "features": features, **fields}

    def decide(self, features=loans.POOR, **fields):
        return ok(self.originator.post("/decide", json=self.application(features, **fields)))

    def replay(self, decision):
        return ok(self.auditor.post("/replay", json={"decision_id": decision["decision_id"]}))

    def sql(self, statement, *parameters):
        return sql(self.database.owner_url, statement, *parameters)

    def count(self, table):
        return self.sql(f"SELECT count(*) FROM {table}")[0][0]

    def tamper(self, table, statement, *parameters):
        """What a superuser can do: switch the guard off, change rows, and switch it on again."""
        self.sql(f"ALTER TABLE {table} DISABLE TRIGGER USER")
        self.sql(statement, *parameters)
        self.sql(f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER append_only")

    def _key(self, principal, *roles):
        wanted = KeyRequest(principal=principal, roles=roles or (principal,))
        return create_key(self.context, DATABASE_OWNER, wanted).key

    def _stamp(self):
        return stamp_at(time.time_ns() // 1000 + int(self.days_ahead * 86_400 * 10**6))


@contextmanager
def running_bank(database, folder):
    bank = Bank(database, folder)
    config = uvicorn.Config(create_app(bank.context), port=bank.port, log_config=None, ws="none")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_for(lambda: server.started or not thread.is_alive())
    try:
        yield bank
    finally:
        server.should_exit = True
        thread.join()
        bank.context.store.close()


def ok(response):
    assert response.is_success, response.text
    return response.json()


def refused(response, status, code=None):
    """The problem document's faults, by field."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert code in (None, problem["code"])
    return {fault["field"]: fault["message"] for fault in problem["errors"]}
