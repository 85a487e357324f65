"""False alarms and power of the fairness verdicts, on simulated campaigns.

    python -m benchmarks.fairness_calibration [--runs 250] [--only NAME]

Each campaign goes through the product's SQL, on DuckDB, and its statistics and verdicts. It is
judged at its final look, with the whole budget of that look for the fairness tests.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from ineq_core.audit.experiment import ALL, Experiment
from ineq_core.audit.fairness.campaigns import estimate
from ineq_core.audit.strata import Design, Stratum
from ineq_core.audit.verdicts import judge_fairness
from ineq_core.config import parse_project
from ineq_core.warehouse.duckdb import DuckDBEngine
from ineq_core.warehouse.group_counts import count_groups
from ineq_core.warehouse.sources import Attribute

UNITS = 10_000
RUNS_PER_BATCH = 50
FIVE_GROUPS = [1000, 2250, 2250, 2250, 2250]
# In each arm, eight groups of 30 to 50 units and four of 100 to 170, whose positives are as few.
TWENTY_GROUPS = [60, 60, 70, 70, 80, 90, 100, 100, 200, 240, 280, 340]
TWENTY_GROUPS += [(UNITS - sum(TWENTY_GROUPS)) // 8] * 8


def _nobody(group, treated):
    return np.zeros(len(group), bool)


@dataclass(frozen=True)
class Scenario:
    title: str
    sizes: list[int]
    halved: Callable = _nobody
    """Whose true-positive rate is 0.4, not 0.8."""
    treated_shares: tuple[float, ...] = (0.5,)
    """One for each stratum. Later strata hand out more offers."""
    spread: float = 1.0
    """The σ of the lognormal amounts."""
    control_offers: bool = True
    treated_scale: float = 1.0


SCENARIOS = {
    "fair": Scenario("Fair, 5 groups", FIVE_GROUPS),
    "small": Scenario("Fair, 20 groups, 8 of them of 30 to 50 units an arm", TWENTY_GROUPS),
    "skewed": Scenario(
        "The same, 90/10, amounts lognormal σ=2", TWENTY_GROUPS, treated_shares=(0.9,), spread=2
    ),
    "silent": Scenario(
        "Fair, 20 groups, control makes no offers", TWENTY_GROUPS, control_offers=False
    ),
    "shared": Scenario(
        "Both arms halve a group's rate; ramped from 10% to 50%",
        FIVE_GROUPS,
        lambda group, treated: group == 0,
        treated_shares=(0.1, 0.5),
    ),
    "shared_small": Scenario(
        "Both arms halve the rate of 10 of 20 groups; treatment doubles all amounts",
        TWENTY_GROUPS,
        lambda group, treated: group % 2 == 0,
        treated_scale=2,
    ),
    "halved": Scenario(
        "Treatment halves a group's rate",
        FIVE_GROUPS,
        lambda group, treated: (group == 0) & treated,
    ),
    "halved_alone": Scenario(
        "The same, control makes no offers",
        FIVE_GROUPS,
        lambda group, treated: group == 0,
        control_offers=False,
    ),
}


def campaign(scenario, experiment_no, random):
    """One row for each unit, as sql/fairness/unit_offers.sql gives them."""
    group = np.repeat(np.arange(len(scenario.sizes)), scenario.sizes)
    size = len(group)
    stratum = random.integers(len(scenario.treated_shares), size=size)
    treated = random.random(size) < np.array(scenario.treated_shares)[stratum]
    label = random.random(size) < 0.3
    reach = np.where(
        label, np.where(scenario.halved(group, treated), 0.4, 0.8), 0.1 + 0.3 * stratum
    )
    decision = (random.random(size) < reach) & (treated | scenario.control_offers)
    amount = random.lognormal(1, scenario.spread, size) * np.where(
        treated, scenario.treated_scale, 1
    )
    return pa.table(
        {
            "experiment_no": np.full(size, experiment_no),
            "stratum": stratum,
            "arm": treated.astype(int),
            "block": np.zeros(size, int),
            "attribute_0": group.astype(float),
            "label": label.astype(int),
            "decision": decision.astype(int),
            "amount": pa.array(amount, mask=~decision),
            "frequency": decision * random.geometric(0.5, size).astype(float),
        }
    )


def judged(scenario, runs, seed=0):
    """The rows of the `fairness` view for this many campaigns, told apart by `audit`."""
    project = parse_project({"metrics": {"m": {"source": "m", "value": "m"}}, "attributes": ["g"]})
    day = date(2026, 1, 1)
    design = Design(
        experiment=Experiment(
            name="campaign", as_of=day, start=day, end=day, variants=["control", "treatment"]
        ),
        strata=[Stratum(ALL, None, (1 - share, share)) for share in scenario.treated_shares],
    )
    random, designs, parts = np.random.default_rng(seed), [design] * runs, []
    for first in range(0, runs, RUNS_PER_BATCH):
        audits = list(range(first, min(first + RUNS_PER_BATCH, runs)))
        with DuckDBEngine(project, {}) as engine:
            units = engine.load(
                "units", pa.concat_tables(campaign(scenario, n, random) for n in audits)
            )
            attributes, measures = [Attribute("attribute_0", "g", True)], ["amount", "frequency"]
            counts = count_groups(engine, units, audits, attributes, measures, labelled=True)
        parts.append(
            judge_fairness(designs, estimate(counts, designs, project), project.thresholds)
        )
    return pd.concat(parts, ignore_index=True)


def shares(rows):
    """Of the campaigns, those with any disparity, with one in treatment's CEOD, and queued."""
    disparity = rows["verdict"].eq("disparity")
    coverage = disparity & rows["index_name"].eq("CEOD") & rows["variant"].eq("treatment")
    found = pd.DataFrame({"any": disparity, "CEOD": coverage, "queued": rows["queued"]})
    return found.groupby(rows["experiment_no"]).any().mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=250)
    parser.add_argument("--only", choices=SCENARIOS, action="append")
    arguments = parser.parse_args()
    print("| campaign | any `disparity` | on treatment's `CEOD` | queued |\n|---|---|---|---|")
    for seed, (name, scenario) in enumerate(SCENARIOS.items()):
        if name in (arguments.only or SCENARIOS):
            found = shares(judged(scenario, arguments.runs, seed))
            print(f"| {scenario.title} |", *(f"{share:.1%} |" for share in found), flush=True)


if __name__ == "__main__":
    main()
