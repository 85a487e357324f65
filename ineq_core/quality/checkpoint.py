"""One checkpoint over all experiments, with an expectation for each rule."""

import logging
import os

os.environ["GX_ANALYTICS_ENABLED"] = "false"

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationValidationResult
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import Expectation, ExpectColumnValuesToBeBetween

from ineq_core.audit.checks import Outcome, Rule
from ineq_core.errors import counted
from ineq_core.quality.expectations import ExpectSampleRatioToMatchWeights

log = logging.getLogger("ineq.quality")


def validate(measured: pd.DataFrame, rules: list[Rule]) -> list[Outcome]:
    context = gx.get_context(
        DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        ),
        mode="ephemeral",
    )
    asset = context.data_sources.add_pandas("ineq").add_dataframe_asset("measurements")
    expectations = [_expectation(rule, number) for number, rule in enumerate(rules)]
    validation = gx.ValidationDefinition(
        name="experiments",
        data=asset.add_batch_definition_whole_dataframe("all"),
        suite=context.suites.add(gx.ExpectationSuite("experiments", expectations=expectations)),
    )
    checkpoint = gx.Checkpoint(
        name="experiment_quality",
        validation_definitions=[context.validation_definitions.add(validation)],
        result_format={"result_format": "COMPLETE", "return_unexpected_index_query": False},
    )
    run = context.checkpoints.add(checkpoint).run({"dataframe": _batch(measured, rules)})
    [suite] = run.run_results.values()
    log.info("Great Expectations checkpoint %s: %s", checkpoint.name, suite.statistics)
    results = {
        config.meta["rule"]: result
        for result in suite.results
        if (config := result.expectation_config)
    }
    outcomes = [_outcome(results.get(number)) for number in range(len(rules))]
    for rule, expectation, outcome in zip(rules, expectations, outcomes, strict=True):
        name = f"{expectation.expectation_type} ({rule.check_name}, {rule.severity})"
        if isinstance(outcome, Exception):
            log.info("Could not run: %s", name)
        elif outcome:
            failed = measured.loc[outcome, "experiment_no"].nunique()
            log.info("Failed: %s, for %s", name, counted(failed, "experiment"))
    return outcomes


def _expectation(rule: Rule, number: int) -> Expectation:
    meta = {"rule": number}
    if rule.check_name == "sample_ratio":
        return ExpectSampleRatioToMatchWeights(by=("row", "split"), level="level", meta=meta)
    return ExpectColumnValuesToBeBetween(
        column=rule.check_name, min_value=rule.lowest, max_value=rule.highest, meta=meta
    )


def _batch(measured: pd.DataFrame, rules: list[Rule]) -> pd.DataFrame:
    """A column for each check, empty in the other checks' rows; and below them the arms."""
    by_check = measured.pivot(columns="check_name", values="observed")
    by_check = by_check.reindex(columns=sorted({rule.check_name for rule in rules})).astype(float)
    arms = [
        (row, number, count, weight, split.level)
        for row, splits in measured["splits"].items()
        for number, split in enumerate(splits)
        for count, weight in zip(split.counts, split.weights, strict=True)
    ]
    columns = ["row", "split", "count", "weight", "level"]
    rows = pd.concat(
        [by_check, pd.DataFrame(arms, columns=columns, dtype=float)], ignore_index=True
    )
    # The checks' own rows make one split with nobody in it, which fits.
    return rows.fillna({"row": -1, "split": 0, "count": 0, "weight": 1, "level": 0})


def _outcome(result: ExpectationValidationResult | None) -> Outcome:
    found = result.result if result else {}
    if "details" in found:
        return sorted({int(each["row"]) for each in found["details"]["mismatches"]})
    # Unlike unexpected_list, this one does not stop at 200 rows.
    if "unexpected_index_list" in found:
        return list(found["unexpected_index_list"])
    # An expectation that errors does not raise; it comes back with no rows.
    return RuntimeError(_error_message(result.exception_info if result else {}))


def _error_message(info: dict) -> str:
    reports = [info] if "exception_message" in info else list(info.values())
    return next((str(each["exception_message"]) for each in reports), "it gave no result")
