import re
from itertools import product

import pytest

from benchmarks.pages import TOKEN
from ineq_core.store import lists
from tests.company import END, counts, day
from tests.web.shop import (
    AWKWARD,
    FIRST_ID,
    PAGES,
    TINY_GROUP,
    address,
    client_of,
    decision,
    listed,
    table,
    words,
)


def test_the_queue_is_ranked_by_absolute_impact(shop, app):
    impacts = shop.view("impacts", as_of=END, segment="(all)").set_index("experiment")
    flagged = ["feed", AWKWARD, "tips", "cuts"]
    for order, column in (("impact", "sitewide_delta"), ("within", "delta")):
        ranked = impacts.loc[flagged, column].abs().sort_values(ascending=False).index.tolist()
        assert listed(app.get("/", params={"order": order})) == [*ranked, "coupons", "lopsided"]
    assert listed(app.get("/?order=gravest"))[:4] == ["lopsided", "feed", AWKWARD, "coupons"]


def test_filters_search_and_paging(app, monkeypatch):
    def queue(**query):
        return listed(app.get("/", params=query))

    everything = queue()
    assert set(queue(kind="decrease")) == {"tips", "cuts"}
    assert queue(search="ABOUT tips") == ["tips"]
    assert queue(search="%") == [AWKWARD]
    assert queue(search="t_ps") == queue(search="\\") == []
    app.post(address("tips"), data=decision())
    assert "tips" not in queue()
    assert queue(status="resolved") == ["tips"]
    monkeypatch.setattr(lists, "PAGE_SIZE", 4)
    assert queue(status="all") + queue(status="all", page=2) == everything
    assert queue(status="all", page=10**30) == everything[4:]
    assert 'href="/?status=all&amp;page=2#list"' in app.get("/?status=all").text


def test_an_experiment_shows_its_stored_numbers_and_its_trend(shop, app):
    row, answer = shop.impact("feed", as_of=END), app.get(address("feed"))
    text = words(answer.text)
    assert f"{row.delta:+.4f} More unequal likely {row.ci_low:+.4f} to {row.ci_high:+.4f}" in text
    assert f"{row.sitewide_delta:+.4f} More unequal likely {row.sitewide_ci_low:+.4f}" in text
    assert re.findall(r"(\d+ Mar) 2026: \+", text) == ["7 Mar", "14 Mar"] * 2
    for part in ("Exploratory", "Gini index", "Does one user drive it? No.", "checks passed"):
        assert part in text
    assert "This is an earlier audit" in app.get(address("feed", as_of=day(7))).text


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("cuts", "the gap closed because users lost"),
        ("tips", "Good news"),
        ("lopsided", "did not get their planned shares"),
        ("tiny", "This is not a pass"),
        ("coupons", "treat users differently by plan"),
        ("button", "There is no evidence"),
    ],
)
def test_each_kind_has_its_sentence(app, name, sentence):
    verdict = re.search(r'class="card verdict.*?</section>', app.get(address(name)).text, re.S)
    assert sentence in words(verdict[0])


def test_all_experiments_marks_what_was_not_audited(app):
    answer = app.get("/experiments")
    assert len(listed(answer)) == 8
    assert "About button. No evidence" in words(answer.text)
    assert "About cuts. Less unequal Users lost" in words(answer.text)
    assert "tiny · owner@example.com Not audited – – –" in words(answer.text)


def test_nothing_about_single_units_or_tiny_groups_is_shown(shop, app):
    assert set(shop.view("fairness")["group_name"].dropna()) == {"free", "paid", "(other)"}
    assert shop.impact("tiny", as_of=END).mean_control == 4321
    downloads = [
        address(name, f"/experiment/{file}")
        for name in ("tiny", "coupons")
        for file in ("impacts.csv", "fairness.csv", "report.html")
    ]
    for path in PAGES + downloads:
        text = app.get(path).raise_for_status().text
        assert not re.search(rf"{TINY_GROUP}|(?<![\d.])(4,?321|{FIRST_ID // 10**4}\d{{4}})", text)


def test_a_deep_dive_on_demand(app):
    assert "Run a deep dive" in app.get(address("button")).text
    answer = app.post(address("button", "/experiment/dive"), follow_redirects=True)
    assert "By plan" in answer.text
    assert "Run a deep dive" not in answer.text


