#!/usr/bin/env bash
# Installs ineq outside the checkout, from a wheel and from a git URL, and runs it there.
# With a version of Airflow and the path or URL of its constraints, the last install uses those.
set -euo pipefail
airflow_version=${1:-} constraints=${2:-}
if [[ -f $constraints ]]; then constraints=$(realpath "$constraints"); fi
cd "$(dirname "$0")/.."
checkout=$PWD
uv=$(command -v uv || echo "$checkout/.tools/bin/uv")
scratch=$(mktemp -d)
clean_up() {
  # Under root, the embedded Postgres keeps its data elsewhere, behind a link.
  for link in "$scratch"/demo-*/.ineq/postgres; do
    if [[ -L $link ]]; then rm -rf "$(readlink "$link")"; fi
  done
  rm -rf "$scratch"
}
trap clean_up EXIT
unset VIRTUAL_ENV PYTHONPATH "${!INEQ_@}" "${!AIRFLOW@}"

# The wheel is built from the source archive, so a file that either lacks shows here.
"$uv" build --quiet --out-dir "$scratch/dist"
# The locked versions are in uv's cache already, and are linked rather than downloaded.
"$uv" export --quiet --frozen --no-dev --no-emit-project --no-hashes >"$scratch/locked.txt"
cd "$scratch"
"$uv" venv --quiet --python "$("$uv" python find --project "$checkout")" venv
"$uv" pip install --quiet --python venv --requirements locked.txt
cp "$checkout/examples/feed.csv" .

try() {
  echo "Installing $1"
  # Each build is new, and would only swell the cache.
  "$uv" pip install --quiet --python venv --no-cache --no-deps --reinstall "$1"
  "$uv" pip check --quiet --python venv
  package=$(echo venv/lib/python*/site-packages/ineq_core)
  diff -rq -x __pycache__ -x sql -x dags -x plugins "$source/ineq_core" "$package"
  for folder in sql dags plugins; do
    diff -rq -x __pycache__ "$source/$folder" "$package/$folder"
  done
  venv/bin/ineq --version
  venv/bin/ineq compare feed.csv --variant variant --metric sessions --html feed.html | grep increase
  grep -q "more unequal" feed.html
  venv/bin/ineq fairness feed.csv --attribute country --label eligible --decision offered |
    grep disparity
  venv/bin/ineq demo --folder "$2" | grep "Queued for review: .*increase"
}

tar -xzf dist/*.tar.gz
source=$(echo "$scratch"/ineq_core-*)
try dist/*.whl demo-wheel

git init --quiet "$source"
git -C "$source" add --all
git -C "$source" -c user.name=ineq -c user.email=ineq@example.com commit --quiet --message Source
try "git+file://$source" demo-git

echo "Installing under Airflow's constraints"
if [[ -n $constraints ]]; then
  airflow=apache-airflow==$airflow_version
else
  # Airflow pins each package to the newest that fits on the day, which this repeats for the rest.
  constraints=constraints.txt airflow=apache-airflow==3.3.1
  echo "apache-airflow[apprise,postgres]==3.3.1" |
    "$uv" pip compile --quiet --python venv --exclude-newer 2026-08-27 --no-annotate \
      --constraints "$checkout/tests/airflow_pins.txt" - >$constraints
  cat "$checkout/tests/airflow_pins.txt" >>$constraints
fi
"$uv" venv --quiet --python venv constrained
"$uv" pip install --quiet --python constrained --constraints "$constraints" "$airflow" dist/*.whl
"$uv" pip check --quiet --python constrained
constrained/bin/ineq demo --folder demo-constrained | grep "Queued for review: .*increase"
echo "The wheel, the git install and the constrained install all work."
