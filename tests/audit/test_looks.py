"""The budget over a running experiment's days, through the whole pipeline."""

import numpy as np
from pytest import approx
from scipy import stats

from tests.company import day

UNITS = 2000


def spread(shape):
    """Counts with a mean of 8 and no sampling noise. A lower shape is less equal."""
    return stats.nbinom(shape, shape / (shape + 8)).ppf((np.arange(UNITS) + 0.5) / UNITS)


def running(company, name, shape, **columns):
    company.experiment(name, **{"end_date": None} | columns)
    for variant, values in (("control", spread(1)), ("treatment", spread(shape))):
        company.assign(name, variant, company.units(values, on=2))


def keep_loading(company, until):
    company.add("activity", unit_id=1, day=[day(n) for n in range(1, until + 1)], sessions=0.0)


def test_the_days_between_carry_the_last_big_look_even_if_nobody_took_it(company):
    for name, shape in (("taken", 0.85), ("missed", 0.85), ("quiet", 1)):
        running(company, name, shape)
    keep_loading(company, 16)
    company.audit(day(13))
    before = company.impact("taken")
    assert before.verdict == "no_evidence"
    assert before.ci_low > 0
    assert "stricter than the interval" in before.reason
    assert f"next big look is as of {day(14)}" in before.reason

    company.audit(day(14), save=False, experiment="taken")
    look = company.impact("taken", as_of=day(14))
    assert look.verdict == "increase"
    assert look.p_adjusted == approx(look.p_value / 0.9 / 0.095, rel=0.01)

    company.audit(day(16), save=False)
    for name in ("taken", "missed"):
        later = company.impact(name, as_of=day(16))
        assert later.p_value > later.alpha
        assert (later.verdict, later.p_adjusted) == ("increase", approx(look.p_adjusted))
    assert company.queue() == {"taken": "increase", "missed": "increase"}
    assert company.view("impacts", experiment="missed", as_of=day(14)).empty
    looks = company.sql("select experiment from ineq.looks where last_day = %s order by 1", day(14))
    assert looks["experiment"].tolist() == ["missed", "taken"]


def test_a_flag_is_not_carried_once_the_numbers_gainsay_it(company):
    running(company, "e", 0.85)
    evening = spread(1) - spread(0.85)
    company.add("activity", unit_id=range(UNITS + 1, 2 * UNITS + 1), day=day(15), sessions=evening)
    keep_loading(company, 15)
    for number, verdict in ((14, "increase"), (15, "no_evidence")):
        company.audit(day(number))
        assert company.impact("e", as_of=day(number)).verdict == verdict


def test_an_end_that_moves_gets_no_second_final_share(company):
    running(company, "e", 0.95, end_date=day(14))
    keep_loading(company, 21)

    def level(end, as_of):
        company.rows["experiments"][0]["end_date"] = day(end)
        company.audit(day(as_of))
        return company.impact("e", as_of=day(as_of)).alpha

    assert level(14, 14) == level(14, 15) == approx(0.045 * 0.75)
    # Day 21's own share, and half of what the later days would have had.
    left = 0.025 + 0.01 + 0.04 + 0.015 + 0.015 * 4 / 23
    second = 0.045 * (0.02 + 0.015 * 4 / 22 / 23 + left / 2)
    assert level(21, 21) == level(21, 22) == approx(second)


def test_an_experiment_has_its_own_metrics_and_the_primary_gets_half(anywhere):
    names = ["sessions", "a", "b", "c", "d"]
    metrics = {name: {"source": "activity", "value": "mod(unit_id, 7)"} for name in names}
    metrics["sessions"]["value"] = "sessions"
    metrics["stale"] = {"source": "select * from activity where day < '2000-01-01'", "value": "1"}
    anywhere.settings["metrics"] = metrics
    roles = {
        "equal": dict.fromkeys(names[:4]),
        "led": dict.fromkeys(names, "guardrail") | {"sessions": " Primary"},
        "everything": {},
        "misspelt": {"sesions": "primary"},
        "secondary": {"a": "secondary"},
    }
    for name, own in roles.items():
        running(anywhere, name, 0.85, end_date=day(14))
        anywhere.add("experiment_metrics", experiment=name, metric=list(own), role=[*own.values()])
    keep_loading(anywhere, 14)
    anywhere.audit()

    for name, share in (("equal", 1 / 4), ("led", 1 / 2)):
        impact = anywhere.impact(name, metric="sessions")
        assert impact.p_adjusted == approx(impact.p_value / share / 0.675, rel=0.15)
        assert set(anywhere.view("impacts", experiment=name)["metric"]) == set(roles[name])
        assert anywhere.check(name, "empty_sources").passed
    assert len(anywhere.view("impacts", experiment="everything")) == 6
    assert not anywhere.check("everything", "empty_sources").passed
    assert "Did you mean 'sessions'?" in anywhere.check("misspelt", "metadata").detail
    assert "Give primary or guardrail" in anywhere.check("secondary", "metadata").detail
