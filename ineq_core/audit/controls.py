"""Which variant is the control, where its name says so."""

import re
from collections.abc import Sequence

from ineq_core.audit.experiment import plain

# Each name, and what several others must look like. Beside `old` and `new`, `false` is a stray.
_USUAL = {
    "control": ".*",
    "ctrl": ".*",
    "baseline": ".*",
    "a": r"[b-z]([^a-z].*)?",
    "0": r"\d+",
    "false": "true",
}


def usual_control(variants: Sequence[str]) -> str | None:
    for usual, others in _USUAL.items():
        alike = [each for each in variants if plain(each) == usual]
        rest = [plain(each) for each in variants if each not in alike]
        fitting = len(rest) == 1 or all(re.fullmatch(others, each, re.DOTALL) for each in rest)
        if len(alike) == 1 and fitting:
            return alike[0]
    return None
