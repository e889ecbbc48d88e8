"""What one answer shares with one truth, beyond what the input gave it."""

from collections.abc import Iterable, Set
from functools import cached_property, lru_cache
from itertools import chain, pairwise

from blindtest.judges.offline import answer_text
from blindtest.judges.reading import ALTERNATIVE, Clause, Spelling, clauses, sentences, terms, terms_beyond
from blindtest.judges.vocabulary import AFTERCARE, COMMON, FILLER, term
from blindtest.records.runs import Item

SHORT_TRUTH = 5
"""Key terms up to which a truth is a single fact."""
NEAR = 4
"""Key terms either side of one that make its context."""
MISSING = term("missing")
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


class CaseReading:
    """An input and one of its truths, taken apart once for all the answers to them."""

    def __init__(self, input: str, truth: str, acceptable: tuple[str, ...], is_strong: bool) -> None:
        asked = sentences(input)
        self._asked, self._repeats = set(asked), set(map(_letters, asked))
        self._spelling = Spelling(input, truth)
        self._acceptable = acceptable
        self.truth = clauses(sentences(truth))
        self.given = terms(input)
        self.stated = asserted(self.truth)
        self.picked, self.passed_over = _choice(asked if is_strong else [], self.truth)
        """The options of an either/or question: the one that the truth takes, and the other."""
        self.wanted = self._wanted(truth, is_strong) | self.picked
        """The truth's terms that decide. Empty where it cannot."""
        self.idle = (self.given | FILLER | AFTERCARE) - self.wanted
        """The terms with which an answer puts nothing forward."""

    @cached_property
    def known(self) -> frozenset[str]:
        return self.given.union(FILLER, AFTERCARE, *map(terms, self._acceptable))

    def own_clauses(self, answer: str) -> list[Clause]:
        """An answer without the sentences that repeat the input, in the spelling of this case."""
        own = [
            one for one in sentences(answer) if one not in self._asked and _letters(one) not in self._repeats
        ]
        return clauses(sentences(self._spelling.respell("\n".join(own))))

    def _wanted(self, truth: str, is_strong: bool) -> frozenset[str]:
        stated = self.stated or terms(truth)
        if not is_strong:
            added = terms_beyond(self.truth, self.given)
            return (added & stated) or added
        return (stated - self.given - FILLER) or (stated - FILLER) or stated


_read_case = lru_cache(maxsize=16)(CaseReading)
"""The answers to one case are graded one after another, so few readings need be kept."""


class Comparison:
    """The terms of an item, sorted by where they stand."""

    def __init__(self, item: Item, truth: str) -> None:
        self._case = case = _read_case(item.input, truth, item.truth, item.quality == "strong")
        self.truth, self.given, self.stated, self.wanted = case.truth, case.given, case.stated, case.wanted
        self.picked, self.passed_over = case.picked, case.passed_over
        self.answer = case.own_clauses(answer_text(item))
        # A truth that only says what the cause is not is met by an answer that says the same.
        ours = asserted(self.answer) if self.stated else _denied(self.answer)
        if MISSING in self.wanted and any(map(self._names_a_lack, self.answer)):
            ours |= {MISSING}
        self.offered = ours - case.idle
        self.found = self.wanted & self.offered

    @property
    def known(self) -> frozenset[str]:
        """The terms that are no news in an answer: the input's, and every acceptable truth's."""
        return self._case.known

    def _names_a_lack(self, clause: Clause) -> bool:
        """It says "no index" of something that the truth speaks of."""
        lacking = {clause.terms[at] for at in clause.negated}
        return "no" in clause.words and not clause.dismissed and not lacking.isdisjoint(self.stated)

    @property
    def single_fact(self) -> bool:
        return len(self.wanted) <= SHORT_TRUTH

    @property
    def recall(self) -> float:
        """How much of the truth the answer gives."""
        return weight(self.found) / weight(self.wanted)

    @property
    def precision(self) -> float:
        """How much of the answer the truth bears out."""
        return weight(self.found) / weight(self.offered)

    @property
    def focus(self) -> float:
        """The precision of the sentences that touch the truth, so that advice after them costs nothing."""
        touching = {clause.sentence for clause in self.answer if not self.found.isdisjoint(clause.terms)}
        said = asserted(clause for clause in self.answer if clause.sentence in touching)
        return weight(self.found) / weight(self.found | (said & self.offered))

    @property
    def anchored(self) -> frozenset[str]:
        """The terms found that have the same term near them in both texts, which chance seldom does."""
        shared = _near(self.truth, self.found) & _near(self.answer, self.found)
        return frozenset(one for one, other in shared if one not in COMMON or other not in COMMON)

    @property
    def on_subject(self) -> bool:
        """The answer names something that both the input and the truth speak of."""
        return bool((asserted(self.answer) & self.given & self.stated) - FILLER - COMMON)

    def spelled(self, some: Set[str]) -> str:
        """The first few of these terms as the texts spell them, for a reason."""
        spellings: dict[str, str] = {}
        for word in chain.from_iterable(clause.words for clause in self.answer + self.truth):
            if term(word) in some:
                spellings.setdefault(term(word), word[:30])
                if len(spellings) == min(5, len(some)):
                    break
        return ", ".join(spellings.values())


def weight(some: Iterable[str]) -> float:
    """Quarters and ones, so that the sum is exact in any order."""
    return sum(0.25 if one in COMMON else 1 for one in some)


def asserted(text: Iterable[Clause]) -> frozenset[str]:
    return frozenset(chain.from_iterable([clause.terms for clause in text if not clause.dismissed]))


def _letters(sentence: str) -> str:
    if sentence.isascii():  # The same, several times sooner.
        return sentence.encode().translate(None, _SIGNS).decode()
    return "".join(filter(str.isalnum, sentence))


def _denied(text: list[Clause]) -> frozenset[str]:
    return frozenset(one for clause in text if clause.dismissed or clause.negated for one in clause.terms)


def _near(text: list[Clause], some: frozenset[str]) -> set[tuple[str, str]]:
    return {
        (one, other)
        for clause in text
        if not clause.dismissed
        for at, one in enumerate(clause.terms)
        if one in some
        for other in clause.terms[max(0, at - NEAR) : at + NEAR + 1]
        if other != one and other not in FILLER
    }


def _choice(asked: list[str], truth: list[Clause]) -> tuple[frozenset[str], frozenset[str]]:
    """The option of an either/or question that the truth opens with, and the other one."""
    questions = asked if len(asked) == 1 else [one for one in asked if one.endswith(("?", "？"))]
    opening = next((set(clause.terms) for clause in truth if not clause.dismissed), set())
    for before, after in pairwise(clauses(filter(ALTERNATIVE.search, questions))):
        if after.alternative and before.sentence == after.sentence:
            left = [one for one in before.terms if one not in after.terms][-1:]
            right = [one for one in after.terms if one not in before.terms][:1]
            options = frozenset(left + right)
            if len(options) == 2 and len(options & opening) == 1:
                return options & opening, options - opening
    return frozenset(), frozenset()
