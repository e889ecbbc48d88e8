"""The CPU time and peak memory of `import` and `audit`, from 10,000 to 100,000 diagnosis cases.

    python benchmarks/intake.py

It exits 1 if ten times the cases take over twelve times the time or memory, or over 1 GiB.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

SIZES = (10_000, 100_000)
MOST_GROWTH, MOST_MIB = 12, 1024


def write_export(path: Path, cases: int) -> None:
    """Inputs of 70 words with an address and a ticket number. A third of the truths are wrapped echoes."""
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("abcdeilmnoprstu", k=rng.randint(3, 9))) for _ in range(20_000)]
    vocabulary[500] = "closed"
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def sentences(count: int) -> str:
        drawn = (rng.choices(vocabulary, cum_weights=weights, k=10) for _ in range(count))
        return " ".join(f"{' '.join(sentence)}." for sentence in drawn)

    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "input", "truth"))
        for n in range(cases):
            said = sentences(2)
            asked = f"{sentences(1)}\n\n{said} {sentences(4)} On 15.{n % 9}, see #{n}. user{n}@example.org"
            truth = sentences(3) if n % 3 else f"Closed due to inactivity. Customer wrote: {said}"
            writer.writerow((f"T-{n}", asked, truth))


def measure(*words: str | Path) -> tuple[float, float]:
    """A command's CPU seconds and peak MiB."""
    command = [sys.executable, "-m", "blindtest", *map(str, words)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    costs: dict[str, list[tuple[float, float]]] = {"import": [], "audit": []}
    for cases in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            export, ledger = Path(folder, "export.csv"), Path(folder, "ledger")
            write_export(export, cases)
            measure("init", ledger)
            costs["import"].append(measure("-C", ledger, "import", export, "--dataset", "d"))
            costs["audit"].append(measure("-C", ledger, "audit", "d"))
    failed = False
    for name, ((small_s, small_mib), (large_s, large_mib)) in costs.items():
        print(
            f"{name}: {small_s:.1f} s and {small_mib:.0f} MiB, then {large_s:.1f} s and {large_mib:.0f} MiB "
            f"({large_s / small_s:.1f} and {large_mib / small_mib:.1f} times)"
        )
        failed |= max(large_s / small_s, large_mib / small_mib) > MOST_GROWTH or large_mib > MOST_MIB
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
