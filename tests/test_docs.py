"""The docs say what the program does."""

import asyncio
import csv
import os
import re
import shutil
import subprocess
import sys

import pytest

from blindtest import Ledger
from blindtest.cli import cli

from support.guides import REPOSITORY, not_printed, run_blocks, run_guide

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted(REPOSITORY.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def quickstart(tmp_path_factory):
    """The folder that the quickstart was followed in, and what it printed."""
    folder = tmp_path_factory.mktemp("quickstart")
    return folder, run_guide("quickstart.md", folder)


def test_the_quickstart_prints_what_it_shows(quickstart):
    assert not_printed("quickstart.md", quickstart[1]) == []


@pytest.mark.parametrize(
    "name",
    [
        "ledger",
        "scores",
        "security",
        "contamination",
        "carrying",
        "history",
        "workspace",
        "judges",
        "importing",
        "files",
        "trackers",
        "forward",
    ],
)
def test_a_page_that_goes_on_from_the_quickstart_prints_what_it_shows(name, quickstart, tmp_path):
    shutil.copytree(quickstart[0], tmp_path, dirs_exist_ok=True)
    assert not_printed(f"{name}.md", run_blocks(f"{name}.md", tmp_path / "backtests")) == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([sys.executable, "-m", "blindtest", "demo", "ledger"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", ["review", "doubts", "checking-judges"])
def test_a_page_that_goes_on_from_the_demo_prints_what_it_shows(name, demo, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    assert not_printed(f"{name}.md", run_blocks(f"{name}.md", tmp_path / "ledger")) == []


def test_the_report_page_prints_what_it_shows_and_names_every_column(demo, tmp_path):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    assert not_printed("report.md", run_blocks("report.md", tmp_path / "ledger")) == []
    assert (tmp_path / "summary.html").stat().st_size < (tmp_path / "ledger/report.html").stat().st_size
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig", newline="") as stream:
        columns = next(csv.reader(stream))
    page = (REPOSITORY / "docs/report.md").read_text(encoding="utf-8")
    assert columns and [column for column in columns if f"`{column}`" not in page] == []


def test_the_findings_page_prints_what_it_shows(tmp_path):
    assert not_printed("findings.md", run_guide("findings.md", tmp_path)) == []


def test_the_python_page_runs_inside_an_event_loop(tmp_path, monkeypatch, capsys):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    code = "\n".join(
        re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.DOTALL)
    )
    names = {}

    async def notebook():
        exec(code, names)

    asyncio.run(notebook())
    assert not_printed("python.md", capsys.readouterr().out) == []
    assert names["frame"].shape[0] == 72
    gates = [gate for name, gate in names.items() if name.startswith("test_")]
    assert [gate() for gate in gates] == [None, None]


def test_the_classifier_tutorial_runs_and_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (REPOSITORY / "docs/tutorial-classifier.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    shown = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
    printed = capsys.readouterr()
    assert printed.out == shown
    assert "lopsided" not in printed.err and max(map(len, printed.err.splitlines())) < 250
    assert "draft" not in {strategy.state for strategy in Ledger("digits").status().strategies}


def test_the_command_reference_has_not_drifted():
    fresh = subprocess.check_output([sys.executable, REPOSITORY / "scripts/command_reference.py"], text=True)
    assert (REPOSITORY / "docs/commands.md").read_text() == fresh, "Run `make docs`."


def test_the_shell_completes_commands_and_flags():
    def complete(line):
        words = {
            "_BLINDTEST_COMPLETE": "bash_complete",
            "COMP_WORDS": line,
            "COMP_CWORD": str(line.count(" ")),
        }
        return subprocess.check_output([sys.executable, "-m", "blindtest"], env=os.environ | words, text=True)

    assert complete("blindtest vali") == "plain,validate\n"
    assert complete("blindtest run --pa") == "plain,--panel\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_flag_in_a_command_exists(page):
    text = page.read_text().replace("\\\n", " ")
    for name, rest in re.findall(r"(?:^ *|`)blindtest ([a-z]+)([^`\n#|]*)", text, re.MULTILINE):
        if command := cli.commands.get(name):
            commands = [command, *getattr(command, "commands", {}).values()]
            known = {flag for c in commands for p in c.params for flag in (*p.opts, *p.secondary_opts)}
            unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "", rest)
            assert set(re.findall(r"(?<=[ \[])--[a-z][a-z-]*", unquoted)) <= known | {"--help"}, name + rest
