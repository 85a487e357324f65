"""Which day a run audits, and how long a scheduled one waits."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ineq_core.config import parse_project
from ineq_core.errors import InputError
from ineq_core.steps.schedule import day_to_audit, done_waiting
from ineq_core.steps.start import require_ended
from tests.company import day
from tests.stories import load_daily, story

TOKYO = ZoneInfo("Asia/Tokyo")
ZONES = st.sampled_from(["UTC", "Asia/Tokyo", "America/Santiago", "Pacific/Kiritimati"])
METRICS = {"metrics": {"m": {"source": "s", "value": "v"}}}


def at(text):
    return text and datetime.fromisoformat(f"2026-03-{text}Z")


@pytest.mark.parametrize(
    ("parameter", "logical_date", "run_after", "expected"),
    [
        pytest.param(None, "09T15:00", "10T15:00", 10, id="scheduled at Tokyo's midnight"),
        pytest.param(None, "01T15:00", "20T08:00", 2, id="backfilled"),
        pytest.param(None, None, "10T14:59", 9, id="manual or asset, before midnight"),
        pytest.param(None, None, "10T15:01", 10, id="manual or asset, after midnight"),
        pytest.param(None, "10T03:00", "10T03:00", 9, id="the trigger form's logical date"),
        pytest.param("2026-03-04", "10T03:00", "10T03:00", 4, id="the parameter"),
    ],
)
def test_the_day_of_a_run(parameter, logical_date, run_after, expected):
    assert day_to_audit(parameter, at(logical_date), at(run_after), TOKYO) == day(expected)


@given(st.dates(date(2020, 1, 1), date(2030, 1, 1)), ZONES.map(ZoneInfo))
def test_a_days_interval_audits_that_day(wanted, zone):
    start, end = (
        datetime.combine(each, time(), zone).astimezone(UTC)
        for each in (wanted, wanted + timedelta(1))
    )
    assert day_to_audit(None, start, end, zone) == day_to_audit(None, None, end, zone) == wanted


@pytest.mark.parametrize("zone", ["Etc/GMT+12", "Etc/GMT-14"])
def test_today_is_refused_in_the_projects_zone(zone):
    project = parse_project(METRICS | {"timezone": zone})
    today = (datetime.now(ZoneInfo(zone)) + timedelta(minutes=1)).date()
    require_ended(project, datetime.now(ZoneInfo(zone)).date() - timedelta(1))
    with pytest.raises(InputError, match="has not ended"):
        require_ended(project, today)
    with pytest.raises(InputError, match="the earliest day"):
        require_ended(project, date.min)


def test_the_wait_is_bounded_and_only_for_a_day_that_matters(company):
    load_daily(company, range(1, 10))
    story(company, "wider")
    company.settings["schedule"] = {"delay_hours": 1, "wait_hours": 2}
    company.save()
    with company.workspace() as workspace:

        def goes_on(number, began, now):
            return done_waiting(workspace, day(number), at(began), at(now))

        assert not goes_on(9, "10T00:00", "10T00:59")
        assert goes_on(9, "10T00:00", "10T01:00")
        assert not goes_on(10, "11T00:00", "11T02:59")
        assert goes_on(10, "11T00:00", "11T03:00")
        assert not goes_on(10, "11T09:00", "11T10:59")
        assert goes_on(15, "16T00:00", "16T01:00"), "the experiment ended the day before"


def test_a_wait_cannot_run_into_the_next_day():
    with pytest.raises(InputError, match="schedule: delay_hours and wait_hours must add up"):
        parse_project(METRICS | {"schedule": {"delay_hours": 20}})
