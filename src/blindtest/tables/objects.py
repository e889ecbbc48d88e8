"""JSON in the shapes that exports take: a list, pages of lists, a wrapped list, or an object a line."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from blindtest.errors import InputError, some, suggest
from blindtest.tables import limits
from blindtest.tables.decoding import tidy
from blindtest.tables.grids import matches
from blindtest.tables.table import Row, Table

# Files joined end to end may each bring a byte-order mark.
_BETWEEN = re.compile(r"(?:[\s,\ufeff]++|(?:#|//)[^\n]*+)*+")
_NEXT_OBJECT = re.compile(r"\}[ \t]*+\n\s*+\{")
"""No JSON value can hold this, so it always parts two."""
_NESTED = (dict, list)
_PAGE_KEYS = ("items", "issues", "tickets", "results", "data", "nodes", "value", "records", "result")
_TOTALS = ("total", "totalSize", "total_count", "totalCount", "count")
_MORE = ("next_page", "nextPageToken", "nextRecordsUrl", "has_more", "hasNextPage", "@odata.nextLink")
_DONE = ("isLast", "done", "end_of_stream")
# pandas and Python write a missing value as NaN.
_CONSTANTS = {"NaN": None, "Infinity": math.inf, "-Infinity": -math.inf}


def read_objects(name: str, text: str, key: str | None, expect: Sequence[str]) -> Table:
    """`key` chooses among several lists in one object."""
    if text.count("\n") >= limits.ROWS and any(islice(_NEXT_OBJECT.finditer(text), limits.ROWS - 1, None)):
        raise limits.too_many_rows(name)
    lines, documents = zip(*islice(read_documents(name, text), limits.ROWS + 1), strict=True)
    kind = dict if isinstance(documents[0], dict) else list
    for line, document in zip(lines, documents, strict=True):
        if not isinstance(document, kind):
            raise InputError(
                f"{name}, line {line}: this is not the same kind of record as the rest. "
                "Give one list of objects, or one object on each line."
            )
    if len(documents) > limits.ROWS:
        raise limits.too_many_rows(name)
    if kind is list:
        return _table(name, _items(name, documents))
    key = _wrapped_list(name, documents, key, expect)
    if key is None:
        counted_in = f"{name}, line"
        return _table(name, [Row(counted_in, *pair) for pair in zip(lines, documents, strict=True)])
    pages = [dict(_lists(document)) for document in documents]
    for line, page in zip(lines, pages, strict=True):
        if key not in page:
            raise InputError(f'{name}, line {line}: this page has no list "{key}". Export the file again.')
    table = _table(name, _items(name, [page[key] for page in pages]), f'{name}: read the list under "{key}".')
    return _with_paging(table, documents[-1], key)


def _with_paging(table: Table, page: dict[str, Any], key: str) -> Table:
    """What the last page says, beside its list, about the other pages."""
    for step in key.split(".")[:-1]:
        page = page.get(step, {})
    for nested in ("meta", "pageInfo"):
        page = page | (page[nested] if isinstance(page.get(nested), dict) else {})
    done = [page[name] for name in _DONE if name in page]
    total = next((page[name] for name in _TOTALS if isinstance(page.get(name), int)), None)
    return replace(table, total=total, has_more=not all(done) if done else any(map(page.get, _MORE)))


def read_documents(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line where it starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_CONSTANTS.get)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
            yield line, _checked(value, 1)
        except json.JSONDecodeError as error:
            raise _not_json(name, error) from None
        except RecursionError:
            raise InputError(
                f"{name}, line {line}: nested deeper than the limit of {limits.NESTING} levels. "
                "Export only the fields that you need."
            ) from None
        except OverflowError:
            raise limits.cell_too_long(f"{name}, line {line}") from None
        except KeyError as error:
            raise InputError(
                f"{name}, line {line}: an object that starts here or below has the key "
                f"{some(error.args)} twice. Keep one."
            ) from None
        except ValueError:
            raise InputError(f"{name}, line {line}: a number is too long. Put it in quotes.") from None


def _not_json(name: str, error: json.JSONDecodeError) -> InputError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not after or error.msg.startswith("Unterminated"):
        fix = "The file seems cut short: export it again"
    elif before.endswith(",") and after[0] in "]}":
        fix = "Remove the comma before the closing bracket"
    else:
        fix = "Mend it there, or export it again"
    problem = error.msg.removesuffix(" at").removesuffix(" starting").lower()
    return InputError(
        f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({problem}). {fix}."
    )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key is refused, where `json` would keep the last value and say nothing."""
    value = dict(pairs)
    if len(value) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return value


def _checked(value: Any, depth: int) -> Any:
    """The value with its text tidied, if it is within the limits."""
    if isinstance(value, str):
        if len(value) > limits.CELL_CHARACTERS:
            raise OverflowError
        return tidy(value)
    if not isinstance(value, _NESTED):
        return value
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, list):
        return [_checked(item, depth + 1) for item in value]
    return {key if key.isascii() else tidy(key): _checked(item, depth + 1) for key, item in value.items()}


def _lists(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Every list of objects in an object, by its dotted name."""
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and (not value or isinstance(value[0], dict)):
            yield prefix + key, value


def _wrapped_list(
    name: str, documents: Sequence[dict[str, Any]], chosen: str | None, expect: Sequence[str]
) -> str | None:
    """The name of the list that holds the rows, or None where the objects are themselves the rows."""
    lists = dict(_lists(documents[0]))
    if chosen is not None:
        if chosen not in lists:
            raise InputError(f'{name}: there is no list "{chosen}" for --sheet. {suggest(chosen, lists)}')
        return chosen
    outermost = [*expect, *(path.partition(".")[0] for path in expect)]
    outside = matches(documents[0], outermost)
    inside = {key: matches(items[0], outermost) for key, items in lists.items() if items}
    most = max(inside.values(), default=0)
    best = [key for key in inside if inside[key] == most]
    pages = [key for key in best if key.rpartition(".")[2] in _PAGE_KEYS]
    if len(documents) > 1 or name.lower().endswith((".jsonl", ".ndjson")):
        is_record = outside or "id" in documents[0]
        return pages[0] if pages and not is_record else None
    if not best or outside > most:
        return None
    if len(pages or best) > 1:
        raise InputError(f"{name}: there are several lists: {some(best)}. Choose one with --sheet.")
    return (pages or best)[0]


def _items(name: str, pages: Sequence[list[Any]]) -> list[Row]:
    items = [item for page in pages for item in page]
    if all(isinstance(item, list) for item in items):  # as `gh api --paginate --slurp` writes
        items = [item for page in items for item in page]
    elif not any(isinstance(item, dict | list) for item in items):
        items = [{"value": item} for item in items]
    counted_in = f"{name}, item"
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise InputError(
                f"{counted_in} {number}: this is not an object, so it has no columns. "
                'Give a list such as [{"id": …}, {"id": …}].'
            )
    return [Row(counted_in, number, item) for number, item in enumerate(items, 1)]


def _table(name: str, rows: list[Row], *notes: str) -> Table:
    if len(rows) > limits.ROWS:
        raise limits.too_many_rows(name)
    rows = [row for row in rows if row.cells]
    if not rows:
        raise InputError(f"{name}: the file holds no records. Export it again.")
    return Table(name, tuple(dict.fromkeys(key for row in rows for key in row.cells)), rows, notes)
