"""The Jinja environment of reports. The app adds its own templates to it."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from ineq_core.audit.experiment import ALL
from ineq_core.report import charts, dive_charts, losses, offers
from ineq_core.report.formats import FILTERS
from ineq_core.report.plot import WIDTHS
from ineq_core.report.wording import INDEX_EXPLAINED, label, worth_verb


def environment(*packages: str) -> Environment:
    jinja = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, "ineq_core.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters |= FILTERS
    jinja.globals |= {
        "ALL": ALL,
        "WIDTHS": WIDTHS,
        "INDEX_EXPLAINED": INDEX_EXPLAINED,
        "charts": charts,
        "dive_charts": dive_charts,
        "label": label,
        "losses": losses,
        "offers": offers,
        "worth_verb": worth_verb,
    }
    return jinja


TEMPLATES = environment()
