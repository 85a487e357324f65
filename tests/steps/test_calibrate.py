"""`ineq calibrate` against shuffles of the units themselves."""

import numpy as np
import pytest
from pytest import approx

from ineq_core.errors import InputError
from ineq_core.stats import contrast
from ineq_core.stats.sums import PowerSums
from ineq_core.steps.calibrate import calibrate
from tests.company import END, Company, counts, day


def calibrated(company, **options):
    with company.workspace() as workspace:
        return calibrate(workspace, **{"as_of": END} | options).rows


def with_units(company, values):
    """An experiment of two units, among all of these."""
    company.experiment("any")
    ids = company.units(values)
    company.assign("any", ["control", "treatment"], ids[:2])
    company.save()


def shuffled(values, control, treatment, epsilon, repeats=3000):
    random = np.random.default_rng(5)
    dealt = np.array([random.permutation(values)[: control + treatment] for _ in range(repeats)])
    arms = PowerSums.of(dealt[:, :control], epsilon), PowerSums.of(dealt[:, control:], epsilon)
    strata = contrast.Strata(np.arange(repeats), np.ones(repeats), *arms)
    return contrast.inequality(strata, np.full(repeats, epsilon))


def atkinson(values, epsilon):
    return 1 - np.mean(values ** (1 - epsilon)) ** (1 / (1 - epsilon)) / np.mean(values)


@pytest.mark.parametrize("shape", ["lognormal", "pareto"])
def test_buckets_give_the_rates_of_shuffled_units_on_skewed_data(company, shape):
    random = np.random.default_rng(0)
    values = random.lognormal(0, 2, 6000) if shape == "lognormal" else random.pareto(1.5, 6000) + 1
    company.settings["epsilon"] = 0.5
    with_units(company, values)

    [row] = calibrated(company, size=4000, split=0.05, repeats=4000)
    units = shuffled(values, 3800, 200, 0.5)
    paper = np.abs(units.delta) > 1.96 * np.sqrt(units.variance_control + units.variance_treatment)
    assert (row.population, row.n_control, row.n_treatment, row.repeats) == (6000, 3800, 200, 4000)
    assert row.false_alarm_rate == approx((units.p_value < 0.05).mean(), abs=0.012)
    assert row.paper_false_alarm_rate == approx(paper.mean(), abs=0.03)
    assert row.false_alarm_ci_low < row.false_alarm_rate < row.false_alarm_ci_high < 0.05
    assert row.paper_false_alarm_ci_low > 0.15


def test_the_detectable_delta_is_the_textbook_one_on_counts(anywhere):
    values = counts(8000)
    with_units(anywhere, values)

    [row] = calibrated(anywhere)
    std_error = shuffled(values, 4000, 4000, 0.2, 100).std_error.mean()
    assert row.atkinson == approx(atkinson(values, 0.2))
    assert row.false_alarm_rate == approx(0.05, abs=0.015)
    assert row.false_alarm_ci_high - row.false_alarm_ci_low == approx(0.019, abs=0.003)
    assert row.detectable_delta_single_test == approx((1.960 + 0.842) * std_error, rel=0.05)
    # The final look has 3.375%, and within and site-wide count as one test.
    assert row.detectable_delta == approx((2.123 + 0.842) * std_error, rel=0.05)
    assert row.detectable_worth == approx(row.detectable_delta / (1 - row.atkinson))

    [larger] = calibrated(anywhere, size=32_000)
    assert larger.detectable_delta == approx(row.detectable_delta / 2)
    assert "scaled to 32,000" in larger.reason


def test_the_seed_alone_decides_the_result_on_any_engine(anywhere, new_database, tmp_path_factory):
    other = Company(new_database(), tmp_path_factory.mktemp("other"))
    for company in (anywhere, other):
        with_units(company, counts(1000))

    first, again = (calibrated(company, repeats=200)[0] for company in (anywhere, other))
    assert first.model_dump() == approx(again.model_dump())
    assert calibrated(other, repeats=200, seed=1)[0].detectable_delta != first.detectable_delta


def test_each_metric_has_its_settings_and_its_own_faults(company):
    def metric(value, **settings):
        return {"source": "activity", "value": value, **settings}

    company.settings["metrics"] = {
        "capped": metric("sessions", cap=5),
        "percentile": metric("sessions", cap_percentile=90),
        "refunds": metric("sessions - 1"),
        "floored": metric("sessions - 1", negative_as_zero=True),
        "broken": metric("1 / sessions"),
        "logarithmic": metric("sessions", epsilon=1),
        "silent": metric("0"),
        "equal": metric("7"),
        "rare": metric("unit_id <= 12"),
        "scarce": metric("unit_id <= 26"),
    }
    values = counts(1000)
    with_units(company, values)

    rows = {row.metric: row for row in calibrated(company, repeats=200)}
    caps = {"capped": 5, "percentile": np.percentile(values[values > 0], 90)}
    for name, cap in caps.items():
        assert rows[name].atkinson == approx(atkinson(np.minimum(values, cap), 0.2))
    assert rows["floored"].atkinson == approx(atkinson(np.maximum(values - 1, 0), 0.2))
    assert 100 < rows["scarce"].repeats < 200 and rows["scarce"].false_alarm_rate is not None
    for name, cause in {
        "refunds": f"negative for {(values == 0).sum()} units",
        "broken": "division by zero",
        "logarithmic": "needs positive values",
        "silent": "No unit has a total above zero",
        "equal": "Nothing varies",
        "rare": "In 200 of 200 repeats",
    }.items():
        assert cause in rows[name].reason
        assert rows[name].false_alarm_rate is rows[name].detectable_delta is None


def test_the_units_are_those_listed_or_assigned_or_in_one_experiment(company):
    company.simple("one", counts(150), counts(150, 1))
    company.simple("two", counts(200), counts(200, 1))
    company.units(counts(100))
    company.units(counts(50), joined_on=day(15))
    company.add("units", unit_id=[1, 2, None])
    company.audit()

    def population(**options):
        return calibrated(company, repeats=100, **options)[0].population

    assert (population(), population(experiment="one")) == (800, 300)
    company.settings["sources"] = {"units": False}
    company.save()
    assert population() == 700


def test_a_plan_that_cannot_work_is_refused(company):
    with_units(company, counts(1000))
    for options, cause in [
        ({"split": 50}, "treatment's share"),
        ({"split": 0.05}, "leaves 50 in the smaller arm"),
        ({"size": 0}, "--size must be"),
        ({"repeats": 10**6}, "--repeats must be from 100 to 10,000"),
        ({"days": 0}, "--days must be"),
        ({"experiment": "any"}, "has no audit"),
    ]:
        with pytest.raises(InputError, match=cause):
            calibrated(company, **options)
