"""Having a judge decide the pooled answers."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from blindtest.backtest.calls import RESUME, Budget, call_all
from blindtest.backtest.catalogue import AnyEngine
from blindtest.backtest.engines import open_engine
from blindtest.backtest.failed_items import WaitingItems, forget_failed, keep_failed, open_grades_journal
from blindtest.backtest.group import Group
from blindtest.backtest.options import Options
from blindtest.backtest.predict import Answers
from blindtest.backtest.queue import Queue, carry_grades
from blindtest.errors import Incomplete, InputError
from blindtest.judges.external import refusal
from blindtest.ledger import layout
from blindtest.ledger.journal import Done, Journal
from blindtest.ledger.runs import group_runs
from blindtest.ledger.store import Store
from blindtest.records.answers import Usage, total
from blindtest.records.runs import Grades, Ruling
from blindtest.records.tasks import TASKS


class GradesMissing(Incomplete):
    """The judge did not finish. `failed` holds the items on which it failed while it could go on."""

    failed: Container[str] = ()


@dataclass(frozen=True)
class GradedAttempt:
    """One strategy's answers with their grades, not yet recorded as a run."""

    answers: Answers
    grades: Grades
    usage: Usage = Usage()  # noqa: RUF009 (it is frozen)
    """What the judge took."""
    supplied: bool = False
    control: Grades | None = None


class AnswerPool:
    """Several strategies' answers in one queue, along with the parrot's while their group has no control."""

    def __init__(self, store: Store, group: Group, attempts: Sequence[Answers]) -> None:
        self.queue = Queue(group.panel, group.truth)
        self._sheets = [(one, list(map(self.queue.add_predictions, one.by_repeat))) for one in attempts]
        runs = group_runs(store, group.panel.id, group.judge.id, group.truth)
        controlled = any(store.exists(layout.control(id)) for id in runs)
        needed = attempts and TASKS[group.panel.dataset.task].control == "parrot" and not controlled
        self._parrot = self.queue.add_parrot() if needed else None
        carry_grades(store, self.queue, group.judge, {one.strategy.id for one in attempts})

    def waiting(self, among: Container[str] | None = None) -> WaitingItems:
        """The items that wait for a grade, or some of them."""
        items = [item for item in self.queue.items() if among is None or item.id in among]
        ids, case_of = {item.id for item in items}, self.queue.case_of()
        cases: dict[str, set[str]] = {answers.strategy.id: set() for answers, _ in self._sheets}
        for answers, sheets in self._sheets:
            cases[answers.strategy.id].update(case_of[id] for id in self.queue.item_ids(*sheets) & ids)
        return WaitingItems(items, cases)

    def graded(self, usage: Mapping[str, Usage]) -> list[GradedAttempt]:
        """The answers with their grades, once the queue is settled. The first keeps the parrot's."""
        graded = [
            GradedAttempt(
                answers,
                self.queue.grades(*sheets),
                total(usage[id] for id in self.queue.item_ids(*sheets) if id in usage),
            )
            for answers, sheets in self._sheets
        ]
        if self._parrot is not None:
            graded[0] = replace(graded[0], control=self.queue.grades(self._parrot))
        return graded


@dataclass
class OpenJudge:
    """A group's judge, ready to grade."""

    store: Store
    group: Group
    engine: AnyEngine
    options: Options
    resources: ExitStack
    used_up: Journal[Ruling] | None = None
    """A journal that holds nothing but the grades which were just given."""

    def grade(self, attempts: Sequence[Answers], budget: Budget | None = None) -> list[GradedAttempt]:
        """Pool the answers in one anonymous queue, and have it judged."""
        if not attempts:
            return []
        journal = self._resume()
        self.group.require_nothing_erased()
        pool = AnswerPool(self.store, self.group, attempts)
        try:
            done = grade_queue(self.store, self.engine, pool.queue, self.options, journal, budget)
        except GradesMissing as error:
            lines = [str(error), RESUME]
            if not self.group.judge.pure_judge and error.failed:
                lines.append(keep_failed(self.store, self.group, pool.waiting(error.failed)))
            raise Incomplete("\n".join(lines)) from None
        if not self.group.judge.pure_judge:
            forget_failed(self.store, self.group, done)
        if len(done) == len(pool.queue.case_of()):  # Otherwise it also holds another command's work.
            self.used_up = journal
        return pool.graded({id: line.usage for id, line in done.items()})

    def _resume(self) -> Journal[Ruling]:
        """The grades that an interrupted command left."""
        if self.group.judge.pure_judge:
            return Journal()
        return self.resources.enter_context(open_grades_journal(self.store, self.group))


def refuse_external_judge(group: Group) -> None:
    """For work that is sure to bring new answers. Such a judge only has the grades that it gave before."""
    if group.judge.external:
        raise InputError(refusal(group.judge.folder.path))


@contextmanager
def open_judge(store: Store, group: Group, options: Options) -> Iterator[OpenJudge]:
    """Record the grades inside the block: when it ends well, their journal is dropped."""
    with open_engine(store, group.judge, group.panel.dataset.task, options) as engine, ExitStack() as stack:
        yield (judge := OpenJudge(store, group, engine, options, stack))
        if judge.used_up:
            judge.used_up.discard()


def grade_queue(
    store: Store,
    judge: AnyEngine,
    queue: Queue,
    options: Options,
    journal: Journal[Ruling] | None = None,
    budget: Budget | None = None,
) -> Mapping[str, Done[Ruling]]:
    """Settle the whole queue, or raise `Incomplete`. Returns what each item took, by its id."""
    outcome = call_all(store, judge, queue.items(), options, journal, budget)
    if outcome.unfinished:
        missing = GradesMissing(outcome.explain(queue.case_of(), "answer", "grade"))
        missing.failed = {id for id, error in outcome.failed.items() if error.lasting or not outcome.stopped}
        raise missing
    queue.settle({id: done.result for id, done in outcome.journal.done.items()})
    return outcome.journal.done
