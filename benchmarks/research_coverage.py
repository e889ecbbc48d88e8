"""How often `research coverage` finds knowledge that is on the subject, and knowledge that is not.

python benchmarks/research_coverage.py DATA_FOLDER
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

MESSAGES_A_SECTION = 8


def blindtest(ledger: Path, *words: object) -> str:
    command = [sys.executable, "-m", "blindtest", *map(str, words)]
    return subprocess.run(command, cwd=ledger, check=True, capture_output=True, text=True).stdout


def banking_notes(train: Path) -> str:
    by_intent = defaultdict(list)
    with train.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            by_intent[row["category"].replace("_", " ")].append(row["text"])
    return "".join(f"# {k}\n\n{' '.join(v[:MESSAGES_A_SECTION])}\n\n" for k, v in by_intent.items())


def main(data: Path, scratch: Path) -> None:
    (ledger := scratch / "ledger").mkdir()
    (notes := scratch / "banking.md").write_text(
        banking_notes(data / "banking77/train.csv"), encoding="utf-8"
    )
    blindtest(ledger, "init")
    datasets = {
        "banking77": ("banking77/test.csv", "--input=text", "--truth=category"),
        "hadoop": (
            "gitbugs-hadoop/hadoop_bugs.csv",
            "--input=Summary",
            "--input=Description",
            "--truth=Status",
        ),
    }
    for name, (file, *columns) in datasets.items():
        blindtest(ledger, "import", data / file, "--dataset", name, "--task=verdict", *columns)
    for name, source in {"banking": notes, "cranfield": data / "cranfield/cran.all.1400.xml"}.items():
        blindtest(ledger, "new", "strategy", name, "--engine=search", "--knowledge", source)
        for panel in datasets:
            found = json.loads(blindtest(ledger, "research", "coverage", name, "--panel", panel, "--json"))
            print(f"{name} knowledge, {panel} cases: {found['coverage']:.1%} of {found['n']:,}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), Path(folder))
