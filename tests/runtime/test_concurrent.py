import asyncio
import signal
import subprocess
import sys

import pytest

from blindtest.records.answers import Question, Usage
from blindtest.runtime.concurrent import run_async
from blindtest.runtime.work import Work

QUESTIONS = [Question(str(number), "") for number in range(20)]


def test_no_more_calls_run_at_once_than_there_are_jobs():
    at_once, results = [], []
    work = Work(QUESTIONS, jobs=3, on_result=lambda item, result, usage: results.append(result))

    async def call(item):
        at_once.append(work.taken)
        await asyncio.sleep(0)
        return item.id, Usage()

    run_async(work, call)
    assert max(at_once) == 3
    assert sorted(results) == sorted(question.id for question in QUESTIONS)


def test_it_works_from_inside_a_running_event_loop():
    results = []

    async def call(item):
        return item.id, Usage()

    async def notebook():
        run_async(Work(QUESTIONS, jobs=3, on_result=lambda *reported: results.append(reported)), call)

    asyncio.run(notebook())
    assert len(results) == 20


def test_calls_under_way_are_still_reported_after_a_stop():
    results = []

    def keep(item, result, usage):
        results.append(result)
        work.stop("Enough.")

    async def call(item):
        await asyncio.sleep(int(item.id) / 100)
        return item.id, Usage()

    work = Work(QUESTIONS, jobs=3, on_result=keep)
    run_async(work, call)
    assert results == ["0", "1", "2"]


def test_a_bug_in_one_call_is_raised_and_ends_the_others():
    async def call(item):
        if item.id == "1":
            raise KeyError("a bug")
        await asyncio.Event().wait()

    with pytest.raises(KeyError, match="a bug"):
        run_async(Work(QUESTIONS, jobs=3, on_result=print), call)


HANGING = """
import asyncio, signal, sys
from blindtest.records.answers import Question
from blindtest.runtime.concurrent import run_async
from blindtest.runtime.work import Work

async def call(item):
    await asyncio.sleep(0.05)
    print("waiting", flush=True)
    await asyncio.Event().wait()

def run():
    run_async(Work([Question("a", "")], jobs=1, on_result=print), call)

async def notebook():
    run()

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    run() if sys.argv[1] == "script" else asyncio.new_event_loop().run_until_complete(notebook())
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize("caller", ["script", "notebook"])
def test_ctrl_c_does_not_wait_for_a_call_that_hangs(caller):
    with subprocess.Popen([sys.executable, "-c", HANGING, caller], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"waiting\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
