"""Finds the A/B tests that leave some users behind. docs/files.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ineq_core.api.experiment import compare
    from ineq_core.api.index import Atkinson, atkinson, power_sums
    from ineq_core.api.offers import fairness
    from ineq_core.api.result import Result
    from ineq_core.api.sums import compare_sums
    from ineq_core.errors import IneqError, InputError
    from ineq_core.quality.expectations import (
        ExpectSampleRatioToMatchWeights as ExpectSampleRatioToMatchWeights,
    )
    from ineq_core.reading.formats import FileOptions
    from ineq_core.stats.sums import PowerSums

# Without the expectation, for which `import *` would load Great Expectations.
__all__ = [
    "Atkinson",
    "FileOptions",
    "IneqError",
    "InputError",
    "PowerSums",
    "Result",
    "atkinson",
    "compare",
    "compare_sums",
    "fairness",
    "power_sums",
]

# Each name loads on first use, so that `ineq --help` and Airflow's parser wait for no library.
_MODULES = {
    "Atkinson": "api.index",
    "ExpectSampleRatioToMatchWeights": "quality.expectations",
    "FileOptions": "reading.formats",
    "IneqError": "errors",
    "InputError": "errors",
    "PowerSums": "stats.sums",
    "Result": "api.result",
    "atkinson": "api.index",
    "compare": "api.experiment",
    "compare_sums": "api.sums",
    "fairness": "api.offers",
    "power_sums": "api.index",
}

if not TYPE_CHECKING:  # a type checker would take every misspelt name for an attribute

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("ineq-core")
        if name not in _MODULES:
            raise AttributeError(f"module 'ineq_core' has no attribute '{name}'")
        return getattr(import_module(f"ineq_core.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*_MODULES, "__version__"]
