import pytest

from ineq_core.config import load_project
from ineq_core.errors import InputError

METRIC = "metrics: {m: {source: t, value: v}}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "metrics: this key is required"),
        (METRIC + "epsilons: 1", "epsilons: unknown key"),
        ("metrics: {m: {source: t, value: v, agg: max}}", "m.agg: unknown key; .*, cap, cap_p"),
        (METRIC + "alerts: {password: hunter2}", "alerts.password: unknown key"),
        (METRIC + "epsilon: 0", "epsilon.0: Input should be greater than 0"),
        (METRIC + "epsilon: [0.2, -1]", "epsilon.1"),
        (METRIC + "timezone: Mars/Olympus", "timezone"),
        (METRIC + "schema: 'a; drop'", "schema: use only lower-case"),
        (METRIC + METRIC, "'metrics' appears twice"),
        ("metrics: {m: {source: t, value: v, cap: 1, cap_percentile: 99}}", "not both"),
        ("metrics: [", "not valid YAML"),
    ],
)
def test_errors_name_the_key(tmp_path, text, cause):
    (tmp_path / "ineq.yaml").write_text(text)
    with pytest.raises(InputError, match=cause) as error:
        load_project(tmp_path / "ineq.yaml")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(tmp_path, monkeypatch, encoding):
    path = tmp_path / "other.yaml"
    path.write_text(METRIC + "epsilon: [0.5, 0.2, 0.5]", encoding, newline="\r\n")
    monkeypatch.setenv("INEQ_CONFIG", str(path))
    assert load_project().series == [("m", 0.2), ("m", 0.5)]
