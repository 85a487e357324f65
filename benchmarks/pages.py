"""How the app's pages slow down as a year of runs grows from 500 to 5,000 experiments.

The demo is audited once, and SQL copies its rows: each experiment runs three weeks and is audited
daily on eight metrics. A fifth are flagged, and most of those have a recorded decision.
"""

import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from pathlib import Path

import httpx
import uvicorn

from ineq_core.demo.project import demo_workspace
from ineq_core.steps.pipeline import run_audit
from ineq_core.steps.workspace import Workspace
from ineq_core.store.database import Database, execute
from ineq_core.store.headlines import refresh_headlines
from ineq_core.store.migrate import migrate
from ineq_core.web import server

TOKEN = server.choose_token()
DAYS = 21
PAGES = {
    "queue": "/",
    "queue, any status, page 3": "/?status=all&page=3",
    "queue, searched": "/?status=all&search=ranked",
    "all experiments": "/experiments",
    "all experiments, searched": "/experiments?search=button",
    "experiment": "/experiment?name=ranked_feed_1",
    "experiment with offers": "/experiment?name=loyalty_coupons_100",
    "knowledge base": "/knowledge",
    "knowledge base, searched": "/knowledge?search=light+users",
    "site": "/site",
    "epsilon": "/epsilon",
    "digest": "/digest?month={month}",
}

_PLAN = f"""
    create temporary table plan on commit drop as
    select n, model, model || '_' || n as name, 0.2 + random() as size,
        cast(:today as date) - n * (365 - {DAYS}) / :experiments as ended
    from generate_series(1, :experiments) n, lateral (select case
        when n % 100 = 0 then 'loyalty_coupons'
        when n % 5 = 1 then (array['ranked_feed', 'newcomer_tips', 'power_tools', 'new_checkout'])
            [n / 5 % 4 + 1]
        else 'button_colour' end as model) chosen
"""
_DAILY = f", generate_series(0, {DAYS - 1}) back"
_SCALED = {name: f"{name} * size" for name in ("delta", "sitewide_delta", "lift")}
_DECIDED = "n % 7 > 1"
# For each table: what multiplies the demo's rows, and the columns that differ from the demo's.
_COPIES = {
    "audits": (
        _DAILY,
        {"start_date": f"ended - {DAYS - 1}", "last_day": "ended - back", "final": "back = 0"},
    ),
    "impact_results": (
        f"{_DAILY}, unnest(array['', '_2', '_3', '_4']) suffix",
        {"metric": "metric || suffix", "position": "position + 100 * length(suffix)", **_SCALED},
    ),
    "check_results": (_DAILY, {}),
    "fairness_results": (_DAILY, {}),
    "deep_dives": ("", {}),
    "tracked_findings": ("", {"alert_id": "null"}),
    "reviews": (
        "",
        {
            **_SCALED,
            "impact": "impact * size",
            "first_flagged": "ended",
            "status": f"case when {_DECIDED} then 'resolved' else 'new' end",
            "intended": "n % 3 = 0",
            "intervention": f"case when {_DECIDED} then 'kind ' || n % 9 end",
            "notes": f"case when {_DECIDED} then repeat('It moved the light users. ', 8) end",
            "updated_by": "'growth-team'",
            "updated_at": f"case when {_DECIDED} then ended end",
        },
    ),
    "review_changes": ("", {}),
}


def fill(demo: Workspace, experiments: int) -> Workspace:
    """A schema of its own beside the demo's."""
    url, source = demo.database.url.render_as_string(hide_password=False), demo.database.schema
    database = Database(url, f"year_of_{experiments}")
    migrate(database)
    with database.transaction() as connection:
        execute(connection, "select setseed(0)")
        execute(connection, _PLAN, today=demo.project.yesterday(), experiments=experiments)
        execute(connection, f"insert into audit_settings table {source}.audit_settings")
        for table, (repeats, changed) in _COPIES.items():
            changed = {"experiment": "name", "as_of": "ended" + " - back" * bool(repeats)} | changed
            columns = execute(
                connection,
                "select attname from pg_attribute where attrelid = cast(:table as regclass)"
                " and attnum > 0 and attgenerated = '' and attidentity = ''",
                table=table,
            ).scalars()
            values = {column: changed.get(column, f"original.{column}") for column in columns}
            execute(
                connection,
                f"insert into {table} ({', '.join(values)}) select {', '.join(values.values())}"
                f" from plan join {source}.{table} original on experiment = model {repeats}",
            )
            execute(connection, f"analyze {table}")
        refresh_headlines(connection, execute(connection, "select name from plan").scalars())
        execute(connection, "analyze headlines")
    return Workspace(demo.project, database)


@contextmanager
def serving(workspace):
    """Yields a client of the app, served as `ineq serve` serves it. The client has the cookie."""
    served = server.standalone(workspace, "tester", TOKEN)
    app = uvicorn.Server(uvicorn.Config(served, log_level="error"))
    with server.listen(0) as listener:
        thread = threading.Thread(target=app.run, args=[[listener]])
        thread.start()
        try:
            url = "http://{}:{}".format(*listener.getsockname())
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                client.get("/epsilon", params={"token": TOKEN})
                yield client
        finally:
            app.should_exit = True
            thread.join()


def median_times(clients, path, repeats):
    """In milliseconds. The clients take turns, so that other load falls on both alike."""
    times = [[] for _ in clients]
    for _ in range(repeats + 1):
        for client, taken in zip(clients, times, strict=True):
            began = time.perf_counter()
            client.get(path).raise_for_status()
            taken.append(1000 * (time.perf_counter() - began))
    return [statistics.median(taken[1:]) for taken in times]


def main(sizes=(500, 5000), repeats=30):
    began = time.perf_counter()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # or, run as root, Postgres would keep its data elsewhere
        demo = stack.enter_context(demo_workspace(folder))
        today = demo.project.yesterday()
        run_audit(demo, today)
        clients = []
        for size in sizes:
            workspace = fill(demo, size)
            stack.enter_context(closing(workspace.database))
            clients.append(stack.enter_context(serving(workspace)))
        print(f"Set-up took {time.perf_counter() - began:.0f} s. Medians of {repeats} requests:\n")
        print(f"| page | {sizes[0]:,} experiments | {sizes[1]:,} | ratio |\n|---|---|---|---|")
        month = f"{today - timedelta(180):%Y-%m}"
        for title, path in PAGES.items():
            small, large = median_times(clients, path.format(month=month), repeats)
            print(f"| {title} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} |")


if __name__ == "__main__":
    main()
