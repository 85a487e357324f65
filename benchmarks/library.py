"""The Python API and `ineq compare`, each against what one would use without them.

python -m benchmarks.library [--scale 0.1] [--cookie-cats cookie_cats.csv]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import ineq_core

COOKIE_CATS_PLAYERS = 90_189


def race(
    ours: Callable[[], object], theirs: Callable[[], object], runs: int
) -> tuple[float, float]:
    """Median seconds of each. They take turns, so that a busy moment slows both."""
    seconds = np.empty((runs, 2))
    for run, side in np.ndindex(runs, 2):
        started = time.perf_counter()
        (ours, theirs)[side]()
        seconds[run, side] = time.perf_counter() - started
    return tuple(np.median(seconds, axis=0))


def against_fairlearn(rows: int) -> str:
    from fairlearn import metrics

    random = np.random.default_rng(0)
    label = random.random(rows) < 0.4
    units = pd.DataFrame(
        {
            "country": random.choice(["BR", "DE", "IN", "JP", "US"], rows),
            "label": label.astype(int),
            "decision": (random.random(rows) < np.where(label, 0.8, 0.1)).astype(int),
        }
    )
    rates = {
        "CEOA": metrics.true_positive_rate,
        "FPR": metrics.false_positive_rate,
        "FNR": metrics.false_negative_rate,
    }

    def ours() -> pd.DataFrame:
        result = ineq_core.fairness(units, attribute="country", label="label", decision="decision")
        return result.to_frame()

    def theirs() -> pd.DataFrame:
        return metrics.MetricFrame(
            metrics=rates,
            y_true=units["label"],
            y_pred=units["decision"],
            sensitive_features=units["country"],
        ).by_group

    expected = theirs()
    found = ours().pivot_table("value", "group_name", "index_name")
    np.testing.assert_allclose(found.loc[expected.index, list(rates)], expected, rtol=1e-12)
    ineq, fairlearn = race(ours, theirs, runs=3)
    return (
        f"fairness, {rows:,} rows: {ineq:.3f} s with intervals; Fairlearn's MetricFrame "
        f"{fairlearn:.2f} s without. {fairlearn / ineq:.1f}× faster (target: at least 20×)."
    )


def against_pysal(size: int) -> str:
    from inequality.atkinson import atkinson

    values = np.random.default_rng(0).lognormal(size=size)
    np.testing.assert_allclose(ineq_core.atkinson(values, 0.2).value, atkinson(values, 0.2))
    ineq, pysal = race(lambda: ineq_core.atkinson(values, 0.2), lambda: atkinson(values, 0.2), 9)
    return (
        f"atkinson, {size:,} values: {ineq:.3f} s with variance; PySAL {pysal:.3f} s without. "
        f"{ineq / pysal:.2f}× the time (target: at most 1.5×)."
    )


def against_a_script(file: Path) -> str:
    def process(*arguments: object) -> Callable[[], object]:
        command = [sys.executable, *map(str, arguments)]
        return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    options = "--variant version --metric sum_gamerounds --control gate_30 --unit userid"
    ours = process("-m", "ineq_core", "compare", file, *options.split())
    theirs = process("-c", "import sys, pandas, scipy.stats; pandas.read_csv(sys.argv[1])", file)
    ineq, script = race(ours, theirs, runs=7)
    return (
        f"ineq compare, {file.name}: {ineq:.2f} s; importing pandas and scipy.stats and reading "
        f"it {script:.2f} s. {ineq / script:.2f}× the time (target: at most 2×)."
    )


def simulate_cookie_cats(file: Path) -> Path:
    """The public file has no licence to ship it under. This one has its size and columns."""
    random, size = np.random.default_rng(0), COOKIE_CATS_PLAYERS
    players = {
        "userid": np.sort(random.choice(10_000_000, size, replace=False)),
        "version": random.choice(["gate_30", "gate_40"], size),
        "sum_gamerounds": random.lognormal(2.8, 1.6, size).astype(int),
        "retention_1": random.choice(["TRUE", "FALSE"], size),
        "retention_7": random.choice(["TRUE", "FALSE"], size),
    }
    pd.DataFrame(players).to_csv(file, index=False)
    return file


def main(scale: float = 1.0, cookie_cats: Path | None = None) -> None:
    print(against_fairlearn(int(1_000_000 * scale)), flush=True)
    print(against_pysal(int(10_000_000 * scale)), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        file = cookie_cats or os.environ.get("COOKIE_CATS")
        print(against_a_script(Path(file or simulate_cookie_cats(Path(folder, "simulated.csv")))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="A share of the full sizes.")
    parser.add_argument("--cookie-cats", type=Path, help="Default: $COOKIE_CATS, else simulated.")
    main(**vars(parser.parse_args()))
