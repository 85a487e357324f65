"""One real Postgres for the session, and a fresh database in it for each test."""

import os
import secrets
import shutil
from contextlib import closing

import psycopg2
import pytest
from hypothesis import settings

from ineq_core.store.embedded import EmbeddedPostgres
from tests.company import Company

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith(("INEQ_", "AIRFLOW"))]:
    del os.environ[name]


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    with EmbeddedPostgres(home).running() as url:
        with closing(psycopg2.connect(url)) as connection:
            connection.autocommit = True
            connection.cursor().execute("alter system set fsync = off")
            connection.cursor().execute("select pg_reload_conf()")
        yield url
    shutil.rmtree((home / "postgres").resolve())


@pytest.fixture(scope="session")
def new_database(server_url):
    """Call it for the URL of an empty database."""

    def create():
        name = f"test_{secrets.token_hex(6)}"
        with closing(psycopg2.connect(server_url)) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"create database {name}")
        return server_url.replace("/postgres?", f"/{name}?")

    return create


@pytest.fixture
def company(new_database, tmp_path):
    """An empty company whose sources are in Postgres."""
    return Company(new_database(), tmp_path)


@pytest.fixture(params=["postgres", "duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def anywhere(request, new_database, tmp_path):
    """An empty company, once on each engine."""
    return Company(new_database(), tmp_path, request.param)
