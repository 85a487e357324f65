"""What a check measures, before a rule judges it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ineq_core.audit.experiment import ALL
from ineq_core.errors import listing
from ineq_core.stats.sample_ratio import Split


class Measurement(NamedTuple):
    segment: str
    check_name: str
    observed: float
    detail: str
    metrics: Sequence[str] | None = None
    """Those on which a failure casts doubt. None for all."""
    splits: Sequence[Split] = ()
    """What `sample_ratio` is judged by."""


def problems(
    check_name: str, found: list[str], failure: str, success: str, separator: str = ", "
) -> Measurement:
    detail = failure.format(listing(found, 10, separator)) if found else success
    return Measurement(ALL, check_name, len(found), detail)


class Fault(NamedTuple):
    size: float
    cause: str
    """A sentence, with {} for the metrics that share it."""


def of_metrics(
    check_name: str, faults: Mapping[str, Sequence[Fault]], limit: float, advice: str, success: str
) -> Measurement:
    """Observes the largest fault. The metrics that have one over `limit` are in doubt."""
    sizes = {metric: max(each.size for each in own) for metric, own in faults.items() if own}
    sharing: dict[str, list[str]] = {}
    for metric in sorted(sizes, key=lambda metric: -sizes[metric]):
        for fault in faults[metric]:
            sharing.setdefault(fault.cause, []).append(metric)
    causes = [cause.format(listing(metrics)) for cause, metrics in sharing.items()]
    return Measurement(
        ALL,
        check_name,
        max(sizes.values(), default=0),
        f"{listing(causes, 5, ' ')} {advice}" if causes else success,
        [metric for metric, size in sizes.items() if size > limit],
    )
