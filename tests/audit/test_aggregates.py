"""Means, maxima, distinct counts and ratios, against each unit's own rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ineq_core.config import parse_project
from ineq_core.errors import InputError
from ineq_core.steps.calibrate import calibrate
from ineq_core.steps.deep_dive import dive
from tests import oracle
from tests.company import day, noon

UNITS = 900
KINDS = {
    "mean": ({"value": "ms", "aggregate": "mean"}, lambda rows: rows["ms"].mean()),
    "max": ({"value": "ms", "aggregate": "max"}, lambda rows: rows["ms"].max()),
    "pages": (
        {"value": "page", "aggregate": "count_distinct"},
        lambda rows: rows["page"].nunique(),
    ),
    "days": ({"value": "day", "aggregate": "count_distinct"}, lambda rows: rows["on"].nunique()),
    "rate": (
        {"value": "clicks", "denominator": "views"},
        lambda rows: rows["clicks"].sum() / rows["views"].sum().replace(0, np.nan),
    ),
}


def requests(company):
    """Two thirds enter, on various days. Returns the rows, and each unit's arm and entry."""
    random, size, ids = np.random.default_rng(0), 7 * UNITS, np.arange(UNITS)
    views = random.integers(0, 4, size)
    rows = pd.DataFrame(
        {
            "unit_id": random.choice(ids, size, p=random.dirichlet(np.full(UNITS, 1.5))),
            "on": random.integers(-5, 17, size),
            "ms": np.where(random.random(size) < 0.1, None, random.lognormal(5, 1, size)),
            "page": random.choice(["a", "b", "c", "d", "e", None], size),
            "views": views,
            "clicks": random.binomial(views, 0.4),
        }
    )
    columns = {name: [None if pd.isna(v) else v for v in rows[name].tolist()] for name in rows}
    moments = [noon(on).replace(hour=n % 24) for n, on in enumerate(columns.pop("on"))]
    company.add("activity", day=moments, **columns)
    company.add("units", unit_id=ids, country=random.choice(["DE", "FR"], UNITS))
    company.experiment("e")
    arm, entry = ids % 3, 1 + ids // 3 % 5 * 3
    for number, variant in enumerate(["control", "treatment"]):
        for on in np.unique(entry).tolist():
            company.assign("e", variant, ids[(arm == number) & (entry == on)], on)
    return rows.astype({"ms": float}), arm, entry


def test_each_aggregate_matches_the_units(anywhere):
    rows, arm, entry = requests(anywhere)
    cases = {name: (name, {}) for name in KINDS}
    cases |= {f"{name}_week": (name, {"days": 7}) for name in ("max", "rate")}
    cases |= {"mean_calendar": ("mean", {"window": "calendar", "cap": 300, "direction": "lower"})}
    anywhere.settings["attributes"] = ["country"]
    anywhere.settings["metrics"] = {
        name: {"source": "activity", **KINDS[kind][0], **more}
        for name, (kind, more) in cases.items()
    }
    anywhere.audit()

    for name, (kind, more) in cases.items():

        def values(first, last, kind=kind, more=more):
            on, of_row = rows["on"], rows["unit_id"]
            within = rows[(on >= first[of_row]) & (on <= last[of_row])]
            found = KINDS[kind][1](within.groupby("unit_id")).reindex(range(UNITS))
            found = found.fillna(0) if kind in ("pages", "days") else found
            return found.clip(upper=more.get("cap")).to_numpy(float)

        start, end = np.full(UNITS, 1), np.full(UNITS, 14)
        first = start if "window" in more else entry
        last = first + 6 if "days" in more else end
        own, whole = np.where(last <= 14, values(first, last), np.nan), values(start, end)
        counted, exists = ~np.isnan(own), ~np.isnan(whole)
        arms = [own[counted & (arm == side)] for side in (0, 1)]
        calendar = [
            np.r_[whole[counted & (arm == side)], whole[exists & ~counted & (arm == side)]]
            for side in (0, 1)
        ]
        epsilon = -0.2 if "direction" in more else 0.2
        impact = anywhere.impact("e", metric=name)
        assert (impact.n_control, impact.n_treatment) == tuple(map(len, arms)), name
        for column, value in oracle.compare([arms], epsilon).items():
            assert getattr(impact, column) == approx(value), (name, column)
        site = oracle.compare([arms], epsilon, whole[exists & (arm == 2)], calendar=[calendar])
        assert impact.sitewide_delta == approx(site["delta"]), name
        assert impact.sitewide_std_error == approx(site["std_error"]), name
        assert (impact.verdict, impact.variance_ratio) == ("no_evidence", 1), name
        groups = anywhere.view("groups", metric=name)
        assert groups["n_control"].sum() == impact.n_control, name
    share = anywhere.impact("e", metric="mean").n_control / (UNITS / 3)
    assert f"units with rows: {share:.1%} of control" in anywhere.impact("e", metric="mean").reason

    with anywhere.workspace() as workspace:
        for name in ("mean", "days"):
            [found] = dive(workspace, "e", metric=name)
            assert found.analysis.delta.value == approx(anywhere.impact("e", metric=name).delta)
            assert [each.title for each in found.analysis.breakdowns] == ["country"]


