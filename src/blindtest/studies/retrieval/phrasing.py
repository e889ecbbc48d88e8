"""Scores by how questions are phrased and by who wrote them, which shows a golden set that flatters."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache as memoised
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from blindtest.backtest.corpora import locate_corpora
from blindtest.backtest.options import Options
from blindtest.backtest.results import CaseResult
from blindtest.errors import InputError, some
from blindtest.judges.ranking import ranking_settings
from blindtest.ledger.store import Store
from blindtest.records.base import Result
from blindtest.records.cases import Case
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.retrieval import main_metric
from blindtest.search.stack import SourceIndex
from blindtest.search.tokens import Words, identifiers, most_holders
from blindtest.stats.intervals import rate_interval, unpaired_difference
from blindtest.stats.rounding import Interval, rounded
from blindtest.studies.retrieval.expected_documents import ExpectedDocuments, terms

Phrasing = Literal["identifier", "prose"]

_MOST_SETS = 12


class QuestionSet(Result):
    name: str
    n: int
    score: float
    """The mean weight, which is the judge's main metric."""
    interval: Interval
    metrics: dict[str, float]
    shared_words: float | None
    """The mean count of a question's terms in its primary answer. Null without the documents."""
    shared_fraction: float | None
    """The same, as a share of the question's terms."""


class ScoreGap(Result):
    """The score of `first` less that of `second`."""

    first: str
    second: str
    difference: float
    interval: Interval


class QuestionGrouping(Result):
    """One way to divide the questions."""

    sets: tuple[QuestionSet, ...]
    gaps: tuple[ScoreGap, ...]


class Breakdown(Result):
    """It holds no text of any case."""

    phrasing: QuestionGrouping
    author: QuestionGrouping
    """Empty when no question names its author."""
    families: bool
    """Some questions share a family, which these intervals do not allow for."""
    independence: Literal["attested"] = "attested"
    """Who wrote a question, and what they had seen, is the golden set's own word."""
    metric: str | None = None
    """The one that each `score` is the mean of."""


class _Question(NamedTuple):
    row: CaseResult
    author: str | None
    shared: int | None


def identifier_pattern(pattern: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"{some([pattern or ''])} is not a regular expression: {error}.") from None


def phrasings(
    cases: Sequence[Case], pattern: re.Pattern[str] | None, documents: ExpectedDocuments, cache: Path
) -> dict[str, Phrasing]:
    """By case. A question is identifier-phrased when it holds a rare identifier, or else matches `pattern`.

    Where a source's documents are not at hand, what is common among the questions is taken for a name.
    """
    spelled = {case.id: identifiers(case.input) for case in cases}
    askers = Counter(name for names in spelled.values() for name in names)

    @memoised
    def index(source: str) -> SourceIndex:
        return SourceIndex(source, documents.folders[source], cache, methods=["identifiers"], words=Words())

    def has_identifier(case: Case) -> bool:
        if pattern:
            return bool(pattern.search(case.input))
        sources = [source for source in documents.folders if case.source in (None, source)]
        if sources and spelled[case.id]:
            return bool(set.intersection(*(set(index(one).identifiers(case.input)) for one in sources)))
        return any(askers[name] <= most_holders(len(cases)) for name in spelled[case.id])

    return {case.id: "identifier" if has_identifier(case) else "prose" for case in cases}


def break_down(
    store: Store,
    evidence: Evidence,
    rows: Sequence[CaseResult],
    pattern: str | None = None,
    documents: ExpectedDocuments | None = None,
) -> Breakdown:
    """Divide a retrieval run's questions by phrasing and by author. An erased one is in no set."""
    regex, documents = identifier_pattern(pattern), documents or _expected_documents(store, evidence)
    phrasing = phrasings(evidence.cases, regex, documents, store.cache)
    judge = ranking_settings(evidence.judge)
    expected = (judge.relevant(truth.targets) for truth in evidence.truths)
    questions = [
        _Question(row, case.author, documents.shared(case.input, targets[0]) if targets else None)
        for row, case, targets in zip(rows, evidence.cases, expected, strict=True)
        if case.input
    ]
    signed = questions if any(question.author for question in questions) else []
    return Breakdown(
        phrasing=_divide(questions, [phrasing[question.row.case] for question in questions]),
        author=_divide(signed, [question.author or "(no author)" for question in signed]),
        metric=main_metric(evidence.judge),
        families=any(n > 1 for n in Counter(case.family for case in evidence.cases if case.family).values()),
    )


def _expected_documents(store: Store, evidence: Evidence) -> ExpectedDocuments:
    try:
        return ExpectedDocuments(locate_corpora(store, evidence.dataset, Options()).folders)
    except InputError as error:
        store.note(f"Shared words are not counted: {error}")
        return ExpectedDocuments({})


def _divide(questions: Sequence[_Question], names: Sequence[str]) -> QuestionGrouping:
    """Two sets have one gap. Of more, each is held against all the others."""
    largest = {name for name, _ in Counter(names).most_common(_MOST_SETS)}
    sets: dict[str, list[_Question]] = defaultdict(list)
    for name, question in zip(names, questions, strict=True):
        sets[name if name in largest else "(smaller sets)"].append(question)
    weights = {name: [question.row.weight for question in sets[name]] for name in sorted(sets)}
    if len(weights) == 2:
        first, second = weights
        gaps = [ScoreGap(first, second, *unpaired_difference(weights[first], weights[second]))]
    else:
        gaps = [
            ScoreGap(name, "the rest", *unpaired_difference(own, rest))
            for name, own in weights.items()
            if (rest := [weight for other in weights if other != name for weight in weights[other]])
        ]
    return QuestionGrouping(tuple(_describe(name, sets[name]) for name in weights), tuple(gaps))


def _describe(name: str, questions: Sequence[_Question]) -> QuestionSet:
    rows = [question.row for question in questions]
    weights = [row.weight for row in rows]
    metrics = sorted({metric for row in rows for metric in row.metrics})
    counted = [(q.shared, len(terms(q.row.input))) for q in questions if q.shared is not None]
    return QuestionSet(
        name=name,
        n=len(rows),
        score=_mean(weights),
        interval=rate_interval(weights),
        metrics={metric: _mean([row.metrics.get(metric, 0) for row in rows]) for metric in metrics},
        shared_words=_mean([shared for shared, _ in counted]) if counted else None,
        shared_fraction=_mean([shared / (asked or 1) for shared, asked in counted]) if counted else None,
    )


def _mean(values: Sequence[float]) -> float:
    return rounded(fmean(values))
