"""A fault of ineq's own must not pass for a quiet night."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import pandas as pd

from ineq_core.audit.experiment import ALL
from ineq_core.audit.fairness.campaigns import crashes
from ineq_core.audit.verdicts import Results
from ineq_core.errors import IneqError, listing
from ineq_core.steps.alerts import send_alerts
from ineq_core.steps.workspace import Workspace
from ineq_core.store.runs import Run
from ineq_core.store.source_faults import checks_not_run, track_fault


@contextmanager
def reporting_failure(workspace: Workspace, run_key: str, step: str) -> Iterator[None]:
    """If a step crashes, so that nothing is published, the fallback address is told."""
    try:
        yield
    except IneqError:
        raise
    except Exception as error:
        # The crash is what the caller must see, even if it cannot be told.
        with suppress(IneqError):
            run = Run.find(workspace.database, run_key)
            if not (run.backfill or run.published) and (experiments := run.get("experiments")):
                detail = (
                    f"ineq failed ({type(error).__name__}), and published nothing. Report this."
                )
                names = [each.name for each in experiments]
                with workspace.database.transaction() as connection:
                    track_fault(connection, step, "error", experiments[0].as_of, detail, names)
                send_alerts(workspace)
        raise


def with_crashes(results: Results, fairness: pd.DataFrame) -> Results:
    """A crash in the fairness indices is a check that could not run. The other verdicts stand."""
    if not (crashed := crashes(fairness)):
        return results
    checks = pd.DataFrame({"experiment_no": list(crashed), "detail": list(crashed.values())})
    checks = checks.assign(segment=ALL, check_name="fairness", passed=False, severity="error")
    checks = pd.concat([results.checks, checks], ignore_index=True)
    return replace(results, checks=checks, doubts=crashed | results.doubts)


def require_checks_ran(workspace: Workspace, run_key: str) -> None:
    """For a run that has published."""
    run = Run.find(workspace.database, run_key)
    with workspace.database.transaction() as connection:
        failed = checks_not_run(connection, run)
    if failed:
        raise IneqError(f"These checks could not run: {listing(failed)}. See the `checks` view.")
