"""Cohen's kappa: how far two graders agree beyond what chance would give."""

import math
from collections.abc import Sequence

from blindtest.stats.intervals import wilson
from blindtest.stats.rounding import Interval, around, hull, rounded
from blindtest.stats.student import Z


def kappa(table: Sequence[Sequence[int]]) -> tuple[float, Interval] | None:
    """Kappa and its 95% interval, from a square confusion table.

    None when the table is empty or both graders only ever gave one grade, as chance then explains all.
    """
    rows, columns = [sum(row) for row in table], [sum(column) for column in zip(*table, strict=True)]
    n, agreed = sum(rows), sum(row[i] for i, row in enumerate(table))
    expected = sum(row * column for row, column in zip(rows, columns, strict=True))
    if expected == n * n:
        return None
    chance, value = expected / (n * n), (n * agreed - expected) / (n * n - expected)

    # Fleiss, Cohen and Everitt's variance is that of each cell's pull on kappa.
    mean = value - chance * (1 - value)
    pulls = [
        (count, (i == j) - (columns[i] + rows[j]) / n * (1 - value) - mean)
        for i, row in enumerate(table)
        for j, count in enumerate(row)
    ]
    error = math.sqrt(math.fsum(count * pull * pull for count, pull in pulls)) / (n * (1 - chance))

    # That variance is zero at perfect agreement, however few the labels. Wilson's bounds are not.
    low, high = (rounded(max(-1.0, (bound - chance) / (1 - chance))) for bound in wilson(agreed, n))
    return rounded(value), hull(around(value, Z * error, lowest=-1), (low, high))
