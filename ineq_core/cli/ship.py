"""`ineq gate` and `ineq plan`."""

from typing import Annotated

import typer

from ineq_core.cli.common import (
    ConfigOption,
    JsonOption,
    console,
    print_json,
    showing_progress,
    workspace,
)

commands = typer.Typer()

FAILED, INCONCLUSIVE = 3, 4


@commands.command()
def gate(
    experiment: Annotated[str, typer.Argument(help="An experiment that has been audited.")],
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Say whether each treatment can ship, by the experiment's newest audit.

    The exit status is 0 if all pass, 3 if any fails, and otherwise 4.
    """
    with workspace(config) as opened, opened.database.transaction(snapshot=True) as connection:
        from ineq_core.report.gate import gate_rows
        from ineq_core.report.terminal.ship import print_gate
        from ineq_core.store.deep_dives import read_design, require_audit
        from ineq_core.stories import Stories

        [story] = Stories(connection, opened.project, experiment=experiment).in_brief()
        if not story.audit.gates:
            day = require_audit(connection, experiment, None)
            read_design(connection, experiment, day).experiment.require_control("the gate")
    if json:
        print_json(gate_rows(story.audit))
    else:
        print_gate(console(), story.audit)
    answers = {each.gate for each in story.audit.gates}
    if answers != {"pass"}:
        raise typer.Exit(FAILED if "fail" in answers else INCONCLUSIVE)


@commands.command()
def plan(
    like: Annotated[str, typer.Option(help="A past experiment that reached the same users.")],
    detect: Annotated[
        float | None, typer.Option(help="A change of the index. Default: thresholds.tolerance.")
    ] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Give the units and days that an experiment needs to detect a change, and to pass the gate."""
    with workspace(config) as opened, showing_progress():
        from ineq_core.report.terminal.ship import print_plan
        from ineq_core.steps import plan as step

        planned = step.plan(opened, like, detect)
    if json:
        print_json(row.model_dump() for row in planned.rows)
    else:
        print_plan(console(), planned.rows, planned.like, planned.units)
