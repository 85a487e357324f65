# Uses the uv on PATH, or installs one into .tools.
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --frozen

.PHONY: demo up test test-spark test-dbt test-lowest lint bench calibration

demo: | $(UV)
	@$(RUN) ineq demo

up: | $(UV)
	@$(RUN) ineq up

test: | $(UV)
	$(RUN) pytest -n 3 --dist loadfile -m "not spark"

test-spark: | $(UV)
	$(RUN) --extra spark pytest -m spark

# dbt has an environment of its own. From 1.12 on, its install downloads a program.
test-dbt: | $(UV)
	DBT="$(abspath $(UV)) tool run --quiet --from dbt-core<1.12 --with dbt-postgres dbt" \
		$(RUN) pytest tests/dbt/check_project.py

test-lowest: | $(UV)
	tests/check_lowest.sh $(ONLY)

lint: | $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) --extra spark mypy
	$(RUN) lint-imports

bench: | $(UV)
	$(RUN) --extra spark --group bench python -m benchmarks $(ONLY)

calibration: | $(UV)
	$(RUN) --group bench python -m benchmarks.calibration $(ONLY)

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
