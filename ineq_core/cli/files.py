"""`ineq compare` and `ineq fairness`: audits of one file, with no project and no server."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ineq_core.cli.common import JsonOption, console, print_json
from ineq_core.errors import InputError

if TYPE_CHECKING:
    from ineq_core.api.result import Result, View
    from ineq_core.reading.formats import FileOptions

commands = typer.Typer()


def _column(description: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COL", help=description)


def _of_file(description: str) -> typer.models.OptionInfo:
    return typer.Option(help=description, rich_help_panel="Reading the file")


FileArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="CSV, Parquet, xlsx, JSON, DuckDB, gz or zip.")
]
HtmlOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the HTML report to this file.")
]
DecimalOption = Annotated[str | None, _of_file("The decimal mark, where 1,234 is ambiguous.")]
EncodingOption = Annotated[str | None, _of_file("If not UTF-8: cp1252, utf-16 and so on.")]
SheetOption = Annotated[str | None, _of_file("The sheet, where several have the columns.")]


@commands.command()
def compare(
    file: FileArgument,
    variant: Annotated[str, _column("The column that names each row's variant.")],
    metric: Annotated[list[str], _column("A column of numbers. Repeat it for several.")],
    control: Annotated[
        str | None, typer.Option(metavar="V", help="The control, unless called control, A or 0.")
    ] = None,
    unit: Annotated[str | None, _column("The column of ids. Default: each row is a unit.")] = None,
    cluster: Annotated[
        str | None, _column("What was randomised, where that is larger than the unit.")
    ] = None,
    attribute: Annotated[
        list[str], _column("A column whose groups are tested for a loss. May repeat.")
    ] = [],  # noqa: B006
    before: Annotated[
        list[str],
        typer.Option(
            metavar="METRIC=COL", help="A metric's total before the experiment. May repeat."
        ),
    ] = [],  # noqa: B006
    direction: Annotated[
        list[str],
        typer.Option(metavar="METRIC=lower", help="Whether higher or lower is better. May repeat."),
    ] = [],  # noqa: B006
    epsilon: Annotated[
        list[float], typer.Option(metavar="E", help="The aversion to inequality. May repeat.")
    ] = [0.2],  # noqa: B006
    weights: Annotated[
        str | None,
        typer.Option(metavar="A=1,B=1", help="The intended split, to test the sample ratio."),
    ] = None,
    rest: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The site's other units, for the site-wide impact."),
    ] = None,
    traffic: Annotated[
        float, typer.Option(help="With --rest: the share of targeted units that was enrolled.")
    ] = 1.0,
    cap: Annotated[float | None, typer.Option(help="Cap each unit's total at this.")] = None,
    cap_percentile: Annotated[
        float | None, typer.Option(help="Cap it at this percentile of the non-zero totals.")
    ] = None,
    negative_as_zero: Annotated[
        bool | None,
        typer.Option(help="Count negative totals as 0. By default, only if they are few."),
    ] = None,
    missing: Annotated[
        Literal["zero", "drop"] | None,
        typer.Option(help="Count an empty metric cell as 0, or leave its unit out."),
    ] = None,
    json: JsonOption = False,
    view: Annotated[
        Literal["impacts", "groups", "checks"] | None,
        typer.Option(help="Print this table as JSON. --json alone prints impacts."),
    ] = None,
    html: HtmlOption = None,
    decimal: DecimalOption = None,
    encoding: EncodingOption = None,
    sheet: SheetOption = None,
) -> None:
    """Test one finished experiment, from a file, for a change in inequality or a group's loss."""
    _check_report_path(html, file, rest)
    from ineq_core.api.experiment import compare

    result = compare(
        file,
        variant=variant,
        metric=metric,
        control=control,
        unit=unit,
        cluster=cluster,
        attribute=attribute,
        before=_pairs(before, "--before", "sessions=sessions_before"),
        direction=_pairs(direction, "--direction", "latency=lower"),
        epsilon=epsilon,
        weights=None if weights is None else _parse_weights(weights),
        rest=rest,
        traffic=traffic,
        cap=cap,
        cap_percentile=cap_percentile,
        negative_as_zero=negative_as_zero,
        missing=missing,
        file_options=_file_options(decimal, encoding, sheet),
    )
    _show(result, json, html, view)


