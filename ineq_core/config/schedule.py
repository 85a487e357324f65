"""The `schedule` section of the project file."""

from ineq_core.config.section import Section


class Schedule(Section):
    pass
