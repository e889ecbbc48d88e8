"""How figures and names are put into words, wherever a score is shown."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from blindtest.records.answers import LaterCommits
from blindtest.stats.rounding import Interval
from blindtest.text.plurals import count

NOTHING = "–"
"""Stands for a figure that does not exist or was not measured."""


def figure(value: float | None, form: str = ",") -> str:
    return NOTHING if value is None else format(value, form)


def percent(rate: float | None) -> str:
    return NOTHING if rate is None else f"{100 * rate:.1f}%"


def percents_apart(one: float, other: float) -> tuple[str, str]:
    """Two rates with as many decimals as tell them apart, for a sentence in which one is under the other."""
    pairs = [(f"{100 * one:.{places}f}%", f"{100 * other:.{places}f}%") for places in range(1, 5)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def threshold_text(threshold: float) -> str:
    """Cut off four digits after its leading zeros or nines, which is where a model's confidences differ."""
    return re.sub(r"(\.(?>0+|9*)\d{4})\d+$", r"\1…", str(threshold))


def span(interval: Interval | None) -> str:
    return NOTHING if interval is None else f"{100 * interval[0]:.1f}–{100 * interval[1]:.1f}"


def with_span(rate: float | None, interval: Interval | None) -> str:
    return NOTHING if rate is None else f"{percent(rate)} ({span(interval)})"


def points(difference: float) -> str:
    """A difference between two rates, in percentage points."""
    return f"{100 * difference:+.1f}"


def gap_with_span(difference: float, interval: Interval) -> str:
    return f"{points(difference)} ({points(interval[0])} to {points(interval[1])})"


def ranks(rank_range: tuple[int, int] | None) -> str:
    if rank_range is None:
        return NOTHING
    best, worst = rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def quality_counts(qualities: Mapping[Any, int]) -> str:
    """As in "12 strong, 3 weak"."""
    return ", ".join(f"{n:,} {quality}" for quality, n in qualities.items() if n)


def few_families(families: int) -> str:
    return f"The cases come in {count(families, 'family', 'families')}, too few to say much."


def listed(names: Sequence[str], limit: int = 4) -> str:
    """The first few names as a phrase, with the rest counted."""
    shown = [*names[: limit - 1], f"{len(names) - limit + 1} others"] if len(names) > limit else names
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]


def could_read(who: str, later: LaterCommits) -> str:
    return (
        f'{who} could read commits up to {later.until} in the mount "{later.mount}", which may hold the '
        f'fixes for {count(later.cases, "case")}. The setting "workspace" hides them.'
    )
