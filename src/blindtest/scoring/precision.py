"""How precise a rule is when it acts on the answers at a confidence and above."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from blindtest.records.decisions import Cut
from blindtest.stats.draws import chance_of_as_many
from blindtest.stats.intervals import cases_to_clear, wilson
from blindtest.stats.rounding import rounded, significant
from blindtest.text.labels import verdict_key
from blindtest.text.plurals import count


class Verdict(NamedTuple):
    """One case, as tuning sees it. Labels are keys."""

    answer: str | None
    """None where the strategy declined, or gave no confidence to act on."""
    confidence: float
    truth: str | None
    right: bool | None
    """None where the truth cannot decide."""
    seen: bool = False
    """Dev or the strategy's files hold this case's text, so it may know the answer by heart."""
    family: str | None = None
    acceptable: tuple[str, ...] = ()
    """Every label that would have been right, where there are several."""
    erased: bool = False
    """Its answer is gone, and its confidence and grade are left."""
    overridden: bool = False
    """A person changed its grade."""


class Rule(NamedTuple):
    """Act alone on answers with this label, in cases with this tag. None stands for any."""

    name: str
    label: str | None = None
    tag: str | None = None


class Sample:
    """Some cases of one split, arranged so that a rule reads only its own answers."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self.size, self._verdicts = len(verdicts), verdicts
        self._truths = Counter(verdict.truth for verdict in verdicts if verdict.truth is not None)
        self._right_for = Counter(label for verdict in verdicts for label in _right_labels(verdict))
        self._erased = [verdict for verdict in verdicts if verdict.erased]
        self._answers: defaultdict[str | None, list[Verdict]] = defaultdict(list)
        for verdict in sorted(verdicts, key=lambda verdict: -verdict.confidence):
            if verdict.answer is not None:
                self._answers[verdict.answer].append(verdict)
                self._answers[None].append(verdict)

    @cached_property
    def unseen(self) -> "Sample":
        """Without the cases that the strategy may know by heart."""
        return Sample([verdict for verdict in self._verdicts if not verdict.seen])

    def judged(self, rule: Rule, threshold: float) -> list[Verdict]:
        """The accepted answers that the truth can decide."""
        return [verdict for verdict in self.accepted(rule, threshold) if verdict.right is not None]

    def accepted(self, rule: Rule, threshold: float = 0) -> list[Verdict]:
        """The most confident first."""
        answers = self._answers[None if rule.label is None else verdict_key(rule.label)]
        return [verdict for verdict in answers if verdict.confidence >= threshold]

    def has_both_classes(self, rule: Rule) -> bool:
        """Where every case has one label, giving it blindly is perfectly precise."""
        return len(self._truths) > 1 and (rule.label is None or verdict_key(rule.label) in self._truths)

    def erased_misses(self, threshold: float) -> int:
        """The wrong answers that a rule might have accepted, had their cases not been erased."""
        return sum(verdict.right is False and verdict.confidence >= threshold for verdict in self._erased)

    def base_rate(self, rule: Rule) -> float | None:
        """The precision of giving every case the rule's label or, if it has none, the commonest."""
        best = max(self._right_for.values(), default=0)
        right = best if rule.label is None else self._right_for[verdict_key(rule.label)]
        return rounded(right / self._truths.total()) if self._truths else None

    def sorts_cases(self, rule: Rule, right: int, judged: int) -> bool:
        """Whether a rule's label went to more of the right cases than giving it at random would explain."""
        if rule.label is None or judged > (total := self._truths.total()):
            return False
        good = self._right_for[verdict_key(rule.label)]
        return right <= good and significant(2 * chance_of_as_many(right, judged, good, total))

    def cut(self, rule: Rule, threshold: float) -> Cut:
        accepted = self.accepted(rule, threshold)
        right, judged = tally(accepted)
        key = None if rule.label is None else verdict_key(rule.label)
        wanted = self._truths.total() if key is None else self._truths[key]
        found = sum(v.right is True and v.truth is not None and key in (None, v.truth) for v in accepted)
        return Cut(
            cases=self.size,
            accepted=len(accepted),
            judged=judged,
            right=right,
            precision=rounded(right / judged) if judged else None,
            lower_bound=wilson(right, judged)[0],
            recall=rounded(found / wanted) if wanted else None,
            automated=rounded(len(accepted) / self.size) if self.size else 0.0,
            base_rate=self.base_rate(rule),
        )


def _right_labels(verdict: Verdict) -> set[str]:
    """An answer that the judge or a person accepted would have been accepted from a constant too."""
    if verdict.truth is None:
        return set()
    given = [verdict.answer] if verdict.right and verdict.answer else []
    return {verdict.truth, *verdict.acceptable, *given}


def tally(verdicts: Sequence[Verdict]) -> tuple[int, int]:
    return sum(v.right is True for v in verdicts), sum(v.right is not None for v in verdicts)


def shortfall(right: int, judged: int, floor: float, units: float) -> int | None:
    """The answers still needed, where these `judged` are worth `units` independent ones."""
    needed = cases_to_clear(right / judged, floor)
    return None if needed is None else max(1, round(needed * judged / units) - judged)


def what_would_help(more: int | None, cases_per_answer: float | None = None) -> str:
    if more is None:
        return "At this precision more cases would not help."
    in_all = f", or {round(more * cases_per_answer):,} more in all" if cases_per_answer else ""
    return f"It needs about {count(more, 'more case')} that it accepts{in_all}."
