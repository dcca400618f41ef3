"""What every use case is given: the ports, and what is worth remembering between requests."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import orjson

from domain.access import Caller
from domain.audit.entry import Entry, Kind
from domain.decision import Decider
from domain.errors import TamperedError
from domain.lifecycle import Shelf
from domain.version import version_id
from service.ports import Stamp, Store, Transaction

_DECIDERS_KEPT = 32


@dataclass(frozen=True)
class Catalog:
    """The keys and versions in force at one revision."""

    revision: str
    callers: dict[bytes, Caller]
    shelf: Shelf


class Context:
    def __init__(self, store: Store, stamp: Callable[[], Stamp]) -> None:
        self.store = store
        self.stamp = stamp
        self.last_catalog = Catalog("", {}, Shelf([]))
        self._deciders: dict[str, Decider] = {}
        self._loading = threading.Lock()

    def catalog(self, tx: Transaction, revision: str | None = None) -> Catalog:
        """Never stale: the revision is read from the database each time."""
        revision = revision or tx.revisions.current()
        catalog = self.last_catalog
        if catalog.revision != revision:
            catalog = Catalog(revision, tx.keys.callers(), Shelf(tx.versions.all()))
            self.last_catalog = catalog
        return catalog

    def decider(self, tx: Transaction, wanted: str) -> Decider:
        if (decider := self._deciders.get(wanted)) is None:
            with self._loading:
                decider = self._deciders.get(wanted) or Decider(intact_version(tx, wanted))
                decider.rehearse()
                self._deciders[wanted] = decider
                if len(self._deciders) > _DECIDERS_KEPT:
                    del self._deciders[next(iter(self._deciders))]
        return decider

    def record(
        self, tx: Transaction, kind: Kind, actor: str, subject: str | None, **details: object
    ) -> Entry:
        """Log an act, in the transaction of the act itself."""
        stamp = self.stamp()
        entry = Entry.of(
            stamp.id, kind, stamp.at, actor, subject, stamp.salt, orjson.dumps(details)
        )
        tx.log.append([entry])
        return entry


def intact_version(tx: Transaction, wanted: str) -> bytes:
    body = tx.versions.body(wanted)
    if body is None or version_id(body) != wanted:
        raise TamperedError(f"The stored model version {wanted} is missing or was changed.")
    return body
