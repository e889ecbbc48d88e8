"""Datasets, their cases, and the panels drawn from them. No outcome is stored in any of these."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from blindtest.records.base import CaseId, Count, Day, Fraction, Id, Record, Sha256, Task, opaque_id

Split = Literal["dev", "holdout"]
Part = Literal["train", "validation"]
"""A part of dev, as the source's own split had it."""
Scope = Literal["federated", "isolated"]
BETWEEN_COLUMNS = "\n\n"
REVISION = r"^\w[\w./+@^~-]{0,199}(?!\n)$"
Revision = Annotated[str, Meta(pattern=REVISION)]
"""A commit as git names it: `1a2b3c4`, `1a2b3c4^` or `v2.1`."""


class Corpus(Record):
    """One source of documents that a retrieval dataset searches."""

    name: str
    version: str
    """`git:COMMIT`, `sha256:HASH` over sorted paths and contents, or `declared:TEXT`."""
    path: str | None = None
    """The folder, relative to the ledger. None where the documents live in a database."""


class ColumnMapping(Record):
    """How a dataset's exports are read, so that a later one needs no flags."""

    flags: dict[str, str | tuple[str, ...]] = {}
    """The column flags that were given, by their names in Python."""
    taken: dict[str, str] = {}
    """Where the id, the input and the truth then came from, by a flag, a preset or a usual name."""
    comment_files: bool = False
    """The threads came with `--comments`."""
    unmasked: bool = False
    """`--no-mask` was given."""


class Dataset(Record):
    """What stays the same for every batch of a dataset."""

    id: Id
    task: Task
    description: str = ""
    seed: int = 0
    """Seeds the hash that puts each case in dev or holdout."""
    dev_share: Fraction = 0.8
    corpora: tuple[Corpus, ...] = ()
    columns: ColumnMapping | None = None
    """That of the first import, until an event replaces it. Format 1 recorded none."""
    multi_label: bool = False
    """Each truth and answer is a set of labels, written as one text: a JSON list."""
    split_at: Day | None = None
    """The cases that were opened before this day are dev, and the others the holdout."""


class Case(Record, gc=False):
    """What was known when a case was opened. A strategy sees only its input (and a query's `source`)."""

    id: CaseId
    input: str
    split: Split
    family: str | None = None
    """Cases of one family are not independent: they stay in one split and count as one in a test."""
    tags: tuple[str, ...] = ()
    date: Day | None = None
    source: str | None = None
    """Retrieval: the corpus that the query is scoped to."""
    scope: Scope | None = None
    author: str | None = None
    """Retrieval: who wrote the query."""
    commit: Revision | None = None
    """Where the code stood when it was opened, for the setting `workspace`."""
    part: Part | None = None
    columns: tuple[str, ...] = ()
    """The names of the input's columns. Format 1 kept none."""
    values: tuple[Any, ...] = ()
    """Their JSON values, unless they are texts that can be cut out of `input`."""
    lengths: tuple[Count, ...] = ()
    """For such texts, the length of each but the last. So no text is stored twice."""

    @property
    def fields(self) -> dict[str, Any] | None:
        """The input's columns by name."""
        if len(self.columns) == 1 and not self.values:
            return {self.columns[0]: self.input}
        texts, rest = [], self.input
        for length in self.lengths:
            texts.append(rest[:length])
            rest = rest[length:].removeprefix(BETWEEN_COLUMNS)
        return dict(zip(self.columns, self.values or (*texts, rest), strict=False)) or None

    def with_fields(self, fields: Mapping[str, Any]) -> "Case":
        values = tuple(fields.values())
        if all(isinstance(value, str) for value in values):
            short = replace(self, columns=tuple(fields), lengths=tuple(map(len, values[:-1])))
            if short.fields == fields:
                return short
        return replace(self, columns=tuple(fields), values=values)

    @property
    def opaque_id(self) -> str:
        """Its name as a strategy sees it, which tells nothing that its input does not."""
        return opaque_id(self.input, self.source)


class Details(Record, gc=False):
    """What a case lacked when it was recorded."""

    family: str | None = None
    tags: tuple[str, ...] = ()
    date: Day | None = None
    commit: Revision | None = None


class Cases(Record):
    """One batch of a dataset."""

    cases: tuple[Case, ...]
    files: tuple[str, ...] = ()
    """The names of the files that it was imported from."""


class Cohort(Record):
    """What a panel is made of, by the truth that was newest when it was drawn."""

    size: Count
    balance: dict[str, Count] = {}
    """Cases per label, for a verdict task."""
    weak: Count = 0
    """Cases whose truth is not strong."""
    correlated: Count = 0
    """Cases that share their family with another on the panel."""


class Panel(Record):
    """A frozen list of cases, fixed before anyone answers."""

    id: Id
    dataset: Id
    cases: Annotated[tuple[CaseId, ...], Meta(min_length=1)]
    drawn: str = ""
    """How the cases were chosen, in words."""
    cohort: Cohort | None = None
    families_from: tuple[Sha256, ...] = ()
    """The annotations that had supplied families by then. A later one would move its runs' intervals."""
