"""A later export, taken all the way to the board: cases, truth, findings, answers and grades."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from blindtest.backtest.board import cached_standings
from blindtest.backtest.calls import Budget
from blindtest.backtest.engines import load_manifest
from blindtest.backtest.estimates import Estimate, as_estimate, estimate
from blindtest.backtest.grade import AnswerPool, open_judge
from blindtest.backtest.group import Group, load_group
from blindtest.backtest.importing.export import Export
from blindtest.backtest.importing.later_export import ExportChanges, take_export
from blindtest.backtest.missing_runs import Step, catch_up_steps, on_drawn_panels_only
from blindtest.backtest.options import DryRun, Options
from blindtest.backtest.reuse import ungraded
from blindtest.backtest.run import regrade, run
from blindtest.backtest.score import cached_scores
from blindtest.errors import Incomplete, InputError, some
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.layout import strategy_of
from blindtest.ledger.runs import run_ids, standing_attempts
from blindtest.ledger.store import Store
from blindtest.records import leaderboard
from blindtest.records.answers import Usage, total
from blindtest.records.base import Result
from blindtest.records.truth import version_number
from blindtest.scoring.forward import score_where_truth
from blindtest.scoring.scorecard import Scored
from blindtest.studies.truth.distil import Distillation, distil
from blindtest.studies.truth.threads import backlog
from blindtest.studies.upkeep.status import Todo, outside_work


class Movement(Result):
    """One strategy's raw accuracy now, and in the standing before this one.

    Each is over the cases that have a truth, so that open cases move nothing, and is null if none has.
    """

    strategy: str
    run: str
    judge: str
    before: float | None
    n_before: int
    after: float | None
    n: int


class Update(Result):
    """What `update` recorded, or would record."""

    dataset: str
    added: int
    """New cases."""
    changed: int
    """Recorded cases whose outcome is new, or another."""
    annotated: int
    """Recorded cases that got a tag, a date or a family."""
    panel: str
    """The newest panel of all cases."""
    truth: str
    distillation: Distillation | None
    runs: tuple[str, ...]
    """Those that are new."""
    cost: float | None
    """Of the calls that had a price."""
    estimates: tuple[Estimate, ...]
    """In a dry run, what the distiller, the strategies and the judges would take."""
    groups: tuple[leaderboard.Group, ...]
    """For each judge, the standing over all cases, or else over dev, against the newest truth."""
    movements: tuple[Movement, ...]
    todo: tuple[Todo, ...]
    """What waits for people or agents outside."""


def update(
    store: Store,
    id: str,
    export: Export | None,
    options: Options,
    *,
    judge: str | None = None,
    withhold: bool = False,
    partial: bool = False,
    dry_run: bool = False,
) -> Update:
    """Each step does what the ledger lacks and is recorded by itself, so the same call resumes the work."""
    budget, task = Budget(options.max_cost), StoredDataset(store, id).task
    if judge:
        load_manifest(store, "judge", judge, task)
    with store.rehearsal() if dry_run else nullcontext():
        taken = (
            take_export(store, id, export, withhold=withhold, dry_run=dry_run) if export else ExportChanges()
        )
        dataset = StoredDataset(store, id)
        distillation, unread = None, backlog(dataset)
        if unread and not unread.external:
            distillation = _distil(
                dataset, unread.distiller, options, budget, partial=partial, dry_run=dry_run
            )
            dataset, unread = StoredDataset(store, id), None
        # Grades that are given before the findings come would be paid for twice.
        steps = [] if unread and not partial else catch_up_steps(dataset, judge)
        estimates = _estimates(store, steps, distillation, options) if dry_run else ()
        runs = () if dry_run else _catch_up(store, steps, options, budget)
        todo = tuple(outside_work(dataset, unread))
        _name_left_out(dataset)
    scored = [] if dry_run else cached_scores(store, run_ids(store))
    now, earlier = ([], []) if dry_run else _groups(dataset, scored)
    return Update(
        dataset=id,
        **taken._asdict(),
        panel=dataset.current_panel,
        truth=distillation.version if distillation else dataset.newest_version,
        distillation=distillation,
        runs=runs,
        cost=budget.spent or None,
        estimates=estimates,
        groups=tuple(now),
        movements=tuple(move for group in now for move in _movements(group, earlier, scored)),
        todo=todo,
    )


def _distil(
    dataset: StoredDataset, by: str, options: Options, budget: Budget, *, partial: bool, dry_run: bool
) -> Distillation | None:
    try:
        return distil(dataset.store, dataset.id, by, options, partial=partial, dry_run=dry_run, budget=budget)
    except Incomplete as error:
        if not partial:
            raise
        dataset.store.note(str(error))  # No thread got a reply, so there was no part to record.
        return None


def _catch_up(store: Store, steps: Sequence[Step], options: Options, budget: Budget) -> tuple[str, ...]:
    """The new runs. A strategy that fails holds up no other."""
    before, shortfalls = set(run_ids(store)), []
    for step in steps:
        group = load_group(store, step.panel, step.judge, None)
        try:
            if ids := _runnable(store, step):
                run(store, ids, group, options, budget=budget)
            if _can_grade(store, step, group):
                regrade(store, group, options, step.to_grade, budget)
        except Incomplete as error:
            shortfalls.append(str(error))
        except InputError as error:
            raise InputError(
                f"{error}\nEarlier steps are recorded. Put this right, and give the same command again. "
                "`blindtest retire` takes a strategy out of updates."
            ) from None
    if shortfalls:
        raise Incomplete("\n".join(dict.fromkeys(shortfalls)))
    return tuple(id for id in run_ids(store) if id not in before)


def _runnable(store: Store, step: Step) -> list[str]:
    """The step's strategies, each cascade after its components. One that would lack any is left out."""
    attempts = standing_attempts(store, panel=step.panel)
    known = {*attempts, *map(strategy_of, attempts)}
    waiting = {id: set(load_manifest(store, "strategy", id).settings.components()) for id in step.to_run}
    ready: list[str] = []
    while more := [id for id, parts in waiting.items() if id not in ready and parts <= known.union(ready)]:
        ready += more
    for id in sorted(waiting.keys() - ready):
        lacking = some(sorted(waiting[id] - known.union(ready)))
        store.note(f"Warning: {id} is left out, until {lacking} has answered {step.panel}.")
    return ready


