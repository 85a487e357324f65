"""A role that must give its password, on a test server that trusts everyone else."""

import secrets
from pathlib import Path


class PasswordRole:
    def __init__(self, company):
        self._company, self.name = company, f"guarded_{secrets.token_hex(4)}"
        company.sql(f"create role {self.name} login superuser")
        rules = Path(company.sql("show hba_file").iloc[0, 0])
        rules.write_text(f"local all {self.name} scram-sha-256\n{rules.read_text()}")
        company.sql("select pg_reload_conf()")
        self.rotate()

    @property
    def url(self):
        return self._company.url.replace("//postgres@", f"//{self.name}:{self.password}@")

    def rotate(self):
        """Sets a new password, and ends the sessions that began with the old one."""
        self.password = secrets.token_hex(8)
        self._company.sql(f"alter role {self.name} password %s", self.password)
        self._company.sql(
            "select pg_terminate_backend(pid, 60000) from pg_stat_activity where usename = %s",
            self.name,
        )
