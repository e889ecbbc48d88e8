"""The checks that lower the `reference` judge's grade of an answer that has the truth's words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from itertools import pairwise

from blindtest.judges.comparison import NEAR, Comparison, asserted, weight
from blindtest.judges.reading import Clause, is_number
from blindtest.judges.vocabulary import ABSENCE, FAULTS, FILLER, HEDGES, LINKS, OPPOSITES, REMEDIES
from blindtest.records.runs import Grade, Ruling

MENTIONS = 12
"""How many clauses with one term are consulted. All of them would make long texts quadratic."""


def objections(seen: Comparison) -> Iterator[Ruling]:
    """Each reason to hold the answer down, with the best grade that it leaves."""
    for check in (_repeats, _denies, _reverses, _swaps, _guesses, _wanders, _buries):
        if ruling := check(seen):
            yield ruling


def _repeats(seen: Comparison) -> Ruling | None:
    """Where the truth's words stand in the input, a parrot has them too."""
    if not seen.found <= seen.given:
        return None
    said = asserted(clause for clause in seen.answer if not clause.negated)
    if seen.passed_over:
        return Ruling("wrong", "The answer names the other option.") if seen.passed_over & said else None
    rest = seen.given - seen.stated - FILLER
    if len(rest) > 2 and len(rest & said) >= 0.8 * len(rest):
        return Ruling("wrong", "The answer repeats the input.")
    return None


def _denies(seen: Comparison) -> Ruling | None:
    """It dismisses or negates what the truth affirms, or affirms what the truth negates."""
    if not seen.stated:
        return None
    ours, theirs = _mentions(seen.answer), _mentions(seen.truth)
    denying = [
        clause
        for clause in seen.answer
        if _dismisses_truth(clause, seen) or any(_contradicts(clause, at, theirs) for at in clause.negated)
    ]
    # Advice affirms what the truth found lacking, so in this direction the subject must match as well.
    denying += [
        other
        for clause in seen.truth
        for at in clause.negated
        if at and not clause.dismissed and _contradicts(clause, at, ours)
        for other in ours[clause.terms[at]]
        if (clause.terms[at - 1], clause.terms[at]) in pairwise(other.terms)
    ]
    if not denying:
        return None
    denied = {one for clause in denying for one in clause.terms}
    if seen.answer[0] in denying or _most(seen.found, denied):
        return Ruling("wrong", "The answer denies the truth.")
    return Ruling("partial", "The answer denies a part of the truth.")


def _dismisses_truth(clause: Clause, seen: Comparison) -> bool:
    own = set(clause.terms) - FILLER
    deciding = own & seen.wanted
    withheld = deciding if clause is seen.answer[0] else deciding - seen.found
    return clause.dismissed and bool(withheld) and _most(own, seen.stated)


def _mentions(text: list[Clause]) -> dict[str, list[Clause]]:
    found: dict[str, list[Clause]] = defaultdict(list)
    for clause in text:
        for one in set(clause.terms):
            if len(found[one]) < MENTIONS:
                found[one].append(clause)
    return found


def _contradicts(clause: Clause, at: int, others: dict[str, list[Clause]]) -> bool:
    """The other text speaks of this negated term in the same company, and always affirms it."""
    negated = clause.terms[at]
    company = set(clause.terms) - {negated} - FILLER
    related = [other for other in others[negated] if not company or not company.isdisjoint(other.terms)]
    return bool(related) and not any(_may_agree(clause, negated, other) for other in related)


def _may_agree(clause: Clause, negated: str, other: Clause) -> bool:
    """The other clause has something of its own near the term that may stand for the negation."""
    at = other.terms.index(negated)
    their_negated = {other.terms[place] for place in other.negated if -NEAR <= place - at <= 2}
    also_negated = {clause.terms[place] for place in clause.negated} - {negated}
    return (
        other.dismissed
        or bool(their_negated - also_negated)
        or not ABSENCE.isdisjoint(set(other.terms).difference(clause.terms))
        or not REMEDIES.isdisjoint(set(other.terms[:at][-2:]).difference(clause.terms))
        or ("without" in other.words and "without" not in clause.words)
    )


def _reverses(seen: Comparison) -> Ruling | None:
    """It says "too low" of something that the truth calls too high."""
    for one, other in OPPOSITES:
        for ours, theirs in ((one, other), (other, one)):
            if (
                (subject := _spoken_with(seen.answer, ours))
                and subject & _spoken_with(seen.truth, theirs)
                and not (_spoken_with(seen.answer, theirs) or _spoken_with(seen.truth, ours))
            ):
                return Ruling("wrong" if seen.single_fact else "partial", "The answer reverses the truth.")
    return None


def _spoken_with(text: list[Clause], some: frozenset[str]) -> frozenset[str]:
    return asserted(one for one in text if not one.negated and not some.isdisjoint(one.words)) - FILLER


