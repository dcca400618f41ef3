"""Model versions, keys, the revision that changes with them, and sessions."""

from collections import defaultdict

from sqlalchemy import Connection, delete, exists, insert, select, text, update
from sqlalchemy.dialects import postgresql

from adapters.postgres.tables import api_keys, model_versions, sessions, version_events
from domain.access import Caller, KeyRecord
from domain.lifecycle import Event, VersionRecord, status_of


class PostgresVersions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, version_id: str, model: str, synthetic: bool, body: bytes) -> None:
        row = {"id": version_id, "model": model, "synthetic": synthetic, "body": body}
        self._connection.execute(
            postgresql.insert(model_versions).values(row).on_conflict_do_nothing()
        )

    def add_event(self, version_id: str, entry_id: str, event: Event) -> None:
        row = {"version_id": version_id, "entry_id": entry_id, **vars(event)}
        self._connection.execute(insert(version_events).values(row))

    def body(self, version_id: str) -> bytes | None:
        query = select(model_versions.c.body).where(model_versions.c.id == version_id)
        return self._connection.scalar(query)

    def all(self) -> list[VersionRecord]:
        versions, events = model_versions.c, version_events.c
        query = (
            select(versions.id, versions.model, versions.synthetic)
            .add_columns(events.action, events.actor, events.at)
            .outerjoin_from(model_versions, version_events, versions.id == events.version_id)
            .order_by(events.position)
        )
        histories: dict[tuple[str, str, bool], list[Event]] = defaultdict(list)
        activated_last = {}
        for version, model, synthetic, action, actor, at in self._connection.execute(query):
            history = histories[version, model, synthetic]
            if action:
                history.append(Event(action=action, actor=actor, at=at))
            if action == "activated":
                activated_last[model] = version
        return [
            VersionRecord(
                id=version,
                model=model,
                synthetic=synthetic,
                status=status_of(history, activated_last=activated_last.get(model) == version),
                history=tuple(history),
            )
            for (version, model, synthetic), history in histories.items()
        ]


class PostgresKeys:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, key: KeyRecord, digest: bytes) -> None:
        row = {**vars(key), "roles": list(key.roles), "digest": digest}
        self._connection.execute(insert(api_keys).values(row))

    def revoke(self, key_id: str, at: str) -> None:
        self._connection.execute(
            update(api_keys).where(api_keys.c.id == key_id).values(revoked_at=at)
        )

    def all(self) -> list[KeyRecord]:
        shown = [column for column in api_keys.c if column.name != "digest"]
        rows = self._connection.execute(select(*shown).order_by(api_keys.c.created_at)).mappings()
        return [KeyRecord(**{**row, "roles": tuple(row["roles"])}) for row in rows]

    def callers(self) -> dict[bytes, Caller]:
        rows = self._connection.execute(select(api_keys).where(api_keys.c.revoked_at.is_(None)))
        return {row.digest: Caller(row.principal, tuple(row.roles), row.digest) for row in rows}


class PostgresSessions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, session_id: str, now: str, expires: str) -> None:
        self._connection.execute(delete(sessions).where(sessions.c.expires < now))
        self._connection.execute(insert(sessions).values(id=session_id, expires=expires))

    def has(self, session_id: str) -> bool:
        return bool(self._connection.scalar(select(exists().where(sessions.c.id == session_id))))

    def remove(self, session_id: str) -> None:
        self._connection.execute(delete(sessions).where(sessions.c.id == session_id))


class PostgresRevisions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def current(self) -> str:
        return str(self._connection.scalar(text("SELECT revision FROM catalog_revision")))

    def advance(self) -> None:
        self._connection.execute(text("SELECT advance_catalog()"))
