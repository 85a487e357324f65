"""The manual names every setting, command and view column, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from pydantic import BaseModel
from typer.main import get_command

from ineq_core.cli import app
from ineq_core.config import Metric, Project

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def undocumented(names):
    return [name for name in names if not re.search(rf"[`. ]{name}[`:]", MANUAL)]


def settings(model):
    for name, field in model.model_fields.items():
        yield field.alias or name
        if isinstance(field.default, BaseModel):
            yield from settings(type(field.default))


def test_settings_and_commands():
    assert undocumented([*settings(Project), *settings(Metric)]) == []
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert [name for name in get_command(app).commands if f"`ineq {name}" not in reference] == []


def test_view_columns(company):
    company.save()
    with company.workspace():
        for view in ("impacts", "checks", "groups", "fairness", "review_queue"):
            assert undocumented(company.view(view).columns) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