def _swaps(seen: Comparison) -> Ruling | None:
    """The truth's phrase with another number or name in it: "port 5433", "expired token"."""
    missing, foreign = seen.stated - asserted(seen.answer) - seen.found, seen.offered - seen.known - REMEDIES
    theirs, ours = set(filter(is_number, missing)), set(filter(is_number, foreign))
    if seen.single_fact and ours and theirs & seen.wanted:
        return Ruling("wrong", "The answer gives another number than the truth.")
    if _slots(seen.truth, theirs) & _slots(seen.answer, ours):
        return Ruling("partial", "The answer gives another number than the truth.")
    # Pairs of ideographs overlap, so a changed neighbour there is no changed word.
    whole_words = {one for one in missing if len(one) > 2 or one.isascii()}
    if seen.single_fact and _slots(seen.truth, whole_words) & _slots(seen.answer, foreign):
        grade: Grade = "wrong" if len(seen.found) == 1 and seen.recall <= 0.5 else "partial"
        return Ruling(grade, f"The answer has something else in place of {seen.spelled(missing)}.")
    return None


def _slots(text: list[Clause], some: Set[str]) -> set[tuple[str, str]]:
    """The neighbours of these terms, each with a blank where the term stood."""
    pairs = [pair for clause in text if some and not clause.dismissed for pair in pairwise(clause.terms)]
    before = {(first, "") for first, second in pairs if second in some}
    return before | {("", second) for first, second in pairs if first in some}


def _guesses(seen: Comparison) -> Ruling | None:
    """Other causes beside the truth's: offered as alternatives, listed with it, or named as faults."""
    live = [clause for clause in seen.answer if not clause.dismissed]
    stray = [clause for clause in live if _is_stray(set(clause.terms), seen)]
    hits = [clause for clause in live if not seen.found.isdisjoint(clause.terms)]
    touching = [clause for clause in hits if not _is_stray(set(clause.terms), seen)] or hits[:1]
    with_truth = _numbers(touching)

    unsure = _numbers(clause for clause in live if not HEDGES.isdisjoint(clause.words))
    unsure |= _numbers(clause for clause in live if clause.alternative) & with_truth
    items = Counter(clause.sentence for clause in stray if LINKS.isdisjoint(clause.words))
    listed = {sentence for sentence in with_truth if items[sentence] > 1}
    if (bullets := _numbers(clause for clause in live if clause.bullet)) & with_truth:
        listed |= bullets

    hedged = sum(clause.sentence in unsure for clause in stray)
    rivals = sum(one.sentence in unsure or one.sentence in listed or _faults(one, seen) > 0 for one in stray)
    if rivals >= max(3, len(touching)):
        return Ruling("wrong", f"The answer lists {rivals} other causes beside the truth's.")
    if hedged >= max(1, len(with_truth)) or rivals >= min(5, max(2, len(with_truth))):
        return Ruling("partial", "The answer offers the truth as one cause among others.")
    return None


def _wanders(seen: Comparison) -> Ruling | None:
    """More sentences on other matters than on the truth."""
    said: dict[int, set[str]] = defaultdict(set)
    for clause in seen.answer:
        said[clause.sentence].update(clause.terms)
    stray = sum(_is_stray(sentence, seen) for sentence in said.values())
    if stray >= max(4, len(said) - stray):
        return Ruling("partial", "Most of the answer is about something else.")
    return None


def _buries(seen: Comparison) -> Ruling | None:
    """Enough words hit any truth: a whole manual, or a heap of keywords."""
    leads = _most(seen.found, asserted(clause for clause in seen.answer if clause.sentence < 2))
    if weight(seen.offered - seen.known) > (60 if leads else 20) + weight(seen.found):
        return Ruling("wrong", "The truth's words are lost among many others.")
    if seen.stated and not _most(seen.found, asserted(one for one in seen.answer if not _is_heap(one, seen))):
        return Ruling("wrong", "The answer is a heap of keywords.")
    return None


def _is_stray(some: set[str], seen: Comparison) -> bool:
    """Next to none of these terms come from the truth, and most not from the input either."""
    return weight(some - seen.known) >= max(1, 4 * weight(some & seen.found), weight(some & seen.given))


def _is_heap(clause: Clause, seen: Comparison) -> bool:
    surplus = len(set(clause.terms) - seen.known) - len(seen.found.intersection(clause.terms))
    function_words = len(clause.words) - len(clause.terms)
    ungrammatical = function_words <= len(clause.words) // 7 and "".join(clause.words).isascii()
    return surplus > (3 if ungrammatical else 16) or _faults(clause, seen) > 2


def _faults(clause: Clause, seen: Comparison) -> int:
    """How many faults it names that neither the input nor the truth does."""
    return len(FAULTS.intersection(clause.terms) - seen.known)


def _numbers(text: Iterable[Clause]) -> set[int]:
    return {clause.sentence for clause in text}


def _most(some: Set[str], among: Set[str]) -> bool:
    return 2 * weight(some & among) >= weight(some)
