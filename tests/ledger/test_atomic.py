"""Whatever ends a command, and whatever runs beside it, the ledger is whole or the same command mends it."""

import errno
import os
import random
import signal
import subprocess
import sys
import time

import pytest

from support.project import KEYWORD_STRATEGY, tickets

RUN = ("run", "keywords", "--panel", "tickets")
SLOW = "import time\n" + KEYWORD_STRATEGY.replace("    return", "    time.sleep(0.03)\n    return")

DIES_AT_A_RENAME = """
import os, signal, sys
from blindtest.cli import main
left, replace = int(sys.argv.pop(1)), os.replace
def dying(source, target):
    global left
    if "pending" in str(source) and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(source, target)
os.replace = dying
main()
"""


def ends_with_one_whole_run(project):
    assert project.json(*RUN)["runs"][0]["correct"] == 30
    assert project.json("validate")["runs"] == 1


def wait_for_answers(project):
    deadline = time.monotonic() + 60
    while not any(path.stat().st_size for path in project.root.glob(".blindtest/journals/*")):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("renames", [0, 1, 5, 9])
def test_a_kill_in_the_midst_of_writing_is_undone_or_finished(routing, renames):
    routing.python("keywords")
    before = routing.snapshot()
    done = subprocess.run([sys.executable, "-c", DIES_AT_A_RENAME, str(renames), *RUN], cwd=routing.root)
    assert done.returncode == -signal.SIGKILL
    if renames:
        assert "killed while it was writing" in routing.run("validate", code=1).stdout
    else:
        assert routing.snapshot() == before
    ends_with_one_whole_run(routing)


def test_kills_at_random_moments_leave_work_that_resumes(routing):
    routing.python("keywords", SLOW)
    chance = random.Random(0)
    for _ in range(5):
        with routing.spawn(*RUN, "--jobs", 1) as command:
            time.sleep(chance.uniform(0.1, 1.0))
            command.kill()
    ends_with_one_whole_run(routing)


def test_ctrl_c_exits_130_and_keeps_the_finished_answers(routing):
    routing.python("keywords", SLOW.replace("0.03", "0.1"))
    with routing.spawn(*RUN, "--jobs", 1) as command:
        wait_for_answers(routing)
        command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.communicate()[1]
    assert command.returncode == 130
    assert "resuming" in routing.run(*RUN, "--jobs", 8).stderr
    ends_with_one_whole_run(routing)


@pytest.mark.parametrize("writes", [0, 4])
def test_a_full_disk_changes_nothing_and_loses_nothing(routing, monkeypatch, writes):
    routing.python("keywords")
    before, room = routing.snapshot(), iter(range(writes))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "Make room" in routing.run(*RUN, code=3).stderr
    assert routing.snapshot() == before
    assert "30 of 30 already done" in routing.run(*RUN).stderr
    ends_with_one_whole_run(routing)


def test_a_journal_line_that_was_cut_short_is_asked_again(routing):
    routing.python("keywords", SLOW)
    with routing.spawn(*RUN, "--jobs", 1) as command:
        wait_for_answers(routing)
        command.kill()
    (journal,) = routing.root.glob(".blindtest/journals/*")
    journal.write_bytes(journal.read_bytes()[:-5])
    ends_with_one_whole_run(routing)


def test_commands_at_once_each_record_their_work_once(routing):
    routing.python("keywords", SLOW)
    routing.python("other", SLOW)
    answers = routing.table("a.csv", [{"case": row["id"], "answer": "login"} for row in tickets()])
    commands = [
        routing.spawn("run", "keywords", "other", "--panel", "tickets"),
        routing.spawn("run", "other", "keywords", "--panel", "tickets"),
        routing.spawn("submit", "theirs", answers, "--panel", "tickets"),
    ]
    for command in commands:
        _, errors = command.communicate()
        assert command.returncode == 0, errors
    assert routing.json("validate")["runs"] == 3


def test_a_strategy_that_is_edited_while_it_runs_is_not_recorded(routing):
    routing.python("keywords", SLOW.replace("0.03", "0.06"))
    with routing.spawn(*RUN, "--jobs", 1) as command:
        wait_for_answers(routing)
        routing.write("strategies/keywords/notes.md", "An afterthought.")
        assert "was edited" in command.communicate()[1]
    assert routing.json("validate")["runs"] == 0
