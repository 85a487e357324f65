# Uses the uv on PATH, or installs one into .tools.
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --frozen

.PHONY: demo up test test-spark lint bench calibration

demo: | $(UV)
	@$(RUN) ineq demo

up: | $(UV)
	@$(RUN) ineq up

test: | $(UV)
	$(RUN) pytest -n 2 --dist loadfile -m "not spark"

test-spark: | $(UV)
	$(RUN) --extra spark pytest -m spark

lint: | $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) --extra spark mypy
	$(RUN) lint-imports

bench: | $(UV)
	$(RUN) --extra spark --group bench python -m benchmarks $(ONLY)

calibration: | $(UV)
	$(RUN) python -m benchmarks.calibration

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
