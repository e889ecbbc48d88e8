"""Telling the user that their files are only some pages of an export."""

from collections.abc import Iterator, Sequence

from blindtest.tables import Table
from blindtest.text.plurals import count

_ADVICE = "Fetch the other pages, and give all the files at once."


def page_notes(tables: Sequence[Table], page_sizes: Sequence[int]) -> Iterator[str]:
    names = tables[0].name + (f" and {count(len(tables) - 1, 'more file')}" if len(tables) > 1 else "")
    rows = sum(len(table.rows) for table in tables)
    totals = [table.total for table in tables if table.total is not None]
    if rows < max(totals, default=0):
        yield f"{names}: only {rows:,} of {max(totals):,} records are here. {_ADVICE}"
    elif all(table.has_more for table in tables):
        yield f"{names}: {rows:,} records are here, and the export says that more follow. {_ADVICE}"
    elif not totals and all(len(table.rows) in page_sizes for table in tables):
        size = len(tables[-1].rows)
        yield f"{names}: this tracker may stop an export at {size:,} rows. Check that none is missing."
