"""A number with its noun."""


def count(n: int, one: str, many: str = "") -> str:
    """Give `many` where an added "s" will not do, as for "case has" and "cases have"."""
    return f"{n:,} {one if n == 1 else many or one + 's'}"
