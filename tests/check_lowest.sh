#!/usr/bin/env bash
# Runs the tests with each dependency at exactly the floor that pyproject.toml declares.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
uv=$(command -v uv || echo .tools/bin/uv)
venv=.tools/lowest

"$uv" venv --quiet --clear --python 3.11 $venv
$venv/bin/python - >$venv/floors.txt <<'PYTHON'
import re
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
for requirement in project["dependencies"]:
    print("==".join(re.match(r"([\w-]+)>=([\d.]+)", requirement).groups()))
PYTHON
"$uv" pip install --quiet --python $venv --constraints $venv/floors.txt --editable . --group dev
PATH=$PWD/$venv/bin:$PATH $venv/bin/pytest -n 3 --dist loadfile -m "not spark" "$@"
