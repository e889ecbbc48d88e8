"""The backtest of a judgment stage: its report, its errors, and the fork that learns from them."""

from collections.abc import Iterator, Sequence

from blindtest.report.terminal.document import Block, Bullets, Heading, Table, shorten, with_details
from blindtest.report.terminal.matrices import confusions, matrix_blocks, more_in_json, score_sentence
from blindtest.report.terminal.runs import rate_blocks, rate_table, title_blocks
from blindtest.scoring.wording import NOTHING, listed, percent, with_span
from blindtest.studies.results.details import RunDetails
from blindtest.studies.verdicts.amend import AmendedStrategy
from blindtest.studies.verdicts.backtest_report import (
    BacktestReport,
    CohortSummary,
    ProposedAmendment,
)
from blindtest.studies.verdicts.confidence import ConfidenceCalibration
from blindtest.studies.verdicts.triage import BUCKET_NAMES, Mistake, TriageResult
from blindtest.text.plurals import count

_CASES_SHOWN = 15
_CONFUSIONS_SHOWN = 3
_TO_TRIAGE, _TO_TRIAGE_IN_DETAIL = 10, 50
_LABELS_NAMED = 8


def backtest_summary_blocks(details: RunDetails, report: BacktestReport) -> Iterator[Block]:
    """The score, the commonest mistakes, and what stands against the score."""
    card = details.card
    yield from title_blocks(details)
    yield score_sentence(report.raw)
    if report.adjusted:
        adjusted = with_span(report.adjusted.matrix.score, report.adjusted.matrix.score_interval)
        yield f"Adjusted by triage: {adjusted}. Only errors were questioned, so this favours the strategy."
    yield rate_table(card)
    if not report.raw.multi_label:
        yield Table(
            ["Commonest errors: truth", "Answer", "Cases"], confusions(report.raw)[:_CONFUSIONS_SHOWN]
        )
    yield Bullets([f"Blinding: {card.blinding}.", *card.caveats, *report.limits])
    yield with_details("the confusion matrix", "each label", "the errors", "the rest of the backtest report")


def backtest_blocks(details: RunDetails, report: BacktestReport) -> Iterator[Block]:
    run = details.card.run
    yield from title_blocks(details)
    yield Heading("Cohort and label caveats")
    yield _makeup(report.cohort)
    yield Bullets([f"Blinding: {details.card.blinding}.", *report.cohort.caveats])
    yield Heading("Raw confusion matrix")
    yield from matrix_blocks(report.raw)
    yield from rate_blocks(details.card)
    yield Heading("Adjusted confusion matrix")
    if report.adjusted:
        yield "It rests on these assumptions:"
        yield Bullets(report.adjusted.assumptions)
        yield from matrix_blocks(report.adjusted.matrix, against=report.raw)
    else:
        yield "No error has been triaged, so the raw score stands."
    yield Heading("Errors by bucket")
    yield from _error_blocks(report.errors, _CASES_SHOWN)
    if any(mistake.bucket is None for mistake in report.errors.errors):
        yield f"To confirm buckets: blindtest triage {run}"
    yield Heading("Amendments")
    yield from _lesson_blocks(run, report.amendments)
    yield Heading("Borderline cases")
    yield from _borderline_blocks(report)
    if report.calibration:
        yield Heading("Calibration")
        yield from _calibration_blocks(report.calibration)
    yield Heading("Limits of this result")
    yield Bullets(report.limits)


def triage_blocks(errors: TriageResult, *, details: bool) -> Iterator[Block]:
    yield Heading(f"Errors of {errors.run}")
    yield from _error_blocks(errors, _TO_TRIAGE_IN_DETAIL if details else _TO_TRIAGE)
    if errors.untriaged:
        yield "A proposal counts for nothing until a person confirms it:"
        yield Bullets(
            [
                f"To read a case: blindtest show {errors.run} CASE",
                f"To confirm: blindtest triage {errors.run} CASE era|weak-truth|miss "
                "--note TEXT [--amendment TEXT] [--live-gap]",
            ]
        )
    waiting = sum(mistake.bucket is None for mistake in errors.errors)
    if not details and max(waiting, len(errors.errors) - waiting) > _TO_TRIAGE:
        yield with_details("more errors")


def confirmed_blocks(mistake: Mistake) -> Iterator[Block]:
    yield f"Recorded {mistake.case}: {_bucket(mistake)}."
    if mistake.bucket != mistake.proposed:
        yield f"The proposal was {BUCKET_NAMES[mistake.proposed]}: {mistake.because}."
    if mistake.bucket == "era" and mistake.amendment and not mistake.live_gap:
        yield "Its amendment is used only once the case is confirmed again, with --live-gap."


def amended_blocks(amended: AmendedStrategy) -> Iterator[Block]:
    yield (
        f"Forked {amended.forked_from} to {amended.strategy}, and added "
        f"{count(len(amended.amendments), 'amendment')} to {amended.prompt}:"
    )
    yield Bullets(amended.amendments)
    yield from amended.notes
    yield (
        f"The fork has learned from {count(len(amended.cases), 'case')}, and a run that has any is marked "
        f"in-sample. Test it on others: blindtest run {amended.strategy} --panel PANEL"
    )


