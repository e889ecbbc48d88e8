"""From rulings to counts, rates and intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import get_args

from blindtest.records.runs import Ruling, Undecided
from blindtest.records.scores import Figures
from blindtest.scoring.rulings import weight
from blindtest.stats.families import Families
from blindtest.stats.intervals import rate_interval
from blindtest.stats.rounding import rounded


def figures(rulings: Sequence[Ruling], families: Families = None) -> Figures:
    weights, grades = [weight(ruling) for ruling in rulings], [ruling.grade for ruling in rulings]
    reasons = [(r.undecided or "truth") if r.grade == "unverifiable" else None for r in rulings]
    counts, by_reason = Counter(grades), Counter(reasons)
    n, total = len(rulings), math.fsum(weights)
    gradable, decided = n - counts["unverifiable"], [reason is None for reason in reasons]
    defended = [grade in ("correct", "partial") for grade in grades]
    return Figures(
        n=n,
        gradable=gradable,
        correct=counts["correct"],
        partial=counts["partial"],
        wrong=counts["wrong"],
        unverifiable=counts["unverifiable"],
        unverifiable_by_reason={reason: by_reason[reason] for reason in get_args(Undecided)},
        raw_accuracy=rounded(total / n),
        raw_interval=rate_interval(weights, families),
        accuracy_on_gradable=rounded(total / gradable) if gradable else None,
        gradable_interval=rate_interval(weights, families, decided) if gradable else None,
        defensibility=rounded(1 - counts["wrong"] / gradable) if gradable else None,
        defensibility_interval=rate_interval(defended, families, decided) if gradable else None,
        abstention_rate=rounded(counts["unverifiable"] / n),
        abstention_interval=rate_interval([reason is not None for reason in reasons], families),
        escalation_rate=rounded(by_reason["escalated"] / n),
        escalation_interval=rate_interval([reason == "escalated" for reason in reasons], families),
        metrics=_mean_metrics(rulings),
    )


def _mean_metrics(rulings: Sequence[Ruling]) -> dict[str, float]:
    """The panel is the denominator, so skipping a query cannot raise a mean."""
    values: dict[str, list[float]] = defaultdict(list)
    for metrics in [ruling.metrics for ruling in rulings if ruling.metrics]:
        for name, value in metrics.items():
            values[name].append(value)
    return {name: rounded(math.fsum(values[name]) / len(rulings)) for name in sorted(values)}
