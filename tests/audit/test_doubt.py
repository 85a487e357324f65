"""Data that is not whole never reads as a pass, and healthy data raises nothing."""

import uuid

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.doubt import flagged_with_bots, healthy_nights
from ineq_core.audit.fairness import campaigns
from ineq_core.errors import IneqError, InputError
from ineq_core.steps import pipeline
from ineq_core.steps.schedule import awaited_metrics
from ineq_core.stories import write_up
from ineq_core.warehouse import batch_sums
from tests.company import END, counts, day

UNITS = 600
NOBODY = "00000000-0000-0000-0000-000000000000"


def facts(seed=0):
    """About 300 rows a day. The odd units are treated, which makes them more unequal."""
    random = np.random.default_rng(seed)
    unit, number = np.nonzero(random.random((UNITS, 14)) < 0.5)
    scale = np.where(unit % 2, np.where(unit % 4 == 1, 0.3, 1.7), 1)
    values = scale * random.integers(1, 9, len(unit))
    return pd.DataFrame({"unit_id": unit, "day": number + 1, "amount": values})


def load(company, **sources):
    for name, rows in sources.items():
        company.rows[name] = []
        days = [None if pd.isna(number) else day(int(number)) for number in rows["day"]]
        company.add(
            name, unit_id=rows["unit_id"].tolist(), day=days, amount=rows["amount"].tolist()
        )
    company.settings["metrics"] = {
        name: {"source": name, "value": "amount", "daily": True} for name in sources
    }


def enrol(company, name="e", spelt=int, units=True):
    ids = [spelt(unit) for unit in range(UNITS)]
    company.experiment(name)
    company.assign(name, "control", ids[::2])
    company.assign(name, "treatment", ids[1::2])
    if units:
        company.add("units", unit_id=ids)


def by_metric(company, column, experiment="e", **equal):
    rows = company.view("impacts", experiment=experiment, **equal)
    return dict(zip(rows["metric"], rows[column], strict=True))


def doubted(company, experiment="e"):
    reasons = by_metric(company, "reason", experiment)
    return {metric for metric, reason in reasons.items() if "In doubt" in (reason or "")}


def test_missing_repeated_and_undated_rows_cast_doubt_and_habits_do_not(anywhere):
    rows, lot = facts(), np.random.default_rng(1).random(len(facts()))
    on, weekend = rows["day"], rows["day"].isin([1, 7, 8, 14])
    broken = {
        "hole": rows[on.isin([1, 14])],
        "short_memory": rows[on >= 13],
        "one_stray": pd.concat([rows[on <= 4], rows[on == 14][:1]]),
        "last_day": pd.concat([rows[on < 14], rows[on == 14][:1]]),
        "twice": pd.concat([rows, rows[on >= 12]]),
        "thrice": pd.concat([rows, rows[on == 5], rows[on == 5]]),
        "undated": rows.assign(day=on.mask(lot < 0.4)),
    }
    healthy = {
        "whole": rows,
        "quiet_weekends": rows[~weekend | (lot < 0.1)],
        "closed_weekends": rows[~weekend],
        "sparse": rows[lot < 0.01],
        "sale": pd.concat([rows, facts(2).query("day >= 12")]),
    }
    enrol(anywhere)
    load(anywhere, **broken, **healthy)
    anywhere.audit()

    assert doubted(anywhere) == set(broken)
    assert by_metric(anywhere, "verdict")["twice"] == "increase"
    check = anywhere.check("e", "coverage")
    assert (check.passed, check.severity) == (False, "source")
    assert "hole has 0 rows for 2026-03-02 to 2026-03-13" in check.detail
    with anywhere.workspace() as workspace:
        assert set(awaited_metrics(workspace, END)) - {"sparse"} == {"one_stray", "last_day"}


