"""`ineq trend` and `ineq ledger`."""

from datetime import date
from typing import Annotated, Literal

import typer

from ineq_core.cli.common import (
    ConfigOption,
    FromOption,
    JsonOption,
    ToOption,
    check_range,
    console,
    print_json,
    showing_progress,
    workspace,
)

commands = typer.Typer()


@commands.command()
def trend(
    by: Annotated[Literal["week", "month"], typer.Option(help="Weeks begin on Monday.")] = "week",
    first: FromOption = None,
    last: ToOption = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Compute and store the whole site's index for each whole week or month.

    With no dates it brings the last year up to date. With a date it computes the range anew.
    """
    check_range(first, last)
    with workspace(config) as opened, showing_progress():
        from ineq_core.report.terminal.site import print_trend
        from ineq_core.steps import site as steps

        days = steps.days_of(opened.project, first, last)
        steps.update_trend(opened, [by], days, anew=bool(first or last))
        with opened.database.transaction(snapshot=True) as connection:
            site = steps.read_site(connection, opened.project, by, days)
    if json:
        print_json(site.rows)
    else:
        print_trend(console(), site)


@commands.command()
def ledger(
    first: FromOption = None,
    last: ToOption = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Add up the site-wide changes of the experiments that shipped, by default of all time."""
    check_range(first, last)
    with workspace(config) as opened, showing_progress():
        from ineq_core.audit.experiment import Window
        from ineq_core.report.site import Site
        from ineq_core.report.terminal.site import print_ledger
        from ineq_core.steps.site import update_ledger
        from ineq_core.store.site import read_ledger

        update_ledger(opened)
        days = Window(first or date.min, last or date.max)
        with opened.database.transaction() as connection:
            site = Site.of(opened.project.series, "week", days, [], read_ledger(connection, days))
    if json:
        print_json(course.total for course in site.courses)
    else:
        print_ledger(console(), site)
