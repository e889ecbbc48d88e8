"""PPI++: a judge's score, corrected by people's labels on a random sample of the same answers."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from blindtest.stats.families import (
    Families,
    family_sizes,
    family_totals,
    jackknife,
    least_design_effect,
    variance,
)
from blindtest.stats.intervals import wilson
from blindtest.stats.rounding import Interval, around, hull, rounded
from blindtest.stats.student import Z, t_critical

_PSEUDO_LABELS = ((0, 0), (0, 1), (1, 0), (1, 1))
_PSEUDO_DIFFERENCES = ((1, 0), (-1, 0))
"""Two cases on which the judge saw a tie, and people gave one to each side."""


class Estimate(NamedTuple):
    weight: float
    """How far the judge is trusted, from 0 to 1."""
    mean: float
    error: float
    """The standard error. With the pseudo-labels, a small sample without a disagreement proves little."""


class Gap(NamedTuple):
    mean: float
    interval: Interval
    more_labels: int | None
    """About how many more labelled cases would keep zero out of the interval, if the panel has them."""

    @property
    def significant(self) -> bool:
        return not self.interval[0] <= 0 <= self.interval[1]


def ppi(
    people: Sequence[float],
    judge: Sequence[float],
    rest: Sequence[float],
    pseudo: Sequence[tuple[int, int]] = _PSEUDO_LABELS,
) -> Estimate:
    """From people's weights, the judge's on the same answers, and the judge's on all the others."""
    n, pairs = len(people), list(zip(people, judge, strict=True))
    weight = _trust(people, judge, rest)
    residuals = [person - weight * judged for person, judged in pairs]
    padded = residuals + [person - weight * judged for person, judged in pseudo]
    imputed, noise = (weight * _mean(rest), weight * weight * variance(rest) / len(rest)) if rest else (0, 0)
    return Estimate(weight, imputed + _mean(residuals), math.sqrt(noise + variance(padded) / n))


def corrected_score(
    judged: Sequence[float], labels: Mapping[int, float], open_cases: Sequence[int], families: Families = None
) -> tuple[float, Interval]:
    """The mean weight that people would give to the whole panel, with its 95% interval.

    `judged` is the judge's weight on each case, and `labels` holds people's by position. Only
    `open_cases` had an answer to grade; the others weigh nothing, whoever grades them.
    """
    n, share = len(judged), len(open_cases) / len(judged)
    rest = [judged[index] for index in open_cases if index not in labels]
    estimate = ppi(list(labels.values()), [judged[index] for index in labels], rest)
    mean, error = min(1.0, max(0.0, estimate.mean)), share * estimate.error
    score, spread = share * mean, error * error + mean * mean * share * (1 - share) / n
    if families is None:
        return rounded(score), around(score, Z * math.sqrt(spread))
    best, sizes = [labels.get(index, weight) for index, weight in enumerate(judged)], family_sizes(families)
    between, degrees = jackknife(family_totals(best, families), sizes)
    spread += max(0.0, between * between - variance(best) / n)
    independent = n / least_design_effect(sizes)
    interval = around(score, t_critical(degrees) * math.sqrt(spread))
    return rounded(score), hull(interval, wilson(score * independent, independent))


def corrected_gap(
    judged: Sequence[float], labels: Mapping[int, float], open_cases: Sequence[int], families: Families = None
) -> Gap:
    """The mean difference that people would find between two runs, with its 95% interval.

    `judged` is the judge's difference on each case, and `labels` holds people's by position. Only on
    `open_cases` can the runs differ at all.
    """
    n, share = len(judged), len(open_cases) / len(judged)
    if not (seen := [index for index in open_cases if index in labels]):
        return Gap(0.0, around(0, share, lowest=-1), min(len(labels), n - len(labels)) or None)
    rest = [judged[index] for index in open_cases if index not in labels]
    estimate = ppi(
        [labels[index] for index in seen], [judged[index] for index in seen], rest, _PSEUDO_DIFFERENCES
    )
    mean = min(1.0, max(-1.0, estimate.mean))
    gap, from_labels = share * mean, (share * estimate.error) ** 2
    from_panel, degrees = mean * mean * share * (1 - share) / n, len(seen) + 1.0
    if families is not None:
        best = [labels.get(index, difference) for index, difference in enumerate(judged)]
        between, family_degrees = jackknife(family_totals(best, families), family_sizes(families))
        from_panel += max(0.0, between * between - variance(best) / n)
        degrees = min(degrees, family_degrees)
    critical = t_critical(degrees)
    interval = around(gap, critical * math.sqrt(from_labels + from_panel), lowest=-1)
    # The part of the variance that is due to the labels falls in proportion to their number.
    room = (gap / critical) ** 2 - from_panel
    needed = math.ceil(rounded(len(labels) * from_labels / room)) if room > 0 else n + 1
    return Gap(rounded(gap), interval, needed - len(labels) if len(labels) < needed <= n else None)


def _trust(people: Sequence[float], judge: Sequence[float], rest: Sequence[float]) -> float:
    """The weight that gives the least variance."""
    everything = [*judge, *rest]
    if not rest or rounded(spread := variance(everything)) == 0:
        return 0.0
    products = [person * judged for person, judged in zip(people, judge, strict=True)]
    covariance = _mean(products) - _mean(people) * _mean(judge)
    sample_variance = spread * len(everything) / (len(everything) - 1)
    return min(1.0, max(0.0, covariance / ((1 + len(people) / len(rest)) * sample_variance)))


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)
