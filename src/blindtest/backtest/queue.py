"""The grading queue: answers pooled from every strategy, under names that say nothing of whose they are."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache

from blindtest.backtest.engines import LoadedManifest
from blindtest.judges.offline import NO_ANSWER, is_blank
from blindtest.ledger import layout
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.runs import run_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Failure, Prediction
from blindtest.records.base import Task, opaque_id
from blindtest.records.cases import Case, Panel
from blindtest.records.runs import Graded, Grades, Item, Ruling, Run
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth
from blindtest.search.paths import has_id

Key = tuple[str, str]
"""A case's id and an answer's key. Under one judge and truth, these decide the grade."""

Sheet = list[Key]
"""One strategy's answers, in the panel's order."""

ERASED_RULING = Ruling("unverifiable", undecided="truth")
_NO_TRUTH = Ruling("unverifiable", "There is no truth for this case.", "truth")
_ESCALATED = Ruling("unverifiable", "The strategy escalated to a person.", "escalated")
_ABSTAINED = Ruling("unverifiable", "The strategy abstained.", "abstained")
_FAILED = Ruling("wrong", "The strategy failed, and errors count as wrong.")


class Queue:
    """Equal answers to a case wait here once, and so get one grade."""

    def __init__(
        self,
        panel: StoredPanel,
        truth: str,
        *,
        ask_if_blank: Container[Key] = (),
    ) -> None:
        """A blank answer is wrong without a judge. To replay an older run, name it in `ask_if_blank`."""
        self.panel, self.truth, self._ask_if_blank = panel, truth, ask_if_blank
        self._truths = panel.truths(truth)
        self._ids: dict[Key, str] = {}
        self._rulings: dict[Key, Ruling] = {}
        self._waiting: dict[Key, tuple[Case, Truth, Answer]] = {}

    def add(self, outcomes: Iterable[Answer | Failure]) -> Sheet:
        """Pool one outcome for each case of the panel. The sheet gets its grades back later."""
        sheet, erased = [], self.panel.dataset.erased
        for case, truth, outcome in zip(self.panel.cases, self._truths, outcomes, strict=True):
            sheet.append(key := (case.id, outcome.key))
            if key not in self._rulings and key not in self._waiting:
                entry = ERASED_RULING if case.id in erased else self._entry(key, truth, outcome)
                if isinstance(entry, Ruling):
                    self._rulings[key] = entry
                else:
                    self._waiting[key] = case, truth, entry
        return sheet

    def add_predictions(self, predictions: Sequence[Prediction]) -> Sheet:
        return self.add(prediction.outcome for prediction in predictions)

    def add_parrot(self) -> Sheet:
        """The control that answers each case with its own input."""
        return self.add(Answer(case.input) for case in self.panel.cases)

    def items(self) -> list[Item]:
        """What the judge has to decide, shuffled."""
        items = (item_for(self._id(key), *waiting) for key, waiting in self._waiting.items())
        return sorted(items, key=lambda item: item.id)

    def waiting_cases(self) -> set[str]:
        return {case for case, _ in self._waiting}

    def take_over(self, grades: Iterable[Graded]) -> None:
        """Settle the answers that these earlier grades are of. The caller knows that they still apply."""
        for graded in grades:
            if self._waiting.pop(key := (graded.case, graded.answer), None):
                self._rulings[key] = graded.ruling

    def item_ids(self, *sheets: Sheet) -> set[str]:
        """The items that some sheets put in the queue."""
        return {self._id(key) for sheet in sheets for key in sheet if key in self._waiting}

    def case_of(self) -> dict[str, str]:
        return {self._id(key): key[0] for key in self._waiting}

    def settle(self, rulings: Mapping[str, Ruling]) -> None:
        """Take the judge's rulings, by item id."""
        self._rulings.update((key, rulings[self._id(key)]) for key in self._waiting)

    def grades(self, *sheets: Sheet) -> Grades:
        """The grades of one attempt, from a sheet for each of its repeats."""
        first, *later = (tuple([Graded(*key, self._rulings[key]) for key in sheet]) for sheet in sheets)
        return Grades(first, tuple(later))

    def _id(self, key: Key) -> str:
        if key not in self._ids:
            self._ids[key] = opaque_id(self.panel.dataset.id, self.truth, key)
        return self._ids[key]

    def _entry(self, key: Key, truth: Truth, outcome: Answer | Failure) -> Answer | Ruling:
        """The answer for the judge, unless no judgment is needed."""
        if isinstance(outcome, Answer) and outcome.declined:
            return _ESCALATED if outcome.escalate else _ABSTAINED
        if truth.quality == "unavailable":
            return _NO_TRUTH
        if isinstance(outcome, Failure):
            return _FAILED
        if _needs_no_judge(outcome, self.panel.dataset.task) and key not in self._ask_if_blank:
            return NO_ANSWER
        return outcome


def item_for(id: str, case: Case, truth: Truth, given: Answer) -> Item:
    found_itself = not isinstance(given.answer, str) and any(has_id(h.path, case.id) for h in given.answer)
    query_id = case.id if found_itself else None
    return Item(id, case.input, truth.answers, truth.quality, given.answer, truth.targets, query_id)


def _needs_no_judge(given: Answer, task: Task) -> bool:
    """A blank answer is wrong. For a search that found nothing, the judge still has metrics to compute."""
    return not TASKS[task].ranked and is_blank(given.answer)


def carry_grades(store: Store, queue: Queue, judge: LoadedManifest, strategies: Container[str]) -> None:
    """Settle what this judge has ruled on before, so that no answer is graded twice, or in two ways.

    For a pure judge only the runs of `strategies` are read: grading is quicker than searching all others.
    """
    ids = [
        id
        for id in run_ids(store)
        if (name := RunName.parse(id)).judge == judge.id
        and (name.strategy in strategies or not judge.pure_judge)
    ]
    runs = [run for id in ids if not (run := store.read(layout.run(id), Run)).supplied]
    for grades in earlier_grades(store, runs, queue.panel, queue.truth, queue.waiting_cases):
        queue.take_over(grades)


def earlier_grades(
    store: Store, runs: Iterable[Run], panel: StoredPanel, truth: str, wanted: Callable[[], set[str]]
) -> Iterator[list[Graded]]:
    """Run by run, the grades that were given against the truth which their cases have at `truth`.

    The nearest runs come first. One is only read if it has a case that is still `wanted`.
    """

    def nearness(run: Run) -> tuple[bool, bool, str]:
        return run.truth == truth, RunName.parse(run.id).panel == panel.id, run.recorded

    dataset, cases = panel.dataset, wanted()
    read_panel = cache(lambda id: store.read(layout.panel(id), Panel))
    for run in sorted(runs, key=nearness, reverse=True):
        if (theirs := read_panel(RunName.parse(run.id).panel)).dataset != dataset.id:
            continue
        if alike := dataset.with_same_truth(cases.intersection(theirs.cases), run.truth, truth):
            paths = filter(store.exists, (layout.grades(run.id), layout.control(run.id)))
            repeats = [repeat for path in paths for repeat in store.read(path, Grades).by_repeat]
            yield [graded for repeat in repeats for graded in repeat if graded.case in alike]
            cases = wanted()
