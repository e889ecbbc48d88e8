import json
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.golden import corpus, fixture, import_golden, numbered
from support.guides import REPOSITORY, run_guide

CHECK = ("parity", "check", "new", "--panel", "docs")


def statuses(result):
    return [gate["status"] for gate in result["gates"]]


@pytest.mark.parametrize(
    ("missed", "flags", "gates"),
    [
        ([], (), ["passed", "passed"]),
        ([0], (), ["failed", "passed"]),
        ([5], (), ["passed", "passed"]),
        ([5, 6], (), ["passed", "failed"]),
        ([0, 5, 6], ("--federated", "0.6", "--isolated", "80%"), ["passed", "passed"]),
    ],
)
def test_every_federated_query_and_nine_in_ten_isolated_ones_must_pass(project, missed, flags, gates):
    fixture(project, "new", numbered(project) | {f"topic {n}": ["19.md"] for n in missed})
    before, passed = project.snapshot(), "failed" not in gates
    result = project.json(*CHECK, *flags, "--junit", "../out/parity.xml", code=0 if passed else 1)
    assert (result["passed"], statuses(result)) == (passed, gates)
    assert [(f["query"], f["expected"], f["actual"]) for f in result["failures"]] == [
        (f"topic {n}", [f"{n}.md"], ["19.md"]) for n in missed
    ]
    suite = ElementTree.parse(project.root / "../out/parity.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures") == "0") == ("15", passed)
    assert project.snapshot() == before


def test_allowed_misses_do_not_bury_those_that_fail_the_check(project):
    found = {"topic 12": numbered(project)["topic 12"]}
    fixture(project, "old", found)
    project.run("parity", "baseline", "old", "--panel", "docs")
    fixture(project, "new", {"topic 12": []})
    printed = project.run(*CHECK, "--no-regression", "--details", code=1).stdout
    listed = re.findall(r"^(q\d+) \(", printed, re.MULTILINE)
    assert (listed[0], len(listed)) == ("q12", 6)
    assert "allows 7 more" in printed
    assert (printed.count(", allowed)"), "Required" in printed) == (5, False)
    assert project.run(*CHECK, "--details", code=1).stdout.count("Query:") == 13
    short = project.run(*CHECK, code=1).stdout
    assert short.startswith("new fails on panel docs") and short.splitlines()[-1].startswith("FAILED")
    assert short.count("Query:") == 3 and len(set(re.findall(r"\bq\d+", short))) == 13


def test_only_the_primary_path_counts_and_only_in_the_top_k(project):
    import_golden(project, [{"query": "q", "expected": ["foo", "bar"]}], "--task", "retrieval")
    fixture(project, "new", {"q": ["bar", "a", "b", "./FOO.MD"]})
    [failure] = project.json(*CHECK, code=1)["failures"]
    assert (failure["actual"], failure["detail"]) == (["bar", "a", "b"], "It is at rank 4.")
    assert failure["other_found"] and "add --any-relevant" in project.run(*CHECK, code=1).stdout
    assert "the first is in the top 1." in project.run(*CHECK, "--top", "1", code=1).stdout
    assert statuses(project.json(*CHECK, "--top", "4")) == ["passed", "empty"]
    assert "The isolated scope is empty" in project.run(*CHECK, "--top", "4").stdout


def test_a_query_with_no_id_of_its_own_is_named_by_its_text(project):
    import_golden(project, [{"query": q, "expected": [q]} for q in ("pool", "disk")], "--task", "retrieval")
    fixture(project, "old", {"pool": ["pool"]})
    assert 'itself fails "disk"' in project.run("parity", "baseline", "old", "--panel", "docs").stdout
    fixture(project, "new", {})
    printed = project.run(*CHECK, code=1).stdout
    assert 'Regressed: "pool"' in printed and "--any-relevant" not in printed


