"""One checkpoint over the measurements of all experiments, with an expectation for each rule."""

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
from great_expectations.expectations import ExpectColumnValuesToBeBetween

from ineq_core.audit.checks import Outcome, Rule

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
    expectations = [
        ExpectColumnValuesToBeBetween(
            column=rule.check_name,
            min_value=rule.lowest,
            max_value=rule.highest,
            meta={"rule": number},
        )
        for number, rule in enumerate(rules)
    ]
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
    # A column for each check, empty in the other checks' rows.
    by_check = measured.pivot(columns="check_name", values="observed")
    by_check = by_check.reindex(columns=sorted({rule.check_name for rule in rules})).astype(float)
    run = context.checkpoints.add(checkpoint).run({"dataframe": by_check})
    [suite] = run.run_results.values()
    log.info("Great Expectations checkpoint %s: %s", checkpoint.name, suite.statistics)
    results = {
        config.meta["rule"]: result
        for result in suite.results
        if (config := result.expectation_config)
    }
    return [_outcome(results.get(number)) for number in range(len(rules))]


def _outcome(result: ExpectationValidationResult | None) -> Outcome:
    # An expectation that errors does not raise; it comes back with no list of rows.
    if result is None or "unexpected_index_list" not in result.result:
        return RuntimeError(_error_message(result.exception_info if result else {}))
    # Unlike unexpected_list, this one does not stop at 200 rows.
    return list(result.result["unexpected_index_list"])


def _error_message(info: dict) -> str:
    reports = [info] if "exception_message" in info else list(info.values())
    return next((str(each["exception_message"]) for each in reports), "it gave no result")
