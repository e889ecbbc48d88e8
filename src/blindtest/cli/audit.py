"""`audit`."""

import click

from blindtest.cli.app import cli
from blindtest.cli.common import details_option, emit, exit_if, json_option, ledger


@cli.command()
@click.argument("dataset")
@click.option("--truth", metavar="VERSION", help="By default, the newest.")
@click.option("--strict", is_flag=True, help="Exit 1 while any leak is not justified.")
@click.option(
    "--all", "in_full", is_flag=True, help="Print the details with every finding, not the first few."
)
@click.option(
    "--justify",
    "uses",
    nargs=2,
    multiple=True,
    metavar="CASE TERM",
    help="Record that a term is harmless in one case. Repeatable.",
)
@click.option(
    "--justify-all",
    "terms",
    multiple=True,
    metavar="TERM",
    help="Record that a term is harmless in every case, later ones too. Repeatable.",
)
@click.option("--reason", help="Why it is harmless, for whoever reads the ledger later.")
@details_option
@json_option
def audit(
    dataset: str,
    *,
    truth: str | None,
    strict: bool,
    in_full: bool,
    details: bool,
    uses: tuple[tuple[str, str], ...],
    terms: tuple[str, ...],
    reason: str | None,
    as_json: bool,
) -> None:
    """Look for weak truth, leaked outcomes and duplicates, offline.

    The most suspicious findings come first. No holdout case's resolution is printed.
    """
    from blindtest.report.terminal.audit import audit_blocks

    if bool(uses or terms) != (reason is not None):
        raise click.UsageError("Give --reason together with --justify CASE TERM or --justify-all TERM.")
    found = ledger().audit(dataset, truth=truth, justify=uses, justify_all=terms, reason=reason)
    emit(found, as_json, audit_blocks(found, details=details or in_full, in_full=in_full))
    exit_if(strict and found.unjustified)
