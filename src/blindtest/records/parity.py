"""The event that a parity gate is pinned to."""

from blindtest.records.base import CaseId, Id, TruthVersion
from blindtest.records.events import Event


class Baseline(Event):
    """The incumbent's run, which a replacement is held against."""

    panel: Id
    run: str
    truth: TruthVersion
    vanished: tuple[CaseId, ...] = ()
    """Failures under the baseline that this one supersedes, which the move made vanish."""
