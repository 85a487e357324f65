"""Which days of a source have too few rows, or too many, by the source's own pattern."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ineq_core.stats.sums import Floats

Mask = NDArray[np.bool_]

WEEK = 7
PATTERN_DAYS = 4 * WEEK
# A day with this share of the usual rows holds strays at most.
EMPTY = 0.03
# Fewer rows than this can be absent by chance.
FEWEST_LOST = 30
# A day is thin under this share of its usual rows. With few weeks to go by, those may be a sale's.
THIN, THIN_BY_FEW_WEEKS, ENOUGH_WEEKS = 0.6, 0.4, 3
NOISE_MARGIN = 4
# A holiday: so many days at most, with at least this share of the usual rows.
LULL_DAYS, LULL = 2, 0.2
SURPLUS = 1.3


class Shortfall(NamedTuple):
    usual: Floats
    """For each day that is short, the rows that it should have. 0 for the others."""
    regular: bool
    """Whether the last day is one on which the source has always had rows."""


def shortfall(rows: Floats, opens: int, last_weekday: int) -> Shortfall:
    """`rows` has a count for each day: those before `opens` serve only as the pattern."""
    if not rows.any():
        return Shortfall(np.zeros(len(rows)), regular=True)
    # A source need not have existed before the window.
    born = min(opens, int(np.argmax(rows > 0)))
    rows, opens = rows[born:], opens - born
    weekday = (last_weekday - np.arange(len(rows))[::-1]) % WEEK
    empty = rows <= EMPTY * _typical(rows)
    resting = _resting(rows, empty, weekday)
    gaps = _gaps(rows, empty & ~resting, resting, opens)
    usual = np.maximum(gaps, _thin(rows, sound=(gaps == 0) & ~resting))
    since = len(rows) - np.argmax(rows[::-1] > 0)
    regular = not resting[-1] and (resting | (rows > 0))[:since].all()
    return Shortfall(np.pad(usual, (born, 0)), bool(regular))


def surplus(rows: Floats) -> Mask:
    """The days with clearly more rows than a week before or after: a sale, or a second load."""
    padded = np.pad(np.where(rows > 0, rows, np.inf), WEEK, constant_values=np.inf)
    peers = np.minimum(padded[: -2 * WEEK], padded[2 * WEEK :])
    return rows >= SURPLUS * np.where(np.isinf(peers), padded.min(), peers)


def loaded_again(distinct: Floats, repeated: Floats, twice: Floats, thrice: Floats) -> Mask:
    """From each day's distinct rows, and those that occur repeatedly, 2k times and 3k times.

    Chance makes no more than about half of them occur an even number of times, however busy a day.
    """

    def quietest(part: Floats, busy: float = 0) -> float:
        """The least share of `part` in a hundred rows, of days with so many distinct ones."""
        order = np.argsort(part / distinct)
        order = order[distinct[order] >= busy]
        some = order[: np.searchsorted(distinct[order].cumsum(), 100) + 1]
        return part[some].sum() / max(distinct[some].sum(), 1)

    again = repeated >= 0.4 * distinct
    # Any source has few repeats on a quiet day.
    again[again] = [quietest(repeated, size / 2) < 0.01 for size in distinct[again]]
    for multiples in (twice, thrice):
        again |= (multiples >= 0.85 * distinct) & (quietest(multiples) < 0.6)
    return again & (repeated >= FEWEST_LOST)


def _typical(rows: Floats) -> float:
    """The size of the day on which the median row falls, which no number of strays lowers.

    One huge day does not set it: the two largest count as the third.
    """
    ordered = np.sort(rows[rows > 0])
    if len(ordered) > WEEK:
        ordered = ordered.clip(max=ordered[-3])
    return float(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)])


def runs(days: Mask) -> list[slice]:
    edges = np.flatnonzero(np.diff(days, prepend=False, append=False))
    return [slice(*edge) for edge in edges.reshape(-1, 2)]


def _resting(rows: Floats, empty: Mask, weekday: NDArray[np.intp]) -> Mask:
    """The weekdays on which the source is closed. A weekend needs less proof than other days."""
    outage = np.zeros(len(rows), bool)
    for run in runs(empty):
        outage[run] = run.stop - run.start >= WEEK
    resting = np.zeros(len(rows), bool)
    for day in range(WEEK):
        seen = (weekday == day) & ~outage
        proof = 2 if day >= WEEK - 3 else ENOUGH_WEEKS
        if empty[seen].sum() >= max(proof, 0.75 * seen.sum()):
            resting |= weekday == day
    return resting


def _gaps(rows: Floats, empty: Mask, resting: Mask, opens: int) -> Floats:
    """The usual rows of the empty days, where chance and habit do not explain them."""
    usual, days = np.zeros(len(rows)), np.arange(len(rows))
    stretches = runs(empty | resting)
    pauses = [empty[run].sum() for run in stretches if run.stop <= opens and empty[run].any()]
    habit = 2 * max(pauses) if len(pauses) >= ENOUGH_WEEKS else 0
    for run in stretches:
        others = ~resting & ((days < run.start) | (days >= run.stop))
        before = others & (days < run.start) & (days >= run.start - PATTERN_DAYS)
        # What came before is the better guide, since a source may grow fast.
        near = before if (before & ~empty).any() else others & (days < run.stop + WEEK)
        if empty[run].sum() <= habit or not (full := near & ~empty).any():
            continue
        level = np.median(rows[full])
        if level < FEWEST_LOST:
            level = min(level, rows[near].mean())
        for day in days[run][empty[run]]:
            alike = ~empty & ((days - day) % WEEK == 0)
            peers = rows[alike & full if (alike & full).any() else alike]
            expected = min(level, np.median(peers)) if len(peers) else level
            usual[day] = expected if rows[day] <= EMPTY * expected else 0
        if usual[run].sum() < FEWEST_LOST:
            usual[run] = 0
    return usual


def _thin(rows: Floats, sound: Mask) -> Floats:
    """The usual rows of the days that fall far below the earlier weeks, beyond their noise."""
    usual, bar = np.zeros(len(rows)), np.zeros(len(rows))
    for day in np.flatnonzero(sound).tolist():
        recent = np.arange(max(day - PATTERN_DAYS, 0), day)
        recent = recent[sound[recent]]
        peers = np.sort(rows[recent[(day - recent) % WEEK == 0]])
        if len(peers):
            # The lower median, so that a sale in half of the weeks sets no standard.
            usual[day] = min(peers[(len(peers) - 1) // 2], np.median(rows[recent]))
            share = THIN if len(peers) >= ENOUGH_WEEKS else THIN_BY_FEW_WEEKS
            bar[day] = max(share * usual[day], THIN * rows[recent].min())
        elif len(recent) and day + WEEK < len(rows) and sound[day + WEEK]:
            usual[day] = min(rows[day + WEEK], np.median(rows[recent]))
            bar[day] = LULL * usual[day]
    judged = usual > 0
    surprise = np.log((rows[judged] + 1) / (usual[judged] + 1))
    # Steps from day to day measure the noise, and a lasting fall is only one of them.
    noise = np.median(np.abs(np.diff(surprise))) if len(surprise) > 1 else 0
    beyond = np.zeros(len(rows), bool)
    beyond[judged] = surprise < -NOISE_MARGIN * np.sqrt(noise**2 + 2 / usual[judged])
    thin = beyond & (rows < bar) & (usual - rows >= FEWEST_LOST)
    for run in runs(thin):
        # The last day may still be loading.
        over = run.stop < len(rows) and run.stop - run.start <= LULL_DAYS
        thin[run] = not (over and (rows[run] >= LULL * usual[run]).all())
    return np.where(thin, usual, 0)