def _can_grade(store: Store, step: Step, group: Group) -> bool:
    """An external judge has only the grades that it gave before."""
    if not (step.to_grade and standing_attempts(store, panel=step.panel)):
        return False
    return not (group.judge.external and _pool(store, step, group).queue.items())


def _pool(store: Store, step: Step, group: Group) -> AnswerPool:
    return AnswerPool(store, group, ungraded(store, group, step.to_grade))


def _estimates(
    store: Store, steps: Sequence[Step], distillation: Distillation | None, options: Options
) -> tuple[Estimate, ...]:
    found = [distillation.estimate] if distillation and distillation.estimate else []
    asked: set[str] = set()
    for step in reversed(steps):  # The panel of all cases first: it answers for the others.
        group = load_group(store, step.panel, step.judge, None)
        # A cascade only picks among its components' answers, which are counted already.
        plain = [id for id in step.to_run if not load_manifest(store, "strategy", id).settings.components()]
        if plain:
            *strategies, grading = estimate(store, plain, group, options)
            found += [*(one for one in strategies if one.name not in asked), grading]
            asked.update(one.name for one in strategies if step.panel == group.panel.dataset.current_panel)
        if step.to_grade and not group.judge.external:
            items = _pool(store, step, group).queue.items()
            with open_judge(store, group, DryRun.of(options)) as opened:
                found.append(as_estimate(group.judge.folder.path, len(items), opened.engine.estimate(items)))
    names = dict.fromkeys(one.name for one in found)
    return tuple(_added([one for one in found if one.name == name]) for name in names)


def _added(estimates: Sequence[Estimate]) -> Estimate:
    usage = total(Usage(None, one.input_tokens, one.output_tokens, one.cost) for one in estimates)
    return as_estimate(estimates[0].name, sum(one.calls for one in estimates), usage)


def _name_left_out(dataset: StoredDataset) -> None:
    if ids := on_drawn_panels_only(dataset):
        dataset.store.note(
            f"A drawn panel never grows, so no new case is put to {some(ids)}. To have updates do so: "
            f"`blindtest run {' '.join(ids)} --panel {dataset.current_panel}`."
        )


def _groups(
    dataset: StoredDataset, scored: Sequence[Scored]
) -> tuple[list[leaderboard.Group], list[leaderboard.Group]]:
    """The present standings, and those on the same kind of panel that came before them."""
    board = cached_standings(dataset.store, scored)
    for part in ("", "-dev"):
        panels = {dataset.panel_of(batch) + part for batch in dataset.batch_ids}
        alike = [group for group in board.groups if group.panel in panels and group.dataset == dataset.id]
        newest = dataset.current_panel + part, dataset.newest_version
        if now := [group for group in alike if (group.panel, group.truth) == newest]:
            return now, [group for group in alike if (group.panel, group.truth) != newest]
    return [], []


def _movements(
    group: leaderboard.Group, groups: Sequence[leaderboard.Group], scored: Sequence[Scored]
) -> Iterator[Movement]:
    earlier = [one for one in groups if one.judge == group.judge]
    earlier.sort(key=lambda one: (version_number(one.truth), one.n))
    runs = {one.card.run: one for one in scored}
    before = {row.strategy: runs[row.run] for one in earlier for row in one.rows if row.rank and row.run}
    for row in group.rows:
        if row.rank and row.run:
            then = score_where_truth(before[row.strategy]) if row.strategy in before else (None, 0)
            yield Movement(row.strategy, row.run, group.judge, *then, *score_where_truth(runs[row.run]))
