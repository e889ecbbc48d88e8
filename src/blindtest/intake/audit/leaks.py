"""Inputs and ids that give their outcome away.

`run` counts these before every run, so finding them is one cheap pass. Only `audit` goes on to weigh them.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Literal

from blindtest.records.base import Result
from blindtest.records.cases import Case, Dataset
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.text import STOP_WORDS, normalise
from blindtest.text.labels import label_key

OUTCOME_WORDS = (
    *("merged", "closed", "canceled", "cancelled", "done", "wontfix", "won't fix"),
    *("approved", "rejected", "released", "accepted", "resolved", "solved"),
)
OWN_RESOLUTION = "resolution"
"""The term of a leak in which the input holds its own truth. The truth's text is not repeated."""
EVERY_CASE = "*"
"""Stands for the case in a justification that holds throughout its dataset."""
LIKELY = 6
"""The suspicion from which a finding is more likely a leak than an ordinary use of a word."""

Where = Literal["input", "id"]

_WITHHELD = "(not shown: a holdout case)"
_EXCERPT = 40
_USES_WEIGHED = 50
_SHORTEST_RESOLUTION = 4
_TO_PLAIN = bytes(ord(chr(code).lower()) if chr(code).isalnum() else 32 for code in range(128)).ljust(256)
_WORD = re.compile(r"[^\W_]+")
_ID_PIECE = re.compile(r"[A-Z]++[a-z]*+|[a-z]++|\d++")

_BRACKET_OPEN = re.compile(r"[\[(【][\w /|,-]{0,20}$")
_BRACKET_CLOSE = re.compile(r"[\w /|,-]{0,20}[\])】]")
_STATUS = re.compile(
    r"\b(?:status|state|resolution|verdict|outcome|decision|update|edit|marked(?: as)?|closed as"
    r"|(?:ticket|issue|(?:this|pull) request|pr|case) (?:is|was|has been)(?: now)?)\W{1,4}$",
    re.I,
)
_TECHNICAL = re.compile(
    r"(?:\b(?:connection|socket|stream|file|channel|pipe|session|port|lock|memory|host|name|dependency|task"
    r"|not|never|already|cannot be|to be|when|until|once)\b[\w ]{0,12} |\w[._/-]|[_$])$",
    re.I,
)


class Leak(Result):
    case: str
    term: str
    where: Where
    suspicion: int
    """From 1, a word in ordinary use, to 10, a status tag in a title."""
    why: str
    excerpt: str
    justified: bool


def unjustified(
    dataset: Dataset,
    cases: Sequence[Case],
    truths: Mapping[str, Truth],
    *,
    outcome_words: Collection[str] = (),
    justified: Collection[tuple[str, str]] = (),
) -> int:
    """How many leaks in these cases, such as a panel's, nobody has justified. `truths` is the dataset's."""
    excused = _folded(justified)
    found = _scan(dataset, cases, truths, outcome_words)
    return sum(not _is_excused(case, term, excused) for case, term, _ in found)


def find_leaks(
    dataset: Dataset,
    cases: Sequence[Case],
    truths: Mapping[str, Truth],
    outcome_words: Collection[str],
    justified: Collection[tuple[str, str]],
) -> tuple[Leak, ...]:
    """The most suspicious first, and the justified last. Nothing in them tells a holdout case's truth."""
    excused = _folded(justified)
    leaks = []
    for case, term, where in _scan(dataset, cases, truths, outcome_words):
        truth = truths[case.id]
        suspicion, why, excerpt = _weigh(case, term, where, truth)
        if case.split == "holdout":
            if not TASKS[dataset.task].labelled and _own_resolution(case, _plain(case.input), truth):
                excerpt = _WITHHELD
        elif TASKS[dataset.task].labelled and label_key(term) in map(label_key, truth.answers):
            suspicion, why = min(suspicion + 2, 10), f"{why}, and its own label"
        leaks.append(Leak(case.id, term, where, suspicion, why, excerpt, _is_excused(case, term, excused)))
    return tuple(sorted(leaks, key=lambda leak: (leak.justified, -leak.suspicion)))


