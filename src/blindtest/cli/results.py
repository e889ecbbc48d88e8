"""`status`, `board`, `compare` and `validate`."""

from typing import Any

import click

from blindtest.cli.app import cli
from blindtest.cli.common import allow_option, details_option, emit, exit_if, json_option, ledger


@cli.command()
@details_option
@json_option
def status(details: bool, as_json: bool) -> None:
    """Say what is here, what is stale or uncommitted, and what to do next."""
    from blindtest.report.terminal.status import status_blocks

    result = ledger().status()
    emit(result, as_json, status_blocks(result, details=details))


@cli.command()
@click.option("--panel", metavar="ID", help="Every group of this panel, and no other.")
@click.option(
    "--by", metavar="TAG|month", help="Add standings for each value of a tag's column, or each month."
)
@click.option(
    "--rank-by",
    type=click.Choice(["raw", "gradable"]),
    help="The order to print. The files keep the one in blindtest.toml.",
)
@details_option
@json_option
def board(as_json: bool, details: bool, **flags: Any) -> None:
    """Rebuild the generated files, and print each dataset's newest standings.

    This also settles a merge conflict in those files. --json gives every group.
    """
    from blindtest.report.terminal.boards import newest_blocks, panel_blocks

    result = ledger().board(**flags)
    blocks = panel_blocks if flags["panel"] else newest_blocks
    emit(result, as_json, blocks(result.groups, details=details))


@cli.command()
@click.argument("a", metavar="RUN_A")
@click.argument("b", metavar="RUN_B")
@click.option("--rule", metavar="NAME", help="Only the cases of this label or tag.")
@click.option(
    "--fail-if-worse", is_flag=True, help="Exit 1 when A is worse than B, or a doubt blocks the pass."
)
@details_option
@json_option
def compare(a: str, b: str, rule: str | None, fail_if_worse: bool, details: bool, as_json: bool) -> None:
    """Pair two runs by case, and test whether they differ.

    A is the candidate and B what it is held against: `better` counts the cases where A beats B.
    """
    from blindtest import CheckFailed
    from blindtest.report.terminal.boards import comparison_blocks

    comparison = ledger().compare(a, b, rule=rule)
    emit(comparison, as_json, comparison_blocks(comparison, details=details))
    if fail_if_worse and comparison.unfit:
        raise CheckFailed("\n".join([f"{comparison.a} does not pass the gate.", *comparison.unfit]))
    exit_if(fail_if_worse and not comparison.no_worse)


@cli.command()
@click.option(
    "--base", metavar="REF", help="Also require that nothing recorded at the merge base has changed."
)
@click.option(
    "--replay", is_flag=True, help="Run deterministic strategies and judges again; with --base, the new ones."
)
@click.option(
    "--require-replay", is_flag=True, help="Replay, and fail an enforced attempt that is not reproduced."
)
@allow_option
@json_option
def validate(allow: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Check schemas, hashes, references and scores. It writes nothing.

    Without --replay it executes nothing from the ledger.
    """
    from blindtest import Options
    from blindtest.report.terminal.checks import validation_blocks

    validation = ledger().validate(options=Options(allow=allow), **flags)
    emit(validation, as_json, validation_blocks(validation))
    exit_if(not validation.ok)
