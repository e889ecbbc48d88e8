"""The words and tables of `research`."""

from collections.abc import Iterator, Sequence

from blindtest.errors import some
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, shorten
from blindtest.scoring.wording import NOTHING, percent
from blindtest.studies.research.coverage import ConceptState, ResearchCoverage
from blindtest.studies.research.merge import ResearchMerge
from blindtest.studies.research.plan import ResearchPlan
from blindtest.studies.research.run import ResearchProgress
from blindtest.text.plurals import agreeing, count

GAPS_SHOWN = 15


def plan_blocks(plan: ResearchPlan, strategy: str) -> Iterator[Block]:
    added = [concept for concept in plan.concepts if concept.id in plan.added]
    if not added:
        yield f"No concept was added to {plan.worklist}."
        return
    yield f"Wave {added[0].wave} adds {count(len(added), 'concept')} to {plan.worklist}, which you may edit."
    rows = [(c.id, shorten(c.title), ", ".join(c.builds_on) or NOTHING) for c in added]
    yield Table(("Concept", "Title", "Builds on"), rows)
    yield f"Next: blindtest research run {strategy}, with --agent or --model, or alone to get the prompts."


def progress_blocks(progress: ResearchProgress, strategy: str) -> Iterator[Block]:
    yield from _concepts(progress.concepts)
    states = [concept.state for concept in progress.concepts]
    if progress.stopped:
        yield f"Stopped early: {progress.stopped}"
    elif waiting := states.count("prompted"):
        yield (
            f"Answer the {count(waiting, 'prompt')} in {progress.folder}/prompts/, and save each reply as "
            f"{progress.folder}/results/CONCEPT.json."
        )
    if progress.incomplete:
        yield "The finished work is kept: give the same command again to try the rest."
    if "researched" in states or ("prompted" in states and not progress.stopped):
        yield f"Next: blindtest research merge {strategy}"


def merge_blocks(merged: ResearchMerge, strategy: str) -> Iterator[Block]:
    yield (
        f"Wrote {count(len(merged.written), 'page')}. The results hold {count(merged.claims, 'claim')}, with "
        f"{count(merged.repeats, 'repeat')} removed and {count(merged.contradictions, 'contradiction')} kept."
    )
    yield Bullets([f"Left out: {flaw}" for flaw in merged.refused.values()])
    if merged.waiting:
        yield f"No result yet for {some(merged.waiting)}."
    yield f"Next: blindtest research coverage {strategy}"


def coverage_blocks(coverage: ResearchCoverage, strategy: str, *, sources: bool) -> Iterator[Block]:
    yield from _concepts(coverage.concepts)
    if sources:
        rows = [(c.id, s.opened_by or "unverified", s.url) for c in coverage.concepts for s in c.sources]
        yield Table(("Concept", "Opened by", "Source"), rows)
    if not coverage.n:
        yield "There are no dev cases to measure coverage on."
        return
    yield (
        f"{coverage.covered:,} of {count(coverage.n, 'dev case')} ({percent(coverage.coverage)}) "
        f"{agreeing(coverage.covered, 'finds', 'find')} relevant knowledge. "
        "That is a match of words: `blindtest try` shows whether the answers are right."
    )
    if gaps := coverage.gaps[:GAPS_SHOWN]:
        yield Heading(f"Gaps ({len(gaps)} of {len(coverage.gaps):,})")
        yield Table(("Case", "Input"), [(gap.case, shorten(gap.opening, 80)) for gap in gaps])
        yield f"To make them the next wave: blindtest research plan {strategy}"


def _concepts(concepts: Sequence[ConceptState]) -> Iterator[Block]:
    header = ("Wave", "Concept", "State", "Sources", "Independent", "Unverified")
    yield Table(header, [(str(c.wave), c.id, c.state, *_source_counts(c)) for c in concepts])
    yield Bullets([f"{c.id} is blocked: {c.reason}" for c in concepts if c.reason])


def _source_counts(concept: ConceptState) -> list[str]:
    unverified = sum(source.opened_by is None for source in concept.sources)
    counts = (len(concept.sources), concept.independent_sources, unverified)
    return [str(n) if concept.sources else NOTHING for n in counts]
