"""The `alerts` section of the project file."""

from ineq_core.config.section import Section


class Alerts(Section):
    sender: str | None = None
    fallback: str | None = None
