"""Numbers and names as the pages print them."""

import math
import re
from datetime import date

from markupsafe import Markup, escape

from ineq_core.errors import counted

NONE = "–"
WORDS = {
    "increase": "More unequal",
    "decrease": "Less unequal",
    "group_loss": "A group lost",
    "disparity": "Uneven offers",
    "data_quality": "Data problem",
    "follows_mean": "Follows the mean",
    "in_doubt": "In doubt",
    "no_evidence": "No evidence",
    "not_audited": "Not audited",
    "lapsed": "No longer flagged",
}


def percent(share: float | None) -> str:
    """A signed change. Small ones keep a second decimal."""
    if share is None:
        return NONE
    return _minus(f"{share:+z,.{2 if 0 < abs(share) < 0.005 else 1}%}")


def share(value: float | None) -> str:
    return NONE if value is None else f"{value:.1%}"


def change(delta: float | None) -> str:
    """A change of the index."""
    if delta is None:
        return NONE
    return _minus(f"{delta:+z.{5 if 0 < abs(delta) < 0.0002 else 4}f}")


def number(value: float | None) -> str:
    """About three digits, with no exponent."""
    if value is None:
        return NONE
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return _minus(f"{value:z,.{min(max(decimals, 0), 6)}f}")


def tick(value: float) -> str:
    return _minus(f"{value:+.8f}".rstrip("0").rstrip(".")) if value else "0"


def percent_tick(value: float) -> str:
    return f"{tick(100 * value)}%"


def share_tick(value: float) -> str:
    return percent_tick(value).lstrip("+")


def plain_tick(value: float) -> str:
    return tick(value).lstrip("+")


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def words(name: str) -> str:
    return WORDS.get(name) or name.replace("_", " ").capitalize()


def with_code(message: str) -> Markup:
    """Messages are written for a terminal, with commands in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def _minus(text: str) -> str:
    return text.replace("-", "−")


FILTERS = {
    each.__name__: each for each in (percent, share, change, number, day, words, with_code, counted)
}
