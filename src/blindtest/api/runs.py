"""Runs: `run`, `pack`, `submit`, `regrade`, `override` and `retract`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from blindtest.api.arguments import ArgumentError, CaseId, File, Names, as_names, checked
from blindtest.api.base import Commands
from blindtest.api.frames import Data, as_files
from blindtest.api.options import DEFAULT_OPTIONS, Options
from blindtest.ledger.store import Store
from blindtest.records.base import Positive, Result
from blindtest.records.runs import Grade

if TYPE_CHECKING:
    from blindtest.backtest.estimates import Estimate
    from blindtest.records.scores import Scorecard


RepeatCount = Annotated[int, Meta(ge=1, le=100)]


class Packed(Result):
    """A blind folder that was written for a person or an outside agent."""

    path: Path
    n: int
    """How many cases, answers or threads it holds."""
    truth: str | None
    """The version that answers are to be graded against. Cases to be answered have none."""


class RunCommands(Commands):
    @checked
    def run(
        self,
        strategies: Names,
        *,
        panel: str,
        judge: str | None = None,
        truth: str | None = None,
        again: bool = False,
        repeats: RepeatCount | None = None,
        options: Options = DEFAULT_OPTIONS,
    ) -> list[Scorecard]:
        """Run strategies blind, and record their runs. They are only asked what is missing, unless `again`.

        With `repeats`, each case is asked so many times, and scored by the mean. By default a strategy
        keeps the repeats of its newest attempt on the dataset.
        """
        from blindtest.backtest.group import load_group
        from blindtest.backtest.run import run

        store = self._store()
        group = load_group(store, panel, judge, truth)
        return _scorecards(
            store, run(store, as_names(strategies), group, options, again=again, repeats=repeats)
        )

    @checked
    def estimate(
        self,
        strategies: Names,
        *,
        panel: str,
        judge: str | None = None,
        truth: str | None = None,
        again: bool = False,
        repeats: RepeatCount | None = None,
        options: Options = DEFAULT_OPTIONS,
    ) -> list[Estimate]:
        """A dry run: the calls, tokens and cost that `run` would need at most. No call is made."""
        from blindtest.backtest.estimates import estimate
        from blindtest.backtest.group import load_group

        store = self._store()
        group = load_group(store, panel, judge, truth)
        return estimate(store, as_names(strategies), group, options, again=again, repeats=repeats)

    @checked
    def pack(
        self,
        folder: File,
        *,
        panel: str | None = None,
        strategy: str | None = None,
        judge: str | None = None,
        truth: str | None = None,
        dataset: str | None = None,
        distiller: str | None = None,
        again: bool = False,
    ) -> Packed:
        """Write a folder of a panel's cases to answer, or of the work that waits for someone outside.

        That is a panel's answers for an external `judge`, or a dataset's threads for an external `distiller`.
        For another judge, it is the answers that it failed on. Holdout truth in it is recorded as a look.
        """
        from blindtest.backtest.group import load_group
        from blindtest.backtest.pack import pack_cases, pack_queue
        from blindtest.ledger.panels import load_panel
        from blindtest.studies.holdout.looks import disclose_truth
        from blindtest.studies.truth.distil import pack_waiting_threads

        if strategy is not None and judge is not None:
            raise ArgumentError(
                "pack(): give strategy= or judge=, not both. Graders must not know whose answers they see."
            )
        if again and strategy is None:
            raise ArgumentError("pack(): again= needs strategy=, whose answered cases it packs too.")
        store, path = self._store(), Path(folder)
        if dataset and distiller and not (panel or strategy or judge or truth):
            return Packed(path, pack_waiting_threads(store, path, dataset, distiller), None)
        if panel is None or dataset or distiller:
            raise ArgumentError("pack(): give panel=, or else dataset= and distiller= and nothing more.")
        if judge is None:
            return Packed(
                path, pack_cases(store, path, load_panel(store, panel), strategy, again=again), None
            )
        group = load_group(store, panel, judge, truth)
        with store.transaction():
            waiting = pack_queue(store, path, group)
            disclose_truth(store, group.panel.dataset, waiting.cases.items())
        return Packed(path, len(waiting.items), group.truth)

    @checked
    def submit(
        self,
        strategy: str,
        file: Data,
        *,
        panel: str,
        id: str | None = None,
        answer: str | None = None,
        judge: str | None = None,
        truth: str | None = None,
        grades: File | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        select: str | None = None,
        again: bool = False,
        options: Options = DEFAULT_OPTIONS,
    ) -> Scorecard:
        """Record answers made elsewhere: a file, a frame or dicts. `id` and `answer` name columns."""
        from blindtest.backtest.submit import AnswerFile, submission_group, submit

        store = self._store()
        with as_files(file) as paths:
            if not paths:
                raise ArgumentError("submit(): the list is empty. Give an answer for each case.")
            answers = AnswerFile(
                path=paths[0],
                id_column=id,
                answer_column=answer,
                encoding=encoding,
                sheet=sheet,
                select=select,
                grades=None if grades is None else Path(grades),
            )
            group = submission_group(store, panel, judge, truth, supplied=grades is not None)
            return _scorecards(store, [submit(store, strategy, answers, group, options, again=again)])[0]

    @checked
    def regrade(
        self,
        *,
        panel: str,
        judge: str | None = None,
        truth: str | None = None,
        grades: File | None = None,
        options: Options = DEFAULT_OPTIONS,
    ) -> list[Scorecard]:
        """Take the panel's attempts to another judge or truth, and return the new runs. No strategy runs.

        `grades` is what outside graders made of a queue from `pack(judge=…)`. Those for answers that a judge
        failed on are kept until the command that was incomplete is given again.
        """
        from blindtest.backtest.group import load_group
        from blindtest.backtest.run import regrade
        from blindtest.backtest.submit import take_grades

        store = self._store()
        group = load_group(store, panel, judge, truth)
        runs = regrade(store, group, options) if grades is None else take_grades(store, group, Path(grades))
        return _scorecards(store, runs)

    @checked
    def override(self, run: str, case: CaseId, grade: Grade, *, reason: str, repeat: Positive = 1) -> str:
        """Record a person's grade, which wins over the judge's. Returns the event's id."""
        from blindtest.backtest.corrections import override

        return override(self._store(), run, str(case), grade, reason, repeat)

    @checked
    def retract(self, run: str, *, reason: str) -> str:
        """Withdraw a run: it stays, with its reason, unranked. Returns the event's id."""
        from blindtest.backtest.corrections import retract

        return retract(self._store(), run, reason)

    @checked
    def retire(self, what: str, *, reason: str) -> str:
        """Take a strategy out of later updates, or `DATASET/BATCH` out of later panels.

        Returns the event's id.
        """
        from blindtest.backtest.retire import retire

        return retire(self._store(), what, reason)


def _scorecards(store: Store, runs: Sequence[str]) -> list[Scorecard]:
    from blindtest.backtest.score import cached_scores

    return [scored.card for scored in cached_scores(store, runs)]
