"""Putting a list of items to an engine: journalled, within budget, and with every failure kept in sight."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from blindtest.backtest.options import Options
from blindtest.errors import InputError, some
from blindtest.ledger.journal import Done, Journal, Stamp, Wasted
from blindtest.ledger.store import Store
from blindtest.records.answers import Failure, Usage, total
from blindtest.records.transcripts import ModelCall
from blindtest.runtime.engine import Engine
from blindtest.runtime.work import CallFailed, In, Out, Work, day_of
from blindtest.text.plurals import portion

RESUME = "The finished work is kept: give the same command again to do the rest."
MOST_HINTS = 3
"""For one kind of failure."""

Out_contra = TypeVar("Out_contra", contravariant=True)


@dataclass
class Budget:
    """What one command may spend, over all its strategies and its judge."""

    limit: float | None = None
    spent: float = 0.0

    def spend(self, usage: Usage) -> None:
        self.spent += usage.cost or 0.0

    @property
    def used_up(self) -> bool:
        return self.limit is not None and round(self.spent, 10) >= self.limit

    @property
    def notice(self) -> str:
        return f"--max-cost {self.limit:g} is reached ({self.spent:.4g} spent). Raise it to go on."


@dataclass(frozen=True)
class Outcome(Generic[Out]):
    """How far an engine got."""

    name: str
    asked: int
    journal: Journal[Out]
    unfinished: list[str]
    """The ids without a result."""
    failed: Mapping[str, CallFailed]
    stopped: str | None

    def explain(self, case_of: Mapping[str, str], item: str, wanted: str) -> str:
        """Name the cases that are unfinished, counted by kind, with what can be done about them."""
        lacking = portion(len(self.unfinished), self.asked, item, "has", "have")
        lines = [f"{self.name} is incomplete: {lacking} no {wanted}."]
        for failure, count in Counter(error.failure for error in self.failed.values()).most_common():
            errors = {id: error for id, error in self.failed.items() if error.failure == failure}
            cases = sorted({case_of[id] for id in errors})  # A judge may fail on several answers to one case.
            status = "" if failure.status is None else f" ({failure.status})"
            lines.append(f"  {failure.kind}{status} × {count}: {some(cases, 20)}")
            hints = Counter(error.hint for error in errors.values() if error.hint != self.stopped)
            for hint, _ in hints.most_common(MOST_HINTS):
                lines.extend(f"    {line}" for line in hint.splitlines())
        if self.stopped:
            lines.append(f"  Stopped early: {self.stopped}")
        return "\n".join(lines)


class Transcriber(Protocol[Out_contra]):
    def add(self, id: str, calls: Sequence[ModelCall]) -> None:
        """Hear of the calls of one try."""

    def write(self, id: str, outcome: Out_contra | Failure, usage: Usage) -> None:
        """Hear how the item came out, after its last try."""


def call_all(
    store: Store,
    engine: Engine[Any, In, Out],
    items: Sequence[In],
    options: Options,
    journal: Journal[Out] | None = None,
    budget: Budget | None = None,
    transcriber: Transcriber[Out] | None = None,
) -> Outcome[Out]:
    """Get a result for each item that the journal has none for, by `day_of` and then by opaque id."""
    journal, budget = journal or Journal(), budget or Budget(options.max_cost)
    name = engine.context.name
    todo = [item for item in items if item.id not in journal.done]
    todo.sort(key=lambda item: (day_of(item), item.id))
    if len(todo) < len(items):
        store.note(f"{name}: resuming, with {len(items) - len(todo):,} of {len(items):,} already done.")
    spent = journal.spent()
    budget.spend(spent)
    recorder = CallRecorder(engine, todo, journal, budget, options, transcriber)
    # What reaches no service, such as a built-in judge, may still finish the work that was paid for.
    if todo and budget.used_up and (spent.cost or engine.settings.requests()):
        recorder.work.stop(budget.notice)
    elif todo:
        if recorder.needs_costs and not engine.settings.priced():
            raise InputError(f'--max-cost needs prices: set "input_price" and "output_price" for {name}.')
        with store.watcher.progress(name, len(items) - len(todo), len(items)) as recorder.advance:
            engine.run(recorder.work)
        for id, error in recorder.work.failed.items():
            recorder.transcribe(id, error.failure, journal.wasted[id])
    unfinished = [item.id for item in todo if item.id not in journal.done]
    return Outcome(name, len(items), journal, unfinished, recorder.work.failed, recorder.work.stopped)


class CallRecorder(Generic[In, Out]):
    """Writes down each call as it ends, and keeps the work within its budget."""

    def __init__(
        self,
        engine: Engine[Any, In, Out],
        items: Sequence[In],
        journal: Journal[Out],
        budget: Budget,
        options: Options,
        transcriber: Transcriber[Out] | None,
    ) -> None:
        self._engine, self._journal, self._budget = engine, journal, budget
        self._carried = dict(journal.wasted)
        self._dearest = 0.0
        self.advance: Callable[[], None] = lambda: None
        self.needs_costs = budget.limit is not None and bool(engine.settings.model_name())
        self.work: Work[In, Out] = Work(
            items,
            jobs=options.jobs or engine.jobs,
            try_all=options.errors_as_wrong,
            on_result=self._result,
            on_failure=self._failure,
        )
        self.transcribe: Callable[[str, Out | Failure, Usage], None] = lambda id, outcome, usage: None
        if transcriber:
            self.transcribe = transcriber.write
            self.work.transcribe = lambda item, calls: transcriber.add(item.id, calls)
        if budget.limit is not None:
            self.work.budget_left = budget.limit - budget.spent
            self.work.limit = 1  # Until a call shows what one costs. Each success adds one.

    def _result(self, item: In, result: Out, usage: Usage) -> None:
        self._stamp()
        if earlier := self._carried.get(item.id):
            usage = total([earlier, usage])
        counted = self._journal.wasted.get(item.id)  # Failed tries, which `usage` includes too.
        self._journal.add(Done(item.id, result, usage))
        self.transcribe(item.id, result, usage)
        if usage.cost is not None:
            self._spend(usage.cost - ((counted and counted.cost) or 0.0))
        elif self.needs_costs:
            self.work.stop("--max-cost cannot hold while the cost is unknown. Leave it out to go on.")
        self.advance()

    def _failure(self, item: In, error: CallFailed) -> None:
        self._journal.add(Wasted(item.id, error.usage))
        self._spend(error.usage.cost or 0.0)

    def _spend(self, cost: float) -> None:
        """No more calls run at once than what is left can pay for, so the limit is passed by about one."""
        budget = self._budget
        budget.spent += cost
        self._dearest = max(self._dearest, cost)
        if budget.limit is None or not self._dearest:
            return
        self.work.budget_left = budget.limit - budget.spent
        if budget.used_up:
            self.work.stop(budget.notice)
        else:
            affordable = int((budget.limit - budget.spent) / self._dearest)
            self.work.limit = max(1, min(self.work.limit, affordable))

    def _stamp(self) -> None:
        engine = self._engine
        stamp, stamps = Stamp(engine.blinding, engine.back_end, engine.dependencies), self._journal.stamps
        if not stamps or stamp != stamps[-1]:
            self._journal.add(stamp)
