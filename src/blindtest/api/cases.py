"""Cases: `import`, `truth`, `panel`, `audit` and `erase`."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from blindtest.api.arguments import ArgumentError, CaseId, File, Files, Names, as_names, as_paths, checked
from blindtest.api.base import Commands
from blindtest.api.frames import DataOrFiles, as_files
from blindtest.records.base import Fraction, Task
from blindtest.records.cases import Split
from blindtest.records.truth import Quality

if TYPE_CHECKING:
    from blindtest.backtest.erase import Erased
    from blindtest.backtest.importing.datasets import Imported, Revised
    from blindtest.backtest.importing.export import Export
    from blindtest.intake.audit.findings import Audit
    from blindtest.intake.cases.columns import Columns
    from blindtest.records.cases import Panel


DateOrder = Literal["dmy", "mdy"]


class CaseCommands(Commands):
    @checked
    def import_cases(
        self,
        files: DataOrFiles,
        *,
        dataset: str,
        task: Task | None = None,
        append: bool = False,
        description: str = "",
        seed: int = 0,
        dev_share: Fraction = 0.8,
        multi_label: bool = False,
        split_at: str | datetime.date | None = None,
        withhold: bool = False,
        open: bool = False,
        mask: bool | None = None,
        mask_patterns: Names = (),
        corpora: Mapping[str, File] | None = None,
        qrels: File | None = None,
        dry_run: bool = False,
        id: str | None = None,
        input: Names | None = None,
        truth: str | None = None,
        family: str | None = None,
        tags: Names | None = None,
        date: str | None = None,
        closed: str | None = None,
        commit: str | None = None,
        split: str | None = None,
        quality: str | None = None,
        basis: str | None = None,
        preset: str | None = None,
        comments: Files | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        date_order: DateOrder | None = None,
    ) -> Imported:
        """Record cases with their truth r1, and freeze the panels DATASET, DATASET-dev and DATASET-holdout.

        `files` may also be a data frame or a list of dicts, and `id` to `basis` name its columns.
        `corpora` gives each source of documents its folder, or `declared:VERSION` for one in a database.
        `withhold` leaves out the holdout's truth, and `open` every case's, until `add_truth` brings it.
        """
        from blindtest.backtest.importing.datasets import import_cases
        from blindtest.intake.cases.columns import Columns

        columns = Columns(
            id=id,
            input=as_names(input),
            truth=truth,
            family=family,
            tags=as_names(tags),
            date=date,
            closed=closed,
            commit=commit,
            split=split,
            quality=quality,
            basis=basis,
            preset=preset,
            comments=tuple(map(str, as_paths(comments or ()))),
            sheet=sheet,
            encoding=encoding,
            date_order=date_order,
        )
        with as_files(files) as paths:
            export = as_export(paths, columns, mask, mask_patterns, corpora, qrels)
            return import_cases(
                self._store(),
                dataset,
                replace(export, is_open=open),
                task=task,
                append=append,
                description=description,
                seed=seed,
                dev_share=dev_share,
                multi_label=multi_label,
                split_at=split_at,
                withhold=withhold,
                dry_run=dry_run,
            )

    @checked
    def add_truth(
        self,
        files: DataOrFiles,
        *,
        dataset: str,
        version: str | None = None,
        mask: bool | None = None,
        mask_patterns: Names = (),
        corpora: Mapping[str, File] | None = None,
        qrels: File | None = None,
        dry_run: bool = False,
        id: str | None = None,
        input: Names | None = None,
        truth: str | None = None,
        family: str | None = None,
        tags: Names | None = None,
        date: str | None = None,
        closed: str | None = None,
        commit: str | None = None,
        split: str | None = None,
        quality: str | None = None,
        basis: str | None = None,
        preset: str | None = None,
        comments: Files | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        date_order: DateOrder | None = None,
    ) -> Revised:
        """Record the next version of the truth. Cases that the files omit keep their previous one."""
        from blindtest.backtest.importing.datasets import add_truth
        from blindtest.intake.cases.columns import Columns

        columns = Columns(
            id=id,
            input=as_names(input),
            truth=truth,
            family=family,
            tags=as_names(tags),
            date=date,
            closed=closed,
            commit=commit,
            split=split,
            quality=quality,
            basis=basis,
            preset=preset,
            comments=tuple(map(str, as_paths(comments or ()))),
            sheet=sheet,
            encoding=encoding,
            date_order=date_order,
        )
        with as_files(files) as paths:
            export = as_export(paths, columns, mask, mask_patterns, corpora, qrels)
            return add_truth(self._store(), dataset, export, version, dry_run=dry_run)

    @checked
    def panel(
        self,
        id: str,
        *,
        dataset: str,
        size: int | None = None,
        balance: str | None = None,
        split: Split | None = None,
        tags: Names = (),
        since: str | datetime.date | None = None,
        until: str | datetime.date | None = None,
        qualities: Quality | Iterable[Quality] = (),
        seed: int | str | None = 0,
    ) -> Panel:
        """Draw a seeded cohort of a dataset's cases, and freeze it."""
        from blindtest.backtest.importing.datasets import add_panel

        filters = {
            "split": split,
            "tags": as_names(tags),
            "since": since,
            "until": until,
            "qualities": as_names(qualities),
        }
        return add_panel(self._store(), id, dataset, size=size, balance=balance, seed=seed, **filters)

    @checked
    def cases(self, panel: str, *, truth: str | None = None, holdout: bool = False) -> list[dict[str, Any]]:
        """The panel's dev cases with their truth, as plain rows to train on.

        `holdout` adds its holdout cases, and is recorded as a look for every strategy.
        """
        from blindtest.studies.holdout.training_cases import training_cases

        return training_cases(self._store(), panel, truth, holdout=holdout)

    @checked
    def audit(
        self,
        dataset: str,
        *,
        truth: str | None = None,
        justify: Iterable[tuple[CaseId, str]] = (),
        justify_all: Names = (),
        reason: str | None = None,
    ) -> Audit:
        """Look for weak truth, leaked outcomes and duplicates.

        With a `reason`, the (case, term) pairs of `justify` and the terms of `justify_all` are first
        recorded as harmless.
        """
        from blindtest.intake.audit.leaks import EVERY_CASE
        from blindtest.studies.truth import audit

        harmless = [(str(case), term) for case, term in justify]
        harmless += [(EVERY_CASE, term) for term in as_names(justify_all)]
        if bool(harmless) != (reason is not None):
            raise ArgumentError("audit(): give reason= together with justify= or justify_all=.")
        store = self._store()
        if reason is not None:
            audit.justify(store, dataset, harmless, reason, truth)
        return audit.audit_dataset(store, dataset, truth)

    @checked
    def erase(self, dataset: str, case: CaseId, *, reason: str) -> Erased:
        """Remove a case's text from the ledger, and keep its grades."""
        from blindtest.backtest.erase import erase

        return erase(self._store(), dataset, str(case), reason)


def declared(version: str) -> str:
    """What `corpora` takes for a source in a database, which has a version and no folder."""
    from blindtest.backtest.corpora import DECLARED

    return DECLARED + version


def as_export(
    files: Files,
    columns: Columns,
    mask: bool | None,
    mask_patterns: Names,
    corpora: Mapping[str, File] | None,
    qrels: File | None,
) -> Export:
    from blindtest.backtest.importing.export import Export

    if not (paths := as_paths(files)) and qrels is None:
        raise ArgumentError("files is empty. Name at least one file.")
    return Export(
        paths=paths,
        columns=columns,
        mask=mask,
        mask_patterns=as_names(mask_patterns),
        corpora={name: os.fspath(place) for name, place in (corpora or {}).items()},
        qrels=None if qrels is None else Path(qrels),
    )
