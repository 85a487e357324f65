"""Experiments and variants from YAML and CSV, as people type and save them."""

import pytest

from ineq_core.errors import InputError
from ineq_core.warehouse import metadata_files
from tests.company import counts

COLUMNS = {
    "experiments": (["experiment", "owner", "start_date", "end_date", "control"], ["traffic"]),
    "variants": (["experiment", "variant", "weight"], ["valid_from"]),
    "experiment_metrics": (["experiment", "metric"], ["role"]),
}
ROWS = {
    "experiments": [
        ("1.10", "a@example.com", "2026-03-01", "2026-03-14", "off", 0.5),
        ("007", None, "2026-03-13", None, "no", None),
    ],
    "variants": [("1.10", "off", 0.125, None), ("1.10", "on", 1, None), ("007", "no", 1, None)],
    "experiment_metrics": [("1.10", "sessions", "primary")],
}
NESTED = """\
- experiment: 1.10
  owner: a@example.com
  start_date: 2026-03-01
  end_date: 2026-03-14
  control: off
  traffic: 0.5
  variants: {off: 0.125, on: 1}
  metrics: {sessions: primary}
- {experiment: 007, start_date: 2026-03-13, end_date: ~, control: no, ticket: 12, variants: {no: 1}}
"""
TYPED = {
    "nested": NESTED,
    "saved on Windows": ("\ufeff" + NESTED.replace("\n", "\r\n")).encode("utf-16-le"),
    "loosely": NESTED.replace("start_date: 2026-03-13", "Start Date: 13 Mar 2026")
    .replace("0.5", "50%")
    .replace("owner", "Owner"),
    "by name": """
        1.10:
          <<: &usual {owner: a@example.com, traffic: .5}
          start_date: 2026-03-01
          end_date: 2026-03-14
          control: "off"
          variants: [{variant: off, weight: 12.5%}, {variant: on, weight: 1}]
          metrics: {sessions: {role: primary}}
        007: {start_date: 2026-03-13, control: no, variants: {no: 1}}
    """,
    "in sections": """
        experiments:
          - {experiment: 1.10, owner: a@example.com, start_date: 2026-03-01, end_date: 2026-03-14,
             control: off, traffic: 0.5}
          - {experiment: 007, start_date: 2026-03-13, control: no}
        variants: {1.10: {off: 0.125, on: 1}, 007: {no: 1}}
        experiment_metrics: [{experiment: 1.10, metric: sessions, role: primary}]
    """,
}
CSV = (
    "experiment,owner,start_date,end_date,control,traffic\n"
    "1.10,a@example.com,2026-03-01,2026-03-14,off,0.5\n007,,2026-03-13,,no,\n"
)
FROM_A_SHEET = (
    "\ufeffExperiments;;\r\n\r\nExperiment;Owner;Start Date;End date;Control;Traffic;Notes\r\n"
    "1.10; a@example.com ;01/03/2026;14.03.2026 00:00;off;0,5;\r\n007;;13/03/2026;;no;;x\r\n"
)


@pytest.fixture
def read(tmp_path):
    def rows(content, name="e.yaml", source="experiments"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            tuple(
                float(cell) if column in ("weight", "traffic") and cell else cell
                for column, cell in row.items()
            )
            for row in metadata_files.read(name, tmp_path, source, *COLUMNS[source]).to_pylist()
        ]

    return rows


@pytest.mark.parametrize("content", TYPED.values(), ids=TYPED)
def test_yaml_as_people_type_it(read, content):
    assert {source: read(content, source=source) for source in ROWS} == ROWS


