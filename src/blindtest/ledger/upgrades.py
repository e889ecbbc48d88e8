"""Reading what older formats wrote. Their files keep their bytes and hashes, and are upgraded in memory.

A ledger holds files of every format that it has lived through, so each step tells an old file by its content,
and leaves a current one as it is. A field that only has a default needs no step.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from blindtest.records.answers import Attempt
from blindtest.records.leaderboard import Leaderboard
from blindtest.records.scores import Scorecard

OLDEST_FORMAT = 1
FORMAT_1_RELEASE = "0.1.0"

Json = dict[str, Any]


def upgraded(data: bytes, kind: object) -> bytes:
    """A file's JSON as today's format would hold it. What is malformed is left for the decoder to explain."""
    if (step := _STEPS.get(kind)) is None:
        return data
    try:
        record = msgspec.json.decode(data, type=Json)
    except (ValueError, RecursionError):
        return data
    return msgspec.json.encode(step(record))


def _attempt(attempt: Json) -> Json:
    """Format 1 records no revision: all its engines were at their first."""
    ran_here = attempt.get("blinding") != "attested" or attempt.get("components")
    return {"revision": 1} | attempt if ran_here else attempt


def _generated(generated: Json) -> Json:
    """Format 1 does not say what wrote a file, and only one release wrote it."""
    return {"written_by": FORMAT_1_RELEASE} | generated


_STEPS: dict[object, Callable[[Json], Json]] = {
    Attempt: _attempt,
    Scorecard: _generated,
    Leaderboard: _generated,
}
