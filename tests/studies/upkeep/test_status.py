"""A ledger in its second month: `status`, the default board, `--by`, `retire` and a strategy's name."""

import subprocess

import pytest

from support.guides import REPOSITORY
from support.project import KEYWORD_STRATEGY, Project, tickets

COLUMNS = ("--date", "opened", "--tag", "region")


def month(number, count=30):
    return [
        row | {"opened": f"2026-{number:02}-15", "region": "north" if at % 2 else "south"}
        for at, row in enumerate(tickets(count, start=100 * number))
    ]


def answers(rows, right=lambda row: True):
    return {row["id"]: row["team"] if right(row) else "nobody" for row in rows}


@pytest.fixture(scope="module")
def second_month(tmp_path_factory):
    """`keywords` and `twin` are always right and `northern` only in the north. None has met February."""
    project = Project.start(tmp_path_factory.mktemp("months"))
    project.import_tickets(month(1), *COLUMNS)
    project.python("keywords")
    project.run("run", "keywords", "--panel", "tickets")
    project.submit("twin", answers(month(1)))
    project.submit("northern", answers(month(1), lambda row: row["region"] == "north"))
    project.import_tickets(month(2), "--append", *COLUMNS)
    project.commit()
    return project


@pytest.fixture
def ledger(second_month, tmp_path):
    return second_month.copy(tmp_path)


def catch_up(ledger):
    ledger.run("run", "keywords", "--panel", "tickets-002")
    both = month(1) + month(2)
    ledger.submit("northern", answers(both, lambda row: row["region"] == "north"), panel="tickets-002")


def test_an_empty_ledger_is_told_to_import(project):
    assert project.json("status")["next"].startswith("blindtest import")
    assert ".github/workflows/blindtest.yml" in project.json("status")["uncommitted"]


def test_status_names_what_is_stale_and_its_commands_mend_it(ledger):
    status = ledger.json("status")
    assert [(d["cases"], d["batches"], d["panel"]) for d in status["datasets"]] == [(60, 2, "tickets-002")]
    assert [item["text"] for item in status["todo"]] == [
        "keywords has not answered tickets-002.",
        "northern has not answered tickets-002.",
        "twin has not answered tickets-002.",
    ]
    assert status["uncommitted"] == []
    ledger.run(*status["next"].split()[1:])
    for id in ("northern", "twin"):
        ledger.run("retire", id, "--reason", "Replaced")
    assert ledger.json("status")["todo"] == []

    corrected = ledger.table("corrected.csv", [{"id": "T100", "team": "billing"}])
    said = ledger.run("truth", corrected, "--dataset", "tickets", "--id", "id", "--truth", "team").stdout
    assert "To bring the board up to date" in said
    status = ledger.json("status")
    assert status["next"] == "blindtest update --dataset tickets"
    ledger.run(*status["next"].split()[1:])
    assert ledger.json("status")["next"] == "git add ."
    assert ledger.run("status").stdout.count("git add") == 1


def test_interrupted_work_is_named_with_a_command_that_resumes_it_until_it_is_done(ledger):
    def commands():
        return [item["command"] for item in ledger.json("status")["todo"] if item["kind"] == "unfinished"]

    ledger.python(
        "flaky", "def predict(case):\n    return case['input'][0] * (1 // ('101' not in case['input']))"
    )
    ledger.run("run", "flaky", "--panel", "tickets", code=3)
    assert commands() == ["blindtest run flaky --panel tickets"]
    ledger.write("strategies/flaky/strategy.py", KEYWORD_STRATEGY)  # The first journal is never taken up.
    ledger.run("run", "flaky", "--panel", "tickets")
    assert commands() == []

    ledger.run("import", REPOSITORY / "examples/threads.jsonl", "--dataset", "ops")
    ledger.run("new", "distiller", "outside", "--engine", "external")
    one = ledger.table("one.jsonl", [{"id": "OPS-3", "finding": None, "quotes": []}])
    ledger.run("distil", "ops", "--by", "outside", "--findings", one, code=3)
    assert commands() == ["blindtest pack DIR --dataset ops --distiller outside"]


def test_what_is_uncommitted_can_be_undone_as_status_says(ledger):
    before = ledger.snapshot()
    ledger.run("run", "keywords", "--panel", "tickets-002")
    assert "--details adds the command that undoes it" in ledger.run("status").stdout
    assert "git stash" in ledger.run("status", "--details").stdout
    ledger.git(*ledger.json("status")["undo"].split()[1:])
    assert ledger.snapshot() == before


def test_the_git_add_line_takes_in_a_fork_and_all_that_it_rests_on(ledger, tmp_path):
    ledger.import_tickets(month(3), "--append", *COLUMNS)
    ledger.run("new", "strategy", "fork", "--forked-from", "keywords")
    ledger.python("half-written")
    line = ledger.run("run", "fork", "--panel", "tickets-003").stderr.splitlines()[-1]
    subprocess.run(line.removeprefix("To keep this: "), shell=True, cwd=ledger.root, check=True)
    ledger.git("commit", "-m", "Fork")
    assert ledger.git("status", "--porcelain") == "?? strategies/half-written/"
    ledger.git("clone", "--quiet", ".", tmp_path / "clone")
    Project(tmp_path / "clone").run("validate", "--base", "HEAD~")


