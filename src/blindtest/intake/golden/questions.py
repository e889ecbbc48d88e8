"""The files of a golden set as questions, before anything in them is checked against a corpus."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from blindtest.errors import InputError, some
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.entries import Entry
from blindtest.intake.cases.export_files import ExportFile, with_flags
from blindtest.intake.cases.layout import Layout, cell, present
from blindtest.intake.cases.rows import choice, read_entries
from blindtest.intake.golden.expected_documents import Expected
from blindtest.intake.golden.trec_qrels import Judgments, read_topics, topic_table
from blindtest.records.cases import Scope
from blindtest.search.corpus import documents
from blindtest.tables import Column, Row, Table
from blindtest.tables.decoding import tidy
from blindtest.tables.reading import open_input
from blindtest.tables.table import as_text

_IDS = ("id", "qid", "query_id", "topic", "case")
_QUERIES = ("query", "question", "input", "text", "title")
_EXPECTED = ("expected", "expected_paths", "expected_ids", "relevant", "truth")
_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods")
_SEPARATOR = re.compile(r"[\n|;]")
_SCOPES: dict[str, Scope] = {scope: scope for scope in get_args(Scope)}


@dataclass(frozen=True)
class Question:
    entry: Entry
    """What it has in common with any other case."""
    source: str | None
    scope: Scope
    author: str | None
    expected: Sequence[Expected]


def open_golden(
    paths: Sequence[Path], columns: Columns, judgments: Judgments, notes: list[str]
) -> list[ExportFile]:
    """Each file, and each table in each folder, with its columns settled."""
    if columns.commit:
        raise InputError("A golden set has one version of its corpus. Leave out --commit.")
    if columns.closed:
        raise InputError("A query of a golden set is never closed. Leave out --closed.")
    if columns.preset or columns.comments:
        raise InputError("A golden set is no tracker's export. Leave out --preset and --comments.")
    tables = [_table(name, file, columns, judgments) for path in paths for name, file in _files(path, notes)]
    notes += [note for table in tables for note in table.notes]
    return [_source(table, columns, judgments) for table in tables]


def _files(path: Path, notes: list[str]) -> list[tuple[str, Path]]:
    if not path.is_dir():
        return [(path.name, path)]
    names = [name for name in documents(path) if not Path(name).name.startswith((".", "~$"))]
    tables = [name for name in names if name.lower().endswith(_SUFFIXES)]
    if not tables:
        raise InputError(f"{path}: the folder holds no CSV, JSON or workbook file. Name one that does.")
    if others := sorted(set(names) - set(tables)):
        notes.append(f"{path.name}: passed over {some(others)}, which are not tables.")
    return [(name, path / name) for name in tables]


def _table(name: str, path: Path, columns: Columns, judgments: Judgments) -> Table:
    file = open_input(path, columns.encoding, name)
    if judgments and (topics := read_topics(name, file.text, judgments)):
        return topics
    named = filter(None, (columns.id, *columns.input, columns.truth))
    return file.table(columns.sheet, [*named, *_IDS, *_QUERIES, *_EXPECTED, "anchors"])


def _source(table: Table, columns: Columns, judgments: Judgments) -> ExportFile:
    if not table.rows:
        raise InputError(f"{table.name}: there are no rows to read. Export it again.")
    usual = Layout(table.find(*_IDS), present(table, *_QUERIES)[:1], table.find(*_EXPECTED))
    layout = with_flags(usual, table, columns)
    listed = f"The columns are {some(dict.fromkeys(table.columns), 12)}."
    if judgments and not layout.id:
        raise InputError(
            f"{table.name}: no column holds the topic ids of --qrels. Name it with --id. {listed}"
        )
    if not judgments and not (layout.truth or table.find("anchors", "expect")):
        raise InputError(
            f'{table.name}: there is no column "expected" or "anchors". Name it with --truth, '
            f"or give --qrels. {listed}"
        )
    if layout.truth in layout.input:
        raise InputError(f"{table.name}: one column cannot be both --input and --truth. {listed}")
    return ExportFile(table, layout, None)


def read_questions(
    sources: Sequence[ExportFile], columns: Columns, judgments: Judgments, notes: list[str]
) -> list[Question]:
    """One for each row. Where there are judgments, they say what is expected."""
    entries, questions = iter(read_entries(sources, columns, "retrieval", (), notes) if sources else ()), []
    for each in sources:
        source, scope, author, anchors, file, expect = map(
            each.table.find, ("source", "scope", "author", "anchors", "file", "expect")
        )
        lists = list(dict.fromkeys(filter(None, (each.layout.truth, anchors))))
        for row, entry in zip(each.table.rows, entries, strict=False):
            if judgments:
                expected = judgments.get(entry.id, [])
            else:
                expected = [_expected(value, row) for column in lists for value in _values(column, row)]
                expected += (
                    [Expected(cell(file, row), cell(expect, row))] if expect and cell(file, row) else []
                )
            chosen = choice(scope, row, _SCOPES, "scope") or "federated"
            questions.append(
                Question(entry, cell(source, row) or None, chosen, cell(author, row) or None, expected)
            )
    return questions


def bare_topics(qrels: Path, topics: Sequence[str]) -> ExportFile:
    """The topics of the judgments, as a file of queries that have no text."""
    table = topic_table(qrels.name, "topic", [(place, id, "") for place, id in enumerate(topics, start=1)])
    return ExportFile(table, Layout(table.find("id"), present(table, "query")), None)


def _values(column: Column, row: Row) -> Iterator[Any]:
    """A list in JSON is taken as it is. Text may spell one out, as JSON or pandas does or with separators."""
    is_a_list = isinstance(row.cells, dict) and isinstance(column.raw(row), list)
    for value in column.values(row):
        if is_a_list or not isinstance(value, str):
            yield value
        elif (text := value.strip())[0] + text[-1] in ("[]", "{}"):
            yield from _spelled_out(text, row)
        else:
            yield from filter(str.strip, _SEPARATOR.split(text))


def _spelled_out(text: str, row: Row) -> list[Any]:
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = parse(text)
            return [item for item in items if item not in (None, "")] if isinstance(items, list) else [items]
    raise InputError(f'{row.place}: {some([text])} is not valid JSON. Write a list as ["a.md", "b.md"].')


def _expected(value: object, row: Row) -> Expected:
    path, expect = value, None
    if isinstance(value, dict):
        path, expect = value.get("file", value.get("path")), value.get("expect") or ""
    if not isinstance(path, str | int) or not isinstance(expect, str | int | None):
        raise InputError(
            f"{row.place}: {some([str(value)])} is neither a path nor an anchor. "
            'Write an anchor as {"file": "a.md", "expect": "text on one line"}.'
        )
    return Expected(tidy(as_text(path)), None if expect is None else tidy(str(expect)))
