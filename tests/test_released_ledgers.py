"""A ledger that a release wrote opens, whole, in this one and in the next."""

import json
import re
import subprocess
import sys
import tomllib
from typing import get_args

import jsonschema
import pytest

from blindtest.ledger.kinds import KINDS, AnyEvent
from blindtest.records.scores import Figures

from support.forging import edit, forge
from support.guides import REPOSITORY
from support.releases import LaterRelease, released_ledger

NEW_RUN = {"format-1": ("handbook", "tickets"), "format-1-tracker": ("runbook", "ops")}
BOARD, MARKDOWN = "scoreboard/leaderboard.json", "scoreboard/leaderboard.md"
CARD = "runs/model__ops__1__reference-v1__r1/scorecard.json"


@pytest.fixture(params=NEW_RUN)
def released(request, tmp_path):
    project = released_ledger(request.param, tmp_path)
    project.strategy, project.panel = NEW_RUN[request.param]
    return project


@pytest.fixture
def tracker(tmp_path):
    return released_ledger("format-1-tracker", tmp_path)


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """A release with all the kinds of change that must not disturb a ledger."""
    release = LaterRelease(tmp_path_factory.mktemp("release"))
    release.replace("scoring/*.py", "cannot be told apart", "are level")
    release.replace("scoring/*.py", '"Defensibility"', '"Defensible"')
    release.replace("scoring/*.py", "{100 * rate:.1f}%", "{100 * rate:.2f}%")
    release.replace("records/cases.py", "    author: str", "    language: str | None = None\n    author: str")
    release.replace("records/leaderboard.py", "    marks: tuple", "    novelty: int = 0\n    marks: tuple")
    release.replace("judges/label.py", "Revisions = {", "Revisions = {99: lambda item: MISMATCH, ")
    release.replace("**/*.py", "Retraction", "Withdrawal")
    return release


def figures(project):
    rows = [row for group in project.read(BOARD)["groups"] for row in group["rows"] if row["run"]]
    return {row["run"]: [row[name] for name in (*Figures.__struct_fields__, "overridden")] for row in rows}


def problems(project, *flags):
    return [problem["file"] for problem in project.json("validate", *flags, code=1)["problems"]]


def test_it_validates_and_replays_and_reading_changes_nothing(released):
    before = released.snapshot()
    run = next(iter(figures(released)))
    result = released.json("validate", "--replay")
    assert result["runs"] == len(figures(released))
    assert len(result["replayed"]) >= 8
    for command in (["show", run], ["export"], ["try", released.strategy, "--panel", released.panel]):
        released.run(*command)
    assert released.snapshot() == before


def test_the_first_write_moves_the_format_on_and_no_figure_moves(released):
    before, stored = released.snapshot(), figures(released)
    new_run = ("run", released.strategy, "--panel", released.panel, "--again")
    assert "moves from format 1 to 2" in released.run(*new_run).stderr
    assert "format" not in released.run(*new_run).stderr

    after = released.snapshot()
    assert after["blindtest.toml"] == before["blindtest.toml"].replace(b"format = 1", b"format = 2")
    changed = {path for path in before if after[path] != before[path]} - {"blindtest.toml"}
    assert all(path.startswith(("schemas/", "scoreboard/")) or "scorecard" in path for path in changed)
    assert stored.items() <= figures(released).items()
    assert released.json("validate", "--base", "HEAD", "--replay")["runs"] == len(stored) + 2


def test_the_new_schemas_describe_the_old_files(released):
    released.run("board")
    for name, (pattern, _) in KINDS.items():
        validator = jsonschema.Draft202012Validator(released.read(f"schemas/{name}.schema.json"))
        for path in released.snapshot():
            if re.fullmatch(pattern, path):
                validator.validate(released.read(path))


def test_a_write_that_fails_leaves_the_format_alone(tracker):
    tracker.refuses(
        "override", "model__ops__1__reference-v1__r1", "OPS-0", "wrong", "--reason", "No such case."
    )


def test_a_write_that_scores_nothing_moves_the_format_too(tracker):
    tracker.run("new", "strategy", "mine", "--engine", "python")
    assert tomllib.loads((tracker.root / "blindtest.toml").read_text())["format"] == 2
    tracker.run("validate", "--base", "HEAD")


def test_an_erasure_in_old_files_passes_against_the_old_commit(tracker):
    tracker.run("erase", "ops", "OPS-109", "--reason", "The customer asked.")
    tracker.run("validate", "--base", "HEAD")


def test_it_validates_under_a_later_release(released, later):
    later.run(released, "validate", "--replay")
    released.run("board")
    later.run(released, "validate")


