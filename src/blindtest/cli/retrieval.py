"""`parity` and `misses`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from blindtest.cli.app import cli
from blindtest.cli.common import (
    details_option,
    emit,
    engine_options,
    exit_if,
    json_option,
    ledger,
    panel_option,
    stack,
)


class Share(click.ParamType):  # type: ignore[type-arg]
    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        with suppress(ValueError):
            if 0 <= (share := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 1:
                return share
        raise click.BadParameter(f"{text!r} is not a share. Write it as 0.9 or as 90%.", ctx, param)


identifier_option = click.option(
    "--identifier-pattern",
    metavar="REGEX",
    help="What makes a question identifier-phrased, in place of the built-in rules.",
)
parity_options = stack(
    click.argument("strategy"),
    panel_option,
    click.option("--judge", metavar="ID", help="Sets the depth, and grades what is recorded."),
    click.option(
        "--top",
        "--top-k",
        type=click.IntRange(1, 200),
        default=3,
        metavar="K",
        help="A query passes when its primary path is in the top K. By default, 3.",
    ),
    click.option("--any-relevant", is_flag=True, help="Any relevant document will do, not only the primary."),
    click.option("--federated", type=Share(), default="100%", help="Of these queries, 100% must pass."),
    click.option("--isolated", type=Share(), default="90%", help="Of these queries, 90% must pass."),
)


@cli.group()
def parity() -> None:
    """Prove that a new search engine is no worse than the one that it replaces."""


@parity.command()
@parity_options
@click.option("--truth", metavar="VERSION", help="The version to pin the gate to. By default, the newest.")
@click.option("--reason", default="", help="Why the baseline or its truth moves. The first needs none.")
@click.option("--again", is_flag=True, help="Ask the engine afresh, and do not keep its recorded results.")
@engine_options
@json_option
def baseline(strategy: str, as_json: bool, **flags: Any) -> None:
    """Record the incumbent's results while it still runs.

    It exits 0 even if they fail the golden set.
    """
    from blindtest.report.terminal.parity import baseline_blocks

    result = ledger().parity_baseline(strategy, **flags)
    emit(result, as_json, baseline_blocks(result))


@parity.command()
@parity_options
@click.option("--truth", metavar="VERSION", help="By default, the baseline's, or without one the newest.")
@click.option("--no-regression", is_flag=True, help="Fail only on a query that the baseline passes.")
@click.option("--record", is_flag=True, help="Also record the results as a run.")
@click.option(
    "--junit", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Also write JUnit XML."
)
@engine_options
@details_option
@json_option
def check(strategy: str, details: bool, as_json: bool, **flags: Any) -> None:
    """Test a live engine against the golden set. It records nothing unless asked.

    It exits 1 when a gate fails, or could not run.
    """
    from blindtest import CheckFailed
    from blindtest.report.terminal.parity import parity_blocks

    result = ledger().parity_check(strategy, **flags)
    emit(result, as_json, parity_blocks(result, details=details))
    if result.error:
        raise CheckFailed(result.error)
    exit_if(not result.passed)


@cli.command()
@click.argument("run")
@identifier_option
@click.option("--holdout", is_flag=True, help="Also show holdout queries. It is recorded as a look.")
@engine_options
@details_option
@json_option
def misses(run: str, details: bool, as_json: bool, **flags: Any) -> None:
    """Sort what a run should have found into hit, buried and unreachable.

    It asks the engine again for 200 results, and records the counts.
    """
    from blindtest.report.terminal.retrieval import misses_blocks

    result = ledger().misses(run, **flags)
    details = details or flags["holdout"] or flags["identifier_pattern"] is not None
    emit(result, as_json, misses_blocks(result, details=details))
