"""Getting `k` documents from an engine whose `k` results are chunks of fewer."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from blindtest.backtest.calls import Outcome
from blindtest.judges.ranking import hits_of
from blindtest.ledger.journal import Done
from blindtest.records.answers import Answer, Hit, Question, total

_MULTIPLES = (4, 16, 64)
"""A query that is short of documents is asked again for so many times `k` results."""


def fill_documents(
    questions: Sequence[Question],
    answered: Mapping[str, Done[Answer]],
    k: int,
    ask: Callable[[Sequence[Question]], Outcome[Answer]],
    note: Callable[[str], None],
) -> dict[str, Done[Answer]]:
    """The answers, each followed by the best chunk of as many further documents as it lacks.

    What was served first keeps its place, so an anchor is still ranked among the engine's own `k` results.
    """
    done = dict(answered)

    def is_short(id: str, served: Mapping[str, Done[Answer]], asked: int) -> bool:
        """An engine that gave fewer results has no more, and one that gave more ignores `k`."""
        is_full = id in served and len(hits_of(served[id].result)) == asked
        return is_full and len(_documents(hits_of(done[id].result))) < k

    short = [question for question in questions if is_short(question.id, done, k)]
    for depth in (k * multiple for multiple in _MULTIPLES):
        if not short:
            break
        outcome = ask([replace(question, k=depth) for question in short])
        for id, deeper in outcome.journal.done.items():
            first = done[id]
            answer = replace(first.result, answer=_extended(hits_of(first.result), hits_of(deeper.result), k))
            done[id] = Done(id, answer, total([first.usage, deeper.usage]))
        if outcome.unfinished:
            note(
                f"Warning: {outcome.name} gave no answer when asked for {depth} results, so "
                f"{len(outcome.unfinished):,} of its queries keep fewer than {k} documents."
            )
        short = [question for question in short if is_short(question.id, outcome.journal.done, depth)]
    return done


def _documents(hits: Sequence[Hit]) -> dict[tuple[str | None, str], Hit]:
    """The first chunk of each document, in order."""
    first: dict[tuple[str | None, str], Hit] = {}
    for hit in hits:
        first.setdefault((hit.source, hit.path), hit)
    return first


def _extended(served: Sequence[Hit], deeper: Sequence[Hit], k: int) -> tuple[Hit, ...]:
    return (*served, *list(_documents([*served, *deeper]).values())[len(_documents(served)) : k])
