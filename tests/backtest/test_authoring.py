import hashlib

import pytest

from support.project import KEYWORD_STRATEGY


@pytest.mark.parametrize("engine", ["python", "command", "search", "flowchart", "fixture"])
def test_a_new_strategy_runs_as_it_is(routing, engine):
    routing.run("new", "strategy", "first", "--engine", engine)
    assert routing.json("run", "first", "--panel", "tickets")["runs"][0]["n"] == 30


def test_a_new_command_judge_grades_as_it_is(routing):
    routing.python("keywords")
    routing.run("new", "judge", "mine", "--engine", "command")
    assert (
        routing.json("try", "keywords", "--panel", "tickets", "--judge", "mine", "--limit", 3)["correct"] == 3
    )


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("../x", "--engine", "python"), "cannot be the id"),
        (("a", "--engine", "pyton"), 'Did you mean "python"'),
        (("a",), "--engine"),
        (("a", "--engine", "python", "--set", "timout=3"), 'Did you mean "timeout"'),
        (("a", "--engine", "python", "--set", "timeout=soon"), "timeout"),
        (("a", "--engine", "python", "--set", "timeout"), "KEY=VALUE"),
        (("a", "--engine", "llm"), "model"),
        (("a", "--forked-from", "nobody"), 'no strategy "nobody"'),
        (("a", "--engine", "python", "--forked-from", ""), "cannot be the id"),
        (("a", "--engine", "search", "--knowledge", "nowhere"), "no such file"),
    ],
)
def test_a_bad_request_for_a_strategy_writes_nothing(project, words, named):
    assert named in project.refuses("new", "strategy", *words)


def test_new_never_overwrites(project):
    project.python("mine")
    assert "never overwritten" in project.refuses("new", "strategy", "mine", "--engine", "command")


def test_a_fork_starts_from_its_parent_s_frozen_files_and_records_the_descent(project):
    project.python("v1", KEYWORD_STRATEGY, "--set", "timeout=7", "--kind", "rules")
    project.run("freeze", "strategies/v1")
    project.run("new", "strategy", "v2", "--forked-from", "v1")
    manifest = project.read("strategies/v2/strategy.json")
    assert (manifest["forked_from"], manifest["kind"], manifest["settings"]["timeout"]) == ("v1", "rules", 7)
    project.write(
        "strategies/v2/strategy.py", (project.root / "strategies/v2/strategy.py").read_text() + "# more\n"
    )
    project.run("validate")


@pytest.mark.parametrize(
    "path",
    ["datasets", "datasets/tickets/001/resolutions-r1.json", ".", ".git", "../tickets.csv", "../notes"],
)
def test_knowledge_that_reaches_the_truth_is_refused(routing, path):
    routing.outside("notes/a.md", "# Notes")
    (routing.root / "../notes/link.json").symlink_to(
        routing.root / "datasets/tickets/001/resolutions-r1.json"
    )
    assert "reaches the truth" in routing.refuses(
        "new", "strategy", "a", "--engine", "search", "--knowledge", path
    )


def test_freezing_makes_the_manifest_canonical_and_hashes_what_git_would_carry(project):
    project.python("mine")
    project.write("strategies/mine/strategy.json", '\ufeff{"title":"By hand",\r\n"engine":"python"}')
    for litter in (".env", "__pycache__/strategy.pyc"):
        project.write(f"strategies/mine/{litter}", "not to be frozen")
    project.write("strategies/mine/run.sh", "#!/bin/sh\n").chmod(0o755)
    assert ".env" in project.run("freeze", "strategies/mine").stderr
    assert (
        (project.root / "strategies/mine/strategy.json").read_text().startswith('{\n  "engine": "python",\n')
    )
    sealed = {
        file["path"].rpartition("/")[2]: file for file in project.read("seals/strategies/mine.json")["files"]
    }
    assert set(sealed) == {"run.sh", "strategy.json", "strategy.py"}
    assert sealed["run.sh"]["executable"]
    assert sealed["strategy.py"]["sha256"] == hashlib.sha256(KEYWORD_STRATEGY.encode()).hexdigest()
    project.run("validate")


def test_freezing_refuses_a_link_and_never_blesses_an_edit(routing):
    routing.python("mine")
    link = routing.root / "strategies/mine/answers.json"
    link.symlink_to("../../datasets/tickets/001/resolutions-r1.json")
    assert "symbolic link" in routing.refuses("freeze", "strategies/mine")
    link.unlink()
    routing.run("freeze", "strategies/mine")
    routing.write("strategies/mine/strategy.py", "edited")
    for words in (("freeze", "strategies/mine"), ("run", "mine", "--panel", "tickets")):
        assert "--forked-from" in routing.run(*words, code=1).stderr


@pytest.mark.parametrize("text", ['{"engine": "python",', '{"engine": "python", "titel": "x"}', "[]", ""])
def test_a_broken_manifest_is_named(routing, text):
    routing.python("mine")
    routing.write("strategies/mine/strategy.json", text)
    assert "strategies/mine/strategy.json" in routing.refuses("run", "mine", "--panel", "tickets")
    assert "strategies/mine/strategy.json" in routing.run("validate", code=1).stdout


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("vendor/.git/HEAD", "ref: refs/heads/main", "repository of its own"),
        (".gitattributes", "* text=auto", "line ends"),
    ],
)
def test_a_folder_that_would_differ_in_a_clone_is_not_frozen(project, name, text, named):
    project.python("mine")
    project.write(f"strategies/mine/{name}", text)
    assert named in project.refuses("freeze", "strategies/mine")


def test_freeze_takes_one_strategy_or_judge(project):
    assert "not a strategy or a judge" in project.refuses("freeze", "judges")


def test_an_edit_to_a_frozen_strategy_moves_into_its_fork(routing):
    routing.python("v1")
    routing.run("run", "v1", "--panel", "tickets")
    routing.write("strategies/v1/strategy.py", "# Better.\n" + KEYWORD_STRATEGY)
    routing.run("new", "strategy", "v2", "--forked-from", "v1")
    assert (routing.root / "strategies/v2/strategy.py").read_text().startswith("# Better.")
    routing.run("validate")
    routing.write("strategies/v1/helper.py", "")
    assert "runs without" in routing.run("run", "v1", "--panel", "tickets", "--again").stderr
