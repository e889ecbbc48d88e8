"""What is decided for the user: each guess is said, and a doubtful one is refused."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from blindtest.errors import InputError, some
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.export_files import ExportFile
from blindtest.intake.cases.layout import present
from blindtest.intake.cases.usual_names import TRUTHS
from blindtest.records.base import Task
from blindtest.tables.cells import FORMULA_ERRORS
from blindtest.tables.table import loosely
from blindtest.text.plurals import count, first_few
from blindtest.text.tokens import words

_MOST_LABELS = 200
_LABEL_WORDS = 4
_LEVELS = re.compile(r" [-–—] |[/>|:,]")
_SAYS_OUTCOME = re.compile(
    r"resolution|solution|clos(?:e|ing|ure)(?:note|code|reason)|cause$|finding|diagnosis"
)
_NOT_TEXT = re.compile(r"date|time|day|hour|sla|id$")


def likely_task(sources: Sequence[ExportFile], notes: list[str]) -> Task:
    task, cause = _task(sources)
    other = "verdict" if task == "diagnosis" else "diagnosis"
    notes.append(f"Took the task to be {task}, since {cause}. Otherwise give --task {other}.")
    return task


def _task(sources: Sequence[ExportFile]) -> tuple[Task, str]:
    counts: Counter[str] = Counter()
    for source in sources:
        if truth := source.layout.truth:
            texts = (text for row in source.table.rows for text in truth.texts(row))
            counts.update(text for text in texts if text not in FORMULA_ERRORS)
        elif (tracker := source.layout.tracker) and (tracker.finding or tracker.comments):
            return "diagnosis", f"the export has {'closing notes' if tracker.finding else 'comments'}"
    if not counts:
        return "verdict", "the export has no comments"
    values = {value.casefold(): value for value in counts}.values()
    if len(values) > min(counts.total() / 2, _MOST_LABELS):
        return "diagnosis", f"{len(values):,} of the {counts.total():,} truths differ"
    if all(map(_is_label, values)):
        return "verdict", f"the truth is {count(len(values), 'repeated label')}"
    if alike := _most_alike(values):
        raise InputError(
            f"{sources[0].table.name}: the truth is {len(values)} repeated texts, some nearly the same: "
            f"{some(alike)}. Give --task verdict if an answer must be exactly one of them, or "
            "--task diagnosis if it may say the same in other words."
        )
    return "diagnosis", f"the truth is sentences, though only {count(len(values), 'different one')}"


def _is_label(text: str) -> bool:
    """A few words, a path of such through a hierarchy, or a name in capitals."""
    parts = text.split()
    if len(parts) <= _LABEL_WORDS:
        return True
    is_name = sum(part[0].isupper() for part in parts) > len(parts) / 2
    is_path = all(len(level.split()) <= _LABEL_WORDS for level in _LEVELS.split(text))
    return (is_name or is_path) and not text.endswith((".", "!", "?"))


def _most_alike(texts: Collection[str]) -> tuple[str, str] | None:
    """Two of which one, as an answer, could pass for the other."""
    terms = {text: set(words(text)) for text in texts}
    pairs = combinations(texts, 2)
    return next(
        (p for p in pairs if len(terms[p[0]] & terms[p[1]]) > 2 * len(terms[p[0]] ^ terms[p[1]])), None
    )


def require_plain_truth(source: ExportFile, columns: Columns) -> None:
    """A category is often set when a case is opened, so it yields to a column that sounds like an outcome."""
    truth = source.layout.truth
    if columns.truth or not truth or loosely(truth.name) != "category":
        return
    names = {name: loosely(name) for name in source.table.columns}
    if rivals := [
        name for name, word in names.items() if _SAYS_OUTCOME.search(word) and not _NOT_TEXT.search(word)
    ]:
        raise InputError(
            f'{source.table.name}: the truth could be "{truth.name}" or {some(rivals)}. Name it with --truth.'
        )


def guess_notes(source: ExportFile, columns: Columns, task: Task) -> Iterator[str]:
    """Where each part was taken from, and a column that the user may have meant."""
    origins = {part: origin.split(" + ") for part, origin in source.mapping(task).items() if part != "preset"}
    chosen = [f"{part} from {first_few(names, ' + ')}" for part, names in origins.items()]
    if source.preset:
        yield f"Read with the {source.preset} preset: {'; '.join(chosen)}."
    elif not (columns.id and columns.input and columns.truth):
        yield f"Took {'; '.join(chosen)}."
    if not columns.truth and not source.table.find("truth"):
        layout, own = source.layout, source.layout.tracker
        used = [*layout.input, *layout.tags, layout.family, layout.truth]
        used += [own.resolution, own.finding] if own else []
        for other in present(source.table, *TRUTHS):
            if other not in used:
                yield f'The column "{other.name}" may be the truth. If so, give --truth "{other.name}".'
    for part in ("split", "family"):
        if not getattr(columns, part) and (unused := source.table.find(part)):
            yield f'The column "{unused.name}" is not used. To use it, give --{part} "{unused.name}".'
