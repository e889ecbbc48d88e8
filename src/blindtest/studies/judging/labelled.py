"""People's labels for `calibrate`: those of a file, or those from `review`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from blindtest.backtest.engines import LoadedManifest
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.intake.submissions.labels import LabelledAnswer
from blindtest.judges.offline import NO_ANSWER, is_blank
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.store import Store
from blindtest.records.base import digest
from blindtest.records.cases import Case
from blindtest.records.checks import Label, Subject
from blindtest.records.runs import Grade, Item, Ruling
from blindtest.studies.judging.recorded import (
    RecordedAnswer,
    graded_answers,
    runs_with_datasets,
    subject_of,
)
from blindtest.text import normalise
from blindtest.text.plurals import count

_NO_TRUTH = Ruling("unverifiable", "There is no truth to hold the answer against.")


@dataclass(frozen=True)
class LabelledItem:
    item: Item
    grade: Grade
    ruling: Ruling | None = None
    """The judge's, where it need not be asked."""
    dataset: str | None = None
    case: Case | None = None
    events: tuple[str, ...] = ()
    """The ids of its labels from `review`."""


def from_file(
    store: Store, labels: Sequence[LabelledAnswer], datasets: Sequence[StoredDataset]
) -> list[LabelledItem]:
    """One label a row. A file about a dataset counts for it, and there each answer counts once."""
    dataset = _dataset_of(store, labels, datasets)
    items = [
        Item(digest(one.input, one.truth, one.answer), one.input, one.truth, "strong", one.answer)
        for one in labels
    ]
    labelled = [
        LabelledItem(item, one.grade, _without_judge(item), dataset)
        for item, one in zip(items, labels, strict=True)
    ]
    return _once_each(store, labelled) if dataset else labelled


def from_review(
    loader: EvidenceLoader, judge: LoadedManifest, datasets: Sequence[StoredDataset]
) -> list[LabelledItem]:
    """People's labels, with the judge's recorded grades. It is asked only about answers that it never saw."""
    store, ids = loader.store, {dataset.id for dataset in datasets}
    given = {id: label for id, label in store.live(Label).items() if label.grade and label.dataset in ids}
    if by_models := sum(label.model for label in given.values()):
        store.note(f"Left out {count(by_models, 'label')} that a model gave. Only people's count.")
    labels = {id: label for id, label in given.items() if not label.model}
    if picked := sum(label.sample is None for label in labels.values()):
        store.note(f"Of the labels, {picked:,} came from the borderline queue, where agreement is harder.")
    answers, rulings = _look_up(loader, judge, {subject_of(loader, label) for label in labels.values()})
    labelled, failed = [], set()
    for id, label in labels.items():
        if label.grade and (answer := answers.get(subject_of(loader, label))):
            item = answer.item
            ruling = rulings.get(item.id) or _without_judge(item)
            if ruling and ruling.by:
                failed.add(item.id)
            elif ruling or not judge.external:
                labelled.append(LabelledItem(item, label.grade, ruling, label.dataset, answer.case, (id,)))
    if failed:
        store.note(f"Left out {count(len(failed), 'answer')} that the judge failed on, and a person graded.")
    return _once_each(store, labelled)


def _without_judge(item: Item) -> Ruling | None:
    if not item.truth and not item.targets:
        return _NO_TRUTH
    return NO_ANSWER if is_blank(item.answer) else None


def _look_up(
    loader: EvidenceLoader, judge: LoadedManifest, wanted: set[Subject]
) -> tuple[dict[Subject, RecordedAnswer], dict[str, Ruling]]:
    """Each labelled answer, and by item id the judge's own ruling on it where a run holds one."""
    datasets, cases = {one.dataset for one in wanted}, {(one.case, one.answer) for one in wanted}
    found = [
        answer
        for run, _, dataset in runs_with_datasets(loader.store)
        if dataset in datasets
        for answer in graded_answers(loader, run)
        if (answer.subject.case, answer.subject.answer) in cases
    ]
    rulings = {one.item.id: one.ruling for one in found if one.graded_by(judge)}
    return {one.subject: one for one in found}, rulings


def _once_each(store: Store, labelled: Sequence[LabelledItem]) -> list[LabelledItem]:
    """One label for each answer: the grade that it got most often, or on a tie the latest of those."""
    by_answer: dict[str, list[LabelledItem]] = defaultdict(list)
    for one in labelled:
        by_answer[one.item.id].append(one)
    if repeats := len(labelled) - len(by_answer):
        store.note(
            f"{count(repeats, 'label is', 'labels are')} on an answer that has another. "
            "Each answer counts once."
        )
    return [
        replace(
            same[-1],
            grade=Counter(one.grade for one in reversed(same)).most_common(1)[0][0],
            events=tuple(id for one in same for id in one.events),
        )
        for same in by_answer.values()
    ]


def _dataset_of(
    store: Store, labels: Sequence[LabelledAnswer], datasets: Sequence[StoredDataset]
) -> str | None:
    """The dataset that has every row's input as a case, with the row's truth in one of its versions."""
    rows = [_case_key(one.input, one.truth) for one in labels]
    matched = {}
    for dataset in datasets:
        cases = {
            _case_key(dataset.cases[id].input, truth.answers)
            for version in dataset.versions
            for id, truth in dataset.truths(version).items()
        }
        matched[dataset.id] = sum(row in cases for row in rows)
        if matched[dataset.id] == len(rows):
            return dataset.id
    if matched:
        nearest = max(matched, key=matched.__getitem__)
        store.note(
            f'These labels do not count as a check on dataset "{nearest}": {len(rows) - matched[nearest]:,} '
            f"of the {len(rows):,} rows do not have the input and truth of one of its cases."
        )
    return None


def _case_key(input: str, truth: Iterable[str]) -> tuple[str, frozenset[str]]:
    return " ".join(input.split()), frozenset(map(normalise, truth))
