"""Why a search missed: each expected document is a hit, buried or unreachable."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from blindtest.backtest.board import record_event
from blindtest.backtest.corpora import as_declared
from blindtest.backtest.engines import load_manifest
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.options import Options
from blindtest.backtest.predict import DEFAULT_DEPTH, open_strategy
from blindtest.backtest.results import case_results
from blindtest.errors import InputError, some
from blindtest.judges.ranking import hits_of, ranking_settings, ranks_of
from blindtest.ledger.runs import find_run, retracted_runs
from blindtest.ledger.store import Store
from blindtest.records.answers import Hit
from blindtest.records.base import Result
from blindtest.records.events import Event
from blindtest.records.parity import Misses
from blindtest.scoring.evidence import Evidence
from blindtest.studies.holdout.looks import open_cases
from blindtest.studies.retrieval.expected_documents import ExpectedDocuments, terms
from blindtest.studies.retrieval.phrasing import (
    Breakdown,
    Phrasing,
    break_down,
    identifier_pattern,
    phrasings,
)

DEEP = 200

Bucket = Literal["hit", "buried", "unreachable"]


class Anchor(Result):
    """One thing that a question expects: a line of a document, or a whole document."""

    case: str
    query: str | None
    """Null for a holdout case that stays closed. So are `path` and `line`."""
    path: str | None
    line: int | None
    phrasing: Phrasing
    bucket: Bucket
    rank: int | None
    """Among the served results."""
    deep_rank: int | None
    query_terms: int
    shared_terms: int | None
    """How many of the query's terms the answering chunk holds. Null without the document."""


class MissAnalysis(Result):
    """The three buckets count anchors, while `questions` and `answered` count questions."""

    run: str
    served: int
    depth: int
    questions: int
    """Without those that were erased, which cannot be asked again."""
    answered: int
    """The questions with at least one hit."""
    hit: int
    buried: int
    unreachable: int
    anchors: tuple[Anchor, ...]
    breakdown: Breakdown


def sort_misses(
    store: Store, run: str, options: Options, *, pattern: str | None = None, holdout: bool = False
) -> MissAnalysis:
    """Ask a run's engine again at depth, sort every anchor, and record the counts."""
    loader, regex = EvidenceLoader(store), identifier_pattern(pattern)
    evidence = loader.evidence(find_run(store, run))
    _require_sound(store, evidence)
    served = evidence.attempt.depth or DEFAULT_DEPTH
    if (judge := ranking_settings(evidence.judge)).ignore_identical_ids:
        served = min(served, judge.k)
    deep, documents = _ask_deep(loader, evidence, options)
    _warn_if_shallow(store, deep, served)
    phrasing = phrasings(evidence.cases, regex, documents, store.cache)
    anchors = tuple(_anchors(evidence, deep, served, documents, phrasing))
    counts = _counts(evidence.run.id, served, anchors)
    _record(store, counts)
    if holdout:
        open_cases(store, evidence, {anchor.case for anchor in anchors}, holdout=True)
    closed = set() if holdout else {case.id for case in evidence.cases if case.split == "holdout"}
    return MissAnalysis(
        run=evidence.run.id,
        served=served,
        depth=DEEP,
        questions=sum(bool(case.input) for case in evidence.cases),
        answered=len(_cases(anchors, "hit")),
        hit=counts.hit,
        buried=counts.buried,
        unreachable=counts.unreachable,
        anchors=tuple(
            replace(a, query=None, path=None, line=None) if a.case in closed else a for a in anchors
        ),
        breakdown=break_down(store, evidence, case_results(evidence, store.live(Event)), pattern, documents),
    )


def _require_sound(store: Store, evidence: Evidence) -> None:
    run, attempt = evidence.run.id, evidence.attempt
    again = f"`blindtest run {attempt.strategy} --panel {attempt.panel} --again`"
    if evidence.dataset.task != "retrieval":
        raise InputError(f"{run} is a {evidence.dataset.task} run. `misses` is for retrieval; try `show`.")
    if attempt.blinding == "attested":
        raise InputError(
            f"The results of {run} were submitted, so there is no engine to ask again at depth {DEEP}. "
            "Run the engine as a command, http or python strategy. `show` gives the scores by phrasing."
        )
    if run in retracted_runs(store):
        raise InputError(f"{run} is retracted. Make a new run with {again}.")
    if attempt.errors_as_wrong:
        raise InputError(
            f"{run} counts errors as wrong, and an error is no miss. Make a new run with {again}."
        )