def test_calibration_leaves_out_the_units_without_rows(company):
    rows, *_ = requests(company)
    company.settings["metrics"] = {"mean": {"source": "activity", **KINDS["mean"][0]}}
    company.save()
    with company.workspace() as workspace:
        [row] = calibrate(workspace, day(14), repeats=100).rows
    means = rows[rows["on"].between(1, 14)].groupby("unit_id")["ms"].mean().dropna()
    assert row.atkinson == approx(oracle.atkinson(means, 0.2))


def test_fewer_rows_explain_a_flag_and_fewer_units_withhold_the_verdict(company):
    random, size = np.random.default_rng(1), 4000
    treatments = {
        "fewer_views": (0.6, 0.2, 1),
        "uneven_rates": (1, random.choice([0.05, 0.35], size), 1),
        "fewer_viewers": (1, 0.2, 0.9),
    }
    for name, treatment in treatments.items():
        company.experiment(name)
        for variant, (kept, rate, viewers) in (("control", (1, 0.2, 1)), ("treatment", treatment)):
            views = (1 + random.poisson(12 * kept, size)) * (random.random(size) < viewers)
            ids = company.units(views, country=random.choice(["DE", "FR"], size))
            company.assign(name, variant, ids)
            company.add("activity", unit_id=ids, day=day(2), clicks=random.binomial(views, rate))
    rate = {"source": "activity", "value": "clicks", "denominator": "sessions"}
    company.settings |= {"metrics": {"rate": rate}, "attributes": ["country"]}
    company.audit()

    fewer, uneven, lost = map(company.impact, treatments)
    assert (fewer.verdict, uneven.verdict, lost.verdict) == ("increase", "increase", "not_audited")
    assert "rows behind" in fewer.reason
    assert "rows behind" not in uneven.reason
    assert "100.0% of control and 90." in lost.reason
    assert set(company.view("groups", experiment="fewer_viewers")["verdict"]) == {"not_audited"}
    quiet = company.sql("select experiment from ineq.impact_results where quiet")
    assert list(quiet["experiment"]) == ["fewer_views"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"aggregate": "median"}, "'sum', 'mean', 'max' or 'count_distinct'"),
        ({"aggregate": "mean", "denominator": "views"}, "leave aggregate out"),
        ({"aggregate": "count_distinct", "days": 7}, "days cannot be combined"),
        ({"denominator": "views", "adjust": True}, "only a plain sum"),
    ],
)
def test_what_cannot_be_combined_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        parse_project({"metrics": {"m": {"source": "t", "value": "v", **settings}}})


def test_a_csv_source_gives_words_to_count_and_numbers_to_divide_by(company):
    company.engine = "duckdb"
    company.simple("e", [1] * 100, [1] * 100)
    lines = [f'{n};2026-03-14;{page};1;"2,5"' for n in range(1, 201) for page in ("a", "b", "a")]
    (company.folder / "feed.csv").write_text("\n".join(["unit_id;day;Page;clicks;Hours", *lines]))
    company.settings["metrics"] = {
        "pages": {"source": "feed.csv", "value": "page", "aggregate": "count_distinct"},
        "rate": {"source": "feed.csv", "value": "clicks", "denominator": "hours"},
    }
    company.audit()
    assert list(company.view("impacts")["mean_control"]) == approx([2, 0.4])


def test_whole_clusters_without_rows_do_not_pass_for_a_difference(company):
    """By units, 22 against 18 of 40 accounts would be far beyond chance."""
    random = np.random.default_rng(0)
    company.experiment("e")
    for variant, using in (("control", 22), ("treatment", 18)):
        account = np.repeat(np.arange(40), 30)
        ids = company.units(random.lognormal(0, 1, len(account)))
        company.assign("e", variant, ids, cluster_id=[f"{variant} {each}" for each in account])
        company.add("activity", unit_id=ids[: 30 * using], day=day(2), ms=random.random(30 * using))
    company.settings["metrics"] = {"mean": {"source": "activity", **KINDS["mean"][0]}}
    company.audit()

    impact = company.impact("e")
    assert (impact.verdict, impact.n_control) == ("no_evidence", 660)
    assert impact.sitewide_std_error == approx(impact.std_error)
