"""The result of `ineq calibrate`."""

from collections import defaultdict

from rich.console import Console

from ineq_core.audit.calibration import Calibration
from ineq_core.audit.experiment import Window
from ineq_core.errors import listing
from ineq_core.report.terminal import table
from ineq_core.stats.rerandomise import POWER


def print_calibration(
    console: Console, rows: list[Calibration], whose: str, window: Window, alpha: float
) -> None:
    first = rows[0]
    console.print(
        f"A/A tests of {first.n_control:,} against {first.n_treatment:,}, drawn from the "
        f"{first.population:,} units {whose}, {window.first} to "
        f"{window.last}.\n"
    )
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        for note in filter(None, (row.reason, _warning(row, alpha))):
            notes[note][row.metric] = None
    headings = ["epsilon", "false alarms", "the paper's test", "detectable", "worth"]
    cells = ((row.metric, f"{row.epsilon:g}", *_figures(row)) for row in rows)
    console.print(table(["metric"], headings, cells))
    console.print(
        f"\nFalse alarms: single tests with p < {alpha:g}, and the 95% interval of that rate."
        f"\nDetectable: the least delta that the final look flags {POWER:.0%} of the time at "
        f"{first.size:,} units,\nand its worth as a share of the metric."
    )
    for note, metrics in notes.items():
        console.print(f"\n{listing(metrics)}: {note}")


def _figures(row: Calibration) -> list[str]:
    if not row.repeats:
        return ["not measured"]
    rates = (
        (row.false_alarm_rate, row.false_alarm_ci_low, row.false_alarm_ci_high),
        (row.paper_false_alarm_rate, row.paper_false_alarm_ci_low, row.paper_false_alarm_ci_high),
    )
    return [
        *(f"{rate:.1%} ({low:.1%}-{high:.1%})" for rate, low, high in rates),
        f"{row.detectable_delta:.4f}",
        "" if row.detectable_worth is None else f"{row.detectable_worth:.2%}",
    ]


def _warning(row: Calibration, alpha: float) -> str | None:
    if (row.false_alarm_ci_low or 0) <= alpha:
        return None
    return (
        f"False alarms are above {alpha:.1%}. If another --seed agrees, "
        "cap the metric, or use more units or a more even split."
    )
