"""The claim behind `shadow`: the forward cases are a fair test of a strategy's thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass

from blindtest.records.scores import Doubt
from blindtest.scoring.doubts import commands, mounts
from blindtest.scoring.doubts.lead import unenforced
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.text.plurals import count


@dataclass(frozen=True)
class FairShadow:
    """No doubt blocks it, so that none can hide a rule that is under its floor."""

    used: list[tuple[Scored, int]]
    """Each forward case that was tested, as a run and a place on its panel."""
    proof: Scored
    """The run that the thresholds were proven on."""
    waiting: int
    """The forward cases that have a truth, and no answer graded against it."""
    catch_up: str
    """The command that grades them."""
    erased: int

    def doubts(self, history: History) -> Iterator[Doubt]:
        more = commands.add_cases(self.proof)
        if self.waiting:
            text = f"It leaves out {count(self.waiting, 'forward case')} with no graded answer."
            yield Doubt("left-out", text, self.catch_up, blocks=False)
        if late := sum(run.cases[at] not in history.forward.cases(run) for run, at in self.used):
            text = (
                f"The answers to {count(late, 'case')} were made elsewhere, and recorded after the outcome."
            )
            yield Doubt("attested", text, f"{more} --open", blocks=False)
        if raised := sum(run.overruled.get(at, 1.0) < run.weights[at] for run, at in self.used):
            text = f"Overrides, which are picked by hand, raised {count(raised, 'grade')}."
            yield Doubt("overrides", text, more, blocks=False)
        if self.erased:
            text = f"It leaves out {count(self.erased, 'erased case')}."
            yield Doubt("erased", text, more, blocks=False)
        if run := next((run for run, _ in self.used if run.later_commits), None):
            yield from mounts.later_commits(run)
        if run := next((run for run, _ in self.used if run.card.blinding == "unenforced"), None):
            yield unenforced(run)
