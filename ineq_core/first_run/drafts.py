"""Experiments' metadata, as far as the log shows it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from ineq_core.audit.controls import usual_control
from ineq_core.audit.experiment import plain
from ineq_core.errors import InputError, counted
from ineq_core.first_run.writing import remark, scalar
from ineq_core.warehouse.engine import Engine
from ineq_core.warehouse.templates import Sql

MAX_ARMS = 100_000
QUIET_DAYS = 14
"""An experiment is taken to have ended if the log went on for this long without it."""
RARE = 0.001

HEADING = """\
# Drafted from the log. For each experiment, name its owner and check its dates and its control.
# Then enter the weights that it was set up with, and delete `weights_confirmed`. Do not copy them
# from the counts: the sample-ratio check compares the two, and is not run until then.
"""


class Arm(NamedTuple):
    variant: str
    units: int
    first_day: date
    last_day: date


def draft(engine: Engine, assignments: Sql, known: Collection[str]) -> dict[str, str]:
    """The YAML of each experiment in the log that is not `known`."""
    rows = engine.fetch("first_run/arms", assignments=assignments, limit=MAX_ARMS + 1).rows
    if not rows:
        raise InputError("The log has no assignments, so there is nothing to draft.")
    if len(rows) > MAX_ARMS:
        raise InputError(
            f"The log has over {MAX_ARMS:,} variants. Check `experiment` and `variant` in "
            "sources.assignments."
        )
    # Spellings that the audit takes for one name are drafted as the commonest.
    names: dict[str, str] = {}
    arms: dict[str, dict[str, Arm]] = defaultdict(dict)
    for experiment, *cells in sorted(rows, key=lambda row: -row[2]):
        arm = Arm(*cells)
        if plain(experiment) and plain(arm.variant):
            own = arms[names.setdefault(plain(experiment), experiment.strip())]
            if other := own.get(plain(arm.variant)):
                first, last = min(arm.first_day, other.first_day), max(arm.last_day, other.last_day)
                arm = Arm(other.variant, other.units + arm.units, first, last)
            own[plain(arm.variant)] = arm
    newest, known = max(row[-1] for row in rows), set(map(plain, known))
    return {
        name: "\n".join(_lines(name, sorted(arms[name].values()), newest)) + "\n"
        for name in sorted(arms)
        if plain(name) not in known
    }


def _lines(name: str, arms: list[Arm], newest: date) -> Iterator[str]:
    total = sum(arm.units for arm in arms)
    usual = [arm for arm in arms if arm.units >= RARE * total] or arms
    last = max(arm.last_day for arm in usual)
    control = usual_control([arm.variant for arm in usual])
    yield f"- experiment: {scalar(name)}"
    yield "  owner:  " + remark("an e-mail address")
    yield f"  start_date: {min(arm.first_day for arm in usual)}  " + remark("its first assignment")
    if (newest - last).days >= QUIET_DAYS:
        yield f"  end_date: {last}  " + remark("its last assignment")
    else:
        yield "  end_date:  " + remark(f"empty while it runs; its last assignment was on {last}")
    yield "  control: " + (scalar(control) if control else " " + remark("name it"))
    yield "  weights_confirmed: false"
    yield "  variants:"
    for arm in arms:
        seen = remark(f"the log has {counted(arm.units, 'unit')}")
        yield f"    {'# ' * (arm not in usual)}{scalar(arm.variant)}: 1  {seen}"
