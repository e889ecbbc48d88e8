"""A panel's cases with their truth, to train a model on."""

from typing import Any

from blindtest.errors import InputError
from blindtest.ledger.panels import load_panel
from blindtest.ledger.store import Store
from blindtest.records.cases import Case, Dataset
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.studies.holdout.looks import record_look_at_cases
from blindtest.text.label_sets import labels_in
from blindtest.text.plurals import count


def training_cases(store: Store, id: str, version: str | None, *, holdout: bool) -> list[dict[str, Any]]:
    """The dev cases that have a truth. With `holdout` the others too, which is a look for every strategy."""
    panel = load_panel(store, id)
    dataset = panel.dataset
    truths = dataset.truths(dataset.version(version))
    wanted = [case for case in panel.cases if holdout or case.split == "dev"]
    if not wanted:
        raise InputError(
            f'Panel "{id}" is all holdout, which only tests a strategy while nobody learns from it. '
            "To open it all the same, give holdout=True: that is recorded as a look."
        )
    cases = [case for case in wanted if truths[case.id].answers or truths[case.id].targets]
    cases = [case for case in cases if case.id not in dataset.erased]
    if len(cases) < len(panel.cases):
        store.note(f"Left out {count(len(panel.cases) - len(cases), 'case')}: held out, undecided or erased.")
    if opened := sorted(case.id for case in cases if case.split == "holdout"):
        record_look_at_cases(store, dataset, opened, "cases")
        store.note(f"Recorded a look at {count(len(opened), 'holdout case')}. It counts for every strategy.")
    return [_row(case, truths[case.id], dataset.record) for case in cases]


def _row(case: Case, truth: Truth, dataset: Dataset) -> dict[str, Any]:
    outcome: str | list[str]
    if TASKS[dataset.task].ranked:
        outcome = [target.path for target in truth.relevant]
    else:
        outcome = list(labels_in(truth.answers[0])) if dataset.multi_label else truth.answers[0]
    return {
        "id": case.id,
        "input": case.input,
        "fields": case.fields,
        "truth": outcome,
        "quality": truth.quality,
        "split": case.split,
        "family": case.family,
        "tags": list(case.tags),
        "date": case.date,
    }
