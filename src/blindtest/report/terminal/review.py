"""What `review` wrote and recorded, in words."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from blindtest.report.terminal.document import Block
from blindtest.review.sheet import ImportedLabels
from blindtest.scoring.wording import listed
from blindtest.text.plurals import agreeing, count

NEXT_STEPS = (
    "`blindtest calibrate JUDGE` holds the judge against the labels, and `board` has the corrected scores."
)


def exported_blocks(path: Path, rows: int, *, named: bool) -> Iterator[Block]:
    if not rows:
        yield f"No answer waits for a grade, so {path} has no rows."
        return
    yield (
        f'Wrote {count(rows, "answer")} to {path}. Under "grade", write correct, partial, wrong or '
        "unverifiable. Work from the top without skipping, and stop when you like."
    )
    by = "" if named else " --by NAME"
    yield f"Then record them: `blindtest review --labels {shlex.quote(str(path))}{by}`"


def imported_blocks(imported: ImportedLabels) -> Iterator[Block]:
    yield (
        f"Recorded {count(imported.recorded, 'label')} by {listed(imported.graders)}; "
        f"{imported.unchanged:,} unchanged, {imported.blank:,} left blank."
    )
    if imported.replaced:
        yield f"{count(imported.replaced, 'earlier label')} under the same name gave way to the sheet's."
    if imported.by_models:
        yield f"A model gave {imported.by_models:,} of them. Those do not count as people's."
    if imported.by_models == (graded := imported.recorded + imported.unchanged):
        return
    if skipped := imported.skipped:
        rows = f"Row {skipped[0]} was" if len(skipped) == 1 else f"Rows {listed([*map(str, skipped)])} were"
        yield f"{rows} skipped. A run's labels count up to its first gap, as people skip the hard ones."
    verb = agreeing(imported.counted, "counts", "count")
    yield (
        f"{imported.counted:,} of the sheet's {count(graded, 'label')} {verb} towards corrected scores."
        + (" Fill in what was skipped, and hand the sheet in again." if skipped else "")
    )
    yield NEXT_STEPS
