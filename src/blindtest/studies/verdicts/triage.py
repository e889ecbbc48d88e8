"""Why each error happened. The tool proposes a bucket, and only what a person confirms is recorded."""

from collections.abc import Sequence

from blindtest.backtest.board import record_event
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.results import CaseResult
from blindtest.backtest.score import cached_scores
from blindtest.errors import InputError, suggest
from blindtest.intake.masking.configured import typed_text_masker
from blindtest.ledger.folders import load_folder
from blindtest.ledger.layout import RunName
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer
from blindtest.records.base import Result
from blindtest.records.cases import Split
from blindtest.records.decisions import Bucket, Triage
from blindtest.scoring.evidence import Evidence
from blindtest.studies.holdout.looks import open_cases
from blindtest.studies.verdicts.eras import DatedRule, Eras
from blindtest.studies.verdicts.verdict_run import load_verdicts
from blindtest.text.labels import label_key

BUCKET_NAMES: dict[Bucket, str] = {"era": "era artifact", "weak-truth": "weak truth", "miss": "genuine miss"}
OPENING = 200
"""The characters of an input that a list of cases carries."""

_SPELLINGS: dict[str, Bucket] = {
    **dict.fromkeys(("era", "eraartifact", "eraartefact", "artifact", "artefact"), "era"),
    **dict.fromkeys(("weak", "weaktruth", "weaklabel", "weakgroundtruth"), "weak-truth"),
    **dict.fromkeys(("miss", "genuine", "genuinemiss"), "miss"),
}


class Mistake(Result):
    """One error, with the tool's proposal and what a person made of it."""

    case: str
    split: Split
    date: str | None
    opening: str
    """The start of the input."""
    answer: str
    truth: tuple[str, ...]
    proposed: Bucket
    because: str
    bucket: Bucket | None
    """Null until a person confirms one."""
    note: str
    who: str
    amendment: str
    live_gap: bool


class TriageResult(Result):
    """A run's errors. The counts cover all of them, and the list only those that may be seen."""

    run: str
    total: int
    confirmed: dict[Bucket, int]
    untriaged: int
    closed: int
    """Errors on holdout cases, which are not listed."""
    errors: tuple[Mistake, ...]


def list_errors(store: Store, run: str, *, holdout: bool = False) -> TriageResult:
    """The errors with a proposal for each. Nothing is recorded, but for the look that `holdout` is."""
    evidence, rows = load_verdicts(EvidenceLoader(store), run)
    if holdout:
        open_cases(store, evidence, [row.case for row in rows if is_error(row)], holdout=True)
    return sort_errors(store, evidence, rows, opened=holdout)


def confirm(
    store: Store,
    run: str,
    case: str,
    bucket: str | None,
    note: str,
    *,
    amendment: str = "",
    live_gap: bool = False,
    holdout: bool = False,
    who: str = "",
) -> Mistake:
    """Record a person's bucket for one error, by default the proposed one. It supersedes an earlier one."""
    with store.transaction():
        evidence, rows = load_verdicts(EvidenceLoader(store), run)
        row, run = rows[evidence.position(case)], evidence.run.id
        masked = typed_text_masker(store, evidence.dataset.id)
        note, amendment = masked(note.strip()), masked(amendment.strip())
        proposed, _ = _propose(row, _cited_rules(store, evidence, [row]).get(case))
        chosen = proposed if bucket is None else read_bucket(bucket)
        _check_finding(chosen, note, amendment, live_gap)
        _check_case(row, chosen)
        open_cases(store, evidence, [case], holdout=holdout)
        earlier = [id for id, event in store.live(Triage).items() if (event.run, event.case) == (run, case)]
        event = Triage(run, case, chosen, amendment, live_gap, who=who, why=note, supersedes=(*earlier,))
        record_event(store, event)
        return sort_errors(store, evidence, [row], opened=True).errors[0]


def read_bucket(text: str) -> Bucket:
    if (bucket := _SPELLINGS.get(label_key(text))) is None:
        raise InputError(f'"{text}" is not a bucket. {suggest(text, BUCKET_NAMES)}')
    return bucket


def is_error(row: CaseResult) -> bool:
    return row.grade in ("wrong", "partial")


