"""How blindtest grows: from 10,000 to 100,000 cases, and to 200 runs. Prints Markdown tables.

    python benchmarks/scaling.py [OTHER_VENV/bin/blindtest]

Given another release's program, it compares the two on 10,000 cases instead.
"""

import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import jsonschema
from measuring import BLINDTEST, LABELS, Cost, measure, median, print_row, start_ledger, write_cases

from blindtest.backtest.engines import load_or_external
from blindtest.backtest.grade import open_judge
from blindtest.backtest.group import load_group
from blindtest.backtest.opening import open_store
from blindtest.backtest.options import Options
from blindtest.backtest.predict import Answers
from blindtest.backtest.record import score_and_record
from blindtest.ledger.kinds import KINDS, type_of
from blindtest.records.answers import Answer, Prediction

STEPS = {"audit": ["cases"], "run": ["trivial", "--panel", "cases"], "board": [], "validate": []}


def costs_at(folder: Path, size: int, program: Path = BLINDTEST) -> dict[str, Cost]:
    ledger = folder / f"ledger-{size}"
    shutil.rmtree(ledger, ignore_errors=True)
    costs = {"import": start_ledger(ledger, write_cases(folder / "cases.jsonl", size), program)}
    return costs | {step: measure(program, step, *words, cwd=ledger) for step, words in STEPS.items()}


def compare(folder: Path, other: Path) -> None:
    """Medians of 5, with the releases taking turns."""
    turns = [[costs_at(folder, 10_000, program) for program in (other, BLINDTEST)] for _ in range(5)]
    print_row("10,000 verdicts", "The other release", "This one", "Share of the CPU time")
    print_row(*["---"] * 4)
    for step in turns[0][0]:
        before, after = (statistics.median(turn[side][step].cpu for turn in turns) for side in (0, 1))
        print_row(f"`{step}`", f"{before:.2f} s", f"{after:.2f} s", f"{after / before:.2f}")


def growth(folder: Path) -> None:
    small, large = costs_at(folder, 10_000), costs_at(folder, 100_000)
    print_row("Command", "10,000 cases", "100,000 cases", "Growth in time", "Growth in memory")
    print_row(*["---"] * 5)
    for step, before in small.items():
        after = large[step]
        sizes = (f"{cost.cpu:.2f} s, {cost.memory:.0f} MiB" for cost in (before, after))
        print_row(
            f"`{step}`", *sizes, f"{after.cpu / before.cpu:.1f}×", f"{after.memory / before.memory:.1f}×"
        )
    largest = max(path.stat().st_size for path in (folder / "ledger-100000/datasets").rglob("*.json"))
    print(f"\nThe largest file of the 100,000 cases has {largest / 2**20:.0f} MiB.\n")


def add_runs(ledger: Path, count: int) -> None:
    """Record guessing strategies in one step, which is quicker than a command for each."""
    store, chance = open_store(ledger), random.Random(0)
    group, attempts = load_group(store, "cases", None, None), []
    for number in range(count):
        guesses = tuple(Prediction(id, Answer(chance.choice(LABELS))) for id in group.panel.record.cases)
        attempts.append(Answers(load_or_external(store, "strategy", f"guess-{number}"), guesses, "attested"))
    with open_judge(store, group, Options()) as judge:
        score_and_record(store, group, judge.grade(attempts))


def jsonschema_seconds(ledger: Path) -> float:
    """Loading each file and checking it against its published schema, with every validator built once."""
    started = time.process_time()
    validators = {
        kind: jsonschema.Draft202012Validator(
            json.loads((ledger / f"schemas/{name}.schema.json").read_bytes())
        )
        for name, (_, kind) in KINDS.items()
    }
    for path in ledger.rglob("*.json"):
        if kind := type_of(path.relative_to(ledger).as_posix()):
            validators[kind].validate(json.loads(path.read_bytes()))
    return time.process_time() - started


def many_runs(folder: Path) -> None:
    ledger = folder / "ledger-runs"
    start_ledger(ledger, write_cases(folder / "cases.jsonl", 1_000))
    add_runs(ledger, 200)
    ours, theirs = (
        median(lambda: measure(BLINDTEST, "validate", cwd=ledger), 3).cpu,
        jsonschema_seconds(ledger),
    )
    print_row("200 runs of 1,000 cases", "CPU time")
    print_row("---", "---")
    print_row("`validate`", f"{ours:.2f} s")
    print_row("The same files through `jsonschema`", f"{theirs:.1f} s, {theirs / ours:.0f} times as long")
    print_row("`run` of one more", f"{measure(BLINDTEST, 'run', *STEPS['run'], cwd=ledger).cpu:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            compare(Path(scratch), Path(sys.argv[1]).absolute())
        else:
            growth(Path(scratch))
            many_runs(Path(scratch))
