"""Counts in messages: a number with its noun and verb, and a list that is cut short."""

from collections.abc import Sequence


def agreeing(n: int, one: str, many: str) -> str:
    return one if n == 1 else many


def count(n: int, one: str, many: str = "") -> str:
    """Give `many` where an added "s" will not do, as for "case has" and "cases have"."""
    return f"{n:,} {agreeing(n, one, many or one + 's')}"


def portion(n: int, total: int, noun: str, one: str, many: str) -> str:
    """Some of a whole, and then a verb in the form that fits: "1 of 3 cases has", "2 of 3 cases have"."""
    return f"{n:,} of {count(total, noun)} {agreeing(n, one, many)}"


def first_few(texts: Sequence[str], separator: str, limit: int = 5) -> str:
    """As in "a; b and 3 more"."""
    more = len(texts) - limit
    return separator.join(texts[:limit]) + (f" and {more:,} more" if more > 0 else "")
