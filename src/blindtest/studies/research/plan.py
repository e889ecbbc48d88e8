"""Adding a wave of concepts to the worklist, from the user's topics or from the gaps in the knowledge."""

import re
from collections.abc import Container, Sequence
from graphlib import TopologicalSorter
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blindtest.errors import InputError, some
from blindtest.ledger.store import Store
from blindtest.records.base import Result, digest
from blindtest.records.research import MAX_TITLE, Concept, Worklist
from blindtest.search.corpus import read_text
from blindtest.studies.research.coverage import ConceptState, states
from blindtest.studies.research.files import WORKLIST, ResearchFiles
from blindtest.studies.research.gaps import dev_inputs, find_gaps
from blindtest.studies.research.themes import find_themes
from blindtest.text import key_terms, normalise, stem, words

MAX_TOPICS = 500
EXAMPLES = 5

_OUTLINE = re.compile(r"(\s*+)(?:(#{1,6}) |(?:[-*+•]|\d{1,3}[.)])\s++(?:\[[ xX]\] )?)?(.*)")
_BELOW_HEADINGS = 7


class Topic(NamedTuple):
    title: str
    parent: str | None = None
    """The title of the topic that it stands under in an outline."""


class ResearchPlan(Result):
    worklist: str
    added: tuple[str, ...]
    concepts: tuple[ConceptState, ...]


def read_topics(file: Path) -> list[Topic]:
    """One topic a line. One that is indented, or under a Markdown heading, builds on the one above."""
    if not file.is_file() or (text := read_text(file)) is None:
        raise InputError(f"--topics {file}: no such text file. Give one with a topic on each line.")
    topics: list[Topic] = []
    above: dict[int, str] = {}
    for line in text.expandtabs(4).splitlines():
        if (parts := _OUTLINE.fullmatch(line)) and words(title := parts[3].strip()):
            depth = len(parts[2]) if parts[2] else _BELOW_HEADINGS + len(parts[1])
            above = {outer: name for outer, name in above.items() if outer < depth}
            topics.append(Topic(title, next(reversed(above.values()), None)))
            above[depth] = title
    if not topics:
        raise InputError(f"--topics {file} is empty. Write a topic on each line.")
    return topics


def plan(
    store: Store,
    strategy: str,
    topics: Sequence[Topic] = (),
    *,
    limit: int,
    panel: str | None = None,
    about: str | None = None,
    min_sources: int | None = None,
) -> ResearchPlan:
    """Without topics, the wave is made of up to `limit` themes of the dev cases that find no knowledge."""
    research = ResearchFiles(store, strategy)
    if panel and topics:
        dev_inputs(store, panel)  # It is kept for later waves, so a wrong one is refused now.
    given = {"panel": panel, "about": about, "min_sources": min_sources}
    with store.transaction():
        worklist = replace(
            research.worklist(), **{k: value for k, value in given.items() if value is not None}
        )
        new = _from_topics(worklist, topics) if topics else _from_gaps(research, worklist, limit)
        wave = 1 + max((concept.wave for concept in worklist.concepts), default=0)
        added = [replace(concept, wave=wave) for concept in _foundations_first(new, worklist.concepts)]
        worklist = replace(worklist, concepts=(*worklist.concepts, *added))
        research.save(worklist)
    return ResearchPlan(
        f"{research.folder}/{WORKLIST}", tuple(c.id for c in added), states(research, worklist)
    )


def _from_topics(worklist: Worklist, topics: Sequence[Topic]) -> list[Concept]:
    if len(topics) > MAX_TOPICS:
        raise InputError(f"{len(topics):,} topics are too many for one wave. Give at most {MAX_TOPICS}.")
    ids = {normalise(concept.title): concept.id for concept in worklist.concepts}
    taken = {concept.id for concept in worklist.concepts}
    new = []
    for title, parent in topics:
        title = " ".join(title.split())
        if not words(title) or len(title) > MAX_TITLE:
            raise InputError(f"{some([title])} cannot be a topic. Use words, up to {MAX_TITLE} characters.")
        if normalise(title) not in ids:
            builds_on = (ids[normalise(parent)],) if parent else ()
            new.append(Concept(_free_id(title, taken), title, builds_on=builds_on))
            ids[normalise(title)] = new[-1].id
            taken.add(new[-1].id)
    return new


def _from_gaps(research: ResearchFiles, worklist: Worklist, limit: int) -> list[Concept]:
    state = {row.id: row.state for row in states(research, worklist)}
    themes = [concept for concept in worklist.concepts if concept.words]
    if waiting := [c.id for c in themes if state[c.id] not in ("merged", "blocked")]:
        research.store.note(f"The gaps are not known until the last wave is run and merged: {some(waiting)}.")
        return []
    found = find_gaps(research, worklist.panel)
    if not found.inputs:
        raise InputError("There are no dev cases to find themes in. Import some, or name the topics.")
    blocked = {stem(c.words[0]) for c in themes if state[c.id] == "blocked"}
    gaps = [case for case in found.gaps if blocked.isdisjoint(found.terms[case])]
    taken = {concept.id for concept in worklist.concepts}
    new = []
    strongest = islice(find_themes(found, gaps, {stem(c.words[0]) for c in themes}), limit)
    for theme in sorted(strongest, key=lambda theme: -len(theme.cases)):
        id = _free_id(" ".join(theme.words[:2]), taken)
        taken.add(id)
        new.append(
            Concept(id, ", ".join(theme.words), words=theme.words, examples=(*theme.cases[:EXAMPLES],))
        )
    if not new:
        research.store.note(
            "The remaining gaps have no new theme. Read them with `research coverage`, and name the topics."
            if found.gaps
            else "Every dev case finds relevant knowledge."
        )
    return new


def _foundations_first(new: Sequence[Concept], earlier: Sequence[Concept]) -> list[Concept]:
    """A concept builds on any whose terms are a part of its own, as "replication slots" on "replication"."""
    terms = {concept.id: key_terms(concept.title) for concept in (*earlier, *new)}
    below = {c.id: {*c.builds_on} for c in new}
    for concept in new:  # An outline's word goes before a guess, so the guess must never close a circle.
        for other, its_terms in terms.items():
            if its_terms and its_terms < terms[concept.id] and not _leads_to(other, concept.id, below):
                below[concept.id].add(other)
    depth: dict[str, int] = {}
    for id in TopologicalSorter(below).static_order():
        depth[id] = max((depth[other] + 1 for other in below.get(id, ()) if other in below), default=0)
    return [replace(c, builds_on=(*sorted(below[c.id]),)) for c in sorted(new, key=lambda c: depth[c.id])]


def _leads_to(start: str, goal: str, below: dict[str, set[str]]) -> bool:
    reached, edge = {start}, {start}
    while edge := {other for id in edge for other in below.get(id, ())} - reached:
        reached |= edge
    return goal in reached


def _free_id(title: str, taken: Container[str]) -> str:
    """A name that any file system takes, whatever the title's script."""
    name = "-".join(re.findall("[a-z0-9]+", " ".join(words(title))))[:48].strip("-") or digest(title)[:8]
    return next(id for n in count(1) if (id := name if n == 1 else f"{name}-{n}") not in taken)
