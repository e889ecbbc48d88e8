"""`import` and `run` on real support threads, beside another release. Prints Markdown tables.

    python benchmarks/threads.py cab_recent.jsonl OTHER_VENV/bin/blindtest [--threads 2000] [--turns 7]

The file is `dataset/cab_recent.jsonl` of github.com/amazon-science/CodeAssistBench. Both releases run
on copies of the ledger that the other one imported, and it exits 1 if any grade or reason differs.
The releases take turns, and the figures are medians.
"""

import argparse
import compileall
import json
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path
from typing import Any
from zlib import crc32

from measuring import BLINDTEST, Cost, measure, middle, print_row

import blindtest

Thread = dict[str, Any]

PREAMBLE = """import json, pathlib, zlib
NOTES = pathlib.Path(__file__).with_name("notes.json")
notes = json.loads(NOTES.read_text()) if NOTES.exists() else {}
def predict(case):
    title, _, body = case["input"].partition("\\n")
    key = str(zlib.crc32(title.rpartition(" ")[0].encode()))
    return """
STRATEGIES = {
    "advice": 'f"About {title}: update to the latest version, clear the cache and check the configuration."',
    "excerpt": 'f"The cause is in this part of the report, and needs a fix in the code: {body[-300:]}"',
    "informed": '". ".join([title, *notes.get(key, [])])',
    "mistaken": '". ".join([title, *list(notes.values())[int(key) % len(notes)]])',
}
"""The last two answer with the data set's summary of what solved this thread, or another one."""
RUN = ("run", *STRATEGIES, "--panel", "threads", "--judge", "reference-v1")


def distinct_threads(originals: list[Thread]) -> Iterator[Thread]:
    """The threads over and over. Each copy respells another tenth of the words and signs each text."""
    for number in count():
        copy, at = divmod(number, len(originals))
        thread = originals[at]
        # Copies that closed in the same minute would be taken for a bulk sweep.
        opened, closed = (
            datetime.fromisoformat(thread[key]) + timedelta(days=copy) for key in ("created_at", "closed_at")
        )
        tag = "".join(chr(ord("a") + int(digit)) for digit in f"{number:05}")
        yield thread | {
            "number": number,
            "url": f"{thread['url'].rpartition('/')[0]}/{number}",
            "created_at": opened.isoformat(),
            "closed_at": closed.isoformat(),
            "title": f"{thread['title']} {tag}",
            "body": respelled(thread["body"] or "", tag),
            "comments": [one | {"body": respelled(one["body"], tag)} for one in thread["comments"]],
        }


def respelled(text: str, tag: str) -> str:
    def word(found: re.Match[str]) -> str:
        chance = crc32((found[0] + tag).encode())
        return found[0] if chance % 10 else found[0] + tag[-1]

    return f"{re.sub(r'[a-z]{5,}', word, text)} {tag}"


def imported(program: Path, ledger: Path, originals: list[Thread], size: int) -> Cost:
    """Start a ledger with the panel `threads`. Returns what the import cost."""
    export = ledger.with_name("threads.jsonl")
    with export.open("w") as file:
        file.writelines(f"{json.dumps(thread)}\n" for thread in islice(distinct_threads(originals), size))
    ledger.mkdir()
    measure(program, "init", cwd=ledger)
    return measure(program, "import", export, "--dataset", "threads", "--preset", "github", cwd=ledger)


def add_strategies(program: Path, ledger: Path, originals: list[Thread]) -> None:
    notes = {crc32(thread["title"].encode()): thread["satisfaction_conditions"] for thread in originals}
    for id, answer in STRATEGIES.items():
        measure(program, "new", "strategy", id, "--engine", "python", cwd=ledger)
        (ledger / f"strategies/{id}/strategy.py").write_text(f"{PREAMBLE}{answer}\n")
        if "notes" in answer:
            (ledger / f"strategies/{id}/notes.json").write_text(json.dumps(notes))


def grades(ledger: Path) -> list[list[Any]]:
    files = sorted([*ledger.rglob("grades.json"), *ledger.rglob("control.json")])
    return [json.loads(file.read_bytes())["grades"] for file in files]


def take_turn(folder: Path, originals: list[Thread], other: Path, size: int) -> dict[str, tuple[Cost, Cost]]:
    """Each step's cost with the other release and with this one. Exits if they grade differently."""
    folder.mkdir()
    theirs, ours = folder / "theirs", folder / "ours"
    imports = imported(other, theirs, originals, size), imported(BLINDTEST, folder / "new", originals, size)
    add_strategies(other, theirs, originals)
    shutil.copytree(theirs, ours)
    runs = measure(other, *RUN, cwd=theirs), measure(BLINDTEST, *RUN, cwd=ours)
    if not (expected := grades(theirs)) or grades(ours) != expected:
        sys.exit("The releases' grades or reasons DIFFER.")
    return {"`import`": imports, "`run` of four strategies": runs}


def compare(folder: Path, originals: list[Thread], other: Path, size: int, repeats: int) -> None:
    turns = [take_turn(folder / str(turn), originals, other, size) for turn in range(repeats)]
    print_row(f"{size:,} threads", "The other release", "This one", "Share of the CPU time", "Its range")
    print_row(*["---"] * 5)
    for step in turns[0]:
        pairs = [turn[step] for turn in turns]
        costs = (middle(side) for side in zip(*pairs, strict=True))
        times = (f"{cost.cpu:.1f} s ({cost.wall:.1f} s on the clock)" for cost in costs)
        shares = [after.cpu / before.cpu for before, after in pairs]
        print_row(step, *times, f"{statistics.median(shares):.2f}", f"{min(shares):.2f} to {max(shares):.2f}")
    print(f"\nThe {sum(map(len, grades(folder / '0/ours'))):,} grades and reasons are the same.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("other", type=Path, help="the other release's program")
    parser.add_argument("--threads", type=int, default=2_000)
    parser.add_argument("--turns", type=int, default=7)
    given = parser.parse_args()
    originals = [json.loads(line) for line in given.file.read_bytes().splitlines()]
    compileall.compile_dir(Path(blindtest.__file__).parent, quiet=1)  # As installing a wheel does.
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), originals, given.other.absolute(), given.threads, given.turns)


if __name__ == "__main__":
    main()
