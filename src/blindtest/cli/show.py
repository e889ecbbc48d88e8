"""`show`."""

import click

from blindtest.cli.app import cli
from blindtest.cli.common import emit, json_option, store


@cli.command()
@click.argument("run")
@click.argument("case", required=False)
@click.option("--holdout", is_flag=True, help="Open holdout cases too. It is recorded as a look.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@json_option
def show(run: str, case: str | None, holdout: bool, markdown: bool, as_json: bool) -> None:
    """Show a run's scorecard and errors, or one of its cases in full.

    For a verdict run it is the backtest report: cohort, raw and adjusted confusion matrix, errors by bucket,
    amendments, borderline cases and limits.
    """
    from blindtest.backtest.corrections import position
    from blindtest.backtest.evidence import Archive
    from blindtest.ledger.runs import find_run
    from blindtest.report.runs import case_blocks, run_blocks, summarise
    from blindtest.report.verdicts import backtest_blocks
    from blindtest.studies.backtest_report import backtest_report, is_borderline
    from blindtest.studies.looks import open_cases
    from blindtest.studies.triage import is_error

    files = store()
    summary = summarise(files, Archive(files).evidence(find_run(files, run)))
    evidence, rows = summary.evidence, summary.rows
    if case is not None:
        row = rows[position(evidence, case)]
        open_cases(files, evidence, [case], holdout=holdout)
        emit(row, as_json, case_blocks(evidence, row), markdown=markdown)
        return
    if holdout:
        open_cases(files, evidence, [r.case for r in rows if is_error(r) or is_borderline(r)], holdout=True)
    if evidence.dataset.task == "verdict":
        report = backtest_report(files, evidence, summary.scored, rows, opened=holdout)
        result, blocks = summary.as_json() | {"backtest": report}, backtest_blocks(summary, report)
    else:
        result, blocks = summary.as_json(), run_blocks(summary, opened=holdout)
    emit(result, as_json, blocks, markdown=markdown)
