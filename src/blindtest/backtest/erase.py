"""Forgetting a case's text: the one change that a recorded file may undergo."""

from collections.abc import Callable
from copy import deepcopy

import msgspec

from blindtest.backtest.board import regenerate
from blindtest.backtest.corrections import require_reason
from blindtest.errors import InputError
from blindtest.intake.masking.configured import typed_text_masker
from blindtest.ledger import git, kinds, layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import dataset_of, panel_ids
from blindtest.ledger.runs import attempt_ids, run_ids
from blindtest.ledger.store import Store, parse
from blindtest.ledger.transcripts import patterns_in_git
from blindtest.ledger.upgrades import Json
from blindtest.records.answers import Attempt, Predictions
from blindtest.records.base import Result, sha256, to_json
from blindtest.records.cases import Cases, Dataset, Panel
from blindtest.records.events import Erasure, Rewrite
from blindtest.records.runs import Grades
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Resolutions

_SHORTEST_TRACE = 20
"""A shorter text, such as a label, would be found all over without saying anything about the case."""


class Erased(Result):
    """What an erasure removed, and what it could not."""

    event: str
    files: tuple[str, ...]
    left_in: tuple[str, ...]
    """Other files of the ledger that quote the case word for word."""
    commits: int
    """How many commits hold an earlier version of the files."""
    transcripts: tuple[str, ...] = ()
    """Git's patterns for the deleted transcripts that its history still holds."""


def erase(store: Store, dataset: str, case: str, reason: str) -> Erased:
    """Remove a case's text from inputs, truths, answers, reasons, transcripts and caches. Its grades stay."""
    reason = typed_text_masker(store, dataset)(reason)
    with store.transaction():
        if merged := _merged_erasures(store, dataset):
            event = store.add_event(Erasure(dataset, case, merged, why=require_reason(reason)))
        stored = StoredDataset(store, dataset)
        truths = [stored.truths(version)[case] for version in stored.versions]
        texts = {
            stored.case(case).input,
            *(answer for truth in truths for answer in truth.answers),
            *(turn.text for truth in truths for turn in truth.thread),
        }
        # All are read before any is written: a changed file cannot be read until the event is there.
        old = {path: store.frozen_bytes(path) for path in holds_text_of(store, dataset, case)}
        new = {path: without_case(store, path, data, case) for path, data in old.items()}
        for path, data in new.items():
            store.write(path, data)
        rewrites = [Rewrite(path, sha256(old[path]), sha256(new[path])) for path in old]
        if rewrites:
            event = store.add_event(Erasure(dataset, case, tuple(rewrites), why=require_reason(reason)))
        elif not merged:
            raise InputError(f'The case "{case}" is already erased.')
        store.purge_after_erasures()
        regenerate(store)
    files = tuple(dict.fromkeys(rewrite.path for rewrite in (*merged, *rewrites)))
    transcripts = tuple(one for one in patterns_in_git(dataset, case) if _commits_with(store, one))
    commits = _commits_with(store, f"datasets/{dataset}", *transcripts)
    return Erased(event, files, _quoting(store, texts), commits, transcripts)


def _commits_with(store: Store, *paths: str) -> int:
    return int(git.ask(store.root, "rev-list", "--all", "--count", "--", *paths) or 0)


def _merged_erasures(store: Store, dataset: str) -> tuple[Rewrite, ...]:
    """The new hashes of files that git has merged from two erasures. The gate checks their content."""
    paths = {one.path for e in store.live(Erasure).values() if e.dataset == dataset for one in e.files}
    rewrites = []
    for path in filter(store.erased_on_two_branches, sorted(paths)):
        frozen, found = store.sealed(path)[path].sha256, sha256(store.bytes_of(path) or b"")
        if not store.erased(path, frozen, found):
            rewrites.append(Rewrite(path, frozen, found))
    return tuple(rewrites)


def holds_text_of(store: Store, dataset: str, case: str) -> list[str]:
    """The recorded files that an erasure of this case would change."""
    attempts = [
        attempt
        for id in panel_ids(store)
        if (panel := store.read(layout.panel(id), Panel)).dataset == dataset
        for attempt in attempt_ids(store, panel=id)
        if case in panel.cases or _shown_with(store, attempt, case)
    ]
    runs = [id for id in run_ids(store) if RunName.parse(id).attempt in attempts]
    paths = [
        *(path for path in store.walk(f"datasets/{dataset}") if kinds.type_of(path) in (Cases, Resolutions)),
        *map(layout.predictions, attempts),
        *(path for id in runs for path in (layout.grades(id), layout.control(id)) if store.exists(path)),
    ]
    return [
        path for path in paths if without_case(store, path, data := store.frozen_bytes(path), case) != data
    ]