def _makeup(cohort: CohortSummary) -> str:
    splits = ", ".join(f"{n:,} {split}" for split, n in sorted(cohort.splits.items()))
    dates = f", from {cohort.dates[0]} to {cohort.dates[1]}" if cohort.dates else ""
    drawn = f" Drawn as: {cohort.drawn.rstrip('.')}." if cohort.drawn else ""
    labels = [f"{shorten(label, 40)} ({n:,})" for label, n in cohort.labels.items()]
    named = f" {count(len(labels), 'label')}: {listed(labels, _LABELS_NAMED)}." if labels else ""
    return f'Panel "{cohort.panel}" has {count(cohort.n, "case")} ({splits}){dates}.{drawn}{named}'


def _error_blocks(errors: TriageResult, limit: int) -> Iterator[Block]:
    if not errors.total:
        yield "There are no errors."
        return
    waiting = [mistake for mistake in errors.errors if mistake.bucket is None]
    counts = [
        [name, f"{errors.confirmed[bucket]:,}", f"{sum(m.proposed == bucket for m in waiting):,}"]
        for bucket, name in BUCKET_NAMES.items()
    ]
    yield f"{count(errors.total, 'error')}, {errors.untriaged:,} not yet triaged. {_closed(errors.closed)}"
    yield Table(["Bucket", "Confirmed", "Proposed"], counts)
    done = [mistake for bucket in BUCKET_NAMES for mistake in errors.errors if mistake.bucket == bucket]
    rows = [[*_cells(m), _bucket(m), shorten(m.note, 120)] for m in done[:limit]]
    yield Table(["Case", "Answer", "Truth", "Confirmed", "Note"], rows)
    yield more_in_json(len(done) - limit)
    # Most errors are proposed as misses, for want of any other sign. Those with a sign must not be cut off.
    waiting.sort(key=lambda mistake: list(BUCKET_NAMES).index(mistake.proposed))
    rows = [[*_cells(m), BUCKET_NAMES[m.proposed], m.because] for m in waiting[:limit]]
    yield Table(["Case", "Answer", "Truth", "Proposed", "Because"], rows)
    yield more_in_json(len(waiting) - limit)


def _cells(mistake: Mistake) -> list[str]:
    return [mistake.case, shorten(mistake.answer, 32) or NOTHING, shorten(" | ".join(mistake.truth), 32)]


def _bucket(mistake: Mistake) -> str:
    return BUCKET_NAMES[mistake.bucket or mistake.proposed] + (", a live gap" if mistake.live_gap else "")


def _closed(cases: int) -> str:
    if not cases:
        return ""
    return f"Not listed: {count(cases, 'holdout case')}. --holdout opens the holdout, and counts as a look."


def _lesson_blocks(run: str, lessons: Sequence[ProposedAmendment]) -> Iterator[Block]:
    if not lessons:
        yield "None: they come from confirmed misses and live gaps."
    yield Bullets(
        [
            f"{lesson.text} (from {listed(lesson.cases)}; "
            f"{f'added to {listed(lesson.forks)}' if lesson.forks else 'not yet added'})"
            for lesson in lessons
        ]
    )
    if not all(lesson.forks for lesson in lessons):
        yield f"To fork the strategy with them: blindtest amend {run}"


def _calibration_blocks(found: ConfidenceCalibration) -> Iterator[Block]:
    yield (
        f"Over {count(found.n, 'confidence')}, the mean is {percent(found.confidence)} and "
        f"{percent(found.accuracy)} came true. Expected calibration error {found.expected_error:.3f}, "
        f"Brier score {found.brier:.3f}; 0 is best for both."
    )
    rows = [
        [
            f"{each.low:.1f} to {each.high:.1f}",
            f"{each.n:,}",
            percent(each.confidence),
            with_span(each.accuracy, each.accuracy_interval),
        ]
        for each in found.bins
    ]
    yield Table(["Confidence", "n", "Mean", "Came true (95%)"], rows)


def _borderline_blocks(report: BacktestReport) -> Iterator[Block]:
    total = len(report.borderline) + report.borderline_closed
    yield (
        f"{count(total, 'case')} for a person to look at: flagged by the strategy, or nearly decided "
        f"the other way. {_closed(report.borderline_closed)}"
    )
    rows = [
        [
            case.case,
            shorten(case.answer, 32) or NOTHING,
            shorten(" | ".join(case.truth), 32),
            NOTHING if case.confidence is None else f"{case.confidence:.2f}",
            shorten(case.because, 80),
            shorten(case.opening, 50),
        ]
        for case in report.borderline[:_CASES_SHOWN]
    ]
    yield Table(["Case", "Answer", "Truth", "Confidence", "Because", "Input"], rows)
    yield more_in_json(len(report.borderline) - _CASES_SHOWN)
