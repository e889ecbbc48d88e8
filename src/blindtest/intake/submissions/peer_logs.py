"""The answers in Inspect's logs and promptfoo's JSON output. Their own scores are not read."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from blindtest.errors import InputError, some
from blindtest.intake.submissions.inspect_logs import ARCHIVE, archived_samples, at, solver_usage
from blindtest.records.answers import Usage
from blindtest.tables import Row, Table
from blindtest.tables.objects import read_documents
from blindtest.tables.reading import InputFile
from blindtest.text.plurals import count

_TELLING_KEYS = (('"eval"', '"task"'), ('"promptIdx"',), ('"results"', '"vars"'))
"""A file with none of these sets is no log, and is not parsed twice."""
_UNFINISHED = ("max_tokens", "model_length", "content_filter")
_PROMPTFOO_ERROR = 2
"""Its `failureReason` for an error. A failed assertion is 1, and fills in `error` too."""
_THINKING = re.compile(r"\s*(?:(?:Redacted )?Thinking:\s|<think>)")
_DELIMITED_THINKING = re.compile(
    r"(?s)(?:Thinking: .*?\nSignature: \S*+(?:\n\n|\Z)"
    r"|Redacted Thinking: \S++(?:\n\n|\Z)|<think>.*?</think>\s*+)++"
)
"""Reasoning whose end is marked, as Anthropic's is. Other reasoning ends as any paragraph does."""


class PeerLog(Table):
    """Rows with a `case`, and either an `answer` with what it took or the `error` in its place."""

    def usage(self, row: Row) -> Usage:
        """Raises `ValueError` for a row that failed: an error is not an answer."""
        if error := at(row.cells, "error"):
            raise ValueError(error)
        return msgspec.convert(at(row.cells, "usage") or {}, Usage)


def read_peer_log(
    source: InputFile, id_column: str | None, select: str | None, labelled: bool
) -> PeerLog | None:
    """The log's answers, or None if the file is not a peer's log. `labelled` says that each is a label."""
    name, text = source.name, source.text
    if ARCHIVE.match(source.workbook):
        return _inspect(_table(name, "sample", archived_samples(name, source.workbook)), id_column, select)
    if not source.is_json or not any(all(map(text.__contains__, keys)) for keys in _TELLING_KEYS):
        return None
    documents = [document for _, document in read_documents(name, text)]
    first = documents[0]
    if at(first, "eval", "task") and (at(first, "plan") is not None or at(first, "samples")):
        if len(documents) > 1:
            raise InputError(f"{name}: this holds several of Inspect's logs. Submit them one at a time.")
        return _inspect(_table(name, "sample", at(first, "samples")), id_column, select)
    results = at(first, "results", "results") or at(first, "results") or documents
    if at(results, 0, "promptIdx") is not None or (at(results, 0, "vars") and at(results, 0, "provider")):
        return _promptfoo(_table(name, "result", results), id_column, select, labelled)
    return None


def _inspect(log: Table, id_column: str | None, select: str | None) -> PeerLog:
    ids = _ids(log, [f"metadata.{id_column}", id_column] if id_column else ["metadata.case", "id"])
    rows = _one_of(log, "epochs", select, lambda row: (str(at(row.cells, "epoch")),))
    answers = [_with(row, case=ids(row), **_sample(row.cells)) for row in rows]
    return _log(log.name, "an Inspect log", answers)


def _sample(sample: object) -> dict[str, Any]:
    choice = at(sample, "output", "choices", 0)
    content = at(sample, "output", "completion") or at(choice, "message", "content")
    if at(sample, "error") or at(sample, "output", "error") or content is None:
        return {"error": "the sample ended in an error or gave no output. Run `inspect eval-retry`"}
    if (reason := at(choice, "stop_reason")) in _UNFINISHED:
        return {"error": f"the reply was cut short ({reason}). Run the sample again"}
    if isinstance(content, list):  # reasoning comes as parts of another type
        content = "\n".join(str(at(part, "text")) for part in content if at(part, "type") == "text")
    return {"answer": content, "usage": at(sample, "solver_usage") or solver_usage(sample)}


def _promptfoo(log: Table, id_column: str | None, select: str | None, labelled: bool) -> PeerLog:
    names = [id_column] if id_column else ["case", "id"]
    places = ("vars.", "testCase.vars.", "testCase.metadata.")
    # A result's own `id` is promptfoo's, and never the case's.
    ids = _ids(log, [place + name for name in names for place in places] + ([id_column] if id_column else []))
    repeats = _repeats(log.rows, ids)
    most = max(repeats.values())

    def names_of(row: Row) -> tuple[str, ...]:
        (index, *names), repeat = _prompt_and_provider(row), repeats[row.number]
        number = (index if isinstance(index, int) else 0) * most + repeat
        return tuple(str(name) for name in (number, *names, most > 1 and f"repeat {repeat}") if name)

    rows = _one_of(log, "prompts, providers or repeats", select, names_of)
    answers = [_with(row, case=ids(row), **_result(row.cells, labelled)) for row in rows]
    thought = sum(bool(_THINKING.match(str(at(row.cells, "response", "output")))) for row in rows)
    notes = [f"{log.name}: left out the reasoning before {count(thought, 'answer')}."] if thought else []
    return _log(log.name, "promptfoo's output", answers, *notes)


