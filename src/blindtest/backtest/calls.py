"""Putting a list of items to an engine: journalled, within budget, and with every failure kept in sight."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from blindtest.backtest.options import Options
from blindtest.errors import InputError, some
from blindtest.ledger.journal import Done, Journal, Stamp, Wasted
from blindtest.ledger.store import Store
from blindtest.records.answers import Usage, total
from blindtest.runtime.engine import Engine
from blindtest.runtime.work import CallFailed, In, Out, Work

RESUME = "The finished work is kept: give the same command again to do the rest."


@dataclass
class Budget:
    """What one command may spend, over all its strategies and its judge."""

    limit: float | None = None
    spent: float = 0.0

    def spend(self, usage: Usage) -> None:
        self.spent += usage.cost or 0.0

    @property
    def used_up(self) -> bool:
        return self.limit is not None and self.spent >= self.limit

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

    def explain(self, case_of: Mapping[str, str], wanted: str) -> str:
        """Name the cases that are unfinished, counted by kind, with what can be done about them."""
        lines = [f"{self.name} is incomplete: {len(self.unfinished)} of {self.asked} {wanted}."]
        for failure, count in Counter(error.failure for error in self.failed.values()).most_common():
            ids = [id for id, error in self.failed.items() if error.failure == failure]
            status = "" if failure.status is None else f" ({failure.status})"
            lines.append(f"  {failure.kind}{status} × {count}: {some(sorted(case_of[id] for id in ids), 20)}")
            if (hint := self.failed[ids[0]].hint) and hint != self.stopped:
                lines.extend(f"    {line}" for line in hint.splitlines())
        if self.stopped:
            lines.append(f"  Stopped early: {self.stopped}")
        return "\n".join(lines)


def call_all(
    store: Store,
    engine: Engine[Any, In, Out],
    items: Sequence[In],
    options: Options,
    journal: Journal[Out] | None = None,
    budget: Budget | None = None,
) -> Outcome[Out]:
    """Get a result for each item that the journal has none for, in the order of their opaque ids."""
    journal, budget = journal or Journal(), budget or Budget(options.max_cost)
    name = engine.surroundings.name
    todo = sorted((item for item in items if item.id not in journal.done), key=lambda item: item.id)
    if len(todo) < len(items):
        store.note(f"{name}: resuming, with {len(items) - len(todo)} of {len(items)} already done.")
    budget.spend(journal.spent())
    if not todo or budget.used_up:
        return Outcome(
            name, len(items), journal, [item.id for item in todo], {}, budget.notice if todo else None
        )
    if budget.limit is not None and engine.settings.model_name() and engine.estimate(todo[:1]).cost is None:
        raise InputError(f"--max-cost needs prices, and {name} sets none. Add them to its settings.")
    with store.watcher.progress(name, len(items) - len(todo), len(items)) as advance:
        work = _Clerk(engine, journal, budget, advance).run(todo, options)
    return Outcome(
        name, len(items), journal, [i.id for i in todo if i.id not in journal.done], work.failed, work.stopped
    )


class _Clerk(Generic[In, Out]):
    """Writes down each call as it ends."""

    def __init__(
        self, engine: Engine[Any, In, Out], journal: Journal[Out], budget: Budget, advance: Callable[[], None]
    ) -> None:
        self._engine, self._journal, self._budget, self._advance = engine, journal, budget, advance
        self._carried = dict(journal.wasted)

    def run(self, items: Sequence[In], options: Options) -> Work[In, Out]:
        self._work: Work[In, Out] = Work(
            items,
            jobs=options.jobs or self._engine.jobs,
            try_all=options.errors_as_wrong,
            on_result=self._result,
            on_failure=self._failure,
        )
        self._engine.run(self._work)
        return self._work

    def _result(self, item: In, result: Out, usage: Usage) -> None:
        self._stamp()
        earlier = self._carried.get(item.id)
        usage = total([earlier, usage]) if earlier else usage
        self._budget.spent -= self._journal.wasted.get(item.id, _NOTHING).cost or 0.0  # `usage` includes it.
        self._journal.add(Done(item.id, result, usage))
        self._spend(usage)
        self._advance()

    def _failure(self, item: In, error: CallFailed) -> None:
        self._journal.add(Wasted(item.id, error.usage))
        self._spend(error.usage)

    def _spend(self, usage: Usage) -> None:
        self._budget.spend(usage)
        if self._budget.used_up:
            self._work.stop(self._budget.notice)

    def _stamp(self) -> None:
        stamp = Stamp(self._engine.blinding, self._engine.sandbox)
        if stamp not in self._journal.stamps:
            self._journal.add(stamp)


_NOTHING = Usage()