def _ask_deep(
    loader: EvidenceLoader, evidence: Evidence, options: Options
) -> tuple[list[Sequence[Hit]], ExpectedDocuments]:
    store, attempt = loader.store, evidence.attempt
    strategy, panel = load_manifest(store, "strategy", attempt.strategy), loader.panel(attempt.panel)
    versions = (*as_declared(attempt.corpora), *options.corpus_versions)
    options = dataclasses.replace(options, corpus_versions=versions)
    with open_strategy(store, strategy, panel, options, depth=DEEP, components=attempt.components) as opened:
        now = opened.corpora.versions
        if drifted := [name for name in now if now[name] != attempt.corpora.get(name)]:
            raise InputError(
                f"Corpus {some(drifted)} has changed since {evidence.run.id}, so a deep search would be of "
                f"other documents. Restore it, or use `blindtest run {strategy.id} --panel {panel.id}`."
            )
        answers = dataclasses.replace(opened, counts_documents=False).answer()
        deep = [hits_of(prediction.outcome)[:DEEP] for prediction in answers.predictions]
    return deep, ExpectedDocuments(opened.corpora.folders)


def _warn_if_shallow(store: Store, deep: Sequence[Sequence[Hit]], served: int) -> None:
    if (longest := max(map(len, deep))) <= served < DEEP:
        store.note(
            f"Asked for {DEEP} results, the engine gave at most {longest}. If it ignores k, what is buried "
            "will seem unreachable."
        )


def _anchors(
    evidence: Evidence,
    deep: Sequence[Sequence[Hit]],
    served: int,
    documents: ExpectedDocuments,
    phrasing: Mapping[str, Phrasing],
) -> Iterator[Anchor]:
    """A hit is read off the recorded results and never off the deep ones, since fusion depends on depth."""
    judge = ranking_settings(evidence.judge)
    for case, truth, prediction, deeper in zip(
        evidence.cases, evidence.truths, evidence.predictions, deep, strict=True
    ):
        if not case.input:  # It was erased, so nobody was asked.
            continue
        targets, asked = judge.relevant(truth.targets), len(terms(case.input))
        ranks = (
            ranks_of(targets, judge.counted(hits, case.id)) for hits in (hits_of(prediction.outcome), deeper)
        )
        for target, rank, deep_rank in zip(targets, *ranks, strict=True):
            is_hit = rank is not None and rank <= served
            yield Anchor(
                case=case.id,
                query=case.input,
                path=target.path,
                line=target.line,
                phrasing=phrasing[case.id],
                bucket="hit" if is_hit else "buried" if deep_rank else "unreachable",
                rank=rank if is_hit else None,
                deep_rank=deep_rank,
                query_terms=asked,
                shared_terms=documents.shared(case.input, target),
            )


def _counts(run: str, served: int, anchors: Sequence[Anchor]) -> Misses:
    counts = Counter(anchor.bucket for anchor in anchors)
    return Misses(
        run=run,
        served=served,
        depth=DEEP,
        hit=counts["hit"],
        buried=counts["buried"],
        unreachable=counts["unreachable"],
        buried_cases=_cases(anchors, "buried"),
        unreachable_cases=_cases(anchors, "unreachable"),
    )


def _record(store: Store, event: Misses) -> None:
    """The same counts are not recorded twice, and new ones take the place of the old."""
    with store.transaction():
        earlier = {id: old for id, old in store.live(Misses).items() if old.run == event.run}
        if [replace(old, who="", when="", supersedes=()) for old in earlier.values()] != [event]:
            record_event(store, replace(event, supersedes=tuple(earlier)))


def _cases(anchors: Sequence[Anchor], bucket: Bucket) -> tuple[str, ...]:
    return tuple(dict.fromkeys(anchor.case for anchor in anchors if anchor.bucket == bucket))
