"""The main road: load the panel, predict, grade, record."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from blindtest.backtest.board import rebuild
from blindtest.backtest.calls import RESUME, Budget
from blindtest.backtest.catalogue import default_judge
from blindtest.backtest.corpora import locate_corpora
from blindtest.backtest.engines import Checked, check
from blindtest.backtest.grade import grade_and_record, open_judge
from blindtest.backtest.options import Options
from blindtest.backtest.predict import Sitting, sit
from blindtest.backtest.record import Entry, Group, contamination, recorded_entry
from blindtest.backtest.warnings import warn_of_leaks, warn_of_shared_model
from blindtest.errors import Incomplete, InputError, some
from blindtest.ledger import layout
from blindtest.ledger.datasets import load_panel
from blindtest.ledger.journal import open_journal
from blindtest.ledger.layout import RunName
from blindtest.ledger.runs import attempt_ids, next_attempt_number, run_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Attempt
from blindtest.records.base import digest
from blindtest.records.events import Retraction


def load_group(store: Store, panel: str, judge: str | None, truth: str | None) -> Group:
    """The panel, with the judge that fits its task and the newest truth unless others are named."""
    stored = load_panel(store, panel)
    task = stored.dataset.task
    return Group(
        stored, check(store, "judge", judge or default_judge(task), task), stored.dataset.version(truth)
    )


def run(
    store: Store, ids: Sequence[str], group: Group, options: Options, *, again: bool = False
) -> list[str]:
    """Take strategies to the board, and return their runs. Those that finish are recorded in any case."""
    strategies = [check(store, "strategy", id, group.panel.dataset.task) for id in dict.fromkeys(ids)]
    warn_of_leaks(store, group.panel)
    warn_of_shared_model(store, strategies, group.judge)
    progress = _Progress(Budget(options.max_cost))
    for wave in _waves(strategies):
        if not progress.unfinished:
            _run_wave(store, wave, group, options, progress, again)
    if progress.unfinished:
        recorded = [f"Recorded all the same: {', '.join(progress.runs)}."] if progress.runs else []
        raise Incomplete("\n".join([*progress.unfinished, *recorded, RESUME]))
    return progress.runs


def regrade(store: Store, group: Group, options: Options) -> list[str]:
    """Take every attempt on the panel to this judge and truth. No strategy runs."""
    with ExitStack() as stack:
        judge = open_judge(store, group, options, stack)
        return grade_and_record(store, group, judge, ungraded(store, group), options)


def ungraded(store: Store, group: Group) -> list[Entry]:
    """The attempts on the panel that still stand, and have no run under this judge and truth."""
    if not (attempts := attempt_ids(store, panel=group.panel.id)):
        raise InputError(
            f'Panel "{group.panel.id}" has no attempts yet. Use `blindtest run` or `submit` first.'
        )
    retracted = {event.run for event in store.live(Retraction).values()}
    standing = {RunName.parse(run).attempt for run in run_ids(store) if run not in retracted}
    waiting = [id for id in attempts if not store.exists(layout.run(group.run_id(id)))]
    if withdrawn := [id for id in waiting if id not in standing]:
        store.note(f"Left out, since every run of theirs is retracted: {some(withdrawn)}.")
    return [recorded_entry(store, id, group) for id in waiting if id in standing]


@dataclass
class _Progress:
    budget: Budget
    runs: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)


def _waves(strategies: list[Checked]) -> list[list[Checked]]:
    """A cascade can only start once its components are recorded."""
    plain = [strategy for strategy in strategies if not strategy.settings.components()]
    composed = [[strategy] for strategy in strategies if strategy.settings.components()]
    return [plain, *composed] if plain else composed


def _run_wave(
    store: Store, strategies: list[Checked], group: Group, options: Options, progress: _Progress, again: bool
) -> None:
    with ExitStack() as stack:
        for id in sorted(
            strategy.id for strategy in strategies
        ):  # One order, so that no two commands deadlock.
            stack.enter_context(store.exclusive(f"{id}__{group.panel.id}"))
        judge = open_judge(store, group, options, stack)
        # Everything that can be refused is refused here, before any strategy has spent anything.
        plans = [(strategy, _plan(store, strategy, group, options, stack, again)) for strategy in strategies]
        entries, journals = [], []
        for strategy, plan in plans:
            if isinstance(plan, str):
                if store.exists(layout.run(group.run_id(plan))):
                    progress.runs.append(group.run_id(plan))
                else:
                    entries.append(recorded_entry(store, plan, group))
                continue
            findings = contamination(store, strategy, group)
            journal = stack.enter_context(open_journal(store, _journal_name(strategy, plan), Answer))
            try:
                entries.append(Entry(strategy, plan.answer(journal, progress.budget), None, findings))
                journals.append(journal)
            except Incomplete as error:
                progress.unfinished.append(str(error))
        if not entries:
            rebuild(store)  # Recording would do so, and a merge may have left the board stale.
        progress.runs += grade_and_record(store, group, judge, entries, options, progress.budget)
        for journal in journals:
            journal.discard()


def _plan(
    store: Store, strategy: Checked, group: Group, options: Options, stack: ExitStack, again: bool
) -> str | Sitting:
    """The attempt to reuse, or else a strategy that is ready to make a new one."""
    if not again and (attempt := reusable_attempt(store, strategy, group, options)):
        store.note(f"Reusing the attempt {attempt}. Add --again for a new one.")
        return attempt
    number = next_attempt_number(store, strategy.id, group.panel.id)
    return stack.enter_context(sit(store, strategy, group.panel, options, repeat=number, depth=group.depth))


def reusable_attempt(store: Store, strategy: Checked, group: Group, options: Options) -> str | None:
    """The strategy's newest attempt of its own on this panel, unless the corpus has changed since."""
    for id in reversed(attempt_ids(store, strategy=strategy.id, panel=group.panel.id)):
        attempt = store.read(layout.attempt(id), Attempt)
        if strategy.external:
            return id
        if attempt.blinding != "attested" or attempt.components:
            corpora = locate_corpora(store, group.panel.dataset.record, options).versions
            return id if attempt.corpora == corpora and (attempt.depth or 0) >= (group.depth or 0) else None
    return None


def _journal_name(strategy: Checked, sitting: Sitting) -> str:
    """Work is only taken up again when it would be the very same work."""
    work = digest(
        strategy.folder.fingerprint,
        sitting.panel.pins(),
        sitting.engine.surroundings.repeat,
        sitting.components,
        sitting.corpora.versions,
        sitting.depth,
    )
    return f"{strategy.id}__{sitting.panel.id}__{work}"