def test_doubt_clears_nothing_tells_once_and_ends_when_the_data_is_whole(company):
    rows = facts()
    enrol(company)
    load(company, spend=rows)
    company.audit()
    # What is left shows no effect.
    load(company, spend=rows[rows["day"].isin([1, 14])].assign(amount=1.0))
    for number in (14, 17, 18):
        company.audit(day(number))

    assert company.impact("e", as_of=day(18)).verdict == "no_evidence"
    assert company.view("review_queue")["holds"].tolist() == [True]
    alerts = company.view("alerts")
    assert (alerts["experiment"].tolist(), set(alerts["state"])) == (["e", None], {"unsent"})
    with company.workspace() as workspace:
        page = write_up(workspace)
    assert "This audit is in doubt" in page and "Nothing to do" not in page

    company.audit(day(29), save=False)
    assert company.view("impacts", as_of=day(29)).empty
    load(company, spend=rows.assign(amount=1.0))
    for number in (19, 20):
        company.audit(day(number))
    assert company.view("review_queue")["holds"].tolist() == [False]
    assert company.view("impacts", as_of=day(20)).empty


def test_a_big_look_in_doubt_is_taken_again_once_the_data_is_whole(company):
    rows = facts()
    enrol(company)
    company.rows["experiments"][0]["end_date"] = None
    load(company, spend=rows[rows["day"].isin([1, 7])].assign(amount=1.0))
    company.audit(day(7))
    assert company.queue() == {}
    load(company, spend=rows)
    company.audit(day(8))

    assert company.queue() == {"e": "increase"}
    assert company.sql("select in_doubt from ineq.looks where last_day = %s", day(7)).size == 1
    assert company.sql("select 1 from ineq.looks where in_doubt").empty


def test_a_source_that_changes_during_the_run_casts_doubt(company, monkeypatch):
    combine = batch_sums.combine

    def finish_load(*arguments):
        company.sql("insert into spend select unit_id, day, 1 from spend where unit_id < 100")
        return combine(*arguments)

    monkeypatch.setattr(batch_sums, "combine", finish_load)
    enrol(company)
    load(company, spend=facts(), other=facts(1))
    company.audit()

    assert doubted(company) == {"spend"}
    assert "while it was being read" in company.check("e", "coverage").detail


def renamed(rows, share, spelt=lambda unit: unit + 10**6, others=int):
    odd = rows["unit_id"] // 2 < share * UNITS / 2
    ids = [(spelt if o else others)(u) for u, o in zip(rows["unit_id"], odd, strict=True)]
    return rows.assign(unit_id=ids)


def test_ids_that_units_lacks(anywhere):
    enrol(anywhere)
    enrol(anywhere, "other_log", lambda unit: unit + 10**7 * (unit >= 30), units=False)
    load(anywhere, **{f"lost_{n}": renamed(facts(), n / 100) for n in (2, 20, 95)})
    anywhere.audit()

    verdicts = {"lost_2": "increase", "lost_20": "increase", "lost_95": "not_audited"}
    assert by_metric(anywhere, "verdict") == verdicts
    assert doubted(anywhere) == {"lost_20"}
    assert "lacks 95% of the active ids" in by_metric(anywhere, "reason")["lost_95"]
    assert set(by_metric(anywhere, "verdict", "other_log").values()) == {"not_audited"}
    assert "95% of the ids in `assignments`" in anywhere.check("other_log", "id_match").detail
    assert by_metric(anywhere, "sitewide_delta", "other_log")["lost_2"] is None


def test_spellings_of_one_id_match_and_other_kinds_are_named(anywhere):
    rows = facts()
    enrol(anywhere, spelt=str, units=False)
    spellings = {"whole": int, "double": float, "point": "{}.0".format, "spaced": " {} ".format}
    odd = {"padded": "{:04}".format, "mail": "u{}@example.com".format}
    load(anywhere, **{n: renamed(rows, 1, spelt) for n, spelt in (spellings | odd).items()})
    anywhere.audit()

    means = by_metric(anywhere, "mean_control")
    expected = rows["amount"][rows["unit_id"] % 2 == 0].sum() / (UNITS / 2)
    assert [means[name] for name in spellings] == pytest.approx([expected] * 4)
    assert doubted(anywhere) == set()
    reasons = by_metric(anywhere, "reason")
    assert "leading zeros" in reasons["padded"] and "mail addresses" in reasons["mail"]


