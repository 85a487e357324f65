"""The end of a run. Each step here can be repeated, and none can undo the results."""

import logging

from ineq_core.steps.publish import publish
from ineq_core.steps.workspace import Workspace
from ineq_core.store.runs import AlreadyPublished

progress = logging.getLogger("ineq.progress")


def publish_once(workspace: Workspace, run_key: str) -> None:
    try:
        publish(workspace, run_key)
    except AlreadyPublished:
        progress.info("An earlier attempt has published these results")
