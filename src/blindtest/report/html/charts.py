"""The geometry of the pictures that the board's figures do not give directly. Places are fractions."""

import math
from collections.abc import Sequence
from itertools import count, product, takewhile
from typing import Literal, NamedTuple

from blindtest.records.leaderboard import CostBasis, Group, Row
from blindtest.scoring.contest import Contest
from blindtest.scoring.efficiency import BASES
from blindtest.scoring.scorecard import Scored
from blindtest.stats.ranks import victories

_MOST_DUELLISTS = 30
_WIDEST_LINEAR = 30
"""Costs that differ by more than this factor go on a logarithmic axis, or the cheap ones would pile up."""
_BADGE = (0.08, 0.065)
"""The room that a point's number takes, as shares of the width and height of the field on a phone."""
_STEPS_ASIDE = sorted(product(range(-6, 7), repeat=2), key=lambda step: (math.hypot(*step), abs(step[1])))

_AXES: dict[CostBasis, tuple[str, str]] = {
    "cost": ("Cost of the whole panel, in the currency that it was recorded in", ""),
    "tokens": ("Tokens for the whole panel", ""),
    "compute_seconds": ("Compute time for the whole panel", " s"),
    "human_follow_seconds": ("Time for a person to follow one answer", " s"),
}


class HeadToHead(NamedTuple):
    rival: Row
    outcome: Literal["beats", "loses", "open", "self"]
    difference: float


Duels = list[tuple[Row, list[HeadToHead]]]


class Tick(NamedTuple):
    place: float
    label: str


class Point(NamedTuple):
    row: Row
    x: float
    y: float
    interval: tuple[float, float]
    badge: tuple[float, float]
    """Where its number stands: on the point, unless a better row's number is in the way."""
    label: str
    marked: bool

    @property
    def aside(self) -> bool:
        return self.badge != (self.x, self.y)


class TradeOff(NamedTuple):
    measure: str
    axis: str
    ticks: list[Tick]
    levels: list[Tick]
    points: list[Point]
    left_out: list[str]
    """The rows without this figure. A total that covers only some cases is none."""


def duels(ranked: Sequence[Row], scored: Sequence[Scored]) -> Duels:
    """The tests behind the rank ranges. All pairs are tested, but only a long board's top is drawn."""
    if len(ranked) < 2:
        return []
    contest = Contest.on_panel_of(scored[0])
    series = [contest.series(run.weights) for run in scored]
    beaten, means = victories(series), [math.fsum(one.weights) / (len(one.weights) or 1) for one in series]
    rows = ranked[:_MOST_DUELLISTS]

    def duel(own: int, other: int) -> HeadToHead:
        rival, difference = rows[other], means[own] - means[other]
        if other in beaten[own] or own in beaten[other]:
            return HeadToHead(rival, "beats" if other in beaten[own] else "loses", difference)
        return HeadToHead(rival, "self" if own == other else "open", difference)

    return [(row, [duel(own, other) for other in range(len(rows))]) for own, row in enumerate(rows)]


def trade_offs(group: Group, ranked: Sequence[Row]) -> list[TradeOff]:
    """Accuracy against the most telling cost in which the runs differ, and against reading time."""
    charts = {basis: _trade_off(ranked, basis, basis == group.cost_basis) for basis in BASES}
    reading = charts.pop("human_follow_seconds")
    return list(filter(None, (next(filter(None, charts.values()), None), reading)))


def _trade_off(ranked: Sequence[Row], basis: CostBasis, judged: bool) -> TradeOff | None:
    """`judged`: the board chose its best trade-offs on this basis."""
    costs = [(row, cost) for row in ranked if (cost := getattr(row.efficiency, basis)) is not None]
    if len({cost for _, cost in costs}) < 2:
        return None
    (name, unit), axis = _AXES[basis], _Axis([cost for _, cost in costs])
    percents = _percents([row for row, _ in costs])

    def height(rate: float) -> float:
        return (100 * rate - percents[0]) / (percents[-1] - percents[0])

    points: list[Point] = []
    for row, cost in costs:
        x, y, (low, high) = axis.place(cost), height(row.raw_accuracy), map(height, row.raw_interval)
        badge = _free_place(x, y, [point.badge for point in points])
        points.append(
            Point(row, x, y, (low, high), badge, _amount(cost) + unit, judged and row.best_trade_off)
        )
    ticks = [Tick(axis.place(value), _amount(value) + unit) for value in axis.ticks]
    levels = [Tick(height(percent / 100), f"{percent}%") for percent in percents]
    left_out = [_unmeasured(row, basis) for row in ranked if getattr(row.efficiency, basis) is None]
    return TradeOff(
        BASES[basis], f"{name} (log scale)" if axis.log else name, ticks, levels, points, left_out
    )


def _unmeasured(row: Row, basis: CostBasis) -> str:
    cases = row.efficiency.partly_measured.get(basis) if row.efficiency else None
    return f"{row.name} ({f'measured on only {cases:,} of {row.n:,} cases' if cases else 'not measured'})"


def _percents(rows: Sequence[Row]) -> range:
    """A few round percentages that span the rows' intervals, so that close scores still stand apart."""
    low = 100 * min(row.raw_interval[0] for row in rows)
    high = 100 * max(row.raw_interval[1] for row in rows)
    step = next(step for step in (1, 2, 5, 10, 20) if 5 * step >= high - low)
    first = min(step * math.floor(low / step), 100 - step)
    return range(first, max(step * math.ceil(high / step), first + step) + 1, step)


def _free_place(x: float, y: float, taken: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The nearest place in the field where a number covers no other, or else the point's own."""
    width, height = _BADGE
    for right, up in _STEPS_ASIDE:
        a, b = x + right * width / 2, y + up * height / 2
        inside = (0 <= a <= 1 and 0 <= b <= 1) or not (right or up)
        if inside and all(math.hypot((a - c) / width, (b - d) / height) >= 1 for c, d in taken):
            return a, b
    return x, y


class _Axis:
    """Round numbers that span some amounts, at least one of which is above zero."""

    def __init__(self, amounts: Sequence[float]) -> None:
        low, high = min(amounts), max(amounts)
        self.log = low > 0 and high > _WIDEST_LINEAR * low
        if self.log:
            first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
            stride = math.ceil((last - first) / 4)
            self.ticks = [10.0**power for power in range(first, last + stride, stride)]
        else:
            unit = 10.0 ** math.floor(math.log10(high / 4))
            step = next(unit * factor for factor in (1, 2, 5, 10) if 4 * unit * factor >= high)
            self.ticks = list(takewhile(lambda tick: tick < high + step, (step * n for n in count())))

    def place(self, amount: float) -> float:
        first, last = self.ticks[0], self.ticks[-1]
        return math.log(amount / first) / math.log(last / first) if self.log else amount / last


def _amount(value: float) -> str:
    """Three figures, with no exponent."""
    if value >= 100 or not value:
        return f"{value:,.0f}"
    return f"{value:.{2 - math.floor(math.log10(value))}f}".rstrip("0").rstrip(".")
