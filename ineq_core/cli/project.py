"""`ineq init`, `ineq validate` and `ineq psql`."""

import subprocess
from importlib.resources import files

import typer

from ineq_core.cli.common import ConfigOption, console, workspace
from ineq_core.errors import InputError

commands = typer.Typer()


@commands.command()
def init(config: ConfigOption = None) -> None:
    """Write a starter project file."""
    from ineq_core.config import project_path

    path = project_path(config)
    if path.exists():
        raise InputError(f"{path} exists already. Edit it, or name another file with --config.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(files("ineq_core").joinpath("starter.yaml").read_bytes())
    print(f"Wrote {path}. Name your metrics and tables in it, then run `ineq validate`.")


@commands.command()
def validate(config: ConfigOption = None) -> None:
    """Check the project file against the warehouse, without auditing."""
    with workspace(config) as opened, opened.warehouse() as (engine, sources):
        from ineq_core.warehouse.catalogue import read_catalogue

        catalogue, project = read_catalogue(engine, sources), opened.project
    due = catalogue.due(project.yesterday(), project.late_days)
    say = console().print
    say(f"All sources can be read. Metrics: {', '.join(project.metrics)}.")
    say(f"Experiments: {len(catalogue.names):,}, of which due as of yesterday: {len(due):,}.")
    if not sources.units:
        say("No `units` source: site-wide impact will not be audited.")
    if not sources.offers:
        say("No `offers` source: there are no fairness indices to compute.")
    for experiment in due:
        if experiment.problem:
            say(f"{experiment.name} will be queued as data_quality. {experiment.problem}")


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(context: typer.Context, config: ConfigOption = None) -> None:
    """Open psql on the project's embedded Postgres. Further arguments go to psql."""
    from ineq_core.config import load_project
    from ineq_core.store.embedded import EmbeddedPostgres, programs

    with EmbeddedPostgres.of(load_project(config)).running() as url:
        done = subprocess.run([programs() / "psql", url, *context.args], check=False)
    raise typer.Exit(done.returncode)
