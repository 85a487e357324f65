"""Connections as Airflow hands them over. test_scheduler.py has the same through Airflow."""

from contextlib import closing

import pytest

from ineq_core.errors import IneqError
from ineq_core.store.database import Database, fetch
from tests.operate.passwords import PasswordRole


def echo(database, text):
    with database.transaction() as connection:
        return fetch(connection, "select :text as text", text=text)[0]["text"]


def test_text_survives_whatever_client_encoding_is_given(company):
    with closing(Database(f"{company.url}&client_encoding=latin1", "ineq")) as database:
        assert echo(database, "日本") == "日本"


def test_a_password_is_looked_up_again_only_when_it_has_expired(company):
    role, lookups = PasswordRole(company), []
    with closing(Database(role.url, "ineq")) as database:
        assert echo(database, "before") == "before"
        role.rotate()
        with pytest.raises(IneqError, match="password authentication failed"):
            echo(database, "refused")

        database.latest_url = lambda: lookups.append(role.url) or role.url
        assert echo(database, "after") == "after"
        database.connect().close()
        assert len(lookups) == 1
