"""`try`: a strategy answers dev cases and is graded. Nothing is recorded."""

from dataclasses import replace
from typing import cast

from blindtest.backtest.calls import Budget
from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.backtest.grade import GradedAttempt, grade_queue, open_judge, refuse_external_judge
from blindtest.backtest.group import Group
from blindtest.backtest.options import Options
from blindtest.backtest.predict import open_strategy
from blindtest.backtest.queue import Queue, carry_grades
from blindtest.backtest.record import attempt_record, run_record
from blindtest.backtest.warnings import warn_of_shared_model
from blindtest.errors import InputError
from blindtest.ledger.folders import Folder, read_manifest
from blindtest.ledger.store import Store
from blindtest.records.manifests import JudgeManifest, StrategyManifest
from blindtest.runtime.engine import Settings
from blindtest.scoring.evidence import Evidence
from blindtest.strategies.function import Predict, function_engine


def try_strategy(
    store: Store, tried: str | Predict, group: Group, options: Options, limit: int | None = None
) -> Evidence:
    """Answer and grade the panel's dev cases. The same `limit` always takes the same ones."""
    ordered = sorted(zip(group.panel.opaque_ids, group.panel.cases, strict=True), key=lambda pair: pair[0])
    if not (dev := [case for _, case in ordered if case.split == "dev"]):
        raise InputError(f'Panel "{group.panel.id}" has no dev cases, and `try` never sees holdout ones.')
    group = replace(group, panel=group.panel.only(dev[:limit]))
    panel, budget = group.panel, Budget(options.max_cost)
    if isinstance(tried, str):
        strategy = load_manifest(store, "strategy", tried, panel.dataset.task)
    else:
        strategy, options = _as_strategy(tried), replace(options, cluster=None)
    id = strategy.id
    warn_of_shared_model(store, [strategy], group.judge)
    refuse_external_judge(group)
    with (
        open_judge(store, group, options) as judge,
        open_strategy(
            store, strategy, panel, options, depth=group.depth, past_cases=group.past_cases
        ) as opened,
    ):
        answers = opened.answer(budget=budget)
        queue = Queue(panel, group.truth)
        sheet = queue.add_predictions(answers.predictions)
        carry_grades(store, queue, group.judge, [id])
        grade_queue(store, judge.engine, queue, options, budget=budget)
    attempt, graded = attempt_record(store, panel, answers), GradedAttempt(answers, queue.grades(sheet))
    return Evidence(
        run=run_record(group, attempt.id, graded, {}),
        attempt=attempt,
        dataset=panel.dataset.record,
        panel=panel.record,
        cases=panel.cases,
        truths=panel.truths(group.truth),
        predictions=answers.predictions,
        grades=graded.grades.grades,
        control=None,
        strategy=cast(StrategyManifest, strategy.folder.manifest),
        lineage=[id],
        size_bytes=sum(len(file.data) for file in strategy.folder.files.values()),
        judge=read_manifest(store, "judge", group.judge.id, JudgeManifest),
        first_version=panel.dataset.first_version,
    )


def _as_strategy(predict: Predict) -> LoadedManifest:
    manifest = StrategyManifest("function", getattr(predict, "__name__", "function"), kind="function")
    return LoadedManifest(Folder("strategy", "function", manifest, {}), function_engine(predict), Settings())
