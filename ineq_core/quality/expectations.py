"""ineq's own expectation, for its checkpoint and for users' suites."""

from typing import Any, ClassVar

from great_expectations.core.expectation_validation_result import ExpectationValidationResult
from great_expectations.expectations.expectation import BatchExpectation
from great_expectations.validator.metric_configuration import MetricConfiguration
from great_expectations.validator.validator import ValidationDependencies

from ineq_core.stats import sample_ratio

_ROWS = "table.head"


class ExpectSampleRatioToMatchWeights(BatchExpectation):
    """Expect the sizes of an experiment's arms to fit their weights. A row of the batch is an arm.

    Args:
        counts: The column of each arm's units.
        weights: The column of its intended weight, on any scale.
        by: The columns that tell experiments apart. Each is tested by itself.
        level: The p-value under which one fails, or the column that holds it.

    The result's `observed_value` is the smallest p-value, and its `details["mismatches"]` has the
    `by` columns and the p-value of each experiment that failed.
    """

    counts: str = "count"
    weights: str = "weight"
    by: tuple[str, ...] = ()
    level: float | str = 0.001

    metric_dependencies: ClassVar[tuple[str, ...]] = (_ROWS,)
    success_keys: ClassVar[tuple[str, ...]] = ("counts", "weights", "by", "level")

    def get_validation_dependencies(self, *args: Any, **kwargs: Any) -> ValidationDependencies:
        dependencies = super().get_validation_dependencies(*args, **kwargs)
        head = dependencies.get_metric_configuration(_ROWS)
        assert head is not None
        every_row = MetricConfiguration(_ROWS, head.metric_domain_kwargs, {"fetch_all": True})
        dependencies.set_metric_configuration(_ROWS, every_row)
        return dependencies

    def _validate(self, metrics: dict, *_: Any, **__: Any) -> ExpectationValidationResult:
        arms, by = metrics[_ROWS].reset_index(drop=True), list(self.by)
        counts, weights = (arms[name].to_numpy(float) for name in (self.counts, self.weights))
        if not ((counts >= 0) & (weights >= 0)).all():
            raise ValueError(f"'{self.counts}' and '{self.weights}' must hold numbers, 0 or more.")
        levels = arms[self.level] if isinstance(self.level, str) else [self.level] * len(arms)
        groups = arms.groupby(by or (lambda _: 0), dropna=False).indices.values()
        p_values, mismatches = [], []
        for rows in groups:
            split = sample_ratio.Split(counts[rows], weights[rows], levels[rows[0]])
            p_values.append(split.p_value)
            if not split.fits:
                [key] = arms[by].iloc[rows[:1]].to_dict("records") or [{}]
                mismatches.append(key | {"p_value": split.p_value})
        result = {
            "observed_value": min(p_values, default=None),
            "details": {"mismatches": mismatches},
        }
        # No arms at all is no pass.
        return ExpectationValidationResult(bool(p_values) and not mismatches, result=result)
