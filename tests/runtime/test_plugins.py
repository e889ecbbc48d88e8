import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from blindtest.errors import InputError
from blindtest.judges.plugin import PluginJudge
from blindtest.records.runs import Item
from blindtest.strategies.plugin import PluginEngine

from support.code import ask
from support.engines import build, drive

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"


def register(site, package, groups):
    """Write the metadata that an installer would."""
    (folder := site / f"{package}-1.0.dist-info").mkdir(parents=True)
    (folder / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
    sections = [f"[{group}]\n{name} = {value}\n" for group in groups for name, value in groups[group].items()]
    (folder / "entry_points.txt").write_text("".join(sections))


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    site, project = tmp_path / "site", tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    register(site, "blindtest_keywords", project["entry-points"])
    shutil.copy(EXAMPLE / "blindtest_keywords.py", site)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    return site


def test_a_package_adds_an_engine_and_a_judge_that_load_only_in_the_worker(tmp_path):
    assert "keywords" in PluginEngine.names() and "prefix" in PluginJudge.names()
    engine = build(
        PluginEngine.find("keywords"), tmp_path, {"options": {"labels": {"refund": "billing.refund"}}}
    )
    assert ask(engine, "A Refund, please").answers == {"A Refund, please": "billing.refund"}
    judge = build(PluginJudge.find("prefix"), tmp_path, {"options": {"separator": "."}})
    done = drive(judge, [Item("a", "input", ("billing.fee",), "strong", "billing.refund")])
    assert done.results["a"].grade == "partial"
    assert (engine.blinding, judge.blinding) == ("enforced", "enforced")
    assert "blindtest_keywords" not in sys.modules


def test_a_plug_in_that_refuses_its_options_stops_the_work(tmp_path):
    assert 'set "options" to' in ask(build(PluginEngine.find("keywords"), tmp_path), "a").stopped


def test_a_name_must_belong_to_exactly_one_package(site):
    assert PluginEngine.find("prefix") is None
    register(site, "rival", {PluginEngine.group: {"keywords": "rival:engine"}})
    with pytest.raises(InputError, match="Several packages"):
        PluginEngine.find("keywords")
