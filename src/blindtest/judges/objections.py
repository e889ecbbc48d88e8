"""Why an answer that has the truth's words may still not deserve their grade."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from itertools import pairwise

from blindtest.judges.comparison import Comparison, asserted, weight
from blindtest.judges.reading import Clause
from blindtest.judges.vocabulary import ABSENCE, COMMON, FAULTS, FILLER, HEDGES, LINKS, OPPOSITES, REMEDIES
from blindtest.records.runs import Grade, Ruling

MENTIONS = 12
"""How many clauses with one term are consulted. More would make long texts quadratic."""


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
    if not seen.stated:
        return None
    ours, theirs = _mentions(seen.answer), _mentions(seen.truth)
    denying = [
        clause
        for clause in seen.answer
        if _dismisses_truth(clause, seen) or any(_contradicts(clause, at, theirs) for at in clause.negated)
    ]
    denying += [
        other
        for clause in seen.truth
        for at in clause.negated
        if at and not clause.dismissed and _contradicts(clause, at, ours)
        for other in ours[clause.terms[at]]
        if clause.terms[at - 1 : at + 1] in pairwise(other.terms)
    ]
    if not denying:
        return None
    denied = {one for clause in denying for one in clause.terms}
    if seen.answer[0] in denying or 2 * weight(seen.found & denied) >= weight(seen.found):
        return Ruling("wrong", "The answer denies the truth.")
    return Ruling("partial", "The answer denies a part of the truth.")


def _dismisses_truth(clause: Clause, seen: Comparison) -> bool:
    own = set(clause.terms) - FILLER
    withheld = seen.wanted if clause is seen.answer[0] else seen.wanted - seen.found
    return clause.dismissed and 2 * weight(own & seen.stated) >= weight(own) and not own.isdisjoint(withheld)


def _mentions(text: list[Clause]) -> dict[str, list[Clause]]:
    found: dict[str, list[Clause]] = defaultdict(list)
    for clause in text:
        for one in set(clause.terms):
            if len(found[one]) < MENTIONS:
                found[one].append(clause)
    return found


def _contradicts(clause: Clause, at: int, others: dict[str, list[Clause]]) -> bool:
    """The other text speaks of this negated term and its subject, and always affirms it."""
    subject, own = clause.terms[at], set(clause.terms)
    related = [
        other
        for other in others[subject]
        if len(own - FILLER) <= 1 or (own - {subject} - FILLER).intersection(other.terms)
    ]
    also_negated = {clause.terms[place] for place in clause.negated} - {subject}
    return bool(related) and not any(
        other.dismissed
        or {other.terms[place] for place in other.negated} - also_negated
        or (set(other.terms) - own) & (ABSENCE | REMEDIES)
        or ("without" in other.words and "without" not in clause.words)
        for other in related
    )


def _reverses(seen: Comparison) -> Ruling | None:
    """ "Too low" for "too high", of the same thing."""
    for one, other in OPPOSITES:
        ours = _spoken_with(seen.answer, one), _spoken_with(seen.answer, other)
        theirs = _spoken_with(seen.truth, other), _spoken_with(seen.truth, one)
        for side in (0, 1):
            if ours[side] & theirs[side] and not ours[1 - side] and not theirs[1 - side]:
                return Ruling("wrong" if seen.single_fact else "partial", "The answer reverses the truth.")
    return None


def _spoken_with(text: list[Clause], some: frozenset[str]) -> frozenset[str]:
    return asserted(one for one in text if not one.negated and not some.isdisjoint(one.words)) - FILLER


def _swaps(seen: Comparison) -> Ruling | None:
    """The truth's phrase with another number or name in it: "port 5433", "expired token"."""
    missing, foreign = seen.stated - asserted(seen.answer), seen.offered - seen.known
    if seen.single_fact and any(map(_is_number, missing & seen.wanted)) and any(map(_is_number, foreign)):
        return Ruling("wrong", "The answer gives another number than the truth.")
    if _slots(seen.truth, set(filter(_is_number, missing))) & _slots(
        seen.answer, set(filter(_is_number, foreign))
    ):
        return Ruling("partial", "The answer gives another number than the truth.")
    if seen.single_fact and _slots(seen.truth, missing) & _slots(seen.answer, foreign):
        grade: Grade = "wrong" if len(seen.found) == 1 and seen.recall <= 0.5 else "partial"
        return Ruling(grade, f"The answer has something else where the truth has: {seen.spelled(missing)}.")
    return None


def _is_number(one: str) -> bool:
    return one[0].isdigit()


def _slots(text: list[Clause], some: Set[str]) -> set[tuple[str, str]]:
    """The neighbours of these terms, each with a blank where the term stood."""
    pairs = [pair for clause in text if not clause.dismissed for pair in pairwise(clause.terms)]
    return {(first, "") for first, second in pairs if second in some} | {
        ("", second) for first, second in pairs if first in some
    }


def _guesses(seen: Comparison) -> Ruling | None:
    """Other causes beside the truth's: offered as alternatives, listed with it, or named as faults."""
    live = [clause for clause in seen.answer if not clause.dismissed]
    stray = [clause for clause in live if _is_stray(set(clause.terms), seen)]
    touching = [
        clause
        for clause in live
        if seen.found.intersection(clause.terms) and not _is_stray(set(clause.terms), seen)
    ] or [clause for clause in live if seen.found.intersection(clause.terms)][:1]
    with_truth = {clause.sentence for clause in touching}
    unsure = {clause.sentence for clause in live if not HEDGES.isdisjoint(clause.words)}
    unsure |= {clause.sentence for clause in live if clause.alternative} & with_truth
    listed = {clause.sentence for clause in live if clause.bullet}
    if listed.isdisjoint(with_truth):
        listed = set()
    items = Counter(clause.sentence for clause in stray if LINKS.isdisjoint(clause.words))
    listed |= {sentence for sentence in with_truth if items[sentence] > 1}
    hedged = sum(clause.sentence in unsure for clause in stray)
    rivals = sum(
        clause.sentence in unsure
        or clause.sentence in listed
        or not FAULTS.isdisjoint(set(clause.terms) - seen.known)
        for clause in stray
    )
    if rivals >= max(3, len(touching)):
        return Ruling("wrong", f"The answer lists {rivals} other causes beside the truth's.")
    if max(hedged, rivals - 1) >= max(1, len(with_truth)):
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


def _is_stray(some: set[str], seen: Comparison) -> bool:
    """Next to none of these terms come from the truth, and most not from the input either."""
    foreign = weight(some - seen.known)
    return foreign >= max(1, 4 * weight(some & seen.found), weight(some & seen.given))


def _buries(seen: Comparison) -> Ruling | None:
    """Enough words hit any truth: a heap of keywords, or a whole manual."""
    live = [clause for clause in seen.answer if not clause.dismissed]
    leads = 2 * weight(seen.found & asserted(one for one in live if one.sentence < 2)) >= weight(seen.found)
    if weight(seen.offered - seen.known) > (60 if leads else 20) + weight(seen.found):
        return Ruling("wrong", "The truth's words are lost among many others.")
    plain = asserted(clause for clause in live if not _is_heap(clause, seen))
    if seen.stated and 2 * weight(seen.found & plain) < weight(seen.found):
        return Ruling("wrong", "The answer is a heap of keywords.")
    return None


def _is_heap(clause: Clause, seen: Comparison) -> bool:
    foreign = len(set(clause.terms) - seen.known)
    ungrammatical = len(clause.terms) > 0.9 * len(clause.words) and "".join(clause.words).isascii()
    return foreign > len(seen.found.intersection(clause.terms)) + (4 if ungrammatical else 16)
