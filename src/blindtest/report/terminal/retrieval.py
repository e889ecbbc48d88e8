"""A retrieval run by phrasing and by author, and why its misses miss."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import get_args

from blindtest.report.terminal.document import Block, Bullets, Heading, Table, shorten, with_details
from blindtest.scoring.wording import NOTHING, percent, points, with_span
from blindtest.studies.retrieval.misses import Anchor, Bucket, MissAnalysis
from blindtest.studies.retrieval.phrasing import Breakdown, QuestionGrouping, QuestionSet, ScoreGap
from blindtest.text.plurals import agreeing, count

_MISSES_SHOWN, _MISSES_IN_DETAIL = 5, 20


def retrieval_blocks(breakdown: Breakdown, *, details: bool) -> Iterator[Block]:
    """Without `details`, only the gaps between kinds of question, and what stands against them."""
    if not breakdown.phrasing.sets:
        return
    if details:
        yield Heading("By phrasing and author")
    for title, division in (("Phrasing", breakdown.phrasing), ("Author", breakdown.author)):
        if details:
            yield _scores(title, division, breakdown.metric)
        yield Bullets([_gap(gap) for gap in division.gaps])
    if breakdown.author.sets:
        yield "That authors wrote independently of the engine and of each other is attested, not proved."
    else:
        yield 'No question names its "author", so nothing attests that any was written independently.'
    if breakdown.families:
        yield "These intervals take the questions of a family to be independent, and so may be too narrow."


def misses_blocks(misses: MissAnalysis, *, details: bool) -> Iterator[Block]:
    share = misses.answered / misses.questions if misses.questions else None
    yield Heading(misses.run)
    yield (
        f"Per question: {misses.answered:,} of {misses.questions:,} "
        f"({percent(share)}) {agreeing(misses.answered, 'has', 'have')} a hit "
        f"among the {count(misses.served, 'result')} served. "
        f"The counts below are per anchor, of which there are {len(misses.anchors):,}: each document "
        "or line that a question expects counts once."
    )
    meanings = {
        "hit": f"among the {misses.served} served",
        "buried": f"only in a search for {misses.depth}: a reranker would help",
        "unreachable": "in neither: only another kind of search would help",
    }
    rows = [[bucket, *_bucket(misses.anchors, bucket), meanings[bucket]] for bucket in get_args(Bucket)]
    yield Table(["", "Anchors", "Share", "Identifier", "Prose", "Query terms in the chunk", ""], rows)
    missed = [anchor for anchor in misses.anchors if anchor.bucket != "hit"]
    yield from _missed(missed, _MISSES_IN_DETAIL if details else _MISSES_SHOWN)
    yield from retrieval_blocks(misses.breakdown, details=details)
    if not details:
        more = sum(anchor.query is not None for anchor in missed) > _MISSES_SHOWN
        yield with_details("more misses" if more else "", "scores by phrasing and author")


def _bucket(anchors: Sequence[Anchor], bucket: Bucket) -> list[str]:
    own = [anchor for anchor in anchors if anchor.bucket == bucket]
    shared = [anchor.shared_terms for anchor in own if anchor.shared_terms is not None]
    prose = sum(anchor.phrasing == "prose" for anchor in own)
    return [
        f"{len(own):,}",
        percent(len(own) / len(anchors) if anchors else None),
        f"{len(own) - prose:,}",
        f"{prose:,}",
        f"{fmean(shared):.1f}" if shared else NOTHING,
    ]


def _missed(anchors: Sequence[Anchor], limit: int) -> Iterator[Block]:
    """Each query's first miss comes before any second one, or one query could fill the table."""
    by_case: dict[str, list[Anchor]] = {}
    for anchor in anchors:
        if anchor.query is not None:
            by_case.setdefault(anchor.case, []).append(anchor)
    opened = [anchor for nth in zip_longest(*by_case.values()) for anchor in nth if anchor]
    rows = [
        [
            shorten(anchor.case, 40),
            anchor.bucket,
            str(anchor.deep_rank or NOTHING),
            NOTHING if anchor.shared_terms is None else f"{anchor.shared_terms}/{anchor.query_terms}",
            shorten(f"{anchor.path}:{anchor.line}" if anchor.line else anchor.path or "", 40),
            shorten(anchor.query or "", 50),
        ]
        for anchor in opened[:limit]
    ]
    yield Table(["Case", "Bucket", "Deep rank", "Terms", "Expected", "Query"], rows)
    if len(opened) > limit:
        yield f"--json lists the other {len(opened) - limit:,}."
    if closed := len(anchors) - len(opened):
        yield f"Not shown: {count(closed, 'miss', 'misses')} in the holdout. --holdout opens them."


def _scores(title: str, division: QuestionGrouping, metric: str | None) -> Table:
    recalls = sorted({name for one in division.sets for name in one.metrics if name.startswith("recall@")})
    rows = [
        [
            shorten(one.name, 40),
            f"{one.n:,}",
            with_span(one.score, one.interval),
            *(f"{one.metrics.get(name, 0):.3f}" for name in recalls),
            _shared(one),
        ]
        for one in division.sets
    ]
    return Table(
        [title, "Questions", f"{metric or 'Score'} (95%)", *recalls, "Words shared with the answer"], rows
    )


def _shared(one: QuestionSet) -> str:
    return NOTHING if one.shared_words is None else f"{one.shared_words:.1f} ({percent(one.shared_fraction)})"


def _gap(gap: ScoreGap) -> str:
    low, high = gap.interval
    return (
        f"Gap, {shorten(gap.first, 40)} less {shorten(gap.second, 40)}: {points(gap.difference)} points "
        f"(95%: {points(low)} to {points(high)}){', which could be chance' if low <= 0 <= high else ''}."
    )
