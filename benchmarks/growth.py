"""How each command's CPU time and memory grow with ten times the threads. Prints a Markdown table.

    python benchmarks/growth.py cab_recent.jsonl [NAME ...] [--threads 2000]

It exits 1 if anything grows more than 12 times, or if the program has a command that is neither measured
nor exempt. The file and its copies are those of threads.py. A NAME is a command, such as `parity`, or a task:

    diagnosis, verdict   the threads are the cases
    queries, corpus      retrieval, where one of the two grows and the other stays
    both                 retrieval, where both grow. It runs only when named, and fails: ten times
                         the queries each search ten times the documents.
"""

import argparse
import compileall
import csv
import json
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import click
from measuring import BLINDTEST, Cost, measure, print_row
from threads import RUN, Thread, add_strategies, distinct_threads

import blindtest
from blindtest.cli.app import cli

MOST_GROWTH = 12
EXEMPT = {"demo": "its cases are bundled", "init": "there are no cases yet"}

DISTILLER = """import json, sys
for line in sys.stdin:
    last = json.loads(line)["thread"].strip().splitlines()[-1].strip()[:300]
    print(json.dumps({"finding": last, "quotes": [last]}), flush=True)
"""
CLASSIFIER = """import zlib
LANGUAGES = {".py": "python", "pip ": "python", "npm ": "javascript", ".cpp": "c++", ".ts": "typescript"}
def predict(case):
    named = [language for sign, language in LANGUAGES.items() if sign in case["input"]]
    noise = zlib.crc32(case["input"].encode()) % 10_000 / 100_000
    return {"answer": (named or ["python"])[0], "confidence": (0.8 if len(named) == 1 else 0.4) + noise}
"""
RESEARCHER = """import json, re, sys
concept = re.findall(r"^- Concept: (.*)", sys.stdin.read(), re.MULTILINE)[0]
finding = {"subject": concept, "claim": f"Update to mend {concept}.", "sources": [{"url": "notes.md"}]}
print(json.dumps({"findings": [finding], "contrary_search": "None."}))
"""
OPEN_REVIEW = """import signal, sys
from blindtest import Ledger
Ledger(".").review(queue=sys.argv[-1], by="first", on_ready=lambda url: signal.raise_signal(signal.SIGINT))
"""
"""The server is stopped as soon as it is ready, which the command line cannot ask for."""


class Step(NamedTuple):
    """One row of the table."""

    line: str
    """What follows `blindtest`. CASE stands for a dev case that the exported run got wrong."""
    detail: str = ""
    prepare: Callable[[Path], object] | None = None
    """Is given the ledger, and is not measured."""
    needed: bool = False
    """Later steps rest on it, so it runs before them even when it was not asked for."""
    exit_codes: tuple[int, ...] = (0,)

    @property
    def name(self) -> str:
        return self.line.split()[0]

    @property
    def command(self) -> str:
        """The name, with its subcommand if it has one."""
        return next(name for name in commands() if f"{self.line} ".startswith(f"{name} "))

    def run(self, ledger: Path) -> Cost:
        if self.prepare:
            self.prepare(ledger)
        words = [wrong_case(ledger) if word == "CASE" else word for word in shlex.split(self.line)]
        program = (sys.executable, "-c", OPEN_REVIEW) if words[:2] == ["review", "--queue"] else (BLINDTEST,)
        return measure(*program, *words, cwd=ledger, exit_codes=self.exit_codes)


