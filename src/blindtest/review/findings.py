"""The findings queue: each distilled finding beside its thread. No run is read, so no answer can show."""

from blindtest.errors import InputError, some, suggest
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import load_panel
from blindtest.ledger.runs import find_run
from blindtest.ledger.store import Store
from blindtest.records.base import opaque_id
from blindtest.review.session import CardView, Choice, Refused, ReviewSession, messages, more_in_holdout
from blindtest.stats.shuffle import shuffled
from blindtest.studies.holdout.looks import disclose_in_review
from blindtest.studies.judging.labelling import Grader
from blindtest.studies.truth.checking import DECISIONS, FindingChecker, distilled_findings, record_revisions
from blindtest.text import printable
from blindtest.text.markup import to_html
from blindtest.text.plurals import count


class FindingsSession(ReviewSession):
    queue = "findings"

    def __init__(
        self, store: Store, grader: Grader, panel: str | None, run: str | None, holdout: bool
    ) -> None:
        super().__init__(store, grader)
        panel = panel or (run and RunName.parse(find_run(store, run)).panel)
        chosen = load_panel(store, panel) if panel else None
        dataset = chosen.dataset if chosen else _only_distilled(store)
        on_panel = set(chosen.record.cases) if chosen else dataset.cases
        if not (found := [case for case in distilled_findings(dataset) if case in on_panel]):
            raise InputError(
                f'Panel "{panel}" has no distilled finding in the newest truth. '
                f"`blindtest distil {dataset.id} --by DISTILLER` makes them."
            )
        closed = {case for case in found if dataset.cases[case].split == "holdout" and not holdout}
        # In a random order, the share that stood among the first few speaks for the rest.
        order = shuffled(set(found) - closed, f"{dataset.record.seed}:{grader.name}")
        self._dataset, self.title = dataset.id, f"Findings of {dataset.id}"
        self._order = order
        disclose_in_review(store, dataset, order)
        with self.current():
            waiting, pending = len(self.waiting()), len(self._checker.revisions())
        store.note(f"{dataset.id}, truth {dataset.newest_version}: {count(waiting, 'finding')} to check.")
        if closed:
            store.note(more_in_holdout(len(closed)))
        if pending:
            store.note(f"{count(pending, 'earlier decision')} will go into the truth when this review ends.")

    def load(self) -> None:
        self._checker = FindingChecker(StoredDataset(self.store, self._dataset), self.grader)
        # A finding that is distilled anew is another card, so that nobody accepts what they have not read.
        findings = self._checker.findings
        self._cases = {
            opaque_id(case, findings[case].distilled): case for case in self._order if case in findings
        }

    def cards(self) -> list[str]:
        return [id for id, case in self._cases.items() if not self._checker.left_to_others(case)]

    def knows(self, id: str) -> bool:
        return id in self._cases

    def view(self, id: str) -> CardView:
        case = self._cases[id]
        truth = self._checker.findings[case]
        finding, quotes = truth.answers[0], truth.distilled.quotes if truth.distilled else ()
        input, thread = to_html(self._checker.dataset.cases[case].input), messages(truth.thread, quotes)
        return CardView(input, thread, truth.quality, to_html(finding), finding, (*map(printable, quotes),))

    def choice(self, id: str) -> Choice | None:
        made = self._checker.own(self._cases[id])
        return made and Choice(made.decision, made.note, finding=made.text)

    def choose(self, id: str, choice: Choice) -> None:
        if (decision := next((one for one in DECISIONS if one == choice.value), None)) is None:
            raise Refused(f'"{choice.value}" is not a decision. {suggest(choice.value, DECISIONS)}')
        try:
            self._checker.check(self._cases[id], decision, choice.finding, choice.note)
        except ValueError as problem:
            raise Refused(f"{problem}.".capitalize()) from None

    def undo(self, id: str) -> None:
        self._checker.undo(self._cases[id])

    def finish(self) -> None:
        record_revisions(self.store, self._dataset)


def _only_distilled(store: Store) -> StoredDataset:
    found = [one for id in dataset_ids(store) if distilled_findings(one := StoredDataset(store, id))]
    if not found:
        raise InputError(
            "There are no findings to check. `blindtest distil DATASET --by DISTILLER` makes them."
        )
    if len(found) > 1:
        raise InputError(f"There are findings in {some([one.id for one in found])}. Choose with --panel.")
    return found[0]
