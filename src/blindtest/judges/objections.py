"""Why an answer that has the truth's words may still not deserve its grade."""

from blindtest.judges.comparison import Comparison
from blindtest.records.runs import Ruling


def objection(seen: Comparison) -> Ruling | None:
    """The highest grade that the answer may get, if there is a reason to hold it down."""
    alternatives = [clause for clause in seen.answer if not seen.known.intersection(clause.terms)]
    if len(alternatives) > 3 and seen.precision < 0.3:
        return Ruling("wrong", "The answer lists many causes.")
    return None
