"""The answers that a ledger's runs hold, each with the grade that it got."""

from collections.abc import Iterator
from dataclasses import dataclass

from blindtest.backtest.engines import LoadedManifest
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.queue import item_for
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import dataset_of
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer
from blindtest.records.base import digest
from blindtest.records.cases import Case
from blindtest.records.checks import Label, Subject
from blindtest.records.runs import Item, Ruling, Run
from blindtest.records.truth import Truth


@dataclass(frozen=True)
class RecordedAnswer:
    run: Run
    subject: Subject
    case: Case
    truth: Truth
    given: Answer
    ruling: Ruling
    """As the judge gave it, before any override."""

    @property
    def item(self) -> Item:
        """Its id comes from its texts, so it is the same in every run and every version of an equal truth."""
        asked, truth, answer = self.case.input, self.truth, self.given.answer
        id = digest(asked, truth.answers, truth.quality, truth.targets, answer)
        return item_for(id, self.case, truth, self.given)

    def graded_by(self, judge: LoadedManifest) -> bool:
        """Grades that came with the answers are only an external judge's own."""
        return self.run.judge == judge.id and (judge.external or not self.run.supplied)


def runs_with_datasets(store: Store) -> Iterator[tuple[str, RunName, str]]:
    """Each run's id, with its parts and its dataset."""
    datasets: dict[str, str] = {}
    for id in run_ids(store):
        if (name := RunName.parse(id)).panel not in datasets:
            datasets[name.panel] = dataset_of(store, name.panel)
        yield id, name, datasets[name.panel]


def subject_of(loader: EvidenceLoader, label: Label) -> Subject:
    """What a label is about, with its truth named by the first version that had it."""
    return label.subject._replace(truth=loader.dataset(label.dataset).first_version(label.truth, label.case))


def graded_answers(loader: EvidenceLoader, run: str) -> Iterator[RecordedAnswer]:
    """Without failures and erased cases."""
    found = loader.evidence(run)
    dataset = loader.dataset(found.panel.dataset)
    erased = dataset.erased_answers(found.predictions)
    for case, truth, prediction, graded in zip(
        found.cases, found.truths, found.predictions, found.grades, strict=True
    ):
        if isinstance(prediction.outcome, Answer) and case.id not in erased:
            subject = Subject(
                dataset.id, dataset.first_version(found.run.truth, case.id), case.id, graded.answer
            )
            yield RecordedAnswer(found.run, subject, case, truth, prediction.outcome, graded.ruling)