def _folded(justified: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
    return {(case, term.casefold()) for case, term in justified}


def _is_excused(case: Case, term: str, excused: Collection[tuple[str, str]]) -> bool:
    return (case.id, term) in excused or (EVERY_CASE, term) in excused


def _plain(text: str) -> bytes:
    """Lower-case ASCII letters and digits, with a space for all else: the quickest form to search."""
    return b" %b " % text.encode("ascii", "replace").translate(_TO_PLAIN)


def _single_spaced(plain: bytes) -> bytes:
    return b" ".join(plain.split())


class _Terms:
    """The outcome words as one pattern. Those beyond ASCII are looked for as they are."""

    def __init__(self, terms: Iterable[str]) -> None:
        folded = dict.fromkeys(term.casefold().strip() for term in terms)
        self._foreign = [term for term in folded if not term.isascii()]
        self._spelled = {_single_spaced(_plain(term)): term for term in folded if term.isascii()}
        # Grouped by first letter, so many labels cost little more than a few. The longest goes first.
        branches = (
            b"%b(?:%b)" % (first, b"|".join(phrase[1:].replace(b" ", b" ++") for phrase in phrases))
            for first, phrases in groupby(sorted(self._spelled, reverse=True), lambda phrase: phrase[:1])
            if first
        )
        self._pattern = re.compile(b" (%b)(?= )" % (b"|".join(branches) or b"(?!)"))

    def found_in(self, text: str, plain: bytes) -> list[str]:
        found = self._pattern.findall(plain)
        if found:
            found = list(dict.fromkeys(self._spelled[_single_spaced(phrase)] for phrase in found))
        if self._foreign and not text.isascii():
            found += filter(text.casefold().__contains__, self._foreign)
        return found


def _telling_labels(dataset: Dataset, truths: Mapping[str, Truth]) -> list[str]:
    """The dataset's labels, apart from those like "no" and "1", which any text may hold."""
    labels = (
        {label for truth in truths.values() for label in truth.answers}
        if TASKS[dataset.task].labelled
        else ()
    )
    return sorted(
        label
        for label in labels
        if (len(label) > 2 or not label.isascii()) and not label.isdigit() and label.lower() not in STOP_WORDS
    )


def _scan(
    dataset: Dataset, cases: Sequence[Case], truths: Mapping[str, Truth], outcome_words: Collection[str]
) -> Iterator[tuple[Case, str, Where]]:
    """Each (case, term) once."""
    usual = () if TASKS[dataset.task].ranked else OUTCOME_WORDS  # A query is never closed or solved.
    terms = _Terms([*_telling_labels(dataset, truths), *outcome_words, *usual])
    ids_tell = bool(_in_id(terms, " ".join(case.id for case in cases)))
    for case in cases:
        plain = _plain(case.input)
        in_input = terms.found_in(case.input, plain)
        if not TASKS[dataset.task].labelled and _own_resolution(case, plain, truths[case.id]):
            in_input = list(dict.fromkeys([OWN_RESOLUTION, *in_input]))
        for term in in_input:
            yield case, term, "input"
        for term in _in_id(terms, case.id) if ids_tell else ():
            if term not in in_input:
                yield case, term, "id"


def _in_id(terms: _Terms, id: str) -> list[str]:
    return terms.found_in(id, _plain(" ".join(_ID_PIECE.findall(id))))


def _own_resolution(case: Case, plain: bytes, truth: Truth) -> str | None:
    """The answer or path that the input holds word for word. Its own opening is an echo, not a leak."""
    for answer in truth.answers or _paths(truth):
        if not _SHORTEST_RESOLUTION <= len(answer) < len(case.input):
            continue
        if not answer.isascii():
            if case.input.casefold().find(answer.casefold()) > 0:
                return answer
        elif (ending := _plain(answer[-_EXCERPT:]).split()) and all(map(plain.__contains__, ending)):
            whole, said = (b" %b " % _single_spaced(text) for text in (plain, _plain(answer)))
            if whole.find(said) > 0:
                return answer
    return None


def _paths(truth: Truth) -> list[str]:
    return [target.path for target in truth.relevant if not target.path.isdigit()]


def _weigh(case: Case, term: str, where: Where, truth: Truth) -> tuple[int, str, str]:
    """How suspicious a leak is, why, and the text around it."""
    if where == "id":
        return 5, "in the id, which strategies do not see but their authors may", case.id
    resolution = _own_resolution(case, _plain(case.input), truth) if term == OWN_RESOLUTION else None
    pattern = r"[\W_]{1,80}".join(_WORD.findall(resolution or term)[:12])
    matches = re.finditer(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", case.input, re.I)
    title_end = len(case.input.partition("\n")[0])
    uses = [(*_weigh_use(match, title_end), _excerpt(match)) for match in islice(matches, _USES_WEIGHED)]
    suspicion, why, excerpt = max(uses, key=lambda use: use[0], default=(2, "an outcome word", ""))
    if not resolution:
        return suspicion, why, excerpt
    if truth.quality == "echo" and _opens_message(case, resolution):
        return 3, "its truth copies the first message", excerpt
    return 7, "the input holds its own resolution", excerpt


def _opens_message(case: Case, resolution: str) -> bool:
    return normalise(case.input.partition("\n")[2]).startswith(normalise(resolution))


def _weigh_use(match: re.Match[str], title_end: int) -> tuple[int, str]:
    before = match.string[max(0, match.start() - _EXCERPT) : match.start()]
    after = match.string[match.end() : match.end() + _EXCERPT]
    in_title, is_shouted = match.start() < title_end, match[0].isupper()
    if _BRACKET_OPEN.search(before) and _BRACKET_CLOSE.match(after) and (in_title or before.endswith("[")):
        return (9 + is_shouted, "a tag in the title") if in_title else (5, "a tag in brackets")
    if _STATUS.search(before) or (match.start() == 0 and after.startswith((":", " -"))):
        return 8, "stated as a status"
    if _TECHNICAL.search(before) or after.startswith(("_", "(")):
        return 1, "probably a technical use"
    if in_title and (is_shouted or match.end() == title_end < len(match.string)):
        return 4 + 2 * is_shouted, "stands out in the title"
    return 2 + is_shouted, "an outcome word"


def _excerpt(match: re.Match[str]) -> str:
    """The match with a few whole words on either side."""
    text, start, end = match.string, match.start() - _EXCERPT, match.end() + _EXCERPT
    before, after = text[max(0, start) : match.start()], text[match.end() : end]
    if start > 0:
        before = f"…{before.split(' ', 1)[-1]}"
    if end < len(text):
        after = f"{after.rsplit(' ', 1)[0]}…"
    return " ".join(f"{before}{match[0]}{after}".split())
