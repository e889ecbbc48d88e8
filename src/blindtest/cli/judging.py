"""`calibrate` and `consistency`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from blindtest.cli.app import cli
from blindtest.cli.common import (
    PATH,
    details_option,
    emit,
    engine_options,
    engine_options_without_corpora,
    file_options,
    json_option,
    ledger,
    panel_option,
)

if TYPE_CHECKING:
    from blindtest import Options


@cli.command()
@click.argument("judge")
@click.option(
    "--labels",
    type=PATH,
    metavar="FILE",
    help="People's grades, in the columns input, truth, answer and grade. By default, those from `review`.",
)
@click.option(
    "--against",
    metavar="JUDGE",
    help="Compare with this judge instead, on their recorded grades. Nothing is asked, recorded or frozen.",
)
@file_options
@engine_options_without_corpora
@details_option
@json_option
def calibrate(judge: str, details: bool, as_json: bool, **flags: Any) -> None:
    """Measure a judge on known answers, and against people's labels.

    The result is recorded and shown on the board, and the judge is frozen.
    """
    from blindtest.report.terminal.judging import calibration_blocks

    result = ledger().calibrate(judge, **flags)
    emit(result, as_json, calibration_blocks(result, details=details))


@cli.command()
@click.argument("subject", metavar="STRATEGY|JUDGE")
@panel_option
@engine_options
@json_option
def consistency(subject: str, panel: str, options: Options, as_json: bool) -> None:
    """Ask a strategy or a judge the same things twice, and count the flips.

    No cached reply is used. The result is recorded and shown on the board, and what was measured is frozen.
    Where a strategy and a judge share an id, write strategies/ID or judges/ID.
    """
    from blindtest.report.terminal.judging import consistency_blocks

    found = ledger().consistency(subject, panel=panel, options=options)
    emit(found, as_json, consistency_blocks(found))
