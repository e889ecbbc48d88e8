"""The sign-flip test. Between equals, each difference could as well have had the other sign."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate

_MOST_BITS = 400_000_000
"""How much work exact counting may take: about 50 ms, or some 800 families that differ."""

_NEGLIGIBLE = 1e-30
_LARGEST = 8


def sign_flip(sizes: Mapping[int, int], total: int) -> float:
    """The two-sided p-value of whole-numbered differences that add up to `total`.

    `sizes` says how many differences have each absolute value. With one size this is McNemar's test.
    """
    if total == 0:
        return 1.0
    unit = math.gcd(*(size for size, count in sizes.items() if count))
    counts = {size // unit: count for size, count in sorted(sizes.items()) if size and count}
    # A result is as extreme as this one when the differences on its losing side add up to no more.
    losing = (sum(size * count for size, count in counts.items()) - abs(total) // unit) // 2
    units = sum(counts.values())
    if max(counts) <= 2:
        tail = _by_binomials(counts.get(1, 0), counts.get(2, 0), losing)
    elif units * units * losing <= _MOST_BITS:
        tail = _by_counting(counts, losing)
    else:
        tail = _by_normal(counts, losing)
    return min(1.0, 2 * tail)


def _by_binomials(ones: int, twos: int, limit: int) -> float:
    """Single cases differ by a half or a whole, so their sum is that of two binomials."""
    first_one, _, at_most = _binomial(ones)
    first_two, chances, _ = _binomial(twos)
    last = len(at_most) - 1
    rooms = range(limit - first_one - 2 * first_two, -1, -2)
    return math.fsum(
        [
            chance * at_most[room] if room < last else chance
            for chance, room in zip(chances, rooms, strict=False)
        ]
    )


@lru_cache(maxsize=1024)
def _binomial(n: int) -> tuple[int, list[float], list[float]]:
    """For `n` fair coins: the fewest heads worth counting, then each count's chance and the running sum."""
    heads, upper = (n + 1) // 2, [1.0]
    while heads < n and upper[-1] > _NEGLIGIBLE:
        upper.append(upper[-1] * (n - heads) / (heads + 1))
        heads += 1
    shape = upper[::-1] + (upper if n % 2 else upper[1:])
    whole = math.fsum(shape)
    chances = [height / whole for height in shape]
    return n - heads, chances, list(accumulate(chances))


def _by_counting(counts: Mapping[int, int], limit: int) -> float:
    """Count the subsets by their sum. Each sum has a slot of bits in one integer, so a step is one shift."""
    units = sum(counts.values())
    width = units + 1
    kept = (1 << width * (limit + 1)) - 1
    ways = 1
    for size, count in counts.items():
        for _ in range(count if size <= limit else 0):
            ways = (ways + (ways << width * size)) & kept
    # This remainder adds up the slots, as casting out nines adds up digits.
    return ways % ((1 << width) - 1) / (1 << units)


def _by_normal(counts: Mapping[int, int], limit: int) -> float:
    """The largest differences could bend the bell, so they are flipped exactly. The rest are normal."""
    sizes = [size for size, count in counts.items() for _ in range(count)]
    rest, sums = sizes[:-_LARGEST], [0]
    for size in sizes[-_LARGEST:]:
        sums += [part + size for part in sums]
    mean, scale = sum(rest) / 2, math.sqrt(sum(size * size for size in rest) / 2) or _NEGLIGIBLE
    return math.fsum(math.erfc((mean + part - limit - 0.5) / scale) for part in sums) / (2 * len(sums))
