"""`run`, `pack`, `submit` and `regrade`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from blindtest.cli.app import cli
from blindtest.cli.common import (
    PATH,
    emit,
    engine_options,
    file_options,
    group_options,
    json_option,
    ledger,
)

if TYPE_CHECKING:
    from blindtest import Options, Scorecard

cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help='A Dask scheduler to spread the calls over, or "local" to start one.'
)


@cli.command()
@click.argument("strategies", nargs=-1, required=True, metavar="STRATEGY...")
@group_options
@click.option("--again", is_flag=True, help="Ask every case anew, and carry no answer over.")
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Ask each case N times, and score it by the mean. By default, as often as last time.",
)
@click.option(
    "--errors-as-wrong", is_flag=True, help="Count the cases that keep failing as wrong. It is stamped."
)
@cluster_option
@click.option("--dry-run", is_flag=True, help="Show the calls, tokens and cost to expect, and make no call.")
@engine_options
@json_option
def run(
    strategies: tuple[str, ...],
    again: bool,
    errors_as_wrong: bool,
    dry_run: bool,
    cluster: str | None,
    options: Options,
    as_json: bool,
    **group: Any,
) -> None:
    """Run strategies blind, grade their answers, and record the runs.

    Only the answers and grades that the ledger lacks are asked for. Work that is interrupted or fails is
    kept, and the same command does the rest.
    """
    from dataclasses import replace

    options = replace(options, errors_as_wrong=errors_as_wrong, cluster=cluster)
    if dry_run:
        from blindtest.report.terminal.estimates import estimate_blocks

        estimates = ledger().estimate(strategies, again=again, options=options, **group)
        emit({"estimates": estimates}, as_json, estimate_blocks(estimates))
    else:
        _print_runs(ledger().run(strategies, again=again, options=options, **group), as_json)


@cli.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--panel", metavar="ID", help="The panel of cases.")
@click.option("--strategy", metavar="ID", help="Include this strategy's prompt and knowledge.")
@click.option(
    "--judge",
    metavar="ID",
    help="Pack the answers that wait for an external judge, or that a judge failed on.",
)
@click.option("--truth", metavar="VERSION", help="With --judge. By default, the newest.")
@click.option("--dataset", metavar="ID", help="With --distiller, in place of --panel.")
@click.option("--distiller", metavar="ID", help="Pack the threads that wait for this external distiller.")
@click.option("--again", is_flag=True, help="With --strategy: also pack the cases that it has answered.")
@json_option
def pack(folder: Path, again: bool, as_json: bool, **flags: str | None) -> None:
    """Write a folder for a person or an outside agent to answer, grade or distil.

    A pack for a judge or a distiller holds truth. Any from the holdout is recorded as a look.
    """
    from blindtest.report.terminal.packs import packed_blocks

    opened = ledger()
    given = {name for name, value in flags.items() if value is not None}
    if given >= {"strategy", "judge"}:
        raise click.UsageError(
            "Give --strategy or --judge, not both: graders must not know whose answers they see."
        )
    if again and "strategy" not in given:
        raise click.UsageError("--again needs --strategy, whose answered cases it packs too.")
    if given != {"dataset", "distiller"} and ("panel" not in given or given & {"dataset", "distiller"}):
        raise click.UsageError("Give --panel, or else --dataset and --distiller and nothing more.")
    packed = opened.pack(folder, again=again, **flags)
    noun = "thread" if "distiller" in given else "answer" if "judge" in given else "case"
    if "distiller" in given:
        back = f"blindtest distil {flags['dataset']} --by {flags['distiller']}"
        back += f" --findings {folder / 'findings.jsonl'}"
    elif "judge" in given:
        back = f"blindtest regrade --panel {flags['panel']} --judge {flags['judge']} --truth {packed.truth}"
        back += f" --grades {folder / 'grades.csv'}"
    else:
        back = f"blindtest submit {flags['strategy'] or 'STRATEGY'} {folder / 'answers.csv'}"
        back += f" --panel {flags['panel']}"
    emit({"path": str(folder), "n": packed.n}, as_json, packed_blocks(folder, packed.n, noun, back))


@cli.command()
@click.argument("strategy")
@click.argument("file", type=PATH)
@group_options
@click.option("--id", metavar="COL", help="The column of case ids or opaque names. By default, case.")
@click.option("--answer", metavar="COL", help="The column of answers. By default, answer.")
@click.option(
    "--grades", type=PATH, metavar="FILE", help="Grades made elsewhere too: columns case and grade."
)
@click.option("--select", metavar="NAME", help="The epoch, prompt or provider to take from a log of several.")
@click.option("--again", is_flag=True, help="Record a new attempt even if it repeats the newest.")
@file_options
@engine_options
@json_option
def submit(strategy: str, file: Path, as_json: bool, **flags: Any) -> None:
    """Record answers that were made elsewhere, as attested.

    FILE is a table, a TREC run, or a log of Inspect or promptfoo. A new STRATEGY is made as external.
    """
    _print_runs([ledger().submit(strategy, file, **flags)], as_json)


@cli.command()
@group_options
@click.option("--grades", type=PATH, metavar="FILE", help="What outside graders made of `pack --judge`.")
@cluster_option
@engine_options
@json_option
def regrade(cluster: str | None, options: Options, as_json: bool, **flags: Any) -> None:
    """Take recorded answers to another judge or truth. No strategy runs."""
    from dataclasses import replace

    if cards := ledger().regrade(options=replace(options, cluster=cluster), **flags):
        _print_runs(cards, as_json)
    else:
        done = "Every attempt on this panel already has a run under this judge and truth."
        emit({"runs": []}, as_json, ["No run was recorded." if flags["grades"] else done])


def _print_runs(cards: Sequence[Scorecard], as_json: bool) -> None:
    from blindtest.report.terminal.boards import recorded_blocks

    emit({"runs": cards}, as_json, () if as_json else recorded_blocks(cards, ledger().leaderboard()))