@pytest.mark.parametrize("content", [CSV, FROM_A_SHEET], ids=["clean", "from a sheet"])
def test_csv_as_people_save_it(read, content):
    assert read(content, "e.csv") == ROWS["experiments"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.yaml", NESTED.replace("end_date", "end_data"), "Did you mean 'end_date'"),
        ("e.yaml", NESTED.replace("  control", "\tcontrol"), "not valid YAML.*line 5"),
        ("e.yaml", NESTED.replace("- experiment: 1.10", "- owner: b"), "'owner' appears twice"),
        ("e.yaml", "- feed\n- search", "bare value where a row's keys belong"),
        ("e.yaml", "- {name: feed, start_date: 2026-03-01}", "no column 'experiment'"),
        ("e.yaml", NESTED.replace("a@", "é@").encode("cp1252"), "not valid YAML"),
        ("e.csv", CSV.replace("2026-03-14", "03/04/2026"), "may have the day or the month first"),
        ("e.csv", CSV.replace(",control", ",baseline"), "no column 'control'"),
        ("e.csv", CSV.replace("007,,", "007,"), "fewer cells than its header in row 3"),
    ],
    ids=range(9),
)
def test_faults_are_named(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_an_audit_from_files_on_every_engine(anywhere):
    for name in ("feed", "undated", "unconfirmed"):
        anywhere.arm(name, "control", counts(300, 1) + 1)
        anywhere.arm(name, "on", counts(900, 2) ** 2)
    (anywhere.folder / "tests").mkdir()
    for name, more in {
        "feed": "start_date: 01.03.2026\nvariants: {control: 25%, on: 75%}",
        "undated": "start_date: soon\nvariants: {control: 1, on: 3}",
        "unconfirmed": "start_date: 2026-03-01\nweights_confirmed: no\n"
        "variants: {control: 1, on: 1}",
    }.items():
        text = f"experiment: {name}\nend_date: 2026-03-14\ncontrol: control\n{more}"
        (anywhere.folder / "tests" / f"{name}.yml").write_text(text)
    anywhere.settings["sources"] = {"experiments": "tests/*.yml"}
    anywhere.audit()

    assert anywhere.queue() == {
        "feed": "increase",
        "undated": "data_quality",
        "unconfirmed": "increase",
    }
    assert anywhere.check("feed", "sample_ratio").p_value == pytest.approx(1)
    untested = anywhere.check("unconfirmed", "sample_ratio")
    assert untested.passed is None and untested.p_value is None
    assert untested.detail.startswith("Not tested")

    (anywhere.folder / "splits.csv").write_text(
        "Experiment;Variant;Weight\nfeed;control;0,5\nfeed;on;0,5"
    )
    anywhere.settings["sources"]["variants"] = "splits.csv"
    anywhere.audit()
    assert anywhere.check("feed", "sample_ratio").p_value < 1e-20


def test_an_empty_file_has_no_experiments(company):
    company.arm("feed", "control", [1])
    company.settings["sources"] = {"experiments": "e.yaml"}
    company.save()
    assert "`ineq init --experiments` drafts a file" in company.cli("validate").stderr
    (company.folder / "e.yaml").touch()
    assert "Experiments: 0," in company.cli("validate").stdout


@pytest.mark.parametrize("named", [{}, {"experiment_metrics": "roles.csv"}], ids=["yaml", "csv"])
def test_an_experiments_own_metrics(company, named):
    ids = company.arm("feed", "a", counts(200, 1)), company.arm("feed", "b", counts(200, 2))
    for variant, units in zip("ab", ids, strict=True):
        company.assign("search", variant, units)
    (company.folder / "e.yaml").write_text("""
        feed: {<<: &both {start_date: 2026-03-01, control: a, variants: {a: 1, b: 1}},
               metrics: {sessions: primary}}
        search: *both
    """)
    (company.folder / "roles.csv").write_text("Experiment;Metric;Role\r\nfeed;days;Primary\r\n")
    company.settings["sources"] = {"experiments": "e.yaml"} | named
    company.settings["metrics"]["days"] = {"source": "activity", "value": 1}
    company.audit()
    audited = company.view("impacts").groupby("experiment")["metric"].agg(set).to_dict()
    assert audited == {"feed": {"days" if named else "sessions"}, "search": {"days", "sessions"}}
