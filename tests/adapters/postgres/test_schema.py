import psycopg
import pytest

from adapters.postgres.schema import migrate
from domain.errors import ConflictError, InvalidError
from tests.support.postgres import sql

APPEND_ONLY = {
    "entries": "id",
    "payloads": "id",
    "decisions": "id",
    "model_versions": "id",
    "version_events": "actor",
}


def test_log_rows_cannot_be_changed_by_the_service_or_the_owner(bank):
    bank.decide()
    for url in (bank.database.service_url, bank.database.owner_url):
        for table, column in APPEND_ONLY.items():
            for statement in (
                f"UPDATE {table} SET {column} = {column}",
                f"DELETE FROM {table}",
                f"TRUNCATE {table} CASCADE",
            ):
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    sql(url, statement)


def test_the_service_cannot_switch_the_guard_off(database):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        sql(database.service_url, "ALTER TABLE entries DISABLE TRIGGER append_only")


def test_an_empty_database_is_migrated_once(cluster):
    with cluster.new_database("template0") as database:
        migrate(database.owner_url)
        migrate(database.service_url)
        assert sql(database.service_url, "SELECT count(*) FROM entries") == [(0,)]


def test_a_schema_from_a_later_release_is_refused(database):
    sql(database.owner_url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConflictError, match="later release"):
        migrate(database.owner_url)


def test_another_kind_of_database_is_refused():
    with pytest.raises(InvalidError, match="postgresql://"):
        migrate("sqlite:///lendglass.db")
