"""`show`."""

import click

from blindtest.cli.app import cli
from blindtest.cli.common import emit, json_option, store


@cli.command()
@click.argument("run")
@click.argument("case", required=False)
@click.option("--holdout", is_flag=True, help="Open a holdout case. It is recorded as a look.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@json_option
def show(run: str, case: str | None, holdout: bool, markdown: bool, as_json: bool) -> None:
    """Show a run's scorecard and errors, or one of its cases in full."""
    from blindtest.backtest.corrections import position
    from blindtest.backtest.evidence import Archive
    from blindtest.ledger.runs import find_run
    from blindtest.report.runs import case_blocks, run_blocks, summarise
    from blindtest.studies.looks import open_cases

    opened = store()
    summary = summarise(opened, Archive(opened).evidence(find_run(opened, run)))
    if case is None:
        emit(summary.as_json(), as_json, run_blocks(summary), markdown=markdown)
    else:
        row = summary.rows[position(summary.evidence, case)]
        open_cases(opened, summary.evidence, [case], holdout=holdout)
        emit(row, as_json, case_blocks(summary.evidence, row), markdown=markdown)
