"""How far each concept has got, and which dev cases the knowledge still has nothing for."""

from typing import Literal

from blindtest.ledger.store import Store
from blindtest.records.base import Result
from blindtest.records.research import Concept, Worklist
from blindtest.stats.rounding import rounded
from blindtest.studies.research.files import ResearchFiles
from blindtest.studies.research.gaps import find_gaps
from blindtest.studies.research.merge import is_edited
from blindtest.studies.research.pages import Pages
from blindtest.studies.research.results import independent, sources_of
from blindtest.studies.research.terms import OPENING

State = Literal["planned", "prompted", "blocked", "researched", "merged"]


class SourceState(Result):
    url: str
    title: str
    opened_by: str | None
    """None for an unverified source."""


class ConceptState(Result):
    id: str
    title: str
    wave: int
    builds_on: tuple[str, ...]
    state: State
    reason: str | None
    """Why it is blocked."""
    sources: tuple[SourceState, ...]
    independent_sources: int


class KnowledgeGap(Result):
    case: str
    opening: str


class ResearchCoverage(Result):
    concepts: tuple[ConceptState, ...]
    n: int
    """The dev cases."""
    covered: int
    coverage: float | None
    gaps: tuple[KnowledgeGap, ...]


def coverage(store: Store, strategy: str, panel: str | None = None) -> ResearchCoverage:
    research = ResearchFiles(store, strategy)
    worklist = research.worklist()
    found = find_gaps(research, panel or worklist.panel)
    n, gaps = (
        len(found.inputs),
        tuple(KnowledgeGap(case, found.inputs[case][:OPENING]) for case in found.gaps),
    )
    return ResearchCoverage(
        states(research, worklist), n, n - len(gaps), rounded(1 - len(gaps) / n) if n else None, gaps
    )


def states(research: ResearchFiles, worklist: Worklist) -> tuple[ConceptState, ...]:
    """Read off the files, so that a result which an operator drops in or deletes counts at once."""
    results = research.results(worklist)
    pages = Pages(worklist.concepts, results.sound).texts

    def describe(concept: Concept) -> ConceptState:
        result = results.sound.get(concept.id)
        reason = None if result else results.flawed.get(concept.id, concept.blocked)
        sources = sources_of(result) if result else []
        cited = (SourceState(s.url, s.title, result.by if result and s.opened else None) for s in sources)
        state = "blocked" if reason else _progress(research, concept, pages.get(concept.id))
        return ConceptState(
            concept.id,
            concept.title,
            concept.wave,
            concept.builds_on,
            state,
            reason,
            tuple(cited),
            independent(sources),
        )

    return tuple(map(describe, worklist.concepts))


def _progress(research: ResearchFiles, concept: Concept, page: str | None) -> State:
    if page is None:
        return "prompted" if research.store.exists(research.prompt_path(concept)) else "planned"
    written = research.store.bytes_of(research.page_path(concept)) == page.encode()
    return "merged" if written or is_edited(research, concept) else "researched"
