"""The hypergeometric distribution: how many hits a random draw of cases would have."""

import math


def chance_of_as_many(hits: int, drawn: int, good: int, total: int) -> float:
    """Fisher's one-sided test: the chance of `hits` or more, where `good` of the `total` cases are hits."""
    possible = range(max(hits, drawn - (total - good)), min(drawn, good) + 1)
    ways = log_choose(total, drawn)
    return math.fsum(
        math.exp(log_choose(good, k) + log_choose(total - good, drawn - k) - ways) for k in possible
    )


def log_choose(n: int, k: int) -> float:
    """The natural logarithm of the number of ways to pick `k` of `n`."""
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
