"""The manual's examples, run as a reader would run them.

`console` blocks run in bash and `pycon` blocks as doctests; `...` in their output matches anything.
A block with title="name" is saved under that name. The `ineq` lines of `sh` blocks are only parsed.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from ineq_core.cli import app
from ineq_core.store.embedded import programs

ROOT = Path(__file__).parents[1]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(\w+)([^\n]*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def run_commands(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        if shown.strip():
            matches = doctest.OutputChecker().check_output(shown, done.stdout, FLAGS)
            assert matches, f"{command}\n{done.stdout}"


def run_python(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
    names.update(test.globs)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    yield
    for server in tmp_path.glob("**/.ineq/postgres"):
        shutil.rmtree(server.resolve())


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/files.md"])
def test_examples_do_what_the_page_shows(page, readers_folder):
    follow(blocks(ROOT / page))


def test_the_tutorial_from_an_empty_folder_and_a_url(company, monkeypatch):
    load = [programs() / "psql", company.url, "--file", "examples/growthbook.sql"]
    subprocess.run(load, cwd=ROOT, check=True)
    monkeypatch.chdir(company.folder)
    monkeypatch.setenv("INEQ_WAREHOUSE_URL", company.url)
    found = blocks(ROOT / "docs/tutorial.md")
    first = next(n for n, (*_, block) in enumerate(found) if block.startswith("$ ineq init"))
    follow(found[first : first + 3])
    assert company.impact("new_feed").verdict == "increase"
    assert company.check("new_feed", "sample_ratio").passed
    assert {path.name for path in company.folder.iterdir()} == {"ineq.yaml", "experiments.yaml"}


def follow(found):
    names = {}
    assert {"console", "pycon"} & {language for language, _, _ in found}
    for language, options, block in found:
        if title := re.search(r'title="(.+)"', options):
            Path(title[1]).write_text(block)
        elif language == "console":
            run_commands(block)
        elif language == "pycon":
            run_python(block, names)


def test_commands_that_are_not_run_exist_with_their_options():
    lines = [
        line
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
        for language, _, block in blocks(page)
        if language == "sh"
        for line in re.findall(r"^ineq [^|>\n]*", block.replace("\\\n", ""), re.MULTILINE)
    ]
    assert lines
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)[1:]
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        if not command.context_settings.get("ignore_unknown_options"):
            known = {name for each in command.params for name in each.opts + each.secondary_opts}
            used = {word.partition("=")[0] for word in words if word.startswith("--")}
            assert used <= known | {"--help"}, line
