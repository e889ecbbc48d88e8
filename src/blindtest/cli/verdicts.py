"""`triage`, `amend`, `tune` and `shadow`."""

from typing import Any

import click

from blindtest.cli.app import cli
from blindtest.cli.common import details_option, emit, exit_if, json_option, ledger


@cli.command()
@click.argument("run")
@click.argument("case", required=False)
@click.argument("bucket", required=False)
@click.option("--note", "--reason", default="", help="Why, for whoever reads the ledger later.")
@click.option("--amendment", default="", help="What the prompt should say to avoid this error.")
@click.option("--live-gap", is_flag=True, help="This era artifact would be an error today too.")
@click.option("--holdout", is_flag=True, help="Open holdout cases too. It is recorded as a look.")
@details_option
@json_option
def triage(
    run: str,
    case: str | None,
    bucket: str | None,
    holdout: bool,
    details: bool,
    as_json: bool,
    **finding: Any,
) -> None:
    """List a run's errors with a proposed bucket each, or confirm one.

    \b
    BUCKET is the proposed one, unless you give one of:
      era         the strategy applied a convention that is newer than the case
      weak-truth  the label was not a real judgment
      miss        the strategy was wrong
    """
    from blindtest.report.terminal.verdicts import confirmed_blocks, triage_blocks

    if case is not None:
        mistake = ledger().triage(run, case, bucket, holdout=holdout, **finding)
        emit(mistake, as_json, confirmed_blocks(mistake))
    elif any(finding.values()):
        raise click.UsageError("To confirm a bucket, give RUN CASE era|weak-truth|miss --note TEXT.")
    else:
        errors = ledger().triage(run, holdout=holdout)
        emit(errors, as_json, triage_blocks(errors, details=details or holdout))


@cli.command()
@click.argument("run")
@click.option("--as", "fork", metavar="ID", help="The fork's id. By default, the strategy's next version.")
@click.option("--holdout", is_flag=True, help="Take in holdout cases too. It is recorded as a look.")
@json_option
def amend(run: str, fork: str | None, holdout: bool, as_json: bool) -> None:
    """Fork a run's strategy, with the amendments from its triage in the prompt."""
    from blindtest.report.terminal.verdicts import amended_blocks

    amended = ledger().amend(run, fork=fork, holdout=holdout)
    emit(amended, as_json, amended_blocks(amended))


@cli.command()
@click.argument("dev_run")
@click.option("--floor", default=0.8, show_default=True, help="The precision that a rule must prove.")
@click.option("--margin", default=0.0, help="Ask this much more of dev than of the holdout, such as 0.03.")
@click.option("--by", metavar="TAG", help="One rule for each value of this tag, in place of each label.")
@click.option("--positive", metavar="LABEL", help="The only answer that the rules act on.")
@click.option("--holdout", metavar="RUN", help="Test the thresholds on this run. It is recorded as a look.")
@click.option("--write", is_flag=True, help="Record the decision, with its evidence.")
@click.option(
    "--accept-no-skill",
    metavar="REASON",
    help="Let rules act at their base rate, and record why.",
)
@details_option
@json_option
def tune(dev_run: str, details: bool, as_json: bool, **flags: Any) -> None:
    """Find the confidence at which each rule may act alone, and prove it on the holdout.

    There is one rule for each label, and a pooled one for all of them. A rule that falls short is
    review-only, which is a result and exits 0. An unfinished run exits 3.
    """
    from blindtest.report.terminal.tuning import tuning_blocks

    opened = ledger()
    tuning = opened.tune(dev_run, **flags)
    emit(tuning, as_json, tuning_blocks(tuning, opened.root, details=details))


@cli.command()
@click.argument("strategy")
@json_option
def shadow(strategy: str, as_json: bool) -> None:
    """Test a strategy's recorded thresholds on the cases decided since it was frozen.

    It may be run every day. It exits 1 when an acting rule is shown to be under its floor, and 0 when there
    is too little to tell.
    """
    from blindtest.report.terminal.shadow import shadow_blocks

    tested = ledger().shadow(strategy)
    emit(tested, as_json, shadow_blocks(tested))
    exit_if(not tested.passed)
