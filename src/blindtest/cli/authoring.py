"""`new`, `try` and `freeze`."""

from pathlib import Path
from typing import Any, Literal

import click

from blindtest.cli.app import cli
from blindtest.cli.common import (
    PATH,
    Number,
    details_option,
    emit,
    engine_options,
    exit_if,
    group_options,
    json_option,
    ledger,
    read_pairs,
    watcher,
)

_NEXT = {
    ("strategy", False): "blindtest try {} --panel PANEL",
    ("strategy", True): "blindtest pack DIR --panel PANEL --strategy {}",
    ("judge", False): "blindtest regrade --panel PANEL --judge {}",
    ("judge", True): "blindtest pack DIR --panel PANEL --judge {}",
    ("distiller", False): "blindtest distil DATASET --by {}",
    ("distiller", True): "blindtest pack DIR --dataset DATASET --distiller {}",
}
"""What to do with it, by its role and whether it is external."""


def _read_grid(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, list[object]] | None:
    """The values are read as those of `--set`. If all are JSON, one may hold commas of its own."""

    def json_or_text(text: str) -> object:
        return read_pairs(context, option, (f"value={text}",))["value"]

    grid: dict[str, list[object]] = {}
    for pair in pairs:
        key, _, text = pair.partition("=")
        if not (key and text) or key in grid:
            raise click.BadParameter(f'"{pair}" must be KEY=A,B,C, such as k=5,10, with each KEY given once.')
        values = json_or_text(f"[{text}]")
        grid[key] = values if isinstance(values, list) else [json_or_text(v.strip()) for v in text.split(",")]
    return grid or None


@cli.command()
@click.argument("role", type=click.Choice(["strategy", "judge", "distiller"]))
@click.argument("id")
@click.option(
    "--engine",
    metavar="NAME",
    help="A strategy's: python, command, search, llm, http, flowchart, cascade, fixture or external. "
    "A judge's: label, reference, ranking, llm, command or external. "
    "A distiller's: llm, command or external.",
)
@click.option("--title", help="What the board may call it.")
@click.option("--kind", help="A free label, such as runbook.")
@click.option("--forked-from", metavar="ID", help="Start from a copy of this one, and record the descent.")
@click.option(
    "--knowledge", multiple=True, type=PATH, help="A file or folder to copy into knowledge/. Repeatable."
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=read_pairs,
    help="An engine setting. The value is read as JSON, else as text. Repeatable.",
)
@click.option(
    "--grid",
    multiple=True,
    metavar="KEY=A,B,C",
    callback=_read_grid,
    help="Values for a setting or an option. One strategy is written for each combination. Repeatable.",
)
@json_option
def new(role: Literal["strategy", "judge", "distiller"], id: str, as_json: bool, **flags: Any) -> None:
    """Write a strategy, a judge or a distiller that runs as it is.

    Whatever your settings ask for (a mount, a variable, a key for a host) is granted to it on this machine.
    """
    opened = ledger()
    made: Path | list[Path] = opened.new(role, id, **flags)
    folders = made if isinstance(made, list) else [made]
    files = sorted(entry.name + "/" * entry.is_dir() for entry in folders[0].iterdir())
    paths = [folder.relative_to(opened.root).as_posix() for folder in folders]
    use = _NEXT[role, flags["engine"] == "external"].format(id)
    if flags["grid"]:
        use = f"blindtest run {' '.join(folder.name for folder in folders)} --panel PANEL"
    written = {"path": paths[0], "files": files} | ({"paths": paths} if flags["grid"] else {})
    emit(written, as_json, [f"Wrote {', '.join(paths)}: {', '.join(files)}. Next: {use}"])


@cli.command("try")
@click.argument("strategy")
@group_options
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="Only this many cases, always the same ones."
)
@click.option("--fail-under", type=Number(0, 1), metavar="X", help="Exit 1 when raw accuracy is lower.")
@engine_options
@details_option
@json_option
def try_(strategy: str, fail_under: float | None, details: bool, as_json: bool, **flags: Any) -> None:
    """Score a strategy on dev cases. Nothing is recorded or frozen."""
    from blindtest.report.terminal.runs import run_json, trial_blocks

    trial = ledger().trial(strategy, **flags)
    emit(run_json(trial), as_json, trial_blocks(trial, details=details))
    if failed := fail_under is not None and trial.card.raw_accuracy < fail_under:
        watcher().note(f"Raw accuracy {trial.card.raw_accuracy:g} is under {fail_under:g}.")
    exit_if(failed)


@cli.command()
@click.argument("path", type=PATH)
@json_option
def freeze(path: Path, as_json: bool) -> None:
    """Freeze a strategy, judge or distiller now, as its first use would.

    PATH is strategies/ID, judges/ID or distillers/ID.
    """

    frozen = ledger().freeze(path)
    emit({"path": frozen}, as_json, [f"{frozen} is frozen."])