@commands.command()
def fairness(
    file: FileArgument,
    attribute: Annotated[list[str], _column("What the groups are made of. May repeat.")],
    label: Annotated[str | None, _column("1 or TRUE where the unit should get an offer.")] = None,
    decision: Annotated[str | None, _column("1 or TRUE where it got one.")] = None,
    amount: Annotated[str | None, _column("Its mean amount per offer.")] = None,
    count: Annotated[str | None, _column("Its number of offers.")] = None,
    weight: Annotated[str | None, _column("How many units a row stands for.")] = None,
    min_gap: Annotated[
        float | None, typer.Option(help="The smallest gap to flag. Default: 0.05.")
    ] = None,
    json: JsonOption = False,
    html: HtmlOption = None,
    decimal: DecimalOption = None,
    encoding: EncodingOption = None,
    sheet: SheetOption = None,
) -> None:
    """Compute the fairness indices of offers, from a file with one row per unit."""
    _check_report_path(html, file)
    from ineq_core.api.offers import fairness

    result = fairness(
        file,
        attribute=attribute,
        label=label,
        decision=decision,
        amount=amount,
        count=count,
        weight=weight,
        settings=None if min_gap is None else {"min_gap": min_gap},
        file_options=_file_options(decimal, encoding, sheet),
    )
    _show(result, json, html)


def _file_options(decimal: str | None, encoding: str | None, sheet: str | None) -> "FileOptions":
    from ineq_core.reading.formats import FileOptions

    return FileOptions(decimal, encoding or FileOptions.encoding, sheet)


def _parse_weights(text: str) -> dict[str, float]:
    """A name may hold spaces and commas, as in `No, thanks=1,Yes=1`."""
    pair = r"([^=]+)=\s*(\d+\.?\d*|\.\d+)\s*%?\s*(?:,|$)"
    weights = {name.strip(): float(weight) for name, weight in re.findall(pair, text)}
    if re.sub(pair, "", text).strip() or len(weights) != text.count("="):
        raise InputError(
            f"--weights is '{text}'. Name each variant once, with a number: control=1,treatment=1."
        )
    return weights


def _pairs(given: list[str], option: str, example: str) -> dict[str, str]:
    """From options of the form METRIC=VALUE."""
    pairs: dict[str, str] = {}
    for text in given:
        metric, _, value = map(str.strip, text.partition("="))
        if not (metric and value) or metric in pairs:
            raise InputError(f"{option} is '{text}'. Name each metric once, as in {example}.")
        pairs[metric] = value
    return pairs


def _check_report_path(html: Path | None, *inputs: Path | None) -> None:
    if html and html.exists() and any(p and p.exists() and html.samefile(p) for p in inputs):
        raise InputError(f"--html would overwrite the data, {html}. Name another file.")
    if html and (html.is_dir() or not html.parent.is_dir()):
        raise InputError(f"--html is {html}. Name a file in a folder that exists.")


def _show(result: "Result", json: bool, html: Path | None, view: "View | None" = None) -> None:
    if json or view:
        print_json(result.rows(view))
        lost = [row for row in result.rows("groups") if row["verdict"] == "loss"]
        if lost and view != "groups":
            print("Note: a group lost. See --view groups.", file=sys.stderr)
        # Standard output holds only the rows, yet what was left out or untested must be told.
        doubts = [row for row in result.rows("checks") if not row["passed"]]
        for note in (*(f"{row['check_name']}: {row['detail']}" for row in doubts), *result.notes):
            print(f"Note: {note}", file=sys.stderr)
    else:
        console().print(result)
    if html:
        html.write_text(result.to_html(), encoding="utf-8")
        print(f"Wrote {html}", file=sys.stderr)
