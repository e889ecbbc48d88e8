"""The calls, tokens and cost that a run would take, worked out without making a call."""

from collections.abc import Sequence
from contextlib import ExitStack

from blindtest.backtest.attempts import NewAttempt, open_new_attempt
from blindtest.backtest.dependencies import component_attempt
from blindtest.backtest.engines import load_manifest
from blindtest.backtest.grade import AnswerPool, open_judge, refuse_external_judge
from blindtest.backtest.group import Group
from blindtest.backtest.options import DryRun, Options
from blindtest.backtest.predict import Answers
from blindtest.backtest.reuse import recorded_answers, reusable_attempt
from blindtest.backtest.run import waves
from blindtest.backtest.warnings import warn_of_shared_model
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Prediction, Usage, total
from blindtest.records.base import Result

_TYPICAL_ANSWER = "An answer of an ordinary length. " * 8


class Estimate(Result):
    """About what one strategy or judge would take. What cannot be known beforehand is null."""

    name: str
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None


def as_estimate(name: str, calls: int, usage: Usage) -> Estimate:
    return Estimate(name, calls, usage.input_tokens, usage.output_tokens, usage.cost)


def estimate(
    store: Store,
    ids: Sequence[str],
    group: Group,
    options: Options,
    *,
    again: bool = False,
    repeats: int | None = None,
) -> list[Estimate]:
    """The calls and tokens that `run` would need at most, found without making a call."""
    options = DryRun.of(options)
    panel, estimates, attempts = group.panel, [], []
    strategies = {id: load_manifest(store, "strategy", id, panel.dataset.task) for id in ids}
    warn_of_shared_model(store, list(strategies.values()), group.judge)
    unrecorded: set[str] = set()
    with ExitStack() as stack:
        for strategy in (one for wave in waves(list(strategies.values())) for one in wave):
            if not again and (attempt := reusable_attempt(store, strategy, group, options, repeats or 1)):
                estimates.append(as_estimate(strategy.folder.path, 0, Usage()))
                attempts.append(recorded_answers(store, attempt))
                continue
            components = strategy.settings.components()
            waits = not unrecorded.isdisjoint(components)
            unrecorded.add(strategy.id)
            if waits and (repeats or 1) == 1:
                # A cascade cannot be opened before its components are recorded. Its answers are among theirs.
                others = [
                    component_attempt(store, name, panel.id) for name in components if name not in unrecorded
                ]
                estimates.append(as_estimate(strategy.folder.path, len(panel.cases), Usage()))
                attempts += [recorded_answers(store, other.id) for other in others]
                continue
            new = stack.enter_context(open_new_attempt(store, strategy, group, options, again, repeats))
            if new.to_ask:
                refuse_external_judge(group)
            asked = [(opened.engine, opened.questions()) for opened in new.to_ask.values()]
            usage = total(engine.estimate(questions) for engine, questions in asked)
            estimates.append(as_estimate(strategy.folder.path, sum(len(each) for _, each in asked), usage))
            attempts.append(_expected_answers(new))
        items = AnswerPool(store, group, attempts).queue.items()
        usage = stack.enter_context(open_judge(store, group, options)).engine.estimate(items)
    return [*estimates, as_estimate(group.judge.folder.path, len(items), usage)]


def _expected_answers(attempt: NewAttempt) -> Answers:
    """The carried answers, with a stand-in that is like no other for each that is still to be given."""
    id, cases = attempt.strategy.id, attempt.carried.panel.record.cases
    first, *later = (
        tuple(known.get(case) or Prediction(case, Answer(f"{id} {at} {_TYPICAL_ANSWER}")) for case in cases)
        for at, known in enumerate(attempt.carried.by_repeat)
    )
    return Answers(attempt.strategy, first, "enforced", later_repeats=tuple(later))
