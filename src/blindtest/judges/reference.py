"""The `reference` judge: does the answer say what the truth adds to the input?

It compares words, not meanings. docs/judges.md gives the rules in order, and how well they do.
"""

import re

from blindtest.judges.comparison import Comparison, weight
from blindtest.judges.objections import objections
from blindtest.judges.offline import ADDS_NOTHING, NO_ANSWER, OfflineJudge, answer_text
from blindtest.judges.vocabulary import COMMON, FILLER
from blindtest.records.runs import WEIGHTS, Item, Ruling
from blindtest.runtime.work import Work
from blindtest.text import normalise

LONG_TRUTH = 600
"""Characters beyond which a truth is a conversation more than a finding."""

_YES_OR_NO = re.compile(r"\W{0,3}(yes|no)(?:[.,!:;]|\s[-–—]|\s*+$)", re.IGNORECASE)


class ReferenceJudge(OfflineJudge):
    _graded = 0
    _long = 0
    _warned = False

    def rule(self, item: Item) -> Ruling:
        self._graded += 1
        self._long += any(len(truth) > LONG_TRUTH for truth in item.truth)
        return grade(item)

    def run(self, work: Work[Item, Ruling]) -> None:
        super().run(work)
        if not self._warned and 5 * self._long > self._graded:
            self._warned = True
            self.surroundings.note(
                f"{self._long} of {self._graded} answers were graded against long threads. "
                f"{self.surroundings.name} compares words, so it misses fair summaries of such truths. "
                "A model judge does better: blindtest new judge model-v1 --engine llm"
            )


def grade(item: Item) -> Ruling:
    """The best ruling that any of the acceptable truths gives."""
    rulings = [_against(truth, item) for truth in item.truth]
    decided = [ruling for ruling in rulings if ruling.grade != "unverifiable"]
    return max(decided, key=lambda ruling: WEIGHTS[ruling.grade], default=ADDS_NOTHING)


def _against(truth: str, item: Item) -> Ruling:
    answer, seen = answer_text(item), Comparison(item, truth)
    repeats_input = seen.wanted <= seen.given and len(seen.wanted) >= 0.8 * len(seen.given - FILLER) > 0
    if not truth.strip() or (item.quality != "strong" and not seen.wanted) or repeats_input:
        return ADDS_NOTHING
    if not answer:
        return NO_ANSWER
    if normalise(answer) == normalise(truth):
        return Ruling("correct", "The answer is the truth.")
    if ruling := _yes_or_no(truth, answer):
        return ruling
    if not seen.found:
        what = (
            "has none of the truth's key terms" if seen.offered else "puts nothing forward beyond the input"
        )
        return Ruling("wrong", f"The answer {what}.")
    return min([_by_terms(seen), *objections(seen)], key=lambda ruling: WEIGHTS[ruling.grade])


def _yes_or_no(truth: str, answer: str) -> Ruling | None:
    theirs, ours = _YES_OR_NO.match(truth), _YES_OR_NO.match(answer)
    if not (theirs and ours):
        return None
    if theirs[1].lower() != ours[1].lower():
        return Ruling("wrong", f'The truth says "{theirs[1].lower()}".')
    if theirs.end() == len(truth.rstrip()) or ours.end() == len(answer):
        return Ruling("correct", f'The truth also says "{theirs[1].lower()}".')
    return None


def _by_terms(seen: Comparison) -> Ruling:
    """Grade by how much of the truth the answer gives, and how much of the answer the truth bears out."""
    recall, precision, focus = seen.recall, seen.precision, seen.focus
    evidence = weight(seen.found) + weight(seen.anchored)
    if seen.single_fact:
        correct = recall > 0.6 or (recall >= 0.5 and precision == 1)
        partial = recall >= 0.5 or precision >= 0.5 or (evidence >= 2 and recall >= 0.25)
    else:
        correct = recall >= 0.5 or (evidence >= 2 and precision >= 0.5) or (evidence >= 4 and focus >= 0.25)
        specific = bool(seen.found - COMMON)
        partial = recall >= 0.25 or (specific and (seen.on_subject or precision >= 0.3)) or evidence >= 2.5
    count = f"{len(seen.found)} of the truth's {len(seen.wanted)} key terms ({seen.spelled(seen.found)})"
    if correct:
        return Ruling("correct", f"The answer has {count}.")
    return Ruling("partial" if partial else "wrong", f"The answer has only {count}.")
