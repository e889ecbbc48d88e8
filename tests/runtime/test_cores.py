import os
from functools import partial
from operator import call

from blindtest.runtime.cores import map_on_cores


def test_jobs_are_dealt_out_among_processes_and_come_back_in_order() -> None:
    jobs = [os.getpid] * 3 + [partial(abs, -number) for number in range(7)]

    results = list(map_on_cores(call, jobs, 3))

    assert results[0] == os.getpid()
    assert len(set(results[:3])) == 3
    assert results[3:] == list(range(7))


def test_the_share_of_a_process_that_dies_is_done_by_the_first() -> None:
    dies_elsewhere = f"0 if (os := __import__('os')).getpid() == {os.getpid()} else os._exit(1)"

    assert list(map_on_cores(eval, ["1", "2", "3", dies_elsewhere, "5", "6"], 2)) == [1, 2, 3, 0, 5, 6]
