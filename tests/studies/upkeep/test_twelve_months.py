"""A ledger that two people keep for a year, with every paid call counted at the model server."""

import shutil
from collections import Counter

from support.model_server import ModelServer, echo_or_grade
from support.project import TEAMS, Project, tickets

MONTHLY = 6
CORRECTED = {"T8": 3, "T20": 5, "T45": 9}
"""Cases that the tracker moves to "legal", with the month from which its exports say so."""


def export(month):
    """This month's cases and those of the month before."""
    rows = tickets(MONTHLY * month)[-2 * MONTHLY :]
    return [row | {"team": "legal"} if CORRECTED.get(row["id"], 13) <= month else row for row in rows]


def reply(call):
    """Only the fork knows of shipping, and the third model of nothing but billing."""
    if call.block("answer"):
        return echo_or_grade(call)
    known = {"router": ("billing",), "fork": ("billing", "shipping"), "naive": ()}[call.body["model"]]
    return {"answer": next((team for team in known if TEAMS[team] in call.block("input")), "login")}


def pull(project):
    project.git("pull", "--quiet", "--no-rebase", "--no-commit", "origin", "main", check=False)
    project.run("board")
    return project.commit()


def push(project):
    project.commit()
    project.git("push", "--quiet", "origin", "HEAD:main")


def test_nothing_is_lost_or_paid_for_twice_in_a_year(tmp_path):
    with ModelServer(reply) as server:
        first = Project.start(tmp_path / "first")
        first.import_tickets(export(1))
        for id in ("router", "naive"):
            first.run("new", "strategy", id, "--engine", "llm", *server.flags(model=id))
        first.run("new", "judge", "model", "--engine", "llm", *server.flags(model="judge"))
        first.run("run", "router", "naive", "--panel", "tickets", "--judge", "model")
        first.run("override", "router", "T2", "correct", "--reason", "Either team takes parcels")
        first.git("init", "--quiet", "--bare", "--initial-branch=main", tmp_path / "shared.git")
        first.git("remote", "add", "origin", tmp_path / "shared.git")
        push(first)
        first.git("clone", "--quiet", tmp_path / "shared.git", tmp_path / "second/ledger")
        second = Project(tmp_path / "second/ledger")

        for month in range(2, 13):
            project, other = (first, second) if month % 2 else (second, first)
            if (grants := other.root / "blindtest.local.toml").exists():
                shutil.copy(grants, project.root)
            if month == 7:  # On a clone that is a month behind, so the pull is a merge.
                project.run("override", "router", "T5", "correct", "--reason", "Agreed with the team")
                project.commit()
            base = pull(project)
            if month == 4:
                fork = ("--forked-from", "router", *server.flags(model="fork"))
                project.run("new", "strategy", "fork", *fork)
                project.run("run", "fork", "--panel", "tickets-003", "--judge", "model")
            if month == 6:
                project.run("retire", "naive", "--reason", "It never led")
            words = ("update", project.table("export.csv", export(month)), "--dataset", "tickets")
            done = project.json(*words)
            assert (done["added"], done["changed"]) == (MONTHLY, month in CORRECTED.values())
            push(project)
            project.run("validate", "--base", base)

        calls, files = len(server.calls), project.snapshot()
        assert "Nothing is new" in project.run(*words).stdout
        assert (len(server.calls), project.snapshot()) == (calls, files)

    asked = Counter((c.body["model"], c.block("input")) for c in server.calls if not c.block("answer"))
    graded = Counter(
        tuple(map(c.block, ("input", "resolution", "answer"))) for c in server.calls if c.block("answer")
    )
    assert set(asked.values()) == set(graded.values()) == {1}
    assert Counter(model for model, _ in asked) == {"router": 72, "fork": 72, "naive": 30}
    assert project.git("rev-list", "--merges", "--count", "HEAD") == "1"

    [group] = done["groups"]
    assert (group["panel"], group["truth"], group["n"]) == ("tickets-012", "r4", 72)
    rows = {row["strategy"]: row for row in group["rows"] if not row["control"]}
    # T45 is billing's, and the other two corrected cases are shipping's, which router gets wrong anyway.
    assert {id: (row["correct"], row["overridden"]) for id, row in rows.items()} == {
        "router": (48 - 1 + 2, 2),
        "fork": (72 - 3, 0),
    }
    assert rows["fork"]["forward"]["n"] == 72 - 18
    assert len(project.run("board").stdout.splitlines()) <= 40
    assert project.json("status")["todo"] == []
