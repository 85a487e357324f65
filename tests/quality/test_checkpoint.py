import logging

import great_expectations as gx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from ineq_core import ExpectSampleRatioToMatchWeights
from ineq_core.audit.checks import Rule, compare_to_rules, rules
from ineq_core.config import Thresholds
from ineq_core.errors import IneqError
from ineq_core.quality import checkpoint
from ineq_core.stats.sample_ratio import Split
from tests.company import counts


def test_every_failure_is_listed_and_both_validators_agree(caplog):
    # The p-value of these arms is 0.0016.
    strict, lax = ([Split(np.array([550.0, 450]), np.ones(2), level)] for level in (0.002, 0.001))
    measured = pd.DataFrame(
        {
            "experiment_no": np.arange(1200) // 2,
            "check_name": ["sample_ratio", "crossovers"] * 600,
            "observed": [0.0016, 0.05, 0.0016, 0.2] * 300,
            "splits": [lax + strict, (), lax, ()] * 300,
        }
    )
    applied = rules(Thresholds())
    with caplog.at_level(logging.INFO, "ineq.quality"):
        outcomes = checkpoint.validate(measured, applied)
    assert outcomes == compare_to_rules(measured, applied)
    assert outcomes[1] == list(range(0, 1200, 4))
    assert "expect_sample_ratio_to_match_weights (sample_ratio, blocking), for 300" in caplog.text


@pytest.mark.parametrize("in_sql", [False, True])
def test_the_expectation_in_a_users_own_suite(company, in_sql):
    arms = pd.DataFrame(
        {
            "test": [*"aabbbcc"],
            "n": [900, 100, 300, 310, 390, 5, 5],
            "weight": [9, 1, 1, 1, 1, 1, 1],
        }
    )
    context = gx.get_context(mode="ephemeral")
    if in_sql:
        company.add("arms", **arms.to_dict("list"))
        company.save()
        url = company.url.replace("postgresql://", "postgresql+psycopg2://")
        table = context.data_sources.add_sql("s", connection_string=url).add_table_asset(
            "arms", "arms"
        )
        batch = table.add_batch_definition_whole_table("all").get_batch()
    else:
        batch = context.data_sources.pandas_default.read_dataframe(arms)

    result = batch.validate(ExpectSampleRatioToMatchWeights(counts="n", by=["test"]))
    p_value = pytest.approx(chisquare([300, 310, 390]).pvalue)
    assert not result.success
    assert result.result["details"]["mismatches"] == [{"test": "b", "p_value": p_value}]
    assert batch.validate(
        ExpectSampleRatioToMatchWeights(counts="n", by=["test"], level=1e-4)
    ).success
    assert not batch.validate(ExpectSampleRatioToMatchWeights(counts="n")).success


def test_an_expectation_that_errors_withholds_verdicts_and_blames_no_owner(company, monkeypatch):
    # Comparing numbers with a date fails inside Great Expectations, which does not raise.
    broken = [Rule("crossovers", "blocking", pd.Timestamp(0).to_pydatetime(), None)]
    monkeypatch.setattr("ineq_core.audit.checks.rules", lambda _: broken)
    company.simple("e", counts(200), counts(200, 1) ** 2)
    with pytest.raises(IneqError, match="could not run: crossovers"):
        company.audit()

    check = company.check("e", "crossovers")
    assert (check.passed, check.severity) == (False, "error")
    assert company.impact("e").verdict == "not_audited"
    assert company.queue() == {}
    assert company.view("alerts")["experiment"].tolist() == [None]
