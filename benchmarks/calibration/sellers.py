"""Experiments on buyers, measured over the sellers that they buy from."""

from dataclasses import replace
from datetime import timedelta
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.calibration.audit import DAYS, START, judged, stratum, terms
from benchmarks.harness import row
from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.findings import findings
from ineq_core.audit.strata import Design
from ineq_core.audit.totals import Totals
from ineq_core.config import parse_project
from ineq_core.stats.clusters import BLOCKS
from ineq_core.stats.sums import SUM_NAMES

EPSILON, LOOKS = 0.2, [3, 7, 14, 21, DAYS]
BUYERS = {500: 10_000, 50_000: 40_000}
EXPERIMENTS = {500: 500, 50_000: 250}
"""Both by the number of sellers."""
PROJECT = parse_project(
    {"metrics": {"sales": {"source": "t", "value": "x", "measured_over": "seller_id"}}}
)


def orders(random, sellers, buyers, treated_share, steepness=1.0, spread=1.25):
    """Buyers differ in how much they order, and half of their orders go to a favourite seller.

    Treatment raises each seller's appeal to the power `steepness`.
    """
    arm = (random.random(buyers) < treated_share).astype(int)
    buyer = np.arange(buyers).repeat(random.negative_binomial(1, 1 / 3, buyers))
    appeal = np.exp(spread * np.sort(np.random.default_rng(0).normal(size=sellers)))
    draw = np.where(
        random.random(len(buyer)) < 0.5, random.random(buyers)[buyer], random.random(len(buyer))
    )
    ranked = [np.cumsum(each) / each.sum() for each in (appeal, appeal**steepness)]
    return arm, pd.DataFrame(
        {
            "buyer": buyer,
            "seller": np.where(arm[buyer], *(np.searchsorted(r, draw) for r in ranked[::-1])),
            "day": random.integers(1, DAYS + 1, len(buyer)),
            "amount": random.lognormal(3, 0.7, len(buyer)),
        }
    )


def _sums(arm, lot, placed):
    """The buyers' power sums, and what sql/receivers/ would return."""
    buyer, seller, amount = (placed[name].to_numpy() for name in ("buyer", "seller", "amount"))
    spent, sizes = terms(np.bincount(buyer, amount, len(arm)), EPSILON), np.bincount(arm)
    shared = {"receivers": np.count_nonzero(np.bincount(seller)), "givers": sizes.min()}
    sums, received = [], []
    for side in (0, 1):
        sums.append({"arm": side, **dict(zip(SUM_NAMES, spent @ (arm == side), strict=True))})
        kept = ((arm == side) & (lot < sizes.min() / sizes[side]))[buyer]
        cells, cell = np.unique(seller[kept] * BLOCKS + buyer[kept] % BLOCKS, return_inverse=True)
        (owner, block), part = divmod(cells, BLOCKS), np.bincount(cell, amount[kept])
        whole, parts = np.bincount(owner, part)[owner], np.bincount(owner)[owner]
        y, without = (np.maximum(each, 0) ** (1 - EPSILON) for each in (whole, whole - part))
        columns = {
            "active": 1 / parts,
            "x": part,
            "y": y / parts,
            "x_lost": part,
            "y_lost": y - without,
        }
        found = {name: np.bincount(block, each, BLOCKS) for name, each in columns.items()}
        received.append(pd.DataFrame(found).assign(side=side, block=range(BLOCKS), **shared))
    return pd.DataFrame(sums), pd.concat(received)


def _judged(experiments, day, treated_share):
    as_of, end = (START + timedelta(number - 1) for number in (day, DAYS))
    design = Design(
        experiment=Experiment(name="x", as_of=as_of, start=START, end=end, variants=["a", "b"]),
        strata=[stratum(treated_share)],
    )
    sums, received = (
        pd.concat(part, keys=range(len(part)), names=["experiment_no"])
        .reset_index("experiment_no")
        .assign(metric="sales", epsilon=EPSILON)
        for part in zip(*experiments, strict=True)
    )
    totals = Totals.of_sums([design] * len(experiments), sums.assign(stratum=0), None)
    received = received.assign(segment=ALL, arm=1, unnamed=0.0, negative=0.0)
    return judged(replace(totals, received=received), PROJECT)


def ever_queued(sellers, treated_share, experiments=500, seed=0, **market):
    """The share that any look queues, and the last look's mean indices."""
    random, looks = np.random.default_rng(seed), {day: [] for day in LOOKS}
    for _ in range(experiments):
        arm, placed = orders(random, sellers, BUYERS[sellers], treated_share, **market)
        lot = random.random(len(arm))
        for day, found in looks.items():
            found.append(_sums(arm, lot, placed[placed["day"] <= day]))
    results = [_judged(found, day, treated_share) for day, found in looks.items()]
    queued = {number for each in results for number in findings(each)["experiment_no"]}
    indices = results[-1].impacts[["atkinson_control", "atkinson_treatment"]].mean()
    return len(queued) / experiments, *indices


def promises():
    row("sellers", "split", "ever queued", "index")
    for sellers, share in product(BUYERS, (0.5, 0.1)):
        queued, index, _ = ever_queued(sellers, share, experiments=EXPERIMENTS[sellers])
        row(f"{sellers:,}", f"{1 - share:.0%}/{share:.0%}", f"{queued:.1%}", f"{index:.2f}")
        yield queued <= 0.05
    found, before, after = ever_queued(500, 0.5, experiments=100, steepness=1.42, spread=1.47)
    row(f"from {before:.2f} to {after:.2f}", f"found {found:.1%}")
    yield found >= 0.95
