"""A strategy that does far worse on the cases that its author cannot have seen."""

from collections.abc import Iterator, Sequence

from blindtest.records.scores import Doubt
from blindtest.scoring.contest import Contest
from blindtest.scoring.doubts import commands
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import percent
from blindtest.text.plurals import count


def against_score(run: Scored, history: History, *, blocks: bool = False) -> Iterator[Doubt]:
    if fall := history.forward.fall(run):
        text = (
            f"{run.card.strategy} falls from {percent(fall.before)} to {percent(fall.after)} on the "
            f"{count(len(fall.cases), 'case')} whose truth came after it was frozen."
        )
        yield Doubt("forward", text, commands.add_cases(run), blocks)


def against_lead(
    leader: Scored, rivals: Sequence[Scored], contest: Contest, history: History
) -> Iterator[Doubt]:
    """A fall blocks a lead, unless the cases just got harder: the runner-up fell too, and is still behind."""
    if fall := history.forward.fall(leader):
        forward = contest.within({at for at, case in enumerate(leader.cases) if case in fall.cases})
        is_ahead = bool(forward.places) and all(forward.beats(leader.weights, one.weights) for one in rivals)
        runner_up = max(rivals, key=lambda rival: rival.card.raw_accuracy)
        is_shared = is_ahead and history.forward.fall_on(runner_up, fall.cases)
        yield from against_score(leader, history, blocks=not is_shared)