def confirmed(store: Store, run: str, rows: Sequence[CaseResult]) -> dict[str, Triage]:
    """The newest triage of each case that is still an error, in the panel's order.

    One from another run of the strategy counts where the case has the same answer and the same truth.
    """
    prefix = f"{RunName.parse(run).strategy}__"
    events = [event for event in store.live(Triage).values() if event.run.startswith(prefix)]
    if elsewhere := sorted({event.run for event in events} - {run}):
        cases = {event.case for event in events}
        subjects = {
            one.card.run: {case: one.subject(at) for at, case in enumerate(one.cases) if case in cases}
            for one in cached_scores(store, [run, *elsewhere])
        }
        events = [e for e in events if subjects[e.run].get(e.case) == subjects[run].get(e.case)]
    newest = {event.case: event for event in sorted(events, key=lambda one: (one.when, one.run == run))}
    return {row.case: newest[row.case] for row in rows if row.case in newest and is_error(row)}


def sort_errors(
    store: Store, evidence: Evidence, rows: Sequence[CaseResult], *, opened: bool
) -> TriageResult:
    """With `opened`, holdout errors are listed too, and the caller has recorded the look."""
    errors, triaged = [row for row in rows if is_error(row)], confirmed(store, evidence.run.id, rows)
    shown = [row for row in errors if opened or row.split == "dev"]
    rules = _cited_rules(store, evidence, shown)
    buckets = [event.bucket for event in triaged.values()]
    return TriageResult(
        run=evidence.run.id,
        total=len(errors),
        confirmed={bucket: buckets.count(bucket) for bucket in BUCKET_NAMES},
        untriaged=len(errors) - len(triaged),
        closed=len(errors) - len(shown),
        errors=tuple(_mistake(row, rules.get(row.case), triaged.get(row.case)) for row in shown),
    )


def _cited_rules(store: Store, evidence: Evidence, rows: Sequence[CaseResult]) -> dict[str, DatedRule | None]:
    """The newest dated rule that each answer cites. Without the case's own date it would say nothing."""
    dated = {row.case for row in rows if row.date}
    cited = {
        prediction.case: prediction.outcome.cited
        for prediction in evidence.predictions
        if prediction.case in dated and isinstance(prediction.outcome, Answer) and prediction.outcome.cited
    }
    if not cited:
        return {}
    eras = Eras(load_folder(store, "strategy", evidence.attempt.strategy).contents)
    return {case: eras.newest(citations) for case, citations in cited.items()}


def _propose(row: CaseResult, rule: DatedRule | None) -> tuple[Bucket, str]:
    """Weak truth goes before an era artifact, since it claims less for the strategy."""
    if row.error:
        return "miss", f"the strategy failed ({row.error})"
    if row.quality != "strong":
        return "weak-truth", f"the truth is {row.quality}"
    if rule and row.date and row.date < rule.since:
        return "era", f"{rule.name or 'the cited rule'} holds since {rule.since}, the case is of {row.date}"
    return "miss", "strong truth, no newer rule cited"


def _mistake(row: CaseResult, rule: DatedRule | None, triage: Triage | None) -> Mistake:
    proposed, because = _propose(row, rule)
    return Mistake(
        case=row.case,
        split=row.split,
        date=row.date,
        opening=row.input[:OPENING],
        answer=row.answer,
        truth=row.truth,
        proposed=proposed,
        because=because,
        bucket=triage.bucket if triage else None,
        note=triage.why if triage else "",
        who=triage.who if triage else "",
        amendment=triage.amendment if triage else "",
        live_gap=triage.live_gap if triage else False,
    )


def _check_finding(bucket: Bucket, note: str, amendment: str, live_gap: bool) -> None:
    if not note:
        raise InputError("A bucket needs a note. Say with --note why, for whoever reads the ledger later.")
    if live_gap and bucket != "era":
        raise InputError("--live-gap is for an era artifact that would be an error today too. Leave it out.")
    if amendment and bucket == "weak-truth":
        raise InputError(
            "A label that was no real judgment teaches nothing. Leave out --amendment, "
            "or correct the label with `blindtest truth`."
        )


def _check_case(row: CaseResult, bucket: Bucket) -> None:
    if not is_error(row):
        raise InputError(
            f'"{row.case}" is not an error in {row.run}, so it needs no bucket. '
            f"`blindtest triage {row.run}` lists the errors."
        )
    if row.error and bucket != "miss":
        raise InputError(
            f'The strategy failed on "{row.case}" ({row.error}), which no date or label excuses. '
            "Triage it as a miss, or run the strategy --again."
        )