def commands(group: click.Group = cli, prefix: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    """One at a time, since a child's peak memory is never counted as less than this process's."""
    with path.open("rb") as file:
        yield from map(json.loads, file)


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


def write_inputs(folder: Path, originals: list[Thread], size: int) -> None:
    """The files that the steps name. The later export has the same threads, and a tenth more."""
    threads, later = folder / "threads.jsonl", folder / "later.jsonl"
    write_rows(later, islice(distinct_threads(originals), size + size // 10))
    write_rows(threads, islice(read_rows(later), size))
    for name, count in {"all": size, "first": len(originals)}.items():
        documents = (
            {"id": str(one["number"]), "text": one["body"]} for one in islice(read_rows(threads), count)
        )
        write_rows(folder / f"{name}-documents.jsonl", documents)
        queries = (
            {"query": one["title"], "expected": [str(one["number"] % len(originals))]}
            for one in islice(read_rows(threads), count)
        )
        write_rows(folder / f"{name}-queries.jsonl", queries)
    (folder / "researcher.py").write_text(RESEARCHER)


def exported(ledger: Path) -> Iterator[dict[str, Any]]:
    return read_rows(ledger.with_name("results.jsonl"))


def wrong_case(ledger: Path) -> str:
    return next(row["case"] for row in exported(ledger) if (row["split"], row["grade"]) == ("dev", "wrong"))


def write_answers(ledger: Path) -> None:
    rows = ({"case": row["case"], "answer": f"Update it. {row['answer'] or ''}"} for row in exported(ledger))
    write_rows(ledger.with_name("answers.jsonl"), rows)


def write_outcomes(ledger: Path) -> None:
    """Another outcome for every tenth case."""
    cases = (row["case"] for row in islice(exported(ledger), 0, None, 10))
    rows = ({"id": case, "truth": f"The cache of {case} was stale, and clearing it helps."} for case in cases)
    write_rows(ledger.with_name("outcomes.jsonl"), rows)


def fill_sheet(ledger: Path) -> None:
    sheet = ledger.with_name("sheet.csv")
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"grade": ("correct", "wrong")[len(row["answer"]) % 2]} for row in rows)


def after(*lines: str) -> Callable[[Path], None]:
    def prepare(ledger: Path) -> None:
        for line in lines:
            measure(BLINDTEST, *shlex.split(line), cwd=ledger)

    return prepare


def add_distiller(ledger: Path) -> None:
    after("new distiller last-line --engine command --set persistent=true")(ledger)
    (ledger / "distillers/last-line/distiller.py").write_text(DISTILLER)


def add_classifier(ledger: Path) -> None:
    after("new strategy signs --engine python")(ledger)
    (ledger / "strategies/signs/strategy.py").write_text(CLASSIFIER)


def commit(ledger: Path) -> None:
    measure("git", "add", "--all", cwd=ledger)
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org")
    measure("git", *author, "-c", "gc.auto=0", "commit", "--quiet", "--message", "Record runs", cwd=ledger)


def diagnosis_steps(originals: list[Thread]) -> list[Step]:
    """A thread's comments are its truth."""
    add_four = partial(add_strategies, BLINDTEST, originals=originals)
    add_reader = after("new distiller outside --engine external")
    add_judge = after("new judge people --engine external")
    add_handbook = after("new strategy handbook --engine search")
    retire_two = after("retire advice --reason Weak", "retire mistaken --reason Weak")
    return [
        Step("import ../threads.jsonl --dataset threads --preset github", needed=True),
        Step("audit threads"),
        Step("panel strong --dataset threads --quality strong"),
        Step(shlex.join(RUN), "of four strategies", add_four, needed=True),
        Step("status"),
        Step("board --details"),
        Step("board --by month", "by month"),
        Step("show informed"),
        Step("compare informed mistaken"),
        Step("report ../report.html"),
        Step("validate"),
        Step("export mistaken -o ../results.jsonl", needed=True),
        Step("show mistaken CASE", "of one case"),
        Step("override mistaken CASE correct --reason Read"),
        Step("review --queue sample", "until the page is served"),
        Step("review --export ../sheet.csv --by second", "to a sheet", needed=True),
        Step("review --labels ../sheet.csv", "from a sheet", fill_sheet, needed=True),
        Step("calibrate reference-v1"),
        Step("pack ../to-answer --panel threads", "to answer"),
        Step("pack ../to-grade --panel threads --judge people", "to grade", add_judge),
        Step("pack ../to-read --dataset threads --distiller outside", "to distil", add_reader),
        Step("distil threads --by last-line", prepare=add_distiller, needed=True),
        Step("review --queue findings", "of findings"),
        Step("regrade --panel threads", "of four strategies", needed=True),
        Step("try advice --panel threads-dev"),
        Step("new strategy similar --engine search --set history=5", needed=True),
        Step("run similar --panel threads", "with `history`", needed=True),
        Step("retire excerpt --reason Weak", prepare=retire_two, needed=True),
        Step("update ../later.jsonl --dataset threads", "of two strategies", commit, needed=True),
        Step("validate --base HEAD --replay", "against git, with replay"),
        Step("submit outsider ../answers.jsonl --panel threads", prepare=write_answers),
        Step("retract advice__threads__1__reference-v1__r1 --reason Weak"),
        Step(
            "truth ../outcomes.jsonl --dataset threads --preset none --id id --truth truth",
            prepare=write_outcomes,
        ),
        Step("research plan handbook --min-sources 1", prepare=add_handbook, needed=True),
        Step("research run handbook --agent 'python ../researcher.py' --jobs 1", needed=True),
        Step("research merge handbook", needed=True),
        Step("research coverage handbook"),
        Step("freeze strategies/handbook"),
        Step("erase threads CASE --reason Asked"),
    ]


def verdict_steps() -> list[Step]:
    """The language of a thread's repository is its truth."""
    columns = "--preset none --id number --input title --input body --truth language --date created_at"
    run = "signs__languages-dev__1__label-v1__r1"
    grade_again = after("new judge other --engine label", "regrade --panel languages-dev --judge other")
    run_holdout = after("run signs --panel languages-holdout")
    return [
        Step(f"import ../threads.jsonl --dataset languages --task verdict {columns}", needed=True),
        Step("audit languages"),
        Step("run signs --panel languages-dev", prepare=add_classifier, needed=True),
        Step("consistency signs --panel languages-dev", "of a strategy"),
        Step("consistency label-v1 --panel languages-dev", "of a judge"),
        Step(f"export {run} -o ../results.jsonl", needed=True),
        Step(f"show {run}"),
        Step(f"triage {run}"),
        Step("review --queue triage", "of errors"),
        Step(f"triage {run} CASE miss --note Read", "of one case", needed=True),
        Step(f"amend {run}"),
        Step(
            f"tune {run} --floor 0.6 --holdout signs__languages-holdout --write",
            prepare=run_holdout,
            needed=True,
        ),
        Step("update ../later.jsonl --dataset languages", needed=True),
        Step("shadow signs"),
        Step("report ../report.html"),
        Step("calibrate label-v1 --against other", "against another judge", grade_again),
    ]


def retrieval_steps(queries: str, documents: str) -> list[Step]:
    """A title should find its thread's first message. Each side has `all` threads, or their `first` copy."""
    add_old = after("new strategy words --engine search")
    add_new = after("new strategy stems --engine search --set stem=english")
    return [
        Step(
            f"import ../{queries}-queries.jsonl --dataset titles --corpus ../{documents}-documents.jsonl",
            needed=True,
        ),
        Step("parity baseline words --panel titles", prepare=add_old, needed=True),
        Step("parity check stems --panel titles", prepare=add_new, exit_codes=(0, 1)),
        Step("misses words"),
        Step("show words"),
        Step("report ../report.html"),
    ]


def costs(ledger: Path, steps: list[Step], chosen: list[Step]) -> Iterator[Cost]:
    """What each chosen step costs, in a new ledger."""
    ledger.mkdir()
    measure(BLINDTEST, "init", cwd=ledger)
    for step in steps[: steps.index(chosen[-1]) + 1]:
        if step in chosen:
            yield step.run(ledger)
        elif step.needed:
            step.run(ledger)


def print_growth(task: str, step: Step, small: Cost, large: Cost) -> bool:
    """Returns whether it is within the limit."""
    growths = large.cpu / small.cpu, large.memory / small.memory
    sizes = (f"{cost.cpu:.1f} s, {cost.memory:.0f} MiB" for cost in (small, large))
    ratios = (f"{one:.1f}×" if one <= MOST_GROWTH else f"**{one:.1f}×**" for one in growths)
    print_row(task, f"`{step.command}` {step.detail}".strip(), *sizes, *ratios)
    return max(growths) <= MOST_GROWTH


def print_table(
    scratch: Path, originals: list[Thread], size: int, tasks: dict[str, list[Step]], names: set[str]
) -> bool:
    """A step runs on the small ledger, then on the large. Returns whether all are within the limit."""
    folders = {scratch / "small": size, scratch / "large": 10 * size}
    for folder, count in folders.items():
        folder.mkdir()
        write_inputs(folder, originals, count)
    print_row(
        "Task",
        "Command",
        *(f"{count:,} threads" for count in folders.values()),
        "Growth in time",
        "Growth in memory",
    )
    print_row(*["---"] * 6)
    passed = True
    for task, steps in tasks.items():
        if chosen := [step for step in steps if names & {task, step.name}]:
            small, large = (costs(folder / task, steps, chosen) for folder in folders)
            for row in zip(chosen, small, large, strict=True):
                passed &= print_growth(task, *row)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    parser.add_argument("--threads", type=int, default=2_000)
    given = parser.parse_args()
    originals = list(read_rows(given.file))
    tasks = {
        "diagnosis": diagnosis_steps(originals),
        "verdict": verdict_steps(),
        "queries": retrieval_steps("all", "first"),
        "corpus": retrieval_steps("first", "all"),
    }
    if "both" in given.names:
        tasks["both"] = retrieval_steps("all", "all")
    steps = list(chain(*tasks.values()))
    if forgotten := set(commands()) - {step.command for step in steps} - set(EXEMPT):
        sys.exit(f"Neither measured nor exempt: {', '.join(sorted(forgotten))}. Add a Step for each.")
    if unknown := set(given.names) - {step.name for step in steps} - set(tasks):
        parser.error(f"no task or measured command is called {', '.join(sorted(unknown))}")
    compileall.compile_dir(Path(blindtest.__file__).parent, quiet=1)  # As installing a wheel does.
    with tempfile.TemporaryDirectory() as scratch:
        passed = print_table(Path(scratch), originals, given.threads, tasks, set(given.names or tasks))
    print("\nNot measured:", "; ".join(f"`{name}`, as {reason}" for name, reason in EXEMPT.items()))
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
