"""What the whole-program benchmarks share: generated cases, and the cost of a process with its children."""

import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Container, Iterable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import blindtest

BLINDTEST = Path(sys.executable).with_name("blindtest")
LABELS = ("billing", "login", "shipping", "other")
COLUMNS = ("--task", "verdict", "--id", "id", "--input", "input", "--truth", "truth")
TRIVIAL = "def predict(case):\n    return 'billing' if len(case['input']) % 2 else 'login'\n"


class Cost(NamedTuple):
    cpu: float
    """Seconds of user and system time, of the process and all that it waited for."""
    memory: float
    """MiB at the peak, in the largest of those processes."""
    wall: float


def measure(*words: object, cwd: Path, exit_codes: Container[int] = (0,)) -> Cost:
    started = time.monotonic()
    with (cwd.parent / "output.log").open("w+") as log:
        process = subprocess.Popen(list(map(str, words)), cwd=cwd, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in exit_codes:
            log.seek(0)
            sys.exit(f"{words} failed:\n{log.read()[-3000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, time.monotonic() - started)


def median(once: Callable[[], Cost], repeats: int) -> Cost:
    return middle([once() for _ in range(repeats)])


def middle(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def write_cases(path: Path, count: int) -> Path:
    """Cases of about 500 characters, in made-up words with the skewed frequencies of real ones."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w") as file:
        for number in range(count):
            text = " ".join(chance.choices(words, cum_weights=weights, k=120))[: 500 - number % 2]
            print(
                json.dumps({"id": f"case-{number}", "input": text, "truth": chance.choice(LABELS)}), file=file
            )
    return path


def start_ledger(folder: Path, cases: Path, program: Path = BLINDTEST) -> Cost:
    """A ledger with the panel `cases` and the Python strategy `trivial`. Returns what the import cost."""
    compileall.compile_dir(Path(blindtest.__file__).parent, quiet=1)  # As installing a wheel does.
    folder.mkdir()
    measure(program, "init", cwd=folder)
    imported = measure(program, "import", cases, "--dataset", "cases", *COLUMNS, cwd=folder)
    measure(program, "new", "strategy", "trivial", "--engine", "python", cwd=folder)
    (folder / "strategies/trivial/strategy.py").write_text(TRIVIAL)
    return imported


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
