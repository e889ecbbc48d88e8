"""Gathering all that a recorded run rests on."""

from collections.abc import Sequence

from blindtest.backtest.catalogue import TRAINED_ON
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.files import Damaged
from blindtest.ledger.folders import lineage, read_manifest
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt, Prediction, Predictions
from blindtest.records.manifests import JudgeManifest, StrategyManifest
from blindtest.records.runs import Graded, Grades, Run
from blindtest.scoring.evidence import Evidence
from blindtest.text.plurals import count


class EvidenceLoader:
    """Loads runs, reading each dataset and panel only once however many runs share it."""

    def __init__(self, store: Store, *known: StoredPanel) -> None:
        self.store = store
        self._panels = {panel.id: panel for panel in known}
        self._datasets: dict[str, StoredDataset] = {panel.dataset.id: panel.dataset for panel in known}

    def dataset(self, id: str) -> StoredDataset:
        if id not in self._datasets:
            self._datasets[id] = StoredDataset(self.store, id)
        return self._datasets[id]

    def panel(self, id: str) -> StoredPanel:
        if id not in self._panels:
            if not self.store.exists(layout.panel(id)):
                raise Damaged(layout.panel(id), "is missing, and an attempt was made on it.")
            self._panels[id] = load_panel(self.store, id, self._datasets)
        return self._panels[id]

    def evidence(self, id: str) -> Evidence:
        store, name = self.store, RunName.parse(id)
        run, attempt = store.read(layout.run(id), Run), store.read(layout.attempt(name.attempt), Attempt)
        for path, found, expected in (
            (layout.run(id), run.id, id),
            (layout.attempt(name.attempt), attempt.id, name.attempt),
        ):
            if found != expected:
                raise Damaged(path, f"describes {found}, which is not its folder's name.")
        panel = self.panel(name.panel)
        predictions = store.read(layout.predictions(name.attempt), Predictions).by_repeat
        _require_one_each(layout.predictions(name.attempt), predictions, panel, attempt.repeats)
        frozen = store.sealed(layout.folder("strategy", name.strategy))
        store.sealed(layout.folder("judge", name.judge))
        grades = self._grades(layout.grades(id), panel, attempt.repeats)
        strategy = read_manifest(store, "strategy", name.strategy, StrategyManifest)
        return Evidence(
            run=run,
            attempt=attempt,
            dataset=panel.dataset.record,
            panel=panel.record,
            cases=panel.cases,
            truths=panel.truths(run.truth),
            predictions=predictions[0],
            grades=grades[0],
            control=self._grades(layout.control(id), panel, 1)[0]
            if layout.control(id) in store.sealed(layout.run(id))
            else None,
            strategy=strategy,
            lineage=lineage(store, name.strategy),
            size_bytes=sum(file.size for file in frozen.values()),
            judge=read_manifest(store, "judge", name.judge, JudgeManifest),
            first_version=panel.dataset.first_version,
            later_repeats=list(zip(predictions[1:], grades[1:], strict=True)),
            trained_on=self._trained_on(strategy, panel),
        )

    def _trained_on(self, strategy: StrategyManifest, panel: StoredPanel) -> frozenset[str]:
        """By id or, if it was trained on another dataset, by input."""
        if not (id := strategy.settings.get(TRAINED_ON)):
            return frozenset()
        if (training := self.panel(id)).dataset.id == panel.dataset.id:
            return frozenset(panel.record.cases).intersection(training.record.cases)
        inputs = {case.input for case in training.cases if case.input}
        return frozenset(case.id for case in panel.cases if case.input in inputs)

    def _grades(self, path: str, panel: StoredPanel, repeats: int) -> Sequence[Sequence[Graded]]:
        grades = self.store.read(path, Grades).by_repeat
        _require_one_each(path, grades, panel, repeats)
        return grades


def _require_one_each(
    path: str, by_repeat: Sequence[Sequence[Prediction | Graded]], panel: StoredPanel, repeats: int
) -> None:
    if len(by_repeat) != repeats:
        raise Damaged(path, f"holds {count(len(by_repeat), 'repeat')}, where there should be {repeats}.")
    if any(tuple([entry.case for entry in entries]) != panel.record.cases for entries in by_repeat):
        raise Damaged(
            path, f'does not hold exactly one entry for each case of panel "{panel.id}", in its order.'
        )