def test_any_relevant_document_can_be_accepted_down_to_the_judges_level(project):
    project.run(
        "import", "--qrels", project.outside("qrels", "q 0 a 2\nq 0 b 2\nq 0 c 1\n"), "--dataset", "docs"
    )
    fixture(project, "new", {"q": ["c", "x", "y", "b"]})
    assert not project.json(*CHECK, code=1)["passed"]
    assert "Any in the top 3" in project.run(*CHECK, "--any-relevant").stdout
    project.run("new", "judge", "strict", "--engine", "ranking", "--set", "relevance_level=2")
    [failure] = project.json(*CHECK, "--any-relevant", "--judge", "strict", code=1)["failures"]
    assert (failure["expected"], failure["detail"]) == (["a", "b"], "It is at rank 4.")


def test_a_deleted_document_is_no_regression_and_the_workflow_runs_the_gate(project):
    results = numbered(project, 3, 0)
    fixture(project, "old", results)
    project.run("parity", "baseline", "old", "--panel", "docs")
    (project.root / "../wiki/0.md").unlink()
    fixture(project, "new", results | {"topic 0": []})
    result = project.json(*CHECK, "--no-regression")
    assert (result["regressions"], result["deleted"]) == ([], ["q0"])
    assert [failure["cause"] for failure in result["failures"]] == ["stale_path"]
    [step] = re.findall(r"run: (.*parity.*)", (project.root / ".github/workflows/blindtest.yml").read_text())
    for results_now, passes in ((results, True), (results | {"topic 1": []}, False)):
        project.write("strategies/new/results.json", json.dumps(results_now))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        variables = os.environ | {"ARGUMENTS": "new --panel docs --no-regression", "PATH": path}
        done = subprocess.run(["bash", "-ec", step], cwd=project.root, env=variables, capture_output=True)
        assert (done.returncode == 0, b"PASSED" in done.stdout) == (passes, passes)


def test_a_panel_that_expects_nothing_does_not_pass(project):
    project.run("import", "--qrels", project.outside("qrels", "1 0 a 0\n"), "--dataset", "docs")
    fixture(project, "new", {})
    assert "none was tested" in project.json(*CHECK, code=1)["error"]


HARD_CODED = """\
KNOWN = {known!r}
def predict(case):
    return KNOWN.get(case["input"], [case["input"].split()[-1] + ".md"])
"""


def doubts(result):
    return [(doubt["kind"], doubt["blocks"]) for doubt in result["doubts"]]


def test_an_engine_that_holds_the_queries_does_not_pass(project):
    queries = {f"how do we rotate the signing keys of cluster {n}": [f"{n}.md"] for n in range(10)}
    import_golden(project, [{"query": q, "expected": e} for q, e in queries.items()], "--task", "retrieval")
    project.python("new", HARD_CODED.format(known=queries))
    cheat = project.json(*CHECK, "--junit", "../parity.xml", code=1)
    assert (statuses(cheat)[0], doubts(cheat)) == ("passed", [("contaminated", True)])
    assert ElementTree.parse(project.root / "../parity.xml").getroot().get("failures") == "1"
    project.write("strategies/new/strategy.py", HARD_CODED.format(known=dict([*queries.items()][:2])))
    assert "Provisional. PASSED." in project.run(*CHECK).stdout
    project.write("strategies/new/strategy.py", HARD_CODED.format(known={}))
    assert doubts(project.json(*CHECK)) == []
    fixture(project, "canned", queries)
    assert doubts(project.json("parity", "check", "canned", "--panel", "docs")) == [("recorded", False)]


def test_a_pass_that_an_erasure_may_have_made_is_provisional(project):
    fixture(project, "new", numbered(project, isolated=17) | {"topic 0": []})
    project.run("erase", "docs", "q9", "--reason", "Asked to.")
    assert "erased" not in dict(doubts(project.json(*CHECK, "--federated", "0.6")))
    project.run(*CHECK, code=1)
    project.run("erase", "docs", "q0", "--reason", "Asked to.")
    assert ("erased", False) in doubts(project.json(*CHECK))


