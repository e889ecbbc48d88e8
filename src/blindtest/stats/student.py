"""Student's t distribution. It is written out because importing scipy takes longer than a whole board."""

import math
from functools import lru_cache

from blindtest.stats.rounding import ALPHA

Z = 1.959963984540054
"""The normal distribution's two-sided 95% point."""

_FEWEST_DEGREES = 0.05
"""Below this the critical value is past 1e24, and every interval is the whole range."""


def t_tail(t: float, degrees: float) -> float:
    """The chance of a statistic at least as far from zero as `t`."""
    square = t * t
    if square == 0 or degrees <= 0:
        return 1.0
    a, b = degrees / 2, 0.5
    x, rest = degrees / (degrees + square), square / (degrees + square)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(b * math.log(rest) - a * math.log1p(square / degrees) - log_beta)
    if x < (a + 1) / (a + b + 2):
        return front * _beta_fraction(a, b, x) / a
    return 1 - front * _beta_fraction(b, a, rest) / b


@lru_cache(maxsize=1024)
def t_critical(degrees: float) -> float:
    """How many standard errors a 95% interval reaches to each side. `degrees` need not be whole."""
    degrees = max(degrees, _FEWEST_DEGREES)
    low, high = Z, 2 * Z
    while t_tail(high, degrees) > ALPHA:
        low, high = high, 2 * high
    for _ in range(44):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, degrees) > ALPHA else (low, middle)
    return high


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    c, d = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = d
    for m in range(1, 10_000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            c, d = 1 + term / c, 1 / (1 + term * d)
            value *= c * d
        if abs(c * d - 1) < 1e-15:
            break
    return value