def test_downloads_are_named_after_the_experiment_and_day(app):
    def name(experiment, file, **query):
        answer = app.get(address(experiment, f"/experiment/{file}", **query))
        return answer.headers["content-disposition"].removeprefix("attachment; ")

    assert name("feed", "report.html") == 'filename="feed-2026-03-14.html"'
    assert name("tips", "checks.csv", as_of=day(7)) == 'filename="tips-2026-03-07-checks.csv"'
    assert re.fullmatch(
        r'filename="x_drop[\w.-]+"; filename\*=\S+%C3%A9\S+\.csv', name(AWKWARD, "impacts.csv")
    )


def test_exports_keep_numbers_and_disarm_formulas(shop, app):
    assert f"'{AWKWARD}" in [row["experiment"] for row in table(app.get("/queue.csv").content)]
    [row] = table(app.get(address("tips", "/experiment/impacts.csv")).content)
    assert float(row["delta"]) == shop.impact("tips", as_of=END).delta < 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_posts_from_other_sites_are_refused(shop, app, headers):
    for path in ("/experiment", "/experiment/dive"):
        assert app.post(address("feed", path), data=decision(), headers=headers).status_code == 403
    own = {"Origin": str(app.base_url)}
    assert app.post(address("feed"), data=decision(), headers=own).status_code == 303


def test_other_host_names_are_refused(empty_app):
    assert empty_app.get("/", headers={"Host": "example.com"}).status_code == 400
    forwarded = empty_app.get("/", params={"token": TOKEN}, headers={"Host": "localhost:8000"})
    assert forwarded.status_code == 200


def test_bad_addresses_get_a_page_with_the_cause(app):
    for path, status, cause in [
        (address("fead"), 404, "Did you mean 'feed'?"),
        (address(""), 404, "never audited"),
        (address("feed", as_of="2020-01-01"), 404, "The newest is as of 2026-03-14"),
        (address("feed", as_of="soon"), 400, "as_of:"),
        (address("a\0"), 400, "name:"),
        ("/experiment", 400, "name:"),
        ("/?page=0", 400, "page:"),
        ("/?order=x", 400, "order:"),
        ("/digest?month=May", 400, "YYYY-MM"),
        ("/epsilon?answers=c", 400, "Answer a, b or same"),
        ("/docs", 404, "no page at this address"),
    ]:
        answer = app.get(path)
        assert (answer.status_code, cause in words(answer.text)) == (status, True), path


def test_an_empty_project_says_what_to_do(empty_app):
    for path, advice in {
        "/": "ineq run",
        "/experiments": "ineq run",
        "/knowledge": "Nothing has been recorded yet",
        "/digest": "ineq backfill",
        address("feed"): "Nothing has been audited yet",
    }.items():
        assert advice in words(empty_app.get(path).text)


def test_lists_follow_a_day_that_is_audited_again(shop, app):
    shop.sql("delete from experiments where experiment = 'button'")
    shop.audit(save=False)
    rows = shop.sql("select as_of, newest from ineq.headlines where experiment = 'button'")
    assert rows.to_numpy().tolist() == [[day(7), True]]


def test_awkward_audits_have_pages(company):
    company.settings["metrics"]["<i>visits"] = {
        "source": "activity",
        "value": "1",
        "epsilon": [0.5, 2],
    }
    company.simple("whale", [*counts(500), 1e5], counts(501, seed=1))
    company.experiment("no_users")
    company.experiment("no_weights", weights={})
    company.simple("zeros", [0] * 200, [0] * 200)
    company.experiment("segments", {"control": 1, "a": 1, "b": 1}, end_date=None)
    for seed, (segment, variant) in enumerate(product(("web", "app"), ("control", "a", "b"))):
        company.arm("segments", variant, counts(300, seed) + 9 * (variant == "b"), segment=segment)
    company.audit()
    with client_of(company) as app:
        for name in listed(app.get("/experiments")):
            dived = app.post(address(name, "/experiment/dive"))
            assert dived.status_code in (303, 400), name
            page = app.get(address(name)).raise_for_status().text
            assert "<i>visits" not in page
            assert not re.search(r"\b(None|nan|inf)\b", words(page)), name
        whale = app.get(address("whale", metric="sessions")).text
        for part in ("One unit holds 97%", "not audited, so do not rely", "drive it? Yes."):
            assert part in whale
        assert "Your choice" not in whale
        assert "This is not a pass" in app.get(address("no_users")).text
        chosen = app.get(address("segments", segment="app", variant="b", metric="sessions"))
        assert "'b' made sessions in the segment 'app' less unequal" in words(chosen.text)
        assert app.get("/").status_code == app.get("/digest").status_code == 200
