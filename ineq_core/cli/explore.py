"""`ineq dive`, `ineq epsilon` and `ineq calibrate`."""

from datetime import date
from typing import Annotated

import typer

from ineq_core.cli.common import (
    AsOfOption,
    ConfigOption,
    JsonOption,
    console,
    parse_day,
    print_json,
    showing_progress,
    workspace,
)
from ineq_core.errors import IneqError, InputError

commands = typer.Typer()


@commands.command()
def dive(
    experiment: Annotated[str, typer.Argument(help="An experiment that has been audited.")],
    as_of: Annotated[
        date | None,
        typer.Option(parser=parse_day, metavar="DATE", help="Take its newest audit by this day."),
    ] = None,
    metric: Annotated[str | None, typer.Option(help="Only this metric.")] = None,
    segment: Annotated[str | None, typer.Option(help="Only this segment.")] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Show who gained and who lost in an experiment, and store it for the review app."""
    with workspace(config) as opened, showing_progress():
        from ineq_core.report.terminal.dive import print_dive
        from ineq_core.steps import deep_dive
        from ineq_core.stories import shown_audits

        dives = deep_dive.dive(opened, experiment, as_of, metric, segment)
        with opened.database.transaction() as connection:
            audits = (
                shown_audits(connection, opened.project, dives[0].as_of, experiment)
                if dives
                else []
            )
    if json:
        print_json(each.model_dump(mode="json") for each in dives)
    else:
        for each in dives:
            print_dive(console(), each, audits[0])
    if failed := [
        each for each in dives if each.problem and each.problem.startswith(deep_dive.UNREADABLE)
    ]:
        raise IneqError(f"{len(failed):,} of {len(dives):,} dives failed. {failed[0].problem}")


@commands.command()
def epsilon(
    total: Annotated[
        list[float] | None,
        typer.Option(help="What two people have together. Give it twice, each with a --share."),
    ] = None,
    share: Annotated[
        list[float] | None, typer.Option(help="The richer one's share of that total, such as 0.9.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Find your epsilon from six choices, or from two splits that you find equally good.

    For example: ineq epsilon --total 100 --share 0.9 --total 90 --share 0.6
    """
    from ineq_core.cli.choices import ask
    from ineq_core.stats.chooser import Distribution, indifference

    if not (total or share):
        choice = ask(console(stderr=True))
    elif total and share and len(total) == len(share) == 2:
        choice = indifference(*map(Distribution.of, total, share))
    else:
        raise InputError(
            "Give two totals and two shares: --total 100 --share 0.9 --total 90 --share 0.6."
        )
    if json:
        print_json([{"epsilon": choice.epsilon, "notes": choice.notes}])
        return
    advice = "In ineq.yaml, replace the epsilon line with this one, or add it if there is none:\n"
    for sentence in (*choice.notes, advice):
        console(stderr=True).print(sentence)
    print(choice.line)


@commands.command()
def calibrate(
    size: Annotated[
        int | None, typer.Option(help="Units in both arms together. Default: all.")
    ] = None,
    split: Annotated[float, typer.Option(help="Treatment's share of the units.")] = 0.5,
    experiment: Annotated[
        str | None, typer.Option(help="Take this audited experiment's units and window.")
    ] = None,
    as_of: AsOfOption = None,
    days: Annotated[int | None, typer.Option(help="The window's length. Default: 14.")] = None,
    repeats: Annotated[int, typer.Option(help="How many A/A tests, from 100 to 10,000.")] = 2000,
    seed: Annotated[int, typer.Option(help="The same seed and data give the same result.")] = 0,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Measure false alarms and the smallest detectable delta, by A/A tests on your own units."""
    with workspace(config) as opened, showing_progress():
        from ineq_core.report.terminal.calibration import print_calibration
        from ineq_core.steps import calibrate as step

        result = step.calibrate(opened, as_of, days, experiment, size, split, repeats, seed)
    if json:
        print_json(row.model_dump() for row in result.rows)
    else:
        print_calibration(
            console(), result.rows, result.whose, result.window, opened.project.thresholds.alpha
        )