def test_the_board_opens_on_the_newest_group_and_divides_it(ledger):
    catch_up(ledger)
    printed = ledger.run("board").stdout
    assert "Panel tickets-002 (" in printed
    assert "Panel tickets (" not in printed
    assert "1 more group, on tickets" in printed
    assert len(ledger.json("board")["groups"]) == 2
    assert "Panel tickets (" in ledger.run("board", "--panel", "tickets").stdout

    [group] = ledger.json("board", "--panel", "tickets-002", "--by", "Region")["groups"]
    assert [(part["title"], part["n"], part["leader"]) for part in group["by"]] == [
        ("north", 30, None),
        ("south", 30, "keywords"),
    ]
    assert "2026-02" in ledger.run("board", "--by", "month").stdout
    assert '"region"' in ledger.refuses("board", "--by", "regoin")
    assert "tickets-002" in ledger.refuses("board", "--panel", "tickets-02")
    assert ledger.json("show", "keywords") == ledger.json("show", "keywords__tickets-002")


def test_a_retired_rival_that_was_never_beaten_is_named(ledger):
    catch_up(ledger)
    ledger.run("retire", "twin", "--reason", "Too dear")
    first, second = ledger.json("board")["groups"]
    assert "retired: Too dear" in next(row for row in first["rows"] if row["strategy"] == "twin")["marks"]
    assert second["leader"] == "keywords"
    assert "did not beat twin on panel tickets" in second["sentence"]
    assert "already retired" in ledger.refuses("retire", "strategies/twin/", "--reason", "Again")


def test_a_retired_batch_leaves_later_panels_and_nothing_else(ledger):
    ledger.run("retire", "tickets/2", "--reason", "Another team's export")
    assert ledger.json("status")["datasets"][0]["panel"] == "tickets"
    ledger.import_tickets(month(3), "--append", *COLUMNS)
    assert ledger.read("panels/tickets-003.json")["cases"] == [row["id"] for row in month(1) + month(3)]
    assert len(ledger.read("panels/tickets-002.json")["cases"]) == 60
    ledger.run("validate", "--base", "HEAD")
    assert "no batch" in ledger.refuses("retire", "tickets/9", "--reason", "None")


@pytest.mark.parametrize("into", ["mine", "main"])
def test_when_both_branches_appended_the_advice_settles_the_merge(ledger, into):
    ledger.git("branch", "-M", "main")
    ledger.git("checkout", "-b", "mine")
    ledger.import_tickets(month(4), "--append", *COLUMNS)
    ledger.python("mine")
    ledger.run("run", "mine", "--panel", "tickets-003")
    ledger.run("override", "mine", "T400", "partial", "--reason", "On the dropped run")
    ledger.run("override", "northern", "T100", "partial", "--reason", "On an old run")
    ledger.run("retire", "tickets/3", "--reason", "It must not befall the other side's batch")
    ledger.run("erase", "tickets", "T101", "--reason", "It also rewrites the dropped attempt")
    ledger.commit()
    ledger.git("checkout", "main")
    ledger.import_tickets(month(3), "--append", *COLUMNS)
    shared = ledger.commit()
    ledger.git("checkout", into)
    ledger.git("merge", "main" if into == "mine" else "mine", check=False)

    [problem] = ledger.json("validate", code=1)["problems"]
    assert problem["problem"] == "has a merge conflict."
    assert "merge conflict" in ledger.run("board", code=1).stderr
    [command] = [line for line in ledger.run("status").stdout.splitlines() if "git restore" in line]
    subprocess.run(command, shell=True, cwd=ledger.root, check=True)
    ledger.run("board")
    assert ledger.json("status")["datasets"][0]["panel"] == "tickets-003"
    ledger.commit()
    ledger.import_tickets(month(4), "--append", *COLUMNS)
    assert ledger.json("run", "mine", "--panel", "tickets-004")["runs"][0]["n"] == 119
    assert ledger.rows("--panel", "tickets")["northern"]["overridden"] == 1
    ledger.run("validate", "--base", shared)


def test_when_both_branches_took_in_the_same_export_the_advice_passes_the_gate(ledger):
    ledger.git("branch", "-M", "main")
    for branch in ("mine", "main"):
        ledger.git("checkout", "-B", branch, "main")
        ledger.git("config", "user.name", branch)
        ledger.run("update", ledger.table("march.csv", month(3, 3)), "--dataset", "tickets")
        ledger.run("override", "keywords", "T300", "partial", "--reason", f"On {branch}")
        ledger.commit()
    ledger.git("checkout", "mine")
    ledger.git("merge", "main", check=False)
    [advice] = [item["text"] for item in ledger.json("status")["todo"]]
    assert "people's decisions: 1 override" in advice
    subprocess.run(advice.splitlines()[1], shell=True, cwd=ledger.root, check=True)
    ledger.run("board")
    ledger.commit()
    ledger.run("validate", "--base", "main")
