"""Which experiments a run takes, when the catalogue is late, lost or spelt otherwise."""

from tests.company import counts, day
from tests.stories import SAME, audit_days, story


def audited(company, number):
    rows = company.sql("select experiment, final from ineq.audits where as_of = %s", day(number))
    return dict(rows.to_numpy().tolist())


def test_an_end_date_that_is_entered_late_still_gets_its_final_look(company):
    story(company, "late", end_date=None)
    audit_days(company, 17)
    company.rows["experiments"][0]["end_date"] = day(14)
    story(company, "history", {1: SAME})
    audit_days(company, 18, 18, 19)

    assert audited(company, 18) == {"late": True}
    assert audited(company, 19) == {}


def test_a_catalogue_that_is_empty_for_a_moment_deletes_nothing(company):
    story(company, "e")
    audit_days(company, 14)
    stored = company.view("impacts")
    for table in ("experiments", "variants"):
        company.save()
        company.sql(f"delete from {table}")
        company.audit(save=False)

        assert company.view("impacts").equals(stored)
        assert company.queue() == {"e": "increase"}
    assert company.view("alerts")["experiment"].tolist() == ["e", None]
    assert company.sql("select check_name from ineq.source_faults").size == 1
    company.audit()
    assert company.sql("select check_name from ineq.source_faults").empty


def test_the_log_may_spell_an_experiment_in_other_ways(anywhere):
    for name in ("Feed", "x", "X"):
        anywhere.experiment(name)
    for number, spelling in enumerate(["Feed", "Feed ", "fEED", "\tfeed", "x", "X", "x ", "other"]):
        for variant in ("control", "treatment"):
            anywhere.arm(spelling, variant, counts(50, number))
    anywhere.assign("feed", "control", [1])
    anywhere.audit()

    sizes = {name: anywhere.impact(name).n_control for name in ("Feed", "x", "X")}
    assert sizes == {"Feed": 200, "x": 50, "X": 50}
