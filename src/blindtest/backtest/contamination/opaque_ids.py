"""Files that hold the panel's opaque ids.

An opaque id is a digest of a case's input, so only someone who had the case can have written it down.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from blindtest.backtest.contamination.folding import fold
from blindtest.records.base import opaque_id
from blindtest.records.cases import Case

DIGITS = 16
"""Those of the digest, which follow an id's first letter."""

_HEX = re.compile(rb"[0-9a-f]{%d,}+" % DIGITS)


def find_opaque_ids(
    files: Mapping[str, bytes], folded: Mapping[str, bytes], cases: Sequence[Case]
) -> Iterator[tuple[str, str]]:
    """Each file and case whose opaque id is in the file or in its name."""
    cases_by_digest: dict[bytes, list[str]] = {}
    for name, data in files.items():
        # Without its NULs, ASCII in UTF-16 or UTF-32 is plain to see, also inside a binary file.
        forms = fold(name), folded[name], data.replace(b"\0", b"").lower()
        if runs := {run for form in forms for run in _HEX.findall(form)}:
            cases_by_digest = cases_by_digest or _cases_by_digest(cases)
            # Ids may follow each other, or other digits, with nothing between.
            windows = (run[at : at + DIGITS] for run in runs for at in range(len(run) - DIGITS + 1))
            alike = {cases_by_digest[digest][0]: digest for digest in cases_by_digest.keys() & windows}
            yield from ((name, case) for digest in alike.values() for case in cases_by_digest[digest])


def _cases_by_digest(cases: Sequence[Case]) -> dict[bytes, list[str]]:
    """Cases with one input are told apart only by their order, so an id of one stands for them all."""
    by_input = defaultdict(list)
    for case in cases:
        by_input[case.opaque_id].append(case.id)
    return {
        (opaque_id(first, repeat) if repeat else first)[-DIGITS:].encode(): alike
        for first, alike in by_input.items()
        for repeat in range(len(alike))
    }
