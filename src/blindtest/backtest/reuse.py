"""Recorded answers that can be graded without asking their strategy again."""

from collections.abc import Collection

from blindtest.backtest.corpora import locate_corpora
from blindtest.backtest.dependencies import dependencies_hold
from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.backtest.group import Group
from blindtest.backtest.options import Options
from blindtest.backtest.predict import Answers
from blindtest.backtest.workspaces import moved_since
from blindtest.errors import InputError, some
from blindtest.ledger import layout
from blindtest.ledger.layout import strategy_of
from blindtest.ledger.runs import standing_attempts
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt, Predictions


def recorded_answers(store: Store, id: str) -> Answers:
    attempt, recorded = (
        store.read(layout.attempt(id), Attempt),
        store.read(layout.predictions(id), Predictions),
    )
    return Answers(
        load_manifest(store, "strategy", attempt.strategy),
        recorded.predictions,
        attempt.blinding,
        depth=attempt.depth,
        recorded_as=id,
        dependencies=attempt.dependencies,
        later_repeats=recorded.later_repeats,
        history=attempt.history,
    )


def reusable_attempt(
    store: Store, strategy: LoadedManifest, group: Group, options: Options, repeats: int = 1
) -> str | None:
    """The strategy's newest attempt of its own on this panel, unless what it rested on has changed since."""
    standing = set(standing_attempts(store, strategy=strategy.id))
    for id in reversed(standing_attempts(store, strategy=strategy.id, panel=group.panel.id)):
        attempt = store.read(layout.attempt(id), Attempt)
        if attempt.repeats < repeats or not standing.issuperset(attempt.carried):
            return None
        if strategy.external:
            return id
        if not attempt.submitted:
            corpora = locate_corpora(store, group.panel.dataset.record, options).versions
            fits = attempt.corpora == corpora and not _too_shallow(attempt.depth, group)
            fits = fits and _history_holds(store, attempt, group)
            if fits and (moved := moved_since(store, strategy, attempt, options)):
                store.note(f"Not reusing the attempt {id}: {moved[0]}.")
                return None
            return id if fits and dependencies_hold(store, attempt, options) else None
    return None


def ungraded(store: Store, group: Group, only: Collection[str] = ()) -> list[Answers]:
    """The attempts on the panel that still stand, and have no run under this judge and truth."""
    if not (attempts := standing_attempts(store, panel=group.panel.id)):
        raise InputError(
            f'No attempt stands on panel "{group.panel.id}". Use `blindtest run` or `submit` first.'
        )
    attempts = [id for id in attempts if not only or strategy_of(id) in only]
    waiting = {id: recorded_answers(store, id) for id in attempts if not group.has_run(id)}
    if blank := [id for id, answers in waiting.items() if answers.grades_only]:
        store.note(f"Left out, since they came with grades and have no answers to grade: {some(blank)}.")
    dataset = group.panel.dataset
    if lost := [
        id for id, one in waiting.items() if dataset.erased_answers(one.predictions) > dataset.erased
    ]:
        store.note(
            f"Left out, since answers that drew on an erased case were erased with it: {some(lost)}. "
            "`blindtest run` asks for those again."
        )
    if shallow := [id for id, answers in waiting.items() if _too_shallow(answers.depth, group)]:
        store.note(
            f"Warning: asked for fewer than this judge's {group.depth} results, and so scored too low: "
            f"{some(shallow)}. `blindtest run` with this judge asks again."
        )
    return [answers for id, answers in waiting.items() if id not in blank + lost]


def _history_holds(store: Store, attempt: Attempt, group: Group) -> bool:
    if changed := group.past_cases.changed_since(attempt, group.panel):
        store.note(f"Not reusing the attempt {attempt.id}. The past cases have changed for {some(changed)}.")
    return not changed


def _too_shallow(depth: int | None, group: Group) -> bool:
    return depth is not None and depth < (group.depth or 0)
