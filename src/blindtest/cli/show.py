"""`show`."""

import click

from blindtest.cli.app import cli
from blindtest.cli.common import details_option, emit, json_option, ledger
from blindtest.cli.retrieval import identifier_option


@cli.command()
@click.argument("run")
@click.argument("case", required=False)
@click.option("--holdout", is_flag=True, help="Open holdout cases too. It is recorded as a look.")
@identifier_option
@details_option
@click.option("--markdown", is_flag=True, help="Print Markdown, with the details.")
@json_option
def show(
    run: str,
    case: str | None,
    *,
    holdout: bool,
    identifier_pattern: str | None,
    details: bool,
    markdown: bool,
    as_json: bool,
) -> None:
    """Show a run's scorecard and errors, or one of its cases in full.

    For a verdict run, --details gives the backtest report: cohort, raw and adjusted confusion matrix, errors
    by bucket, amendments, borderline cases and limits. --holdout gives the details too, so that one look
    is enough.
    """
    from blindtest.report.terminal.runs import case_blocks, case_json, run_json
    from blindtest.report.terminal.show import show_blocks

    if case is None:
        found = ledger().show(run, holdout=holdout, identifier_pattern=identifier_pattern)
        details = details or markdown or holdout or identifier_pattern is not None
        emit(run_json(found), as_json, show_blocks(found, details=details), markdown=markdown)
    else:
        one = ledger().show(run, case, holdout=holdout)
        emit(case_json(one), as_json, case_blocks(one), markdown=markdown)
