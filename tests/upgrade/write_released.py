"""Has the released version use a schema for a while, and dumps that schema to released.sql.

    git worktree add ../released 4c10a29
    PYTHONPATH="$PWD/../released" python tests/upgrade/write_released.py

Every import below is then the released one.
"""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ineq_core.store.embedded import EmbeddedPostgres, programs
from tests.alerts.servers import MailServer
from tests.company import Company

HERE = Path(__file__).parent
COMMANDS = [
    "run --as-of 2026-03-10",
    "review set feed --by analyst --status investigating --owner ranking@example.com --note Asked.",
    "review set tips --by analyst --status resolved --intended yes --intervention onboarding",
    "run --as-of 2026-03-14",
    "dive feed --segment web",
]


def use(company):
    shutil.copy(HERE / "ineq.yaml", company.config)
    company.sql((HERE / "sources.sql").read_text())
    with MailServer() as smtp:
        smtp.refuse["pending@example.com"] = "451 Try again later"
        for command in COMMANDS:
            done = company.cli(*command.split(), INEQ_SMTP_URL=smtp.url)
            assert done.returncode == 0, done.stderr
    version = company.sql("select * from ineq.ineq_version").iloc[0, 0]
    assert version == "0005", "Put the released version on PYTHONPATH."


def dump(url):
    options = ["--schema=ineq", "--no-owner", "--rows-per-insert=1000"]
    text = subprocess.check_output([programs() / "pg_dump", *options, url], text=True)
    # Without comments, blank lines and psql's own commands.
    return re.sub(r"(?m)^(--.*|\\(un)?restrict .*|)\n", "", text)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        home = Path(folder)
        with EmbeddedPostgres(home).running() as url:
            use(Company(url, home))
            header = "-- Written by commit 4c10a29, through write_released.py. Do not edit.\n"
            (HERE / "released.sql").write_text(header + dump(url))
        shutil.rmtree((home / "postgres").resolve())
