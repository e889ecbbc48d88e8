"""What a run would take."""

from collections.abc import Iterator, Sequence

from blindtest.backtest.estimates import Estimate
from blindtest.report.terminal.document import Block, Table
from blindtest.scoring.wording import figure


def estimate_blocks(estimates: Sequence[Estimate]) -> Iterator[Block]:
    yield estimate_table(estimates)
    yield "No call was made. Tokens are estimates, and cached or equal answers make for fewer calls."


def estimate_table(estimates: Sequence[Estimate]) -> Table:
    rows = [
        [
            one.name,
            figure(one.calls),
            figure(one.input_tokens),
            figure(one.output_tokens),
            figure(one.cost, ",.4f"),
        ]
        for one in estimates
    ]
    return Table(["", "Calls", "Tokens in", "Tokens out", "Cost"], rows)