def _prompt_and_provider(row: Row) -> tuple[object, ...]:
    provider = at(row.cells, "provider", "label") or at(row.cells, "provider", "id")
    return at(row.cells, "promptIdx"), provider, at(row.cells, "prompt", "label")


def _repeats(rows: Sequence[Row], ids: Callable[[Row], str]) -> dict[int, int]:
    """Which run of its test each row is, from 1. `--repeat` runs a test again under the next `testIdx`."""
    runs: Counter[str] = Counter()
    repeats = {}
    for row in sorted(
        rows, key=lambda row: index if isinstance(index := at(row.cells, "testIdx"), int) else 0
    ):
        runs[test := repr((_prompt_and_provider(row), ids(row)))] += 1
        repeats[row.number] = runs[test]
    return repeats


def _without_thinking(output: str, raw: object, labelled: bool) -> str:
    """Raises `ValueError` where the answer cannot be told from the reasoning before it."""
    content = at(raw, "choices", 0, "message", "content")
    if delimited := _DELIMITED_THINKING.match(output):
        answer = output[delimited.end() :]
    elif isinstance(content, str) and output.endswith(f"\n\n{content}"):
        answer = content
    else:
        _, *paragraphs = re.split(r"\n\n+", output)
        if len(paragraphs := [each for each in paragraphs if each.strip()]) > 1 and not labelled:
            raise ValueError(
                "nothing marks where the reasoning ends and the answer starts. "
                "Run it again with `showThinking: false` in the provider's config"
            )
        answer = paragraphs[-1] if paragraphs else ""
    if not answer.strip():
        raise ValueError("the output is reasoning with no answer. Run the test again")
    return answer


def _result(result: object, labelled: bool) -> dict[str, Any]:
    output, milliseconds = at(result, "response", "output"), at(result, "latencyMs")
    if output is None or at(result, "failureReason") == _PROMPTFOO_ERROR or at(result, "response", "error"):
        return {"error": "the test ended in an error or gave no output. Run it again"}
    if (reason := at(result, "response", "finishReason")) in ("length", "content_filter"):
        return {"error": f"the reply was cut short ({reason}). Run the test again"}
    if isinstance(output, str) and _THINKING.match(output):
        try:
            output = _without_thinking(output.lstrip(), at(result, "response", "raw"), labelled)
        except ValueError as error:
            return {"error": str(error)}
    if at(result, "response", "cached"):  # then the model's time and cost were not measured
        return {"answer": output}
    usage = {
        "seconds": milliseconds / 1000 if isinstance(milliseconds, int | float) else None,
        "input_tokens": at(result, "response", "tokenUsage", "prompt"),
        "output_tokens": at(result, "response", "tokenUsage", "completion"),
        "cost": at(result, "response", "cost"),
    }
    return {"answer": output, "usage": usage}


def _one_of(
    log: Table, kinds: str, select: str | None, names_of: Callable[[Row], tuple[str, ...]]
) -> Sequence[Row]:
    """The rows of one pass over the cases. `select` may be any name that only that pass has."""
    passes: dict[tuple[str, ...], list[Row]] = {}
    for row in log.rows:
        passes.setdefault(names_of(row), []).append(row)
    chosen = [rows for names, rows in passes.items() if select is None or select in names]
    if len(chosen) != 1:
        problem = f'"{select}" does not pick one of its {kinds}' if select else f"it holds several {kinds}"
        choices = some(
            (": ".join(names) for names in sorted(passes, key=lambda names: (len(names[0]), names))), 12
        )
        raise InputError(f"{log.name}: {problem}. Give --select the number of one: {choices}.")
    return chosen[0]


def _ids(log: Table, names: list[str]) -> Callable[[Row], str]:
    if column := log.find(*names):
        return column.text
    raise InputError(
        f"{log.name}: found no case ids at {some(names)}. Put each case's id there, or name it with --id."
    )


def _table(name: str, unit: str, entries: object) -> Table:
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise InputError(f"{name}: the log holds no {unit}s. Run it again, and let it log them.")
    rows = [Row(f"{name}, {unit}", number, entry) for number, entry in enumerate(entries, 1)]
    return Table(name, tuple(dict.fromkeys(key for entry in entries for key in entry)), rows)


def _with(row: Row, **cells: Any) -> Row:
    return Row(row.counted_in, row.number, cells)


def _log(name: str, kind: str, rows: list[Row], *notes: str) -> PeerLog:
    return PeerLog(name, ("case", "answer"), rows, (f"{name}: read as {kind}.", *notes))
