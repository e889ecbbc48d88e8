"""The outcomes. Nothing that answers a case may import this module."""

import re
from typing import Literal

from blindtest.errors import InputError
from blindtest.records.base import CaseId, Day, Id, Record, TruthVersion

Quality = Literal["strong", "echo", "weak", "unavailable"]
"""`echo` repeats the input, as auto-closed tickets do; `weak` is bulk-closed, stale or a mere pointer."""

QUALITIES: tuple[Quality, ...] = ("strong", "echo", "weak", "unavailable")


def version_number(version: str) -> int:
    if not re.fullmatch(r"r[1-9][0-9]{0,5}", version):
        raise InputError(f'"{version}" is not a truth version. Versions are r1, r2, r3 and so on.')
    return int(version[1:])


class Target(Record):
    """A document that was judged for a query. The first of a truth's targets is the primary one."""

    path: str
    source: str | None = None
    relevance: int = 1
    """Zero or less: judged, and not relevant."""
    line: int | None = None
    """For an anchor: the line that a result must cover."""
    opaque: bool = False
    """`path` is a database id, to be compared exactly."""
    alias: str | None = None
    """The id that TREC judgments gave this file, by which a result may also name it."""


class Turn(Record, gc=False):
    """One message of a thread. It says which side spoke, and never who."""

    by: Literal["reporter", "other"]
    text: str


class Distilled(Record):
    """How a truth was drawn from its thread."""

    by: Id
    """The distiller."""
    key: str
    """A digest of the thread and of what the distiller made of it. A person's check is filed under it."""
    quotes: tuple[str, ...] = ()
    """The words of the thread that back the finding."""
    revised: bool = False
    """A reviewer has edited or rejected the finding."""


class Truth(Record, gc=False):
    """How one case ended."""

    case: CaseId
    quality: Quality
    answers: tuple[str, ...] = ()
    """Any one of these is acceptable."""
    targets: tuple[Target, ...] = ()
    basis: str = ""
    """Why it has this quality, and whether more than a status backs it. Holds no case text."""
    thread: tuple[Turn, ...] = ()
    """What was said after the case was opened, in order."""
    distilled: Distilled | None = None
    """Set when `answers` is a distiller's finding, or is empty because the thread states none."""
    closed: Day | None = None
    """When the case ended. It is kept here since an open case is recorded before anyone knows."""

    @property
    def relevant(self) -> list[Target]:
        """The targets that were judged relevant, the primary one first."""
        return [target for target in self.targets if target.relevance > 0]

    @property
    def has_outcome(self) -> bool:
        """Whether it holds anything from which to learn how the case ended."""
        return self.quality != "unavailable" or bool(self.thread or self.distilled)

    def __post_init__(self) -> None:
        if self.quality == "unavailable" and (self.answers or self.targets):
            raise ValueError("an unavailable truth cannot have answers")


class Resolutions(Record):
    """One version of the truth for one batch: an entry for each of its cases."""

    version: TruthVersion
    truths: tuple[Truth, ...]
    updated: tuple[CaseId, ...] = ()
    """The cases whose truth `update` changed here. Any other change is a correction or a finding."""
