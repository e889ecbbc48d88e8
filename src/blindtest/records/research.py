"""The worklist of a strategy's research, and what a researcher hands back for one concept."""

from typing import Annotated, Literal

from msgspec import Meta

from blindtest.records.base import CaseId, Id, Record

MAX_TITLE = 200

Title = Annotated[str, Meta(pattern=r"\S", max_length=MAX_TITLE)]
Text = Annotated[str, Meta(pattern=r"\S", max_length=4000)]
Researcher = Literal["operator", "agent", "model"]


class Concept(Record):
    """One thing to find out about."""

    id: Id
    """Names its prompt, its result and its page."""
    title: Title
    wave: Annotated[int, Meta(ge=1)] = 1
    builds_on: tuple[Id, ...] = ()
    words: tuple[str, ...] = ()
    """A theme's words, the leading one first. A topic that the user gave has none."""
    examples: tuple[CaseId, ...] = ()
    """A few of a theme's dev cases."""
    blocked: str | None = None
    """The kind of failure that ended its last try."""
    pages: tuple[str, ...] = ()
    """The digests of the pages that `merge` wrote for it, by which an edited page is told."""


class Worklist(Record):
    """`research/ID/worklist.json`. Foundations come first."""

    concepts: tuple[Concept, ...] = ()
    about: str = ""
    """The field that the cases come from, for every prompt."""
    panel: Id | None = None
    """Whose dev cases are studied. By default, all those of the ledger's only dataset."""
    min_sources: Annotated[int, Meta(ge=1)] = 3


class Source(Record):
    url: Annotated[str, Meta(pattern=r"\S", max_length=2000)]
    """A web address, or else a book or a file."""
    title: Annotated[str, Meta(max_length=500)] = ""
    opened: bool = False
    """The researcher says that it read this source."""


class Claim(Record):
    claim: Text
    sources: Annotated[tuple[Source, ...], Meta(min_length=1, max_length=50)]


class Finding(Claim, frozen=True, kw_only=True):
    subject: Title
    contrary: Annotated[tuple[Claim, ...], Meta(max_length=20)] = ()


class Reply(Record):
    """The form that a prompt asks for."""

    findings: Annotated[tuple[Finding, ...], Meta(min_length=1, max_length=200)]
    contrary_search: Text
    """Where contrary evidence was looked for, and with what result."""


class Findings(Reply, frozen=True):
    """`research/ID/results/CONCEPT.json`."""

    by: Researcher = "operator"
