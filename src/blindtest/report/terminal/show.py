"""What `show` says of a run, by its task."""

from collections.abc import Iterator

from blindtest.report.terminal.document import Block, with_details
from blindtest.report.terminal.runs import errors_left_out, run_blocks
from blindtest.report.terminal.verdicts import backtest_blocks, backtest_summary_blocks
from blindtest.studies.results.details import RunDetails


def show_blocks(run: RunDetails, *, details: bool) -> Iterator[Block]:
    if run.backtest is not None:
        yield from (backtest_blocks if details else backtest_summary_blocks)(run, run.backtest)
        return
    yield from run_blocks(run, details=details)
    if run.breakdown is not None:
        from blindtest.report.terminal.retrieval import retrieval_blocks  # It loads the search index.

        yield from retrieval_blocks(run.breakdown, details=details)
    if not details:
        phrased = run.breakdown and run.breakdown.phrasing.sets
        yield with_details(*errors_left_out(run), "scores by phrasing and author" if phrased else "")