def test_uuids_match_in_any_case_and_placeholders_are_nobody(anywhere):
    def spelt(unit):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, str(unit)))

    rows = facts()
    enrol(anywhere, spelt=spelt)
    anywhere.assign("e", "control", ["", NOBODY] * 150)
    nobody = pd.DataFrame({"unit_id": ["", NOBODY] * 500, "day": 3, "amount": 50.0})
    load(anywhere, spend=pd.concat([renamed(rows, 1, lambda u: spelt(u).upper()), nobody]))
    anywhere.audit()

    impact = anywhere.impact("e")
    assert (impact.n_control, impact.verdict) == (UNITS / 2, "increase")
    assert impact.mean_control * UNITS / 2 == pytest.approx(
        rows.query("unit_id % 2 == 0").amount.sum()
    )
    assert "300 in `assignments` (id or time), 1,000 in" in anywhere.check("e", "null_ids").detail
    assert doubted(anywhere) == set()


def test_ids_too_large_for_doubles_are_named(anywhere):
    enrol(anywhere, spelt=lambda unit: 2**60 + unit, units=False)
    load(anywhere, spend=renamed(facts(), 1, lambda unit: float(2**60 + unit)))
    anywhere.audit()

    impact = anywhere.impact("e")
    assert (impact.verdict, impact.mean_control) == ("not_audited", None)
    assert "as doubles" in anywhere.check("e", "id_match").detail


def test_no_flag_rests_on_one_unit_and_a_stray_blocks_nothing(company):
    company.simple("overflow", counts(500), [2147483647, *counts(499, 1)])
    company.simple("bots", counts(500), [20_000] * 3 + [*counts(497, 1)])
    company.simple("outlier", counts(500), [300, *counts(499, 1)])
    company.simple(
        "stray", counts(500), counts(500, 1), weights={"control": 1, "treatment": 1, "off": 0}
    )
    company.arm("stray", "off", [1])
    company.audit()

    assert company.queue() == {}
    for name, verdict in {
        "overflow": "not_audited",
        "bots": "not_audited",
        "outlier": "no_evidence",
    }.items():
        check = company.check(name, "concentration")
        assert (check.severity, company.impact(name).verdict) == ("warning", verdict)
        assert "cap" in check.detail
    assert company.check("stray", "undeclared_variants").severity == "warning"
    assert company.impact("stray", variant="treatment").verdict == "no_evidence"


def test_healthy_nights_and_bots_raise_little():
    assert healthy_nights(50) <= 0.02
    assert max(flagged_with_bots(bots, 3, experiments=60) for bots in (1, 2, 3)) <= 0.05


@pytest.mark.parametrize("value", ["count(distinct day)", "avg(sessions)"])
def test_an_aggregate_as_a_value_is_refused_by_name(anywhere, value):
    anywhere.simple("e", [1], [1])
    anywhere.settings["metrics"]["odd"] = {"source": "activity", "value": value}
    anywhere.save()
    refusal = pytest.raises(InputError, match=r"metric 'odd' is an aggregate.*one row")
    with anywhere.workspace() as workspace, refusal, workspace.warehouse():
        pass


def test_a_crash_is_an_error_and_reaches_the_fallback(company, monkeypatch):
    def crash(*_):
        raise ZeroDivisionError

    enrol(company, units=False)
    company.add("units", unit_id=range(UNITS), tier=["a", "a", "b", "b"] * (UNITS // 4))
    company.add("offers", experiment="e", unit_id=range(200), day=day(2), amount=1.0)
    company.settings["attributes"] = ["tier"]
    load(company, spend=facts())
    monkeypatch.setattr(campaigns, "Tallies", crash)
    with pytest.raises(IneqError, match="could not run: fairness"):
        company.audit()
    assert company.check("e", "fairness").severity == "error"
    assert company.queue() == {"e": "increase"}

    monkeypatch.setattr(pipeline, "STEPS", [crash])
    with pytest.raises(ZeroDivisionError):
        company.audit()
    faults = company.sql("select check_name, severity, alert_id from ineq.source_faults order by 1")
    assert faults[["check_name", "severity"]].to_numpy().tolist() == [
        ["crash", "error"],
        ["fairness", "error"],
    ]
    assert faults["alert_id"].notna().all()
