"""Prints docs/commands.md from the program's own help. `make docs` saves it, and a test checks for drift."""

from collections.abc import Iterator

import click

from blindtest.cli import cli
from blindtest.cli.app import SECTIONS

INTRODUCTION = """\
# Commands

Generated from the program by `make docs`. Results go to stdout, and progress and notes to stderr.
A command prints its answer and what stands against it.
`--details` adds the rest, and `--json` is the form for scripts."""


def pages(command: click.Command, name: str, parent: click.Context) -> Iterator[str]:
    context = click.Context(command, info_name=name, parent=parent)
    yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from pages(child, child_name, context)


def reference() -> Iterator[str]:
    root = click.Context(cli, info_name="blindtest", terminal_width=110, **cli.context_settings)
    yield f"{INTRODUCTION}\n\n```text\n{cli.get_help(root)}\n```"
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names:
            yield from pages(cli.commands[name], name, root)


if __name__ == "__main__":
    print("\n\n".join(reference()))