def test_what_a_later_release_generates_validates_here(tracker, later):
    later.run(tracker, "board")
    assert "are level" in (tracker.root / MARKDOWN).read_text()
    on_trust = tracker.json("validate", "--base", "HEAD")["on_trust"]
    assert BOARD in [remark["file"] for remark in on_trust]
    assert tracker.json("validate", "--base", tracker.commit())["on_trust"] == []


def first_group(board):
    return board["groups"][0]


@pytest.mark.parametrize(
    ("path", "change"),
    [
        (CARD, lambda card: card.update(raw_accuracy=0.9)),
        (CARD, lambda card: card.update(raw_interval=[0.8, 0.9])),
        (CARD, lambda card: card.update(blinding="enforced")),
        (CARD, lambda card: card.update(strategy="chart")),
        (CARD, lambda card: card["efficiency"].update(cost=0.0001)),
        (CARD, lambda card: card.pop("wrong")),
        (BOARD, lambda board: first_group(board)["rows"][1].update(correct=20)),
        (BOARD, lambda board: first_group(board)["rows"][-1].update(wrong=0)),
        (BOARD, lambda board: first_group(board)["rows"].pop(0)),
        (BOARD, lambda board: first_group(board)["strong_only"]["rows"][0].update(raw_accuracy=1.0)),
        (BOARD, lambda board: board["groups"][1]["changes"]["rows"][0].update(before=0.1)),
        (BOARD, lambda board: board["groups"].pop()),
    ],
)
def test_an_edited_figure_in_an_old_file_fails(tracker, path, change):
    edit(tracker, path, change)
    assert path in problems(tracker)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| 52.1% (33.2", "| 52.2% (33.2"),
        ("| 52.1% (33.2", "| 99% (33.2"),
        ("62.5% (40.9–80.0)", "70.0% (48.1–85.5)"),
        ("| 60.5% (38.6", "| 90.5% (38.6"),
        ("| 0.0144 |", "| – |"),
        ("| model: llm | 52.1%", "| chart: llm | 52.1%"),
        ("| 1–3 | runbook | 36.8% (19.1–59.0) |\n", ""),
    ],
)
def test_an_edited_figure_in_an_old_markdown_board_fails(tracker, old, new):
    text = (tracker.root / MARKDOWN).read_text()
    assert old in text
    tracker.write(MARKDOWN, text.replace(old, new, 1))
    assert problems(tracker) == [MARKDOWN]


def test_a_file_that_was_left_behind_in_format_1_is_stale(tracker):
    tracker.run("board")
    tracker.git("restore", CARD)
    assert problems(tracker) == [CARD]


def test_a_sentence_that_this_release_wrote_may_not_be_edited(tracker):
    tracker.run("board")
    edit(tracker, BOARD, lambda board: first_group(board).update(sentence="model leads."))
    assert problems(tracker) == [BOARD]


def test_numbers_may_be_spelled_as_another_json_library_would(tracker):
    tracker.run("board")
    text = (tracker.root / CARD).read_text()
    assert '"defensibility": 0.7,' in text
    tracker.write(CARD, text.replace('"defensibility": 0.7,', '"defensibility": 7e-1,'))
    tracker.run("validate")


def test_an_attempt_of_another_engine_revision_is_listed_and_fails_only_if_new(routing):
    routing.python("mine")
    base = routing.commit()
    routing.run("run", "mine", "--panel", "tickets")
    attempt = "attempts/mine__tickets__1/attempt.json"
    assert routing.read(attempt)["revision"] == 1
    forge(routing, attempt, lambda record: record.update(revision=7))
    assert attempt in routing.json("validate", "--base", base, "--replay")["replayed"]

    def differently(record):
        record["predictions"][0]["outcome"]["confidence"] = 0.5

    forge(routing, "attempts/mine__tickets__1/predictions.json", differently)
    [listed] = routing.json("validate", "--require-replay")["not_replayed"]
    assert "revision 7 of the python engine" in listed["remark"]
    assert problems(routing, "--base", base, "--replay") == [attempt]


def test_every_event_spells_out_its_tag():
    assert [kind for kind in get_args(AnyEvent) if not kind.tag().islower()] == []


def test_the_shipped_schemas_have_not_drifted():
    code = "import json, schemas; print(json.dumps(schemas.schemas()))"
    fresh = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY / "scripts"))
    shipped = {file.name: file.read_text() for file in REPOSITORY.glob("src/blindtest/schemas/*")}
    assert shipped == fresh, "Run `make schemas`."
