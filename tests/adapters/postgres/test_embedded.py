import os
import signal

import psycopg
import pytest

from adapters.postgres import binaries
from adapters.postgres.embedded import EmbeddedCluster
from domain.errors import ConflictError
from tests.support.postgres import sql
from tests.support.server import wait_for


def answers(url):
    try:
        return sql(url, "SELECT 1")
    except psycopg.OperationalError:
        return None


def test_the_cluster_is_private_durable_and_restarts_by_itself(tmp_path):
    folder = tmp_path / "a folder with spaces" / ("long" * 40)
    with EmbeddedCluster(folder) as cluster:
        assert sql(cluster.owner_url, "SHOW listen_addresses") == [("",)]
        assert sql(cluster.owner_url, "SHOW fsync") == [("on",)]
        assert folder.stat().st_mode & 0o077 == 0
        with pytest.raises(ConflictError, match="already running"), EmbeddedCluster(folder):
            pass
        started = sql(cluster.owner_url, "SELECT pg_postmaster_start_time()")
        os.kill(int((folder / "postgres/postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        wait_for(lambda: not answers(cluster.owner_url))
        wait_for(lambda: answers(cluster.owner_url))
        assert sql(cluster.owner_url, "SELECT pg_postmaster_start_time()") > started
    assert not answers(cluster.owner_url)


def test_a_machine_without_postgres_uses_the_programs_in_the_wheel(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/bin")
    monkeypatch.setattr(binaries, "_USUAL_PLACES", ())
    assert binaries.find_binaries() in binaries.wheel_binaries()
    with EmbeddedCluster(tmp_path) as cluster:
        assert sql(cluster.service_url, "SELECT count(*) FROM entries") == [(0,)]
