"""Sets the demo up in a folder of its own, on its own embedded Postgres."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa
import yaml

from ineq_core.config import FILE_NAME, load_project
from ineq_core.demo.company import SETTINGS, simulate
from ineq_core.errors import InputError
from ineq_core.steps.workspace import Workspace, open_workspace
from ineq_core.warehouse.postgres import create_table

progress = logging.getLogger("ineq.progress")

_HEADER = "# Written by `ineq demo`, which replaces this file and the demo's source tables.\n"
_ALERTS = {"sender": "audits@example.com", "fallback": "experiments@example.com"}


@contextmanager
def demo_workspace(
    folder: Path, url: str | None = None, review_url: str | None = None
) -> Iterator[Workspace]:
    """The demo's project, with freshly simulated sources whose experiments ended yesterday.

    `url` is a database that is the demo's alone, in place of the embedded one.
    """
    config = folder / FILE_NAME
    if config.exists() and not config.read_text().startswith(_HEADER):
        raise InputError(f"{config} is not the demo's. Choose another place with --folder.")
    folder.mkdir(parents=True, exist_ok=True)
    alerts = _ALERTS | ({"review_url": review_url} if review_url else {})
    settings = SETTINGS | {"embedded": url is None, "alerts": alerts}
    config.write_text(_HEADER + yaml.safe_dump(settings, sort_keys=False))
    project = load_project(config)
    progress.info("Simulating a company in %s", "Postgres" if url else "an embedded Postgres")
    with open_workspace(project, url) as workspace:
        with closing(workspace.database.connect()) as raw, raw, raw.cursor() as cursor:
            for name, rows in simulate(project.yesterday()).items():
                cursor.execute(f"drop table if exists {name}")
                create_table(cursor, name, pa.Table.from_pandas(rows, preserve_index=False))
        yield workspace
