"""The manifest's corners. tests/dbt has a real project."""

import json

import pytest

from ineq_core.errors import InputError
from ineq_core.warehouse.dbt import Manifest


@pytest.fixture
def manifest(tmp_path):
    models = [("shop", "orders"), ("ads", "orders"), ("ads", "clicks"), ("web", "clicks")]
    nodes = {
        f"model.{package}.{name}": {
            "resource_type": "model",
            "name": name,
            "package_name": package,
            "relation_name": f'"{package}"."{name}\\1"',
        }
        for package, name in models
    }
    content = {"metadata": {"project_name": "shop"}, "nodes": nodes, "sources": {}, "disabled": {}}
    (tmp_path / "manifest.json").write_text(json.dumps(content))
    return Manifest(tmp_path / "manifest.json")


def test_the_projects_own_model_comes_first(manifest):
    sql = "select 1 from {{- ref( 'orders' ) -}} join ref(\"ads\", 'orders') using (id)"
    assert (
        manifest.resolve(sql) == r'select 1 from "shop"."orders\1" join "ads"."orders\1" using (id)'
    )


def test_text_comments_and_other_functions_are_left_alone():
    sql = (
        """select 'ref("a")', my.ref('a'), href('a'), source(id) /* ref('a') */ -- it's ref('a')"""
    )
    assert Manifest(None).resolve(sql) == sql


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ref('clicks')", "several dbt packages: ads, web"),
        ("ref('a' ~ b)", "is not understood"),
        ("source('orders')", "is not understood"),
        ("source('a', 'b')", "is not in the dbt manifest"),
    ],
)
def test_unclear_calls(manifest, call, message):
    with pytest.raises(InputError, match=message):
        manifest.resolve(call)


def test_an_unusable_manifest(tmp_path):
    with pytest.raises(InputError, match="Name the manifest in the project file"):
        Manifest(None).resolve("ref('a')")
    with pytest.raises(InputError, match=r"No such file.*dbt parse"):
        Manifest(tmp_path / "manifest.json").resolve("ref('a')")
    for content in ('{"metadata": {}, "nod', '{"metadata": {}, "nodes": {}, "sources": {}}'):
        (tmp_path / "catalog.json").write_text(content)
        with pytest.raises(InputError, match="is not a whole dbt manifest"):
            Manifest(tmp_path / "catalog.json").resolve("ref('a')")
