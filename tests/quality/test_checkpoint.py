import pandas as pd

from ineq_core.audit.checks import Rule, compare_to_rules, rules
from ineq_core.config import Thresholds
from ineq_core.quality import checkpoint
from tests.company import counts


def test_every_failure_is_listed_and_both_validators_agree():
    measured = pd.DataFrame(
        {
            "check_name": ["sample_ratio", "crossovers"] * 600,
            "observed": [0.0009, 0.05, 0.001, 0.2] * 300,
        }
    )
    applied = rules(Thresholds())
    outcomes = checkpoint.validate(measured, applied)
    assert outcomes == compare_to_rules(measured, applied)
    assert outcomes[applied.index(Rule("sample_ratio", "blocking", 0.001, None))] == list(
        range(0, 1200, 4)
    )


def test_an_expectation_that_errors_withholds_verdicts_and_blames_no_owner(company, monkeypatch):
    # Comparing numbers with a date fails inside Great Expectations, which does not raise.
    broken = [Rule("sample_ratio", "blocking", pd.Timestamp(0).to_pydatetime(), None)]
    monkeypatch.setattr("ineq_core.audit.checks.rules", lambda _: broken)
    company.simple("e", counts(200), counts(200, 1) ** 2)
    company.audit()

    check = company.check("e", "sample_ratio")
    assert (check.passed, check.severity) == (False, "error")
    assert company.impact("e").verdict == "not_audited"
    assert company.queue() == {}
