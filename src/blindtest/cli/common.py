"""What commands share: the ledger, the usual options, and printing."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from blindtest import Ledger, Watcher
    from blindtest.report.terminal.console import Console
    from blindtest.report.terminal.document import Block

Command = Callable[..., None]


class _Path(click.Path):
    """A path from the current folder. What exists only under `-C DIR` is taken from there."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value)
        inside = ctx.find_root().params["folder"] / path if ctx else path
        return inside if inside.exists() and not path.exists() else path


class Number(click.FloatRange):
    """Refuses NaN too, which passes every bound and would make a gate that cannot fail."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


PATH = _Path()


def stack(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator, in the order in which help lists them."""
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
details_option = click.option("--details", is_flag=True, help="Also print what the short answer leaves out.")
reason_option = click.option("--reason", required=True, help="Why, for whoever reads the ledger later.")
panel_option = click.option("--panel", required=True, metavar="ID", help="The panel of cases.")
group_options = stack(
    panel_option,
    click.option("--judge", metavar="ID", help="By default, the offline judge that fits the task."),
    click.option("--truth", metavar="VERSION", help="By default, the newest."),
)
file_options = stack(
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The file's encoding, when the guess is wrong."),
)
allow_option = click.option(
    "--allow",
    multiple=True,
    metavar="REQUEST",
    help="Grant what a manifest asks, such as env:NAME, this once.",
)


def engine_options(command: Command, *, corpora: bool = True) -> Command:
    """The flags that say how engines run. The command gets them as one `options` argument."""

    @click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="How many calls run at once.")
    @click.option(
        "--no-sandbox", is_flag=True, help="Run the user's code unconfined, and stamp it unenforced."
    )
    @allow_option
    @click.option("--max-cost", type=Number(0), metavar="X", help="Stop cleanly at this cost.")
    @click.option(
        "--corpus-version",
        "corpus_versions",
        multiple=True,
        metavar="NAME=VERSION",
        help="Retrieval: the version that a database is at now.",
        hidden=not corpora,
    )
    @functools.wraps(command)
    def with_options(*, no_sandbox: bool, **flags: Any) -> None:
        from blindtest import Options

        chosen = {name: flags.pop(name) for name in ("jobs", "allow", "max_cost", "corpus_versions")}
        command(options=Options(sandbox=not no_sandbox, **chosen), **flags)

    return with_options


engine_options_without_corpora = functools.partial(engine_options, corpora=False)
"""For a command that searches nothing. It accepts --corpus-version, and its help leaves that out."""


def read_pairs(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, object]:
    """The callback of `--set`: each value is JSON, or else text."""
    import msgspec

    settings: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f'"{pair}" is not KEY=VALUE, such as timeout=30.')
        try:
            settings[key] = msgspec.json.decode(value)
        except msgspec.DecodeError:
            settings[key] = value
    return settings


def start_folder() -> Path:
    folder: Path = click.get_current_context().find_root().params["folder"]
    return folder


def watcher() -> Watcher:
    """The one watcher of this command, which prints the `git add` line when the command ends."""
    from blindtest.report.terminal.console import Console

    context = click.get_current_context().find_root()
    if context.obj is None:
        context.obj = Console()
        context.call_on_close(lambda: _say_how_to_keep(context.obj))
    console: Console = context.obj
    return console


def _say_how_to_keep(console: Console) -> None:
    from blindtest.api.git_add import git_add

    if console.written:
        console.note(f"To keep this: {git_add(console.written)}")


def ledger() -> Ledger:
    from blindtest import Ledger

    return Ledger(start_folder(), watcher=watcher())


def emit(result: object, as_json: bool, blocks: Iterable[Block], *, markdown: bool = False) -> None:
    """Print a result to stdout: as JSON, or else as the blocks that describe it."""
    from blindtest.report.terminal.document import to_markdown, to_terminal
    from blindtest.report.terminal.raw import json_bytes, without_runner_commands

    if console := click.get_current_context().find_root().obj:
        console.end_notes()
    if as_json:
        click.echo(json_bytes(result), nl=False)
    else:
        click.echo(without_runner_commands(to_markdown(blocks) if markdown else to_terminal(blocks)))


def exit_if(failed: object) -> None:
    """End with the code for a check or gate that did not pass."""
    if failed:
        raise click.exceptions.Exit(1)
