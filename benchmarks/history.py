"""What the `search` engine scores with `history`, and what it scores when it may see the future.

python benchmarks/history.py DATA      # with gitbugs-hadoop/ and cab-github-support/ in it
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import BLINDTEST, measure, print_row

from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, PastCase, Question
from blindtest.runtime.engine import Confinement, EngineContext
from blindtest.runtime.work import Work
from blindtest.search.earlier import EarlierTexts
from blindtest.strategies.search import SearchEngine, SearchSettings

HISTORY = 10
DATASETS = {
    "hadoop": (
        "gitbugs-hadoop/hadoop_bugs.csv",
        *("--task=verdict", "--id=Issue id", "--input=Summary", "--input=Description"),
        *("--truth=Resolution", "--date=Created", "--closed=Resolved"),
    ),
    "cab": ("cab-github-support/cab_recent.jsonl", "--preset=github"),
}


def blindtest(ledger: Path, *words: object) -> str:
    done = subprocess.run([BLINDTEST, *map(str, words)], cwd=ledger, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{words} failed:\n{done.stderr}")
    return done.stdout


def with_the_future(panel: StoredPanel, scratch: Path, *, own: bool) -> dict[str, Answer]:
    """The same choice and the same vote, among the dev cases of any date. `own` allows a case's family."""
    truths = panel.dataset.truths("r1")
    known = [case for case in panel.cases if case.split == "dev" and truths[case.id].answers]
    index, questions = EarlierTexts([case.input for case in known]), []
    for case in panel.cases:
        family = [at for at, one in enumerate(known) if (one.family or one.id) == (case.family or case.id)]
        found = (known[at] for at in index.most_like(case.input, len(known), HISTORY, () if own else family))
        history = tuple(PastCase(one.input, truths[one.id].answers[0]) for one in found)
        questions.append(Question(case.id, case.input, history=history))
    answers: dict[str, Answer] = {}
    context = EngineContext("future", scratch, panel.dataset.task, scratch, Confinement(sandbox=True))
    SearchEngine(SearchSettings(history=HISTORY), context).run(
        Work(questions, jobs=1, on_result=lambda question, answer, _: answers.update({question.id: answer}))
    )
    return answers


def main(data: Path, scratch: Path) -> None:
    (ledger := scratch / "ledger").mkdir()
    blindtest(ledger, "init")
    blindtest(ledger, "new", "strategy", "history", "--engine=search", f"--set=history={HISTORY}")
    for name, (file, *flags) in DATASETS.items():
        blindtest(ledger, "import", data / file, "--dataset", name, *flags)
        cost = measure(BLINDTEST, "run", "history", "--panel", name, cwd=ledger)
        print(f"{name}: the run took {cost.cpu:.1f} s of CPU")
        for strategy, own in (("future", False), ("future-and-own", True)):
            answers = with_the_future(load_panel(Store(ledger), name), scratch, own=own)
            rows = ({"case": id, "answer": one.answer, "abstain": one.abstain} for id, one in answers.items())
            (submitted := scratch / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
            blindtest(ledger, "submit", strategy, submitted, "--panel", name)
    for group in json.loads(blindtest(ledger, "board", "--json"))["groups"]:
        for row in group["rows"]:
            interval = "{:.1%} to {:.1%}".format(*row["raw_interval"])
            print_row(group["panel"], row["strategy"], row["n"], f"{row['raw_accuracy']:.1%}", interval)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
