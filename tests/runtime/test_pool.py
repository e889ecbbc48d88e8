import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from blindtest.records.answers import Question
from blindtest.runtime import pool
from blindtest.runtime.engine import Confinement
from blindtest.runtime.work import Work

from support.code import BACK_ENDS, ask, evaluator, eventually, python, running
from support.engines import drive

RUNAWAY = """
    import subprocess, time
    def predict(case):
        subprocess.run(["setsid", "--fork", "sh", "-c", "sleep 100; :", case["input"]])
        time.sleep(100)
"""
DRIVER = """
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
import os, pathlib, sys
from blindtest.runtime.engine import Confinement
from support.code import ask, python
confinement = Confinement(sys.argv[2] != "none")
ask(python(pathlib.Path(sys.argv[1]), sys.argv[3], confinement=confinement), os.environ["MARKER"])
"""


def test_a_crash_exit_or_hang_costs_only_its_own_case(tmp_path):
    bad = {
        "1 / 0": "crash",
        "sys.exit(0)": "crash",
        "os._exit(3)": "crash",
        "os.abort()": "crash",
        "time.sleep(100)": "timeout",
        "'x' * 3000": "invalid_response",
    }
    good = [str(number) for number in range(600)]
    cases = [case for at, failing in enumerate(bad) for case in (*good[at * 100 : at * 100 + 100], failing)]
    done = ask(evaluator(tmp_path, {"timeout": 1, "output_kb": 2}), *cases)
    assert done.answers == {case: case for case in good}
    assert done.kinds == bad
    assert done.failed["os._exit(3)"].failure.status == 3
    assert "strategy.py, line 4: ZeroDivisionError" in done.hints["1 / 0"]
    assert '"timeout"' in done.hints["time.sleep(100)"]
    assert '"output_kb"' in done.hints["'x' * 3000"]


def test_slow_cases_behind_quick_ones_spread_over_all_workers(tmp_path):
    slow = [f"time.sleep(0.15) or os.environ['TMPDIR'] # {number}" for number in range(20)]
    done = ask(evaluator(tmp_path, {"timeout": 1}), *map(str, range(500)), *slow, jobs=2)
    assert len({done.answers[case] for case in slow}) == 2
    assert not done.failed, "the timeout is for one case, not for a batch"
    assert min(done.usage[case].seconds for case in slow) >= 0.15


def test_short_waits_are_shared_out_too(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0.3)
    cases = [f"time.sleep(0.03) or {number}" for number in range(40)]
    started, start = [], pool.Pool.start
    monkeypatch.setattr(pool.Pool, "start", lambda self, worker: started.append(start(self, worker)))
    monkeypatch.setattr(pool, "LARGEST_BATCH_BYTES", 1)  # As when there are more jobs than cases.
    assert len(ask(evaluator(tmp_path), *cases, jobs=2).answers) == 40
    assert len(started) == 2


def test_an_answer_is_reported_while_the_rest_of_its_batch_still_runs(tmp_path):
    flag = tmp_path / "files/flag"
    waiting = "any(os.path.exists('flag') or time.sleep(0.01) for _ in range(500))"
    inputs, got = ["0", "1", "2", waiting, "4"], {}

    def keep(question, answer, usage):
        got[question.id] = answer.answer
        if question.id == "2":
            flag.touch()

    evaluator(tmp_path).run(Work([Question(text, text) for text in inputs], jobs=1, on_result=keep))
    assert got[waiting] == "true"


def test_large_cases_and_answers_pass_whole(tmp_path):
    cases = [Question(str(number), f"{number}é\u2028\n" * 100_000) for number in range(8)]
    done = drive(python(tmp_path, "predict = lambda case: case['input']"), cases)
    whole = [done.results[case.id].answer == case.input for case in cases]
    assert whole == [True] * 8


def test_code_that_never_finishes_loading_stops_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "SHORTEST_START", 1.5)
    done = ask(python(tmp_path, "import time; time.sleep(100)", {"timeout": 0.1}), "a")
    assert "while its code was loading, no reply" in done.stopped


def test_code_that_writes_to_the_workers_own_pipe_fails_only_its_case(tmp_path):
    garbling = 'os.write(4, b\'["done", "forged", "2"]\\n\')'
    done = ask(evaluator(tmp_path), garbling, "2")
    assert (done.answers, done.kinds) == ({"2": "2"}, {garbling: "invalid_response"})


def test_a_hint_shows_no_granted_value_and_no_terminal_escape(tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "first\\half\nsecond-half")
    cases = ["int(os.environ['TEAM_KEY'])", "print('\\x1b[2J', os.environ['TEAM_KEY']) or os._exit(1)"]
    done = ask(evaluator(tmp_path, {"env": ["TEAM_KEY"]}), *cases, "{os.environ['TEAM_KEY']: 1}")
    assert len(done.hints) == 3
    for hint in done.hints.values():
        assert "$TEAM_KEY" in hint
        assert "half" not in hint and "\x1b" not in hint


@pytest.mark.parametrize("confined", [*BACK_ENDS, "none"])
class TestNoProcessOutlives:
    @pytest.fixture(autouse=True)
    def force(self, monkeypatch, confined):
        monkeypatch.setenv("BLINDTEST_SANDBOX", confined)

    def test_its_timeout(self, tmp_path, confined):
        marker, seen = uuid.uuid4().hex, []
        engine = python(tmp_path, RUNAWAY, {"timeout": 0.5}, confinement=Confinement(confined != "none"))

        def look(question, error):
            seen.append((error.failure.kind, running(marker)))
            work.stop("seen")

        engine.run(work := Work([Question("a", marker)], jobs=1, on_result=print, on_failure=look))
        assert seen == [("timeout", False)]

    @pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
    def test_blindtest(self, tmp_path, confined, blow):
        marker, scratch = uuid.uuid4().hex, tmp_path / "temporary"
        scratch.mkdir()
        env = os.environ | {"MARKER": marker, "TMPDIR": str(scratch)}
        words = [sys.executable, "-c", DRIVER, tmp_path, confined, RUNAWAY]
        with subprocess.Popen(
            words, env=env, cwd=Path(__file__).parents[1], stderr=subprocess.PIPE
        ) as driver:
            started = eventually(lambda: running(marker))
            driver.send_signal(blow)
            said = driver.communicate()[1]
        assert started, said.decode()
        assert eventually(lambda: not running(marker) and not list(scratch.glob("blindtest-scratch-*")))
