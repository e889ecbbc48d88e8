"""Two strategies on the same cases: the test that decides, the size of the gap, and the cases needed."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import mul, sub

from blindtest.stats.families import Families, family_sizes, family_totals, jackknife, least_design_effect
from blindtest.stats.rounding import Interval, around, hull, rounded
from blindtest.stats.signflip import sign_flip
from blindtest.stats.student import Z, t_critical, t_tail

_WHOLE = 1_000_000
_HALF = _WHOLE // 2
_POWER = 0.8416212335729143
"""The normal distribution's 80% point."""


class Series:
    """One strategy's weight on each case, made ready to be tested against many others.

    Weights are held as whole millionths, so every sum is exact.
    """

    def __init__(self, weights: Sequence[float], families: Families = None) -> None:
        self.weights = weights
        self.families = families
        points = {weight: round(weight * _WHOLE) for weight in set(weights)}
        self.points = [points[weight] for weight in weights]
        self.total = sum(self.points)
        self.graded = set(points.values()) <= {0, _HALF, _WHOLE}
        """Every weight is that of a grade, and not a continuous metric."""

    @cached_property
    def credited(self) -> int:
        """A bit for each case that earned anything."""
        return int("".join(["1" if point else "0" for point in self.points]), 2)

    @cached_property
    def correct(self) -> int:
        """A bit for each case that earned full marks."""
        return int("".join(["1" if point == _WHOLE else "0" for point in self.points]), 2)

    @cached_property
    def squares(self) -> int:
        return sum(map(mul, self.points, self.points))

    @cached_property
    def by_family(self) -> list[int]:
        return list(map(int, family_totals(self.points, self.families))) if self.families else self.points

    @cached_property
    def sizes(self) -> list[float]:
        return family_sizes(self.families) if self.families else [1] * len(self.points)


def p_value(a: Series, b: Series) -> float:
    """The exact sign-flip test on grades, or the paired t-test on a continuous metric. It is not rounded."""
    if a.total == b.total:
        return 1.0
    if a.graded and b.graded:
        return sign_flip(_difference_sizes(a, b), a.total - b.total)
    error, degrees = _standard_error(a, b)
    if error < 1e-12:
        # Every unit differs by the same amount. That is a clean sweep, and no certainty.
        return min(1.0, math.ldexp(2, -len(a.sizes)))
    return t_tail(_gap(a, b) / error, degrees)


def name_of_test(a: Series, b: Series) -> str:
    if not (a.graded and b.graded):
        return "paired t-test by family" if a.families else "paired t-test"
    if a.families:
        return "exact sign-flip test by family"
    return "exact sign-flip test" if _difference_sizes(a, b)[_HALF] else "exact McNemar test"


def difference(a: Series, b: Series) -> tuple[float, Interval]:
    """The mean of A less that of B, with its 95% interval."""
    gap = _gap(a, b)
    error, degrees = _standard_error(a, b)
    interval = around(gap, t_critical(degrees) * error, lowest=-1)
    if (a.graded and b.graded) or error < 1e-12:
        interval = hull(interval, _bonett_price(a, b)) if a.families else _bonett_price(a, b)
    return rounded(gap), hull(interval, (rounded(gap), rounded(gap)))


def cases_needed(gap: float, variance: float) -> int | None:
    """The paired cases that would show a true gap of this size four times in five. None for no gap."""
    if rounded(gap) == 0:
        return None
    return math.ceil(rounded((Z + _POWER) * (Z + _POWER) * variance / (gap * gap)))


def cases_to_settle(a: Series, b: Series) -> int | None:
    """`cases_needed` for the gap and the spread that were seen, if new cases come as these did."""
    n = len(a.points)
    error, _ = _standard_error(a, b)
    needed = cases_needed(_gap(a, b), n * error * error) if math.isfinite(error) else None
    if needed is None:
        return None
    # The formula knows nothing of the exact test, which cannot pass with under six units that differ.
    differing = sum(map(bool, map(sub, a.by_family, b.by_family)))
    return max(needed, math.ceil(6 * n / differing), n + 1)


def _gap(a: Series, b: Series) -> float:
    return (a.total - b.total) / (_WHOLE * len(a.points))


def _difference_sizes(a: Series, b: Series) -> dict[int, int]:
    if a.families:
        return Counter(map(abs, map(sub, a.by_family, b.by_family)))
    lower, upper = a.credited ^ b.credited, a.correct ^ b.correct
    return {_HALF: (lower ^ upper).bit_count(), _WHOLE: (lower & upper).bit_count()}


def _squared_differences(a: Series, b: Series) -> int:
    return a.squares + b.squares - 2 * sum(map(mul, a.points, b.points))


def _standard_error(a: Series, b: Series) -> tuple[float, float]:
    """That of the gap, with its degrees of freedom."""
    if a.families:
        error, degrees = jackknife(list(map(sub, a.by_family, b.by_family)), a.sizes)
        return error / _WHOLE, degrees
    n, total = len(a.points), a.total - b.total
    if n < 2:
        return math.inf, 0
    return math.sqrt((n * _squared_differences(a, b) - total * total) / (n * n * (n - 1))) / _WHOLE, n - 1


def _bonett_price(a: Series, b: Series) -> Interval:
    """One imagined win for each side keeps the interval honest when few cases differ."""
    win = least_design_effect(a.sizes)
    n = len(a.points) + 2 * win
    mean = (a.total - b.total) / (_WHOLE * n)
    spread = (_squared_differences(a, b) / (_WHOLE * _WHOLE) + 2 * win * win) / n - mean * mean
    return around(mean, Z * math.sqrt(spread / n), lowest=-1)
