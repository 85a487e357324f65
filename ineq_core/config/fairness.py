"""The `fairness` section of the project file."""

from ineq_core.config.section import Section


class FairnessSettings(Section):
    pass
