"""What the user should hear before trusting a result. None of it stops the work."""

from collections.abc import Sequence

from blindtest.backtest.engines import LoadedManifest
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Prediction
from blindtest.records.base import Task
from blindtest.records.events import Justification
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.text.labels import same_label
from blindtest.text.plurals import count, portion

SUSPICIOUS_SHARE = 0.95
"""Of free-text answers. A good classifier gets that many labels right, so there it takes every one."""


def justified_leaks(store: Store, dataset: str) -> set[tuple[str, str]]:
    return {(e.case, e.term) for e in store.live(Justification).values() if e.dataset == dataset}


def warn_of_leaks(store: Store, panel: StoredPanel) -> None:
    from blindtest.intake.audit.leaks import unjustified

    dataset = panel.dataset
    truths = dataset.newest_truths
    words, harmless = store.config.outcome_words, justified_leaks(store, dataset.id)
    if n := unjustified(dataset.record, panel.cases, truths, outcome_words=words, justified=harmless):
        store.note(
            f"{count(n, 'possible leak of the outcome stands', 'possible leaks of the outcome stand')} "
            f'unjustified on panel "{panel.id}". See `blindtest audit {dataset.id}`.'
        )


def warn_of_shared_model(store: Store, strategies: Sequence[LoadedManifest], judge: LoadedManifest) -> None:
    model = judge.settings.model_name()
    for strategy in strategies:
        if model and strategy.settings.model_name() == model:
            store.note(
                f'Warning: {strategy.folder.path} and {judge.folder.path} use the same model, "{model}". '
                "Models favour their own answers, so prefer a judge from another family."
            )


def warn_if_answers_are_truth(
    store: Store, predictions: Sequence[Prediction], truths: Sequence[Truth], task: Task
) -> None:
    pairs = [(p.outcome, truth) for p, truth in zip(predictions, truths, strict=True) if truth.answers]
    same = sum(
        isinstance(given, Answer)
        and isinstance(given.answer, str)
        and any(same_label(given.answer, label) for label in truth.answers)
        for given, truth in pairs
    )
    if pairs and same >= (1 if TASKS[task].labelled else SUSPICIOUS_SHARE) * len(pairs):
        store.note(
            f"Warning: {portion(same, len(pairs), 'answer', 'is', 'are')} simply the truth. If the wrong "
            "column was taken, `blindtest retract` this run and name the right one with --answer."
        )
