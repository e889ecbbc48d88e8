"""One run, and one case of it."""

from collections.abc import Iterator

from msgspec.structs import asdict

from blindtest.records.runs import GRADES
from blindtest.records.scores import Scorecard
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, Verbatim, shorten, with_details
from blindtest.report.terminal.paths import draw_path
from blindtest.report.terminal.transcripts import transcript_blocks
from blindtest.scoring.wording import percent, quality_counts, span, with_span
from blindtest.studies.results.details import CaseDetails, RunDetails
from blindtest.text.plurals import count

_ERRORS_SHOWN, _ERRORS_IN_DETAIL = 5, 15


def run_json(details: RunDetails) -> dict[str, object]:
    """The scorecard, with each case's grade but none of its text."""
    cases = [
        {"case": r.case, "grade": r.grade, "weight": r.weight, "metrics": r.metrics} for r in details.cases
    ]
    by_task = {"backtest": details.backtest, "breakdown": details.breakdown}
    return (
        asdict(details.card)
        | {"retracted": details.retracted, "cases": cases}
        | {key: value for key, value in by_task.items() if value is not None}
    )


def title_blocks(details: RunDetails) -> Iterator[Block]:
    yield Heading(details.card.run)
    if details.retracted:
        yield f"Retracted: {details.retracted}"


def run_blocks(run: RunDetails, *, details: bool) -> Iterator[Block]:
    yield from title_blocks(run)
    yield from scorecard_blocks(run.card)
    yield from _error_blocks(run, details)


def trial_blocks(run: RunDetails, *, details: bool) -> Iterator[Block]:
    yield Heading(f"{run.card.strategy} on {count(run.card.n, 'dev case')}, not recorded")
    yield from scorecard_blocks(run.card)
    yield from _error_blocks(run, details)
    if not details:
        yield with_details(*errors_left_out(run))


def errors_left_out(run: RunDetails) -> Iterator[str]:
    """What a short answer does not say of the errors."""
    if len(run.errors) > (shown := _errors_shown(run)):
        yield "more errors" if shown else "the errors"
    if run.wrong_turns:
        yield "where wrong answers turned"


def _errors_shown(run: RunDetails) -> int:
    """A table of retrieval metrics takes their room."""
    return 0 if run.card.metrics else _ERRORS_SHOWN


def scorecard_blocks(card: Scorecard) -> Iterator[Block]:
    score = with_span(card.raw_accuracy, card.raw_interval)
    yield f"Score {score} on {count(card.n, 'case')}{f', by {card.metric}' if card.metric else ''}."
    grades = ", ".join(f"{getattr(card, grade):,} {grade}" for grade in GRADES)
    yield Bullets(
        [
            f"Grades: {grades}.",
            f"Truth {card.truth}: {quality_counts(card.truth_quality)}.",
            f"Blinding: {card.blinding}.",
            *card.caveats,
        ]
    )
    yield from rate_blocks(card)


def rate_blocks(card: Scorecard) -> Iterator[Block]:
    yield rate_table(card)
    yield Table(["Metric", "Mean"], [[name, f"{value:.4f}"] for name, value in card.metrics.items()])
    yield _efficiency(card)


def rate_table(card: Scorecard) -> Table:
    rates = [
        (card.metric or "Raw accuracy", card.raw_accuracy, card.raw_interval, card.n),
        ("Accuracy on gradable", card.accuracy_on_gradable, card.gradable_interval, card.gradable),
        ("Defensibility", card.defensibility, card.defensibility_interval, card.gradable),
        ("Abstention", card.abstention_rate, card.abstention_interval, card.n),
        *(
            [("Escalation", card.escalation_rate, card.escalation_interval, card.n)]
            if card.escalation_rate
            else []
        ),
    ]
    return Table(
        ["", "Rate", "95% interval", "n"],
        [[name, percent(rate), span(ends), f"{n:,}"] for name, rate, ends, n in rates],
    )


def _error_blocks(run: RunDetails, details: bool) -> Iterator[Block]:
    """Where the strategy went wrong."""
    if shown := run.errors[: _ERRORS_IN_DETAIL if details else _errors_shown(run)]:
        which = "Errors" if run.opened else "Errors on dev cases"
        yield Heading(f"{which} ({len(shown)} of {len(run.errors):,})")
        cells = [
            [shorten(row.case, 40), row.grade, shorten(row.answer, 36), shorten(" | ".join(row.truth), 36)]
            for row in shown
        ]
        yield Table(["Case", "Grade", "Answer", "Truth"], cells)
    if details and (turns := run.wrong_turns):
        yield Heading("Where wrong answers turned")
        cells = [[t.node, shorten(t.question), shorten(t.branch, 30), f"{t.wrong}/{t.passed}"] for t in turns]
        yield Table(["Node", "Question", "Branch", "Wrong/all"], cells)


def case_json(details: CaseDetails) -> dict[str, object]:
    more = {"history": details.history, "transcript": details.transcript, "commit": details.commit}
    return asdict(details.result) | {name: value for name, value in more.items() if value}


def case_blocks(details: CaseDetails) -> Iterator[Block]:
    row, outcome = details.result, details.answer
    yield Heading(f"{row.case} in {row.run}")
    yield Verbatim("Input", row.input)
    yield Verbatim(f"Truth ({row.quality})", "\n".join(row.truth) or "(none)")
    if row.distilled_by:
        yield f"Distilled by {row.distilled_by}{', and revised in review' if row.revised else ''}."
        yield Verbatim("Quotes from the thread", "\n".join(f"“{quote}”" for quote in row.quotes))
    yield Verbatim("Past cases shown", ", ".join(details.history))
    yield Verbatim("Workspace at commit", details.commit or "")
    sure = "" if row.confidence is None else f" (confidence {row.confidence:.2f})"
    yield Verbatim(f"Answer{sure}", row.answer or f"({row.error or row.undecided or 'empty'})")
    yield Verbatim("Justification", row.justification or "")
    if outcome is not None:
        yield Verbatim("Cited", "\n".join(outcome.cited))
        yield Verbatim("Taken from", outcome.component or "")
        yield Verbatim("Decision chain", draw_path(outcome))
    overridden = f", by override (the judge said {row.judge_grade})" if row.overridden else ""
    yield f"Grade: {row.grade}{overridden}. {row.reason}"
    if details.transcript:
        yield from transcript_blocks(details.transcript)


def _efficiency(card: Scorecard) -> str:
    cost, walk = card.efficiency, card.efficiency.navigation
    measured = [
        (cost.compute_seconds, "{:,.3f} s of compute"),
        (cost.tokens, "{:,} tokens"),
        (cost.cost, "cost {:,.4f}"),
        (walk, "{0.charts_opened:,} charts, {0.nodes_visited:,} nodes and {0.decisions_made:,} decisions"),
        (cost.human_follow_seconds, "{:,.0f} s for a person to follow one answer"),
        (cost.size_bytes, "{:,} bytes on disk"),
    ]
    parts = [form.format(value) for value, form in measured if value is not None]
    return f"Efficiency: {'; '.join(parts)}." if parts else ""
