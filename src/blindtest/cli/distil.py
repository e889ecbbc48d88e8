"""`distil`."""

from typing import Any

import click

from blindtest.cli.app import cli
from blindtest.cli.common import PATH, emit, engine_options_without_corpora, json_option, ledger


@cli.command()
@click.argument("dataset")
@click.option("--by", required=True, metavar="DISTILLER", help="Made with `blindtest new distiller`.")
@click.option(
    "--findings", type=PATH, metavar="FILE", help="What outside readers made of `pack --distiller`."
)
@click.option("--partial", is_flag=True, help="Record the valid findings even if some threads have none yet.")
@click.option(
    "--dry-run", is_flag=True, help="Show the cost to expect, or check --findings. Nothing is kept."
)
@engine_options_without_corpora
@json_option
def distil(dataset: str, as_json: bool, **flags: Any) -> None:
    """Turn threads into short findings with exact quotes, as the next truth version.

    Only threads that are new or changed are asked about. Work that is interrupted or fails is kept, and the
    same command does the rest.
    """
    from blindtest.report.terminal.findings import distillation_blocks

    done = ledger().distil(dataset, **flags)
    emit(done, as_json, distillation_blocks(done, dry_run=flags["dry_run"]))
