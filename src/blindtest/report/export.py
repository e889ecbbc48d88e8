"""Runs, case by case, as CSV or JSON Lines for spreadsheets and notebooks."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec

from blindtest.backtest.results import CaseResult, case_results
from blindtest.records.events import Event
from blindtest.scoring.evidence import Evidence
from blindtest.studies.holdout.disclosure import telling_tags, without_holdout_text
from blindtest.tables.writing import cell

Format = Literal["csv", "jsonl"]

SUFFIXES: dict[Format, tuple[str, ...]] = {"csv": (".csv",), "jsonl": (".jsonl", ".ndjson")}
OPENINGS: dict[Format, re.Pattern[bytes]] = {
    "csv": re.compile(rb"run,strategy,case,split,family,tags,[\w,]+,panel,judge,truth_version\b"),
    "jsonl": re.compile(
        rb'{"run":"[^"]+__[^"]+","strategy":"[^"]+","case":".*?","split":"(dev|holdout)","family":'
    ),
}
"""How every release's exports start."""

_LATER_FIELDS = ("distilled_by", "revised", "quotes", "multi_label", "probabilities")
_COLUMNS = [name for name in CaseResult.__struct_fields__ if name not in _LATER_FIELDS]
"""The first columns, which keep the places that they were released in."""


def render_export(
    runs: Sequence[Evidence], events: dict[str, Event], format: Format, *, holdout: bool
) -> str:
    """One row for each case of each run and repeat. Holdout cases have their text only with `holdout`."""
    rows = _rows(runs, events, holdout)
    if format == "jsonl":
        return "".join(msgspec.json.encode(row).decode() + "\n" for row in rows)
    grades = (graded for run in runs for repeat in run.by_repeat() for graded in repeat.grades)
    return _csv(rows, sorted({name for graded in grades for name in graded.ruling.metrics}))


def _rows(runs: Sequence[Evidence], events: dict[str, Event], holdout: bool) -> Iterator[dict[str, Any]]:
    for run in runs:
        group = {"panel": run.panel.id, "judge": run.run.judge, "truth_version": run.run.truth}
        telling = telling_tags(run)
        for number, repeat in enumerate(run.by_repeat(), 1):
            rows = case_results(repeat, events)
            rows = rows if holdout else without_holdout_text(rows, telling)
            for shown, prediction in zip(rows, repeat.predictions, strict=True):
                row = {column: getattr(shown, column) for column in _COLUMNS} | group
                source = {"repeat": number, "carried_from": prediction.carried_from}
                yield row | source | {"probabilities": shown.probabilities}


def _csv(rows: Iterator[dict[str, Any]], metrics: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for number, row in enumerate(rows):
        measured, chances = row.pop("metrics"), row["probabilities"]
        row["probabilities"] = msgspec.json.encode(chances).decode() if chances else None
        row |= {name: measured.get(name) for name in metrics}
        if number == 0:
            writer.writerow(map(cell, row))
        writer.writerow(map(cell, row.values()))
    return text.getvalue()
