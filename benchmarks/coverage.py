"""Do the intervals cover, and is a winner named too often? A seeded simulation.

    python benchmarks/coverage.py [--trials 1000]

It prints the worst setting of each study, and exits 1 if one misses its target by more than
simulation error.
"""

import argparse
import math
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from blindtest.stats.families import Families, number_families
from blindtest.stats.intervals import rate_interval
from blindtest.stats.paired import Series, difference
from blindtest.stats.ppi import corrected_score
from blindtest.stats.ranks import victories

SCORES = (0.05, 0.2, 0.5, 0.8, 0.95)
SIZES = (20, 50, 244)
CORRELATIONS = (0.05, 0.2)
"""Between two cases of one family."""


class Study(NamedTuple):
    name: str
    settings: Callable[[], Iterator[partial[bool]]]
    target: float
    """The least share of trials that must come out right."""
    repeats: int = 1
    """More trials, where the truth lies close to the target."""


def layout(n: int, shape: str) -> Families:
    """`small` families have 1 to 4 cases. Of the 12 `unequal` ones, the largest has about 40% of all."""
    if shape == "small":
        return number_families([family for family in range(n) for _ in range(1 + family % 4)][:n])
    if shape == "unequal":
        shares = [rank**-1.2 for rank in range(1, 13)]
        sizes = [math.ceil(n * share / sum(shares)) for share in shares]
        return number_families([family for family, size in enumerate(sizes) for _ in range(size)][:n])
    return None


def chances(rng: random.Random, score: float, n: int, families: Families, correlation: float) -> list[float]:
    """Each case's expected weight. A family shares one, drawn about the true score."""
    if families is None:
        return [score] * n
    strength = 1 / correlation - 1
    drawn = [rng.betavariate(score * strength, (1 - score) * strength) for _ in range(max(families) + 1)]
    return [drawn[family] for family in families]


def grades(rng: random.Random, expected: list[float], partials: bool = False) -> list[float]:
    if partials:
        return [((rng.random() < chance) + (rng.random() < chance)) / 2 for chance in expected]
    return [float(rng.random() < chance) for chance in expected]


def covers(rng: random.Random, score: float, n: int, shape: str, correlation: float, partials: bool) -> bool:
    families = layout(n, shape)
    low, high = rate_interval(grades(rng, chances(rng, score, n, families, correlation), partials), families)
    return low <= score <= high


def gap_covers(rng: random.Random, score: float, other: float, n: int, shape: str) -> bool:
    families = layout(n, shape)
    a, b = (Series(grades(rng, chances(rng, s, n, families, 0.2)), families) for s in (score, other))
    _, (low, high) = difference(a, b)
    return low <= score - other <= high


def corrected_covers(
    rng: random.Random, score: float, labels: int, errors: tuple[float, float], shape: str
) -> bool:
    """The judge fails a right answer at the first rate of `errors`, and passes a wrong one at the second."""
    n = 244
    families = layout(n, shape)
    people = grades(rng, chances(rng, score, n, families, 0.2))
    judged = grades(rng, [1 - errors[0] if right else errors[1] for right in people])
    sample = {index: people[index] for index in rng.sample(range(n), labels)}
    _, (low, high) = corrected_score(judged, sample, range(n), families)
    return low <= score <= high


def no_false_winner(rng: random.Random, strategies: int, n: int, shape: str, continuous: bool) -> bool:
    """Stricter than naming no leader: none of these equally good strategies may beat any other."""
    families = layout(n, shape)
    series = []
    for _ in range(strategies):
        weights = grades(rng, chances(rng, 0.6, n, families, 0.2))
        if continuous:
            weights = [weight / rng.randint(1, 5) for weight in weights]
        series.append(Series(weights, families))
    return not any(victories(series))


def grid(trial: Callable[..., bool], **options: tuple[object, ...]) -> Callable[[], Iterator[partial[bool]]]:
    return lambda: (
        partial(trial, **dict(zip(options, each, strict=True))) for each in product(*options.values())
    )


BOTH, SHAPES = (False, True), ("alone", "small", "unequal")
JUDGES = ((0.02, 0.02), (0.1, 0.3), (0.3, 0.05))
STUDIES = (
    Study(
        "interval covers, cases alone",
        grid(covers, score=SCORES, n=SIZES, shape=SHAPES[:1], correlation=(0,), partials=BOTH),
        0.92,
        repeats=20,
    ),
    Study(
        "interval covers, families",
        grid(covers, score=SCORES, n=SIZES, shape=SHAPES[1:], correlation=CORRELATIONS, partials=BOTH),
        0.92,
    ),
    Study("difference covers", grid(gap_covers, score=SCORES, other=(0.5, 0.9), n=SIZES, shape=SHAPES), 0.92),
    Study(
        "corrected score covers",
        grid(corrected_covers, score=SCORES, labels=(30, 100), errors=JUDGES, shape=SHAPES),
        0.90,
    ),
    Study(
        "no false winner",
        grid(no_false_winner, strategies=(2, 5), n=SIZES, shape=SHAPES, continuous=BOTH),
        0.95,
    ),
)


def share_right(trial: partial[bool], trials: int) -> float:
    rng = random.Random(repr(trial.keywords))
    return sum(trial(rng) for _ in range(trials)) / trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=1000, help="for each setting")
    base = parser.parse_args().trials
    missed = False
    for study in STUDIES:
        trials = base * study.repeats
        shares = {repr(trial.keywords): share_right(trial, trials) for trial in study.settings()}
        worst = min(shares, key=shares.__getitem__)
        # Three standard errors, as this is the worst of many settings.
        ok = shares[worst] >= study.target - 3 * math.sqrt(study.target * (1 - study.target) / trials)
        missed |= not ok
        print(
            f"{'ok  ' if ok else 'MISS'} {study.name}: {shares[worst]:.1%} to {max(shares.values()):.1%} "
            f"in {len(shares)} settings (target {study.target:.0%}); worst at {worst}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
