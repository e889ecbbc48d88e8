"""Which runs are missing before a dataset's standings cover its newest cases and truth."""

import re
from collections import defaultdict
from typing import NamedTuple

from blindtest.backtest.retire import retired_strategies
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.folders import is_external
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import dataset_of, panel_ids
from blindtest.ledger.runs import run_ids, standing_runs
from blindtest.ledger.store import Store
from blindtest.records.runs import Run
from blindtest.records.tasks import TASKS


class MissingRun(NamedTuple):
    """A strategy that a judge has yet to grade on a current panel, against the newest truth."""

    strategy: str
    panel: str
    judge: str
    answered: bool
    """It has answered that panel, and only the grades are old."""


class Step(NamedTuple):
    """What this machine can do for one panel and judge."""

    panel: str
    judge: str
    to_run: list[str]
    to_grade: list[str]
    """Strategies that will have answered the panel by then."""


def missing_runs(dataset: StoredDataset) -> list[MissingRun]:
    """A strategy follows the panel of all cases, dev or holdout, as it was run. A drawn panel never grows."""
    store, truth = dataset.store, dataset.newest_version
    known, runs = set(panel_ids(store)), _followed_runs(dataset)
    done = {(run.strategy, run.panel, run.judge) for run in runs if run.truth == truth}
    wanted = {(run.strategy, _successor(dataset, run.panel), run.judge) for run in runs}
    # Dev and holdout follow from the panel of all cases at no cost, whenever someone wants them.
    wanted -= {(s, f"{p}-{split}", j) for s, p, j in wanted for split in ("dev", "holdout")}
    answered = {(run.strategy, run.panel) for run in runs}
    return [
        MissingRun(strategy, panel, judge, (strategy, panel) in answered)
        for strategy, panel, judge in sorted(wanted - done)
        if panel in known
    ]


def catch_up_steps(dataset: StoredDataset, judge: str | None = None) -> list[Step]:
    """The work that needs nobody outside. The last step is the one that the board should open on."""
    store, offline = dataset.store, TASKS[dataset.task].default_judge
    steps: defaultdict[tuple[str, str], set[MissingRun]] = defaultdict(set)
    for one in missing_runs(dataset):
        if judge not in (None, one.judge) or (
            not one.answered and is_external(store, "strategy", one.strategy)
        ):
            continue
        if not one.answered and is_external(store, "judge", one.judge):
            # Answers are only recorded with grades, so the offline judge gives the first.
            steps[one.panel, offline].add(one._replace(judge=offline))
            one = one._replace(answered=True)
        steps[one.panel, one.judge].add(one)
    first_used = _first_uses(store)

    def order(key: tuple[str, str]) -> tuple[object, ...]:
        panel, judge = key
        return (
            panel == dataset.current_panel,
            is_external(store, "judge", judge),
            first_used.get(judge, ""),
            key,
        )

    return [
        Step(
            *key, *(sorted(o.strategy for o in steps[key] if o.answered == state) for state in (False, True))
        )
        for key in sorted(steps, key=order)
    ]


def on_drawn_panels_only(dataset: StoredDataset) -> list[str]:
    """The strategies that no new case reaches, since they were never run on a panel that an import froze."""
    runs = _followed_runs(dataset)
    growing = {
        run.strategy for run in runs if _successor(dataset, run.panel).startswith(dataset.current_panel)
    }
    return sorted({run.strategy for run in runs} - growing) if len(dataset.batch_ids) > 1 else []


def _followed_runs(dataset: StoredDataset) -> list[RunName]:
    store, retired = dataset.store, retired_strategies(dataset.store)
    runs = [run for run in standing_runs(store) if run.strategy not in retired]
    panels = {id for id in {run.panel for run in runs} if dataset_of(store, id) == dataset.id}
    return [run for run in runs if run.panel in panels]


def _first_uses(store: Store) -> dict[str, str]:
    """When each judge first graded a run. One that was taken up later is taken to be the better."""
    runs = sorted((store.read(layout.run(id), Run) for id in run_ids(store)), key=lambda run: run.recorded)
    return {run.judge: run.recorded for run in reversed(runs)}


def _successor(dataset: StoredDataset, panel: str) -> str:
    imported = re.fullmatch(
        rf"{re.escape(dataset.id)}(?:-\d{{3,}})?(-dev|-holdout|-train|-validation)?", panel
    )
    return dataset.current_panel + (imported[1] or "") if imported else panel
