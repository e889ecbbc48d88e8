"""An interval on a rate that may be looked at after every case.

An ordinary 95% interval misses 5% of the time at one look, and sooner or later under daily looks. This one
holds every rate against which the evidence so far is under 1/alpha to one. The evidence is a likelihood
ratio, averaged over a uniform prior (Robbins's mixture). At the true rate it is a martingale, so by Ville's
inequality the chance that it ever reaches 1/alpha is at most alpha.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from blindtest.stats.families import (
    Families,
    effective_families,
    family_sizes,
    family_totals,
    jackknife,
    number_families,
)
from blindtest.stats.rounding import ALPHA, Interval, rounded

_PRECISION = 1e-9


def anytime_interval(successes: float, n: float, alpha: float = ALPHA) -> Interval:
    """The rates that are not yet ruled out. With no cases it is the whole range."""
    if not n:
        return 0.0, 1.0
    seen, is_ruled_out = rounded(successes / n), partial(_is_ruled_out, successes, n, alpha)
    low = _edge(seen, 0.0, is_ruled_out) if seen else 0.0
    high = _edge(seen, 1.0, is_ruled_out) if seen < 1 else 1.0
    return low, high


def anytime_rate(hits: Sequence[bool], families: Families = None, alpha: float = ALPHA) -> Interval:
    """As `anytime_interval`, for cases that may come in families, where it is approximate.

    The low end backs a claim, so it counts a family as one case. The high end raises an alarm, which a few
    large families must not silence, so it discounts them only as far as they are seen to differ.
    """
    total, n = sum(hits), len(hits)
    if not families:
        return anytime_interval(total, n, alpha)
    sizes = family_sizes(families)
    units = alarm_units = effective_families(sizes)
    if 0 < total < n:
        error = jackknife(family_totals(hits, families), sizes)[0] if len(sizes) > 1 else 0.0
        alarm_units = min(n, max(units, total * (n - total) / (n * error) ** 2)) if error else n
    low, _ = anytime_interval(total * units / n, units, alpha)
    return low, anytime_interval(total * alarm_units / n, alarm_units, alpha)[1]


def share_of_alpha(alpha: float, batch: int) -> float:
    """What the cases from this batch on may use, counted from 0. The shares add up to `alpha`."""
    return alpha / ((batch + 1) * (batch + 2))


def under_floor_since(
    hits: Sequence[bool], starts: Sequence[int], floor: float, families: Families = None, alpha: float = ALPHA
) -> tuple[int, float] | None:
    """The batch from which on the rate is most clearly under the floor, with its upper bound, if any is.

    `starts` has each batch's first place. Testing from every one keeps a long good record from hiding a fall.
    """
    found, left, end = [], 0, len(hits)
    for batch, start in reversed(list(enumerate(starts))):
        left, end = left + sum(hits[start:end]), start
        n, share = len(hits) - start, share_of_alpha(alpha, batch)
        if left < floor * n and _is_ruled_out(left, n, share, floor):  # Families can only weaken this.
            high = anytime_rate(hits[start:], families and number_families(families[start:]), share)[1]
            found += [(batch, high)] if high < floor else []
    return min(found, key=lambda one: (one[1], one[0]), default=None)


def _is_ruled_out(successes: float, n: float, alpha: float, rate: float) -> bool:
    failures = n - successes
    mixture = math.lgamma(successes + 1) + math.lgamma(failures + 1) - math.lgamma(n + 2)
    return successes * math.log(rate) + failures * math.log1p(-rate) <= mixture + math.log(alpha)


def _edge(inside: float, outside: float, is_ruled_out: Callable[[float], bool]) -> float:
    while abs(outside - inside) > _PRECISION:
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if is_ruled_out(middle) else (middle, outside)
    return rounded(outside)