def test_a_baseline_that_passes_nothing_lets_nothing_through(project):
    fixture(project, "new", numbered(project))
    fixture(project, "old", {})
    project.run("parity", "baseline", "old", "--panel", "docs")
    assert doubts(project.json(*CHECK, "--no-regression", code=1)) == [("empty-baseline", True)]


def test_each_failure_gets_a_likely_cause(project):
    names = ("stale", "prefixed", "absent", "binary", "foreign", "worded", "low", "seen", "leaky")
    wiki = {f"{name}.md": name for name in names} | {"binary.md": "\0", "worded.md": "other text"}
    rows = [{"id": name, "query": name, "expected": [name], "source": "wiki"} for name in names]
    import_golden(project, rows, *corpus(project, "wiki", wiki), *corpus(project, "hr", {"pay.md": "pay"}))
    (project.root / "../wiki/stale.md").unlink()
    results = {
        "prefixed": ["corpus/wiki/prefixed.md"],
        "foreign": ["pay.md"],
        "low": ["seen.md", *map(str, range(20)), "low.md"],
        "leaky": ["leaky.md", {"source": "hr", "path": "pay.md"}],
    }
    fixture(project, "new", results)
    result = project.json(*CHECK, code=1)
    assert {failure["case"]: failure["cause"] for failure in result["failures"]} == {
        "stale": "stale_path",
        "prefixed": "stale_path",
        "absent": "not_indexed",
        "binary": "not_indexed",
        "foreign": "other_source",
        "worded": "terms_not_in_document",
        "low": "ranking",
        "seen": "ranking",
    }
    assert {leak["case"]: leak["results"] for leak in result["other_sources"]} == {
        "foreign": ["hr:pay.md"],
        "leaky": ["hr:pay.md"],
    }
    assert result["drifted"] == ["wiki"]


def test_a_gate_that_could_not_run_has_failed(project):
    numbered(project, 1, 0)
    project.python("new", "def predict(case):\n    raise OSError('the index is down')\n")
    result = project.json(*CHECK, "--record", "--junit", "../parity.xml", code=1)
    assert (result["passed"], "the index is down" in result["error"]) == (False, True)
    assert ElementTree.parse(project.root / "../parity.xml").getroot().get("errors") == "1"
    assert "No baseline was recorded" in project.run("parity", "baseline", *CHECK[2:], code=1).stderr
    assert "no baseline" in project.run(*CHECK, "--no-regression", code=1).stderr
    (project.root / "blindtest.local.toml").unlink()
    assert "--allow mount:../wiki" in project.run(*CHECK, code=1).stderr
    assert not (project.root / "runs").exists()


def test_bad_usage_is_not_a_failed_gate(routing):
    fixture(routing, "new", numbered(routing))
    assert "0.9 or as 90%" in routing.refuses(*CHECK, "--isolated", "90")
    assert "not replaced" in routing.refuses(*CHECK, "--junit", "blindtest.toml")
    assert "is for verdict" in routing.refuses(*CHECK[:-1], "tickets")
    assert 'Did you mean "new"' in routing.refuses("parity", "baseline", "neww", "--panel", "docs")


def test_a_query_stays_text_in_the_xml_and_the_terminal(project):
    query = "</failure> & \x1b[2J \uffff"
    import_golden(project, [{"id": "<a>", "query": query, "expected": ["a"]}], "--task", "retrieval")
    fixture(project, "new", {query: ["\x07]]>"]})
    assert "\x07" not in project.run(*CHECK, "--junit", "../parity.xml", code=1).stdout
    failure = ElementTree.parse(project.root / "../parity.xml").find(".//testcase[@name='<a>']/failure")
    assert "</failure> &" in failure.text


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)  # It is followed in a checkout.
    printed = iter(run_guide("tutorial-search.md", tmp_path).splitlines())
    page = (REPOSITORY / "docs/tutorial-search.md").read_text()
    shown = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL)).splitlines()
    assert "PASSED." in shown
    for line in filter(None, shown):
        assert line in printed  # This uses up the iterator, so the order counts too.
