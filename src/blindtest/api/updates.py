"""A later export: `update`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from blindtest.api.arguments import ArgumentError, File, Files, Names, as_names, as_paths, checked
from blindtest.api.base import Commands
from blindtest.api.cases import DateOrder, as_export
from blindtest.api.frames import DataOrFiles, as_files
from blindtest.api.options import DEFAULT_OPTIONS, Options

if TYPE_CHECKING:
    from blindtest.studies.upkeep.update import Update


class UpdateCommands(Commands):
    @checked
    def update(
        self,
        files: DataOrFiles = (),
        *,
        dataset: str,
        dry_run: bool = False,
        judge: str | None = None,
        withhold: bool = False,
        open: bool = False,
        partial: bool = False,
        options: Options = DEFAULT_OPTIONS,
        mask: bool | None = None,
        mask_patterns: Names = (),
        qrels: File | None = None,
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
    ) -> Update:
        """Record an export's new cases and changed outcomes, then distil, run and grade what is missing.

        `id` to `date_order` are as in `import_cases`, and are remembered. Without files it only catches up.
        """
        from dataclasses import replace

        from blindtest.intake.cases.columns import Columns
        from blindtest.studies.upkeep.update import update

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
        patterns, export = as_names(mask_patterns), None
        with as_files(files) as paths:
            if paths or qrels:
                export = replace(as_export(paths, columns, mask, patterns, None, qrels), is_open=open)
            elif columns != Columns() or mask is not None or patterns or withhold or open:
                raise ArgumentError("There is no file to read with these flags. Name one, or leave them out.")
            return update(
                self._store(),
                dataset,
                export,
                options,
                judge=judge,
                withhold=withhold,
                partial=partial,
                dry_run=dry_run,
            )
