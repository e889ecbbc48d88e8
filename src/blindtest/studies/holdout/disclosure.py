"""What may be said of the holdout without a look: its grades, and how often it was looked at."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from blindtest.backtest.results import CaseResult, case_results
from blindtest.records.base import opaque_id
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.looks import Looks
from blindtest.text import words
from blindtest.text.label_sets import labels_in
from blindtest.text.labels import verdict_key
from blindtest.text.plurals import count

_SENTENCE = 5
"""In words."""
_LONGEST_LABEL = 300
"""In characters. A longer truth is prose, and is only searched for a tag."""


def telling_tags(run: Evidence) -> frozenset[str]:
    """The columns whose tag is the truth on some holdout case.

    They are withheld from all of it: a tag that showed only where it was wrong would tell as much.
    """
    columns: set[str] = set()
    for case, truth in zip(run.cases, run.truths, strict=True):
        if case.split == "holdout" and case.tags:
            texts = (*truth.answers, *(target.path for target in truth.targets))
            keys = _keys(texts, run.dataset.multi_label)
            columns.update(_column(tag) for tag in case.tags if verdict_key(_value(tag)) in keys)
    return frozenset(columns)


def withheld_columns(run: Evidence) -> set[str]:
    """The columns of which some holdout case's tag may not be shown."""
    rows = [row for row in case_results(run, {}) if row.split == "holdout"]
    shown = without_holdout_text(rows, telling_tags(run))
    return {_column(tag) for row, one in zip(rows, shown, strict=True) for tag in {*row.tags} - {*one.tags}}


def without_holdout_text(rows: Sequence[CaseResult], telling: Collection[str]) -> list[CaseResult]:
    """Dev rows stay as they are. `telling` comes from `telling_tags`."""
    return [_withheld(row, telling) if row.split == "holdout" else row for row in rows]


def _keys(truths: Sequence[str], multi_label: bool) -> set[str]:
    labels = (label for text in truths for label in (labels_in(text) if multi_label else [text]))
    return {verdict_key(label) for label in labels if len(label) <= _LONGEST_LABEL}


def _column(tag: str) -> str:
    return tag.partition("=")[0] if "=" in tag else ""


def _value(tag: str) -> str:
    return tag.partition("=")[2] or tag


def _withheld(row: CaseResult, telling: Collection[str]) -> CaseResult:
    """One column may have been imported twice, so an id, a family or a tag that repeats the text goes too."""
    return replace(
        row,
        case=opaque_id(row.case) if _names_by_text(row) else row.case,
        family=opaque_id(row.family) if row.family and _family_tells(row.family, row) else row.family,
        tags=tuple(tag for tag in row.tags if _column(tag) not in telling and not _repeats(_value(tag), row)),
        input="",
        truth=(),
        quotes=(),
        answer="",
        probabilities={},
        justification=None,
        chain=(),
        reason="",
    )


def _names_by_text(row: CaseResult) -> bool:
    # One word, such as a ticket's number, may well stand in the input without giving any of it away.
    return _repeats(row.case, row) or (" " in row.case and row.case in row.input)


def _family_tells(family: str, row: CaseResult) -> bool:
    return _repeats(family, row) or verdict_key(family) in _keys(row.truth, row.multi_label)


def _repeats(name: str, row: CaseResult) -> bool:
    """A short name, such as a customer's or a component's, meets the text by chance, and must stay."""
    quoted = any(name in text for text in (row.input, *row.truth, *row.quotes))
    return name == row.input or (quoted and len(words(name)) >= _SENTENCE)


def describe_looks(looks: Looks) -> str:
    if not looks.total:
        return "This strategy's lineage has not looked at the holdout."
    nouns = ("attempt",), ("opening",), ("decision",), ("pack or review", "packs or reviews")
    parts = ", ".join(count(n, *noun) for n, noun in zip(looks, nouns, strict=True) if n)
    return f"This strategy's lineage has had {count(looks.total, 'look')} at the holdout: {parts}."
