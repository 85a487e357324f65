"""`ineq run`."""

from typing import Annotated

import typer

from ineq_core.cli.common import (
    AsOfOption,
    ConfigOption,
    JsonOption,
    console,
    print_json,
    showing_progress,
    workspace,
)

commands = typer.Typer()


@commands.command()
def run(
    as_of: AsOfOption = None,
    experiment: Annotated[str | None, typer.Option(help="Audit only this experiment.")] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Audit every experiment that is due, by the DAG's own steps, and send alerts."""
    with workspace(config) as opened:
        from ineq_core.report.terminal.day import print_audits
        from ineq_core.steps.pipeline import FollowUpError, run_audit
        from ineq_core.store.results import read_view
        from ineq_core.stories import shown_audits

        as_of = as_of or opened.project.yesterday()
        unfinished = None
        try:
            with showing_progress():
                run_audit(opened, as_of, experiment)
        except FollowUpError as error:  # the results are published all the same
            unfinished = error
        with opened.database.transaction(snapshot=True) as connection:
            if json:
                print_json(read_view(connection, "impacts", as_of, experiment))
            else:
                audits = shown_audits(connection, opened.project, as_of, experiment)
                print_audits(console(), audits, as_of)
        if unfinished:
            raise unfinished
