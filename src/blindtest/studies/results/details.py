"""One run in detail, and one case of it: what `show` and `try` find."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from blindtest.backtest.results import CaseResult, case_results
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.store import Store
from blindtest.ledger.transcripts import Transcripts
from blindtest.records.answers import Answer
from blindtest.records.base import Result
from blindtest.records.events import Event
from blindtest.records.scores import Scorecard
from blindtest.records.tasks import TASKS
from blindtest.records.transcripts import Transcript
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.history import retractions
from blindtest.scoring.scorecard import score
from blindtest.studies.holdout.disclosure import telling_tags, without_holdout_text
from blindtest.studies.holdout.looks import open_cases
from blindtest.studies.results.wrong_turns import WrongTurn, wrong_turns
from blindtest.studies.verdicts.backtest_report import BacktestReport, backtest_report
from blindtest.studies.verdicts.borderline import close_calls
from blindtest.studies.verdicts.triage import is_error

if TYPE_CHECKING:
    from blindtest.studies.retrieval.phrasing import Breakdown


class RunDetails(Result):
    """A run's scorecard, with the cases behind it."""

    card: Scorecard
    retracted: str | None
    """The reason."""
    cases: tuple[CaseResult, ...]
    """In the panel's order. A holdout case has its grade and no text."""
    errors: tuple[CaseResult, ...]
    """The wrong and partial answers on dev, and with `opened` on the holdout too, text and all."""
    opened: bool
    """Whether a look at the holdout was asked for."""
    wrong_turns: tuple[WrongTurn, ...]
    backtest: BacktestReport | None = None
    """Of a recorded verdict run."""
    breakdown: Breakdown | None = None
    """Of a recorded retrieval run."""


class CaseDetails(Result):
    """One case of a run, in full."""

    result: CaseResult
    answer: Answer | None
    """All that the strategy replied, or None where it failed."""
    history: tuple[str, ...] = ()
    """The past cases that it was shown, the most similar first."""
    transcript: Transcript | None = None
    """Its calls to a model, if there were any and this machine has them."""
    commit: str | None = None
    """What its workspace was at."""


def trial_details(store: Store, evidence: Evidence) -> RunDetails:
    """The details of answers that were not recorded."""
    events = store.live(Event)
    return _details(store, evidence, score(evidence, events).card, case_results(evidence, events), False)


def run_details(store: Store, evidence: Evidence, *, holdout: bool, pattern: str | None) -> RunDetails:
    """`pattern` tells a retrieval run's identifier-phrased questions from the others."""
    events, task = store.live(Event), TASKS[evidence.dataset.task]
    scored, rows = score(evidence, events), case_results(evidence, events)
    if holdout:
        close = close_calls(store, rows) if task.labelled else {}
        open_cases(store, evidence, [r.case for r in rows if is_error(r) or r.case in close], holdout=True)
    details = _details(store, evidence, scored.card, rows, holdout)
    if task.labelled:
        return replace(details, backtest=backtest_report(store, evidence, scored, rows, opened=holdout))
    if task.free_text:
        return details

    # Only retrieval pays for loading the search index.
    from blindtest.studies.retrieval.phrasing import break_down

    return replace(details, breakdown=break_down(store, evidence, rows, pattern=pattern))


def case_details(store: Store, evidence: Evidence, case: str, *, holdout: bool) -> CaseDetails:
    """A holdout case needs `holdout`, and counts as a look."""
    index = evidence.position(case)
    result, given = case_results(evidence, store.live(Event))[index], evidence.predictions[index]
    open_cases(store, evidence, [case], holdout=holdout)
    answer = given.outcome if isinstance(given.outcome, Answer) else None
    transcript = _transcripts(store, evidence).read(evidence.attempt.strategy, given)
    return CaseDetails(result, answer, given.history, transcript, given.commit)


def dev_transcripts(store: Store, evidence: Evidence) -> Iterator[tuple[str, Transcript]]:
    """Each dev case that has a transcript, with it. They are read one by one, and none is a look."""
    files = _transcripts(store, evidence)
    if not files.exist():
        return
    for case, prediction in zip(evidence.cases, evidence.predictions, strict=True):
        if case.split == "dev" and (transcript := files.read(evidence.attempt.strategy, prediction)):
            yield case.id, transcript


def _transcripts(store: Store, evidence: Evidence) -> Transcripts:
    return Transcripts(store.root, evidence.dataset.id, StoredDataset(store, evidence.dataset.id).erased)


def _details(
    store: Store, evidence: Evidence, card: Scorecard, rows: list[CaseResult], opened: bool
) -> RunDetails:
    visible = [row for row in rows if opened or row.split == "dev"]
    grades = {row.case: row.grade for row in visible}
    answers = {one.case: one.outcome for one in evidence.predictions if one.case in grades}
    return RunDetails(
        card=card,
        retracted=retractions(store.live(Event)).get(evidence.run.id),
        cases=tuple(without_holdout_text(rows, telling_tags(evidence))),
        errors=tuple(filter(is_error, visible)),
        opened=opened,
        wrong_turns=tuple(wrong_turns(answers, grades)),
    )
