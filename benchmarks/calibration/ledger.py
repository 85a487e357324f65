"""Simulated years of experiments, whose launches' true sum is known."""

from datetime import date
from itertools import product

import numpy as np

from benchmarks.harness import row
from ineq_core.audit.ledger import Launch, Ledger, entries
from ineq_core.config import Series

DAY = date(2026, 3, 14)
# True site-wide changes, in units of a typical standard error.
TRUTHS = {
    "none has an effect": lambda random, n: np.zeros(n),
    "a fifth have one": lambda random, n: random.normal(0, 3, n) * (random.random(n) < 0.2),
    "all have a small one": lambda random, n: random.normal(0.3, 1, n),
    "heavy tails": lambda random, n: random.standard_t(3, n),
}


def year(random, truths, experiments):
    """The launches' true sum, and their ledger. What looks like a reduction is shipped."""
    truth = 1e-3 * truths(random, experiments)
    error = 1e-3 * random.lognormal(0, 0.5, experiments)
    delta = random.normal(truth, error)
    shipped = np.flatnonzero(delta < -error)
    shared = {"as_of": DAY, "last_day": DAY, "variant": "b", "metric": "m", "epsilon": 0.2}
    shared |= {"doubt": None, "sitewide_verdict": "no_evidence"}
    results = [
        shared | {"experiment": str(n), "sitewide_delta": d, "sitewide_std_error": e}
        for n, (d, e) in enumerate(zip(delta, error, strict=True))
    ]
    launches = [Launch(str(n), DAY, DAY, "b") for n in shipped]
    return truth[shipped].sum(), Ledger(entries(launches, results, [Series("m", 0.2)], DAY))


def score(truths, experiments, years, seed=0):
    """For the plain and the shrunken sum: the root mean square error, and the coverage."""
    random = np.random.default_rng(seed)
    found = [year(random, truths, experiments) for _ in range(years)]
    scores = {}
    for name in ("plain", "shrunken"):
        sums = [(truth, getattr(book, name)) for truth, book in found if book.counted]
        error = np.sqrt(np.mean([(each.value - truth) ** 2 for truth, each in sums]))
        scores[name] = error, np.mean([each.low <= truth <= each.high for truth, each in sums])
    return scores


def ledger(years=400):
    """A part of `make calibration`."""
    row("true effects", "experiments", "plain: error, coverage", "shrunken: error, coverage")
    for (title, truths), experiments in product(TRUTHS.items(), (15, 150)):
        plain, shrunken = score(truths, experiments, years).values()
        row(title, str(experiments), *("{:.4f}, {:.0%}".format(*s) for s in (plain, shrunken)))
        yield shrunken[0] < plain[0] and shrunken[1] >= (0.93 if experiments > 100 else 0.88)
