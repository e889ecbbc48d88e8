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


class Estimate(NamedTuple):
    weight: float
    """How far the judge is trusted, from 0 to 1."""
    mean: float
    error: float
    adjusted_error: float
    """With one pseudo-label in each cell, so that a small sample without a disagreement proves little."""


def ppi(people: Sequence[float], judge: Sequence[float], rest: Sequence[float]) -> Estimate:
    """From people's weights, the judge's on the same answers, and the judge's on all the others."""
    n, pairs = len(people), list(zip(people, judge, strict=True))
    weight = _trust(people, judge, rest)
    residuals = [person - weight * judged for person, judged in pairs]
    padded = residuals + [person - weight * judged for person, judged in _PSEUDO_LABELS]
    imputed, noise = (weight * _mean(rest), weight * weight * variance(rest) / len(rest)) if rest else (0, 0)
    return Estimate(
        weight=weight,
        mean=imputed + _mean(residuals),
        error=math.sqrt(noise + variance(residuals) / n),
        adjusted_error=math.sqrt(noise + variance(padded) / n),
    )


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
    mean, error = min(1.0, max(0.0, estimate.mean)), share * estimate.adjusted_error
    score, spread = share * mean, error * error + mean * mean * share * (1 - share) / n
    if families is None:
        return rounded(score), around(score, Z * math.sqrt(spread))
    best, sizes = [labels.get(index, weight) for index, weight in enumerate(judged)], family_sizes(families)
    between, degrees = jackknife(family_totals(best, families), sizes)
    spread += max(0.0, between * between - variance(best) / n)
    independent = n / least_design_effect(sizes)
    interval = around(score, t_critical(degrees) * math.sqrt(spread))
    return rounded(score), hull(interval, wilson(score * independent, independent))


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
