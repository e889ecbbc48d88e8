"""The cases and answers as the page's script reads them (static/cases.js).

They are stored by column, and each text once, since labels, reasons and chains repeat a great deal.
"""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from blindtest.backtest.results import CaseResult
from blindtest.records.events import Override
from blindtest.records.leaderboard import Row
from blindtest.records.runs import GRADES
from blindtest.records.tasks import TASKS
from blindtest.report.html import verdicts
from blindtest.report.html.sections import Section
from blindtest.report.html.trust import QUALITY_MEANINGS
from blindtest.report.html.values import BLOCK, Thread, Value, ValueTable, prose
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.rulings import find_overrides
from blindtest.studies.holdout.disclosure import without_holdout_text
from blindtest.text import printable


def case_data(sections: Sequence[Section]) -> Iterator[tuple[str, object]]:
    """The id and the content of each of the page's data elements."""
    values = ValueTable()
    groups = {section.key: _group(section, values) for section in sections}
    yield "data", {"grades": GRADES, "qualities": QUALITY_MEANINGS, "block": BLOCK, "groups": groups}
    for number, block in enumerate(values.blocks()):
        yield f"values-{number}", block


def _group(section: Section, values: ValueTable) -> dict[str, Any]:
    cases, erased = _readable(section, section.results[0]), section.contents.erased[section.group.dataset]
    task, may_read = TASKS[section.group.task], section.audience.may_read
    order, truths = _order(section, cases), section.runs[0][1].truths
    threads = [(cases[at], truths[at].thread if may_read(cases[at]) else ()) for at in order]
    cases = [case for case, _ in threads]
    columns = values.columns(
        **_fields(cases, "case", "quality", "split", "family", "tags", "date", "distilled_by", "quotes"),
        input=(prose(case.input) for case in cases),
        truth=(
            tuple(prose(text, () if case.distilled_by else thread) for text in case.truth)
            if task.free_text
            else case.truth
            for case, thread in threads
        ),
        thread=(
            Thread(turns, case.quotes) if turns and case.distilled_by else None for case, turns in threads
        ),
        absent=("erased" if case.case in erased else None if may_read(case) else "holdout" for case in cases),
        revised=("revised in review" if case.revised else None for case in cases),
    )
    return {
        "n": len(cases),
        "labelled": task.labelled,
        # A link holds the id itself, which may differ from its printable form.
        "ids": {index: case.case for index, case in enumerate(cases) if printable(case.case) != case.case},
        "columns": columns,
        "runs": [
            _run(section, row, evidence, _readable(section, results), order, values)
            for (row, evidence), results in zip(section.runs, section.results, strict=True)
        ],
    }


def _order(section: Section, cases: Sequence[CaseResult]) -> list[int]:
    """Closed cases come last, by id. In a file sorted by label, their neighbours would tell their truth."""

    def place(at: int) -> tuple[int, str]:
        case = cases[at]
        return (0, "") if section.audience.may_read(case) else (len(case.case), case.case)

    return sorted(range(len(cases)), key=place)


def _fields(rows: Sequence[CaseResult], *names: str) -> dict[str, Iterator[Value]]:
    return {name: map(attrgetter(name), rows) for name in names}


def _readable(section: Section, results: Sequence[CaseResult]) -> Sequence[CaseResult]:
    return results if section.audience.holdout else without_holdout_text(results, section.telling_tags)


def _run(
    section: Section,
    row: Row,
    evidence: Evidence,
    on_panel: Sequence[CaseResult],
    order: Sequence[int],
    values: ValueTable,
) -> dict[str, Any]:
    results = [on_panel[at] for at in order]
    contents, task = section.contents, TASKS[section.group.task]
    closed = [not section.audience.may_read(result) for result in results]
    transcripts = contents.transcripts.get(evidence.run.id, {})
    labels = verdicts.case_labels(results, closed) if task.labelled and not row.supplied else []
    scored = contents.scored[evidence.run.id]
    forward = section.forward_cases.counted(scored) if row.forward else ()
    columns = values.columns(
        **_fields(results, "confidence", "chain", "error", "undecided"),
        answer=(prose(result.answer) if task.free_text else result.answer for result in results),
        justification=(prose(result.justification or "") for result in results),
        # A result's own reason is the override's where there is one, and the page shows both.
        reason=(
            None if closed[index] else evidence.grades[at].ruling.reason for index, at in enumerate(order)
        ),
        weight=(scored.weights[at] for at in order),
        true_labels=(true for true, _ in labels),
        given_labels=(given for _, given in labels),
        bins=(
            verdicts.case_bins(result) if task.labelled and result.case not in evidence.trained_on else ()
            for result in results
        ),
        forward=("forward" if scored.cases[at] in forward else None for at in order),
        transcript=(transcripts.get(result.case) for result in results),
    )
    live = {event for event in contents.events.values() if isinstance(event, Override)}
    overrides = find_overrides(evidence, evidence.grades, contents.history)
    return {
        "id": row.run,
        "name": row.name,
        "rank": row.rank,
        "unranked": None if row.rank else "unranked" if row.retracted is None else "retracted",
        "repeats": row.repeats and row.repeats.n,
        "grades": "".join(str(GRADES.index(result.grade)) for result in results),
        "columns": columns,
        "overrides": {
            index: {
                "judged": results[index].judge_grade,
                "history": _history(overrides[at], live, closed[index]),
            }
            for index, at in enumerate(order)
            if at in overrides and results[index].overridden
        },
    }


def _history(overrides: Sequence[Override], live: set[Override], closed: bool) -> list[dict[str, str]]:
    """Oldest first, and the one that counts last, even when it came in the same second as another."""
    return [
        {"grade": o.grade, "who": printable(o.who), "when": o.when, "why": "" if closed else printable(o.why)}
        for o in sorted(overrides, key=lambda override: override in live)
    ]
