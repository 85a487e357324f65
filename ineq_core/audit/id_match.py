"""Whether the log, the facts and `units` call the units by the same ids.

An id that finds no match counts as a unit with nothing, so nothing else would show it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd
from scipy.special import bdtrc

from ineq_core.audit.measured import Fault, Measurement, of_metrics
from ineq_core.audit.totals import Totals

SHAPES = ["experiment_no", "metric", "shape", "ids", "shortest"]
"""The rows of sql/id_shapes.sql. The log's have no metric, and a metric's no experiment."""

TOLERATED, FATAL = 0.05, 0.5
"""Past these shares of unmatched ids, a metric is in doubt, and not audited."""
BY_CHANCE = 0.025
"""A few ids of few may be missing by chance, from a `units` that lacks this share."""
_ADVICE = "Give all sources the same ids, or leave the others out with a SELECT."
_WORDS = {
    "uuid": "UUIDs",
    "address": "mail addresses",
    "padded": "numbers with leading zeros",
    "number": "plain numbers",
    "text": "text",
}


class Mismatch(NamedTuple):
    faults: list[Fault]
    only_site: bool
    """The log and the facts agree with each other, and `units` is the odd one."""

    @property
    def fatal(self) -> bool:
        return any(fault.size > FATAL for fault in self.faults)


class _Shape(NamedTuple):
    share: float
    shortest: int


def mismatches(totals: Totals) -> dict[int, dict[str, Mismatch]]:
    """By experiment and metric, for those whose ids were compared."""
    shapes: dict[tuple[int, str], dict[str, _Shape]] = defaultdict(dict)
    if totals.id_shapes is not None:
        for key, rows in totals.id_shapes.groupby(["experiment_no", "metric"]):
            for shape, ids, shortest in rows[SHAPES[2:]].to_numpy():
                shapes[key][shape] = _Shape(ids / rows["ids"].sum(), shortest)
    series = totals.series[totals.series["error"].isna() & totals.series["enrolled"].gt(0)]
    by_experiment = defaultdict(list)
    for row in series.drop_duplicates(["experiment_no", "metric"]).to_dict("records"):
        by_experiment[row["experiment_no"]].append(row)
    found: dict[int, dict[str, Mismatch]] = defaultdict(dict)
    for number, metrics in by_experiment.items():
        stranded, unlisted = _stranded(metrics), metrics[0]["unlisted"] / metrics[0]["enrolled"]
        for row in metrics:
            faults = list(_by_units(row, stranded)) if row["listed"] > 0 else []
            only_site = bool(faults) and unlisted > FATAL and stranded < FATAL
            log, facts = shapes[number, ""], shapes[-1, row["metric"]]
            inactive = 1 - row["enrolled_active"] / row["enrolled"]
            if faults or not row["listed"] > 0:
                faults += _by_shape(log, facts, inactive)
            rounded = list(_rounded(log, facts))
            found[number][row["metric"]] = Mismatch(rounded + faults, only_site and not rounded)
    return found


def measure(by_metric: dict[str, Mismatch]) -> Measurement:
    faults = {metric: each.faults for metric, each in by_metric.items()}
    return of_metrics("id_match", faults, TOLERATED, _ADVICE, "Nothing shows unmatched ids.")


def obstacles(rows: pd.DataFrame, totals: Totals, sitewide: bool) -> pd.Series:
    """For rows with an experiment_no and a metric, why unmatched ids leave it without a verdict."""
    reasons = {
        (number, metric): f"The id_match check failed. {measure({metric: each}).detail}"
        for number, by_metric in mismatches(totals).items()
        for metric, each in by_metric.items()
        if each.fatal and each.only_site == sitewide
    }
    keys = zip(rows["experiment_no"], rows["metric"], strict=True)
    return pd.Series([reasons.get(key) for key in keys], rows.index, object)


def _stranded(metrics: list[dict[Any, Any]]) -> float:
    """The share of the enrolled that `units` lacks, less those whom the facts know all the same."""
    enrolled, unlisted = metrics[0]["enrolled"], metrics[0]["unlisted"]
    if not _beyond_chance(unlisted, enrolled):
        return 0
    active = sum(row["unlisted_active"] for row in metrics)
    if not active:
        return unlisted / enrolled
    listed_active = sum(row["enrolled_active"] for row in metrics) - active
    known = active * (enrolled - unlisted) / listed_active if listed_active else unlisted
    return max(unlisted - known, 0) / enrolled


def _beyond_chance(unlisted: float, ids: float) -> bool:
    return unlisted > TOLERATED * ids and bdtrc(unlisted - 1, int(ids), BY_CHANCE) < 1e-4


def _by_units(row: dict[Any, Any], stranded: float) -> Iterator[Fault]:
    if stranded > TOLERATED:
        lacking = row["unlisted"] / row["enrolled"]
        yield Fault(stranded, f"`units` lacks {lacking:.0%} of the ids in `assignments`.")
    if _beyond_chance(row["unlisted_active_ids"], row["active_ids"]):
        share = row["unlisted_active_ids"] / row["active_ids"]
        yield Fault(share, f"`units` lacks {share:.0%} of the active ids in the source of {{}}.")


def _by_shape(log: dict[str, _Shape], facts: dict[str, _Shape], inactive: float) -> Iterator[Fault]:
    """No more units can have lost their facts than the `inactive` share."""
    sides = ("`assignments`", log), ("the source of {}", facts)
    for (title, own), (other_title, other) in (sides, sides[::-1]):
        for name, shape in own.items():
            # Ids of one width lose their zeros as they grow, which is no other kind.
            alike = {"padded": "number", "number": "padded"}.get(name)
            one_width = alike in other and other[alike].shortest == shape.shortest
            odd = name not in other or other[name].share < shape.share / 1000
            share = min(shape.share, inactive)
            if other and name in _WORDS and odd and not one_width and share > TOLERATED:
                yield Fault(
                    share,
                    f"In {title}, {shape.share:.0%} of the ids are {_WORDS[name]}, "
                    f"unlike those in {other_title}.",
                )


def _rounded(log: dict[str, _Shape], facts: dict[str, _Shape]) -> Iterator[Fault]:
    for title, shapes in (("`assignments`", log), ("The source of {}", facts)):
        if rounded := shapes.get("rounded"):
            yield Fault(
                rounded.share,
                f"{title} holds its ids as doubles, and {rounded.share:.0%} are too large for "
                "that, so they collide. Load them as integers or text.",
            )
