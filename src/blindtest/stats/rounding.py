"""The rounding that keeps figures and decisions the same on every machine."""

Interval = tuple[float, float]

ALPHA = 0.05
"""The chance of a false alarm that every test and interval accepts."""


def rounded(value: float) -> float:
    """Six places, and never a negative zero.

    The first rounding sheds the last bits, in which maths libraries differ. Without it a value
    that lies halfway, such as 1/128, could fall either way.
    """
    return round(round(value, 12), 6) + 0.0


def significant(p: float) -> bool:
    return rounded(p) <= ALPHA


def around(centre: float, margin: float, lowest: float = 0.0) -> Interval:
    """The interval about `centre`, kept between `lowest` and 1."""
    low, high = (rounded(min(1.0, max(lowest, end))) for end in (centre - margin, centre + margin))
    return low, high


def hull(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])
