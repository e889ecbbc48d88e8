"""A ledger that a release wrote opens, whole, in this one."""

import shutil
from pathlib import Path

import pytest

from support.project import Project


@pytest.fixture
def released(tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures" / "format-1", tmp_path / "ledger")
    project = Project(tmp_path / "ledger")
    project.git("init")
    project.commit()
    return project


def test_format_1_validates_and_gives_the_figures_that_it_was_stored_with(released):
    def figures(board):
        names = ("run", "rank", "n", "correct", "partial", "wrong", "raw_accuracy", "raw_interval", "metrics")
        return [[row[name] for name in names] for group in board["groups"] for row in group["rows"]]

    stored = released.read("scoreboard/leaderboard.json")
    assert released.json("validate")["runs"] == 7
    assert figures(released.json("board")) == figures(stored)


def test_format_1_replays_and_takes_new_work(released):
    assert len(released.json("validate", "--require-replay")["replayed"]) == 10
    released.run("run", "handbook", "--panel", "tickets", "--again")
    released.run("report")
    assert released.json("validate", "--base", "HEAD")["runs"] == 8
