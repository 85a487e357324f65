"""Writes the two files. Neither function replaces what a person has written."""

import os
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path

from ineq_core.config import Project
from ineq_core.config.yaml_file import load_yaml
from ineq_core.errors import InputError, listing
from ineq_core.first_run import drafts
from ineq_core.first_run.proposal import METADATA_FILE, propose
from ineq_core.first_run.survey import read_tables, survey
from ineq_core.reading.experiment_yaml import YAML, read_yaml
from ineq_core.steps.workspace import open_workspace
from ineq_core.store.database import Database
from ineq_core.store.embedded import EmbeddedPostgres
from ineq_core.warehouse.sources import Sources


def write_project(path: Path) -> str:
    """Returns what to tell the user."""
    if path.exists():
        raise InputError(f"{path} exists already. Edit it, or name another file with --config.")
    text = files("ineq_core").joinpath("starter.yaml").read_text(encoding="utf-8")
    told = "Name your metrics and tables in it, then run `ineq validate`."
    with ExitStack() as stack:
        url, home = os.environ.get("INEQ_WAREHOUSE_URL"), path.parent / ".ineq"
        if not url and (home / "postgres").exists():
            url = stack.enter_context(EmbeddedPostgres(home).running())
        if url:
            found = survey(read_tables(stack.enter_context(closing(Database(url, "ineq")))))
            if found.logs:
                text = propose(found, text)
                told = (
                    f"The log: {found.logs[0].table.relation}. "
                    f"Units: {listing(s.table.relation for s in found.units[:1]) or 'none'}. "
                    f"Facts: {listing(s.table.relation for s in found.facts) or 'none'}.\n"
                    "Check it, then run "
                    + ("`ineq validate`." if found.metadata else "`ineq init --experiments`.")
                )
            else:
                told = f"No table has an experiment, a variant, a user's id and a time. {told}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return f"Wrote {path}. {told}"


def write_experiments(project: Project) -> str:
    """Adds the experiments of the log that the project's YAML lacks."""
    named = project.sources.experiments or ""
    in_use = named.lower().endswith(YAML) and "*" not in named
    path = project.folder / (named if in_use else METADATA_FILE)
    before, known = drafts.HEADING, []
    if path.exists():
        if len(rows := read_yaml(path, "experiments")):
            known = rows.column("experiment").values.to_pylist()
        before = path.read_text(encoding="utf-8").rstrip() + "\n"
    with open_workspace(project) as workspace, workspace.engine() as engine:
        drafted = drafts.draft(engine, Sources(engine, catalogue=False).assignments, known)
    if not drafted:
        return f"{path.name} has every experiment of the log."
    _replace(path, "\n".join([before, *drafted.values()]), len(known) + len(drafted))
    told = (
        f"Drafted in {path.name}: {listing(drafted)}. Name the owners, check the controls and "
        "the dates, and confirm the weights: until then the sample ratio is not tested."
    )
    if not in_use:
        told += f"\nTo use it, put `experiments: {METADATA_FILE}` under `sources`."
    return told


def _replace(path: Path, text: str, rows: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    trial = path.with_name(f".new-{path.name}")
    trial.write_text(text, encoding="utf-8")
    try:
        whole = isinstance(content := load_yaml(trial, as_text=True), list) and len(content) == rows
    except InputError:
        whole = False
    if not whole:
        trial.unlink()
        raise InputError(
            f"Drafts are added only to a list of `- experiment:` rows, which {path.name} is not. "
            "Move it aside, run this again, and merge the two."
        )
    trial.replace(path)
