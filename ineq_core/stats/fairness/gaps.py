"""Tests of the gap between a group and the others, within an arm and against control.

Each test draws its units from the pooled histogram, so it holds for small and skewed groups.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ineq_core.stats.fairness.saddlepoint import upper_tail
from ineq_core.stats.fairness.samples import Sample
from ineq_core.stats.sums import Floats


class Term(NamedTuple):
    """One measure's part in an index, for each group and for its others."""

    weight: float
    own: Sample
    others: Sample


class _Cell(NamedTuple):
    """A sample's part in a statistic, and the distribution that it has if nothing differs."""

    slope: Floats
    sample: Sample
    null: Floats


def gap(terms: list[Term]) -> Floats:
    return np.sum([term.weight * (term.own.mean - term.others.mean) for term in terms], axis=0)


def p_value(terms: list[Term]) -> Floats:
    """Two-sided: could a group be this far from its others, were all units treated alike?"""
    direction = np.where(gap(terms) < 0, -1.0, 1.0)
    cells = []
    for weight, own, others in terms:
        null = _pooled(own, others)
        cells += [_Cell(direction * weight, own, null), _Cell(-direction * weight, others, null)]
    return np.minimum(2 * _tail(cells), 1)


def wider_p_value(treatment: list[Term], control: list[Term]) -> Floats:
    """One-sided: is a difference of rates wider in treatment than in control?

    The larger of two p-values: one with the arms pooled, and one with their own variances.
    """
    direction = np.sign(gap(treatment))
    cells, variance = [], np.zeros_like(direction)
    for treated, untreated in zip(treatment, control, strict=True):
        slope = direction * treated.weight
        cells += _across_arms(slope, treated.own, untreated.own)
        cells += _across_arms(-slope, treated.others, untreated.others)
    for cell in cells:
        variance += cell.slope**2 * cell.sample.variance / cell.sample.size
    return _larger(_tail(cells), np.abs(gap(treatment)) - np.abs(gap(control)), variance)


def wider_ratio_p_value(treatment: Term, control: Term) -> Floats:
    """The same for a ratio of means, which doubling every offer leaves as it was."""
    gaps, variance = [], np.zeros_like(treatment.own.mean)
    for _, own, others in (treatment, control):
        total = own.mean + others.mean
        gaps.append((own.mean - others.mean) / total)
        for one, other in ((own, others), (others, own)):
            variance += (2 * other.mean / total**2) ** 2 * one.variance / one.size
    own_pair, others_pair = _on_one_scale(treatment, control)
    own_mean, others_mean = (_mean(*pair) for pair in (own_pair, others_pair))
    direction = np.sign(gaps[0])
    cells = _across_arms(direction * others_mean, *own_pair)
    cells += _across_arms(-direction * own_mean, *others_pair)
    return _larger(_tail(cells), np.abs(gaps[0]) - np.abs(gaps[1]), variance)


def _on_one_scale(*arms: Term) -> tuple[list[Sample], list[Sample]]:
    """Each side's samples in units of their arm's mean, over the bins of both arms."""
    means = [_mean(arm.own, arm.others) for arm in arms]
    levels = [np.nansum(each) / np.isfinite(each).sum() for each in means]
    scores = np.concatenate([arms[0].own.scores / level for level in levels])

    def rescaled(sample: Sample, position: int) -> Sample:
        shares = np.concatenate([sample.shares * (k == position) for k in range(2)], axis=-1)
        return sample._replace(mean=sample.mean / levels[position], shares=shares, scores=scores)

    return (
        [rescaled(arm.own, position) for position, arm in enumerate(arms)],
        [rescaled(arm.others, position) for position, arm in enumerate(arms)],
    )


def _mean(one: Sample, other: Sample) -> Floats:
    return (one.size * one.mean + other.size * other.mean) / (one.size + other.size)


def _pooled(one: Sample, other: Sample) -> Floats:
    share = (one.size / (one.size + other.size))[..., None]
    return share * one.shares + (1 - share) * other.shares


def _across_arms(slope: Floats, treated: Sample, untreated: Sample) -> list[_Cell]:
    null = _pooled(treated, untreated)
    return [_Cell(slope, treated, null), _Cell(-slope, untreated, null)]


def _larger(pooled_p: Floats, widening: Floats, variance: Floats) -> Floats:
    # Where nothing varies, a widening within rounding of 0 is none.
    return np.maximum(pooled_p, ndtr(-(widening - 1e-9) / np.sqrt(variance)))


def _tail(cells: list[_Cell]) -> Floats:
    sizes = np.stack([cell.sample.size for cell in cells], axis=-1)
    values = np.stack(
        [(cell.slope / cell.sample.size)[..., None] * cell.sample.scores for cell in cells], axis=-2
    )
    seen = np.stack([cell.sample.shares for cell in cells], axis=-2)
    null = np.stack([cell.null for cell in cells], axis=-2)
    return upper_tail(sizes, values, null, (sizes * (seen * values).sum(-1)).sum(-1))
