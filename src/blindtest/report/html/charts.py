"""The geometry of the pictures that the board's figures do not give directly. Places are fractions."""

import math
from collections.abc import Sequence
from itertools import count, takewhile
from typing import Literal, NamedTuple

from blindtest.records.scores import CostBasis, Group, Row
from blindtest.scoring.efficiency import BASES
from blindtest.scoring.scorecard import Scored
from blindtest.stats.paired import Series
from blindtest.stats.ranks import victories

_MOST_DUELLISTS = 30
_WIDEST_LINEAR = 30
"""Costs that differ by more than this factor go on a logarithmic axis, or the cheap ones would pile up."""

_AXES: dict[CostBasis, tuple[str, str]] = {
    "cost": ("Cost of the whole panel", ""),
    "tokens": ("Tokens for the whole panel", ""),
    "compute_seconds": ("Compute time for the whole panel", " s"),
    "human_follow_seconds": ("Time for a person to follow one answer", " s"),
}


class Duel(NamedTuple):
    rival: Row
    outcome: Literal["beats", "loses", "open", "self"]
    difference: float


Duels = list[tuple[Row, list[Duel]]]


class Tick(NamedTuple):
    place: float
    label: str


class Point(NamedTuple):
    row: Row
    x: float
    label: str
    marked: bool


class TradeOff(NamedTuple):
    measure: str
    axis: str
    ticks: list[Tick]
    points: list[Point]


def duels(ranked: Sequence[Row], scored: Sequence[Scored]) -> Duels:
    """The tests behind the rank ranges. All pairs are tested, but only a long board's top is drawn."""
    if len(ranked) < 2:
        return []
    beaten = victories([Series(run.weights, run.families) for run in scored])
    rows = ranked[:_MOST_DUELLISTS]

    def duel(own: int, other: int) -> Duel:
        rival, difference = rows[other], rows[own].raw_accuracy - rows[other].raw_accuracy
        if other in beaten[own] or own in beaten[other]:
            return Duel(rival, "beats" if other in beaten[own] else "loses", difference)
        return Duel(rival, "self" if own == other else "open", difference)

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
    points = [
        Point(r, axis.place(cost), _amount(cost) + unit, judged and r.best_trade_off) for r, cost in costs
    ]
    ticks = [Tick(axis.place(value), _amount(value) + unit) for value in axis.ticks]
    return TradeOff(BASES[basis], f"{name} (log scale)" if axis.log else name, ticks, points)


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
