"""`ineq init`, `ineq validate` and `ineq psql`."""

import subprocess
from typing import Annotated

import typer

from ineq_core.cli.common import ConfigOption, console, workspace
from ineq_core.errors import InputError, listing

commands = typer.Typer()


@commands.command()
def init(
    experiments: Annotated[
        bool, typer.Option("--experiments", help="Draft the experiments' metadata from the log.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Write a project file, proposed from the warehouse's tables if there is one."""
    from ineq_core.config import load_project, project_path
    from ineq_core.first_run.files import write_experiments, write_project

    path = project_path(config)
    if not (experiments and path.exists()):
        console().print(write_project(path), soft_wrap=True)
    if experiments:
        console().print(write_experiments(load_project(path)), soft_wrap=True)


@commands.command()
def validate(config: ConfigOption = None) -> None:
    """Check the project file against the warehouse, without auditing."""
    with workspace(config) as opened, opened.warehouse() as (engine, sources):
        from ineq_core.warehouse.campaigns import describe_undeclared, undeclared_offers
        from ineq_core.warehouse.catalogue import read_catalogue

        catalogue, project = read_catalogue(engine, sources), opened.project
        offers = undeclared_offers(engine, sources, catalogue.names, project.yesterday())
    due = catalogue.due(project.yesterday(), project.late_days)
    say = console().print
    say(f"All sources can be read. Metrics: {', '.join(project.metrics)}.")
    say(f"Experiments: {len(catalogue.names):,}, of which due as of yesterday: {len(due):,}.")
    for kind in project.kinds:
        if project.unit_types:
            say(f"Metrics of a {kind}: {', '.join(project.of(kind).metrics) or 'none'}.")
        if not sources.of(kind).units:
            whose = f" for a {kind}" * bool(project.unit_types)
            say(f"No `units` source{whose}: site-wide impact will not be audited.")
    aversions = ((name, project.metrics[name].aversion(e)) for name, e in project.series)
    if strict := dict.fromkeys(name for name, aversion in aversions if aversion >= 1):
        say(
            f"At an epsilon of 1 or more, one total of zero stops the audit of {listing(strict)}. "
            "Unless every unit always has some, use an epsilon below 1."
        )
    if not sources.offers:
        say("No `offers` source: there are no fairness indices to compute.")
    if offers:
        say(describe_undeclared(offers))
    for experiment in due:
        if experiment.problem:
            say(f"{experiment.name} will be queued as data_quality. {experiment.problem}")
    if unconfirmed := [each.name for each in due if not each.weights_confirmed]:
        say(f"Sample ratio not tested until the weights are confirmed: {listing(unconfirmed)}.")


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(context: typer.Context, config: ConfigOption = None) -> None:
    """Open psql on the project's embedded Postgres. Further arguments go to psql."""
    from ineq_core.config import project_path
    from ineq_core.resources import private_home
    from ineq_core.store.embedded import EmbeddedPostgres, programs

    # Tables may be loaded before there is a project file, but a misspelt one is not taken for new.
    if config and not config.exists():
        raise InputError(f"There is no project file {config}.")
    with EmbeddedPostgres(private_home(project_path(config).resolve().parent)).running() as url:
        done = subprocess.run([programs() / "psql", url, *context.args], check=False)
    raise typer.Exit(done.returncode)
