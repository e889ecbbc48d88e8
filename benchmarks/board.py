"""The CPU time of scoring runs and building a board, from records that are already in memory.

    python benchmarks/board.py

It exits 1 if ten times the cases take over twenty times as long.
"""

import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from blindtest.records.base import encode
from blindtest.records.runs import Ruling
from blindtest.scoring.board import build_board
from blindtest.scoring.markdown import board_markdown
from blindtest.scoring.scorecard import score

from support.evidence import evidence, with_rulings


def measure(runs: int, cases: int, families: int = 0, continuous: bool = False) -> float:
    rng = random.Random(0)
    names = [str(rng.randrange(families)) for _ in range(cases)] if families else None
    scored, scoring = [], 0.0
    for index in range(runs):
        grades = rng.choices("cpwa", [5 + 2 * index / runs, 1, 3, 1], k=cases)
        run = evidence(f"s{index}", grades, families=names)
        if continuous:
            run = with_rulings(run, [Ruling("correct", weight=round(rng.random(), 6)) for _ in grades])
        start = time.process_time()
        scored.append(score(run, {}))
        scoring += time.process_time() - start
    start = time.process_time()
    board = build_board(scored, {}, "raw")
    encode(board), board_markdown(board)
    building = time.process_time() - start
    kind = (f" in {families:,} families" if families else "") + (", continuous" if continuous else "")
    print(
        f"{runs} runs of {cases:,} cases{kind}: {1000 * scoring / runs:.0f} ms a run, board {building:.2f} s"
    )
    return scoring + building


def main() -> int:
    measure(25, 500)
    measure(25, 500, families=100)
    measure(200, 1000)
    measure(200, 1000, families=100)
    measure(200, 1000, continuous=True)
    measure(5, 100_000, families=10_000)
    small, large = measure(5, 10_000), measure(5, 100_000)
    print(f"Ten times the cases take {large / small:.1f} times as long.")
    return int(large > 20 * small)


if __name__ == "__main__":
    sys.exit(main())