def without_case(store: Store, path: str, data: bytes, case: str) -> bytes:
    """A file as it is after an erasure. The gate accepts exactly this change, so it is part of the format.

    It works on the plain JSON, so that a file of an older format stays in that format.
    """
    if (kind := kinds.type_of(path)) not in _TEXT_IN:
        return data
    parse(path, data, kind)
    entries, id_key, remove_text = _TEXT_IN[kind]
    record = msgspec.json.decode(data)
    lists = [record[entries], *record.get("later_repeats", ())]
    removals = _in_other_cases(store, path, case) | {case: remove_text}
    held = [entry for listed in lists for entry in listed if entry[id_key] in removals]
    before = deepcopy(held)
    for entry in held:
        removals[entry[id_key]](entry)
    return data if held == before else msgspec.json.format(msgspec.json.encode(record), indent=2) + b"\n"


def _in_other_cases(store: Store, path: str, case: str) -> dict[str, Callable[[Json], None]]:
    """An answer that had the case in its history may repeat it, in any words. A label or a path cannot."""
    id = path.split("/")[1]
    if path not in (layout.predictions(id), layout.grades(id)):
        return {}
    attempt = id if path == layout.predictions(id) else RunName.parse(id).attempt
    if not (others := _shown_with(store, attempt, case)):
        return {}
    dataset = dataset_of(store, store.read(layout.attempt(attempt), Attempt).panel)
    free_text = TASKS[store.read(layout.dataset(dataset), Dataset).task].free_text
    if attempt == id:
        return dict.fromkeys(others, _from_prediction if free_text else _from_explanation)
    return dict.fromkeys(others, _from_grade) if free_text else {}


def _shown_with(store: Store, attempt: str, case: str) -> set[str]:
    """The cases that had this one in their history."""
    record = store.read(layout.attempt(attempt), Attempt)
    if not (record.history or record.components):
        return set()
    by_repeat = store.read(layout.predictions(attempt), Predictions).by_repeat
    return {one.case for repeat in by_repeat for one in repeat if case in one.history}


def _from_case(case: Json) -> None:
    case["input"] = ""
    _drop(case, "columns", "values", "lengths")


def _from_truth(truth: Json) -> None:
    _drop(truth, "answers", "basis", "thread")
    _drop(truth.get("distilled", {}), "quotes")


def _from_explanation(prediction: Json) -> None:
    _drop(prediction["outcome"], "classification", "cited", "justification", "chain", "probabilities")


def _from_prediction(prediction: Json) -> None:
    _from_explanation(prediction)
    outcome = prediction["outcome"]
    if isinstance(outcome.get("answer"), str):  # A ranked list holds paths, and no text of the case.
        _drop(outcome, "answer")


def _from_grade(graded: Json) -> None:
    _drop(graded["ruling"], "reason")


def _drop(entry: Json, *keys: str) -> None:
    for key in keys:
        entry.pop(key, None)


_TEXT_IN: dict[object, tuple[str, str, Callable[[Json], None]]] = {
    Cases: ("cases", "id", _from_case),
    Resolutions: ("truths", "case", _from_truth),
    Predictions: ("predictions", "case", _from_prediction),
    Grades: ("grades", "case", _from_grade),
}
"""By kind of file: its list of entries, the key that names an entry's case, and what removes its text."""


def _quoting(store: Store, texts: set[str]) -> tuple[str, ...]:
    lines = {
        line.strip() for text in texts for line in text.splitlines() if len(line.strip()) >= _SHORTEST_TRACE
    }
    traces = {form for line in lines for form in (line.encode(), to_json(line)[1:-2])}
    folders = (*layout.RECORDED, *layout.GENERATED, *layout.TRANSCRIPT_FOLDERS)
    paths = (path for folder in folders for path in store.walk(folder))
    return tuple(path for path in paths if (data := store.bytes_of(path)) and any(t in data for t in traces))
