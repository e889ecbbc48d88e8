"""`update`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from blindtest.cli.app import cli
from blindtest.cli.cases import column_options, dataset_option, mask_options, qrels_option
from blindtest.cli.common import PATH, emit, engine_options, file_options, json_option, ledger
from blindtest.cli.runs import cluster_option

if TYPE_CHECKING:
    from blindtest import Options


@cli.command()
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@dataset_option
@click.option(
    "--dry-run", is_flag=True, help="Show the changes, calls and cost to expect, and record nothing."
)
@click.option("--judge", metavar="ID", help="Only this one. By default, each that has graded a strategy.")
@click.option("--withhold", is_flag=True, help="Keep the new holdout cases' truth out.")
@click.option("--open", is_flag=True, help="The cases are not decided yet, so no outcome is read.")
@click.option("--partial", is_flag=True, help="Go on although some threads are not distilled.")
@click.option(
    "--errors-as-wrong", is_flag=True, help="Count the cases that keep failing as wrong. It is stamped."
)
@column_options
@qrels_option
@file_options
@mask_options
@cluster_option
@engine_options
@json_option
def update(
    files: tuple[Path, ...],
    errors_as_wrong: bool,
    cluster: str | None,
    options: Options,
    as_json: bool,
    **flags: Any,
) -> None:
    """Take a later export all the way to the board.

    It adds the new cases, records changed outcomes, distils, and asks strategies and judges what is missing.
    The column flags are remembered. The same command resumes it, and without a FILE it only catches up.
    """
    from dataclasses import replace

    from blindtest.report.terminal.updates import update_blocks

    options = replace(options, errors_as_wrong=errors_as_wrong, cluster=cluster)
    done = ledger().update(files, options=options, **flags)
    emit(done, as_json, update_blocks(done, dry_run=flags["dry_run"]))
