"""The claim behind `compare --fail-if-worse`: a candidate is no worse than what it would replace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from blindtest.records.scores import Doubt
from blindtest.scoring.attempts import mean_attempt
from blindtest.scoring.contest import Contest
from blindtest.scoring.doubts import commands, forward, judge
from blindtest.scoring.doubts.lead import mostly_contaminated, seen_how
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import gap_with_span
from blindtest.stats.families import too_few
from blindtest.text.plurals import count


@dataclass(frozen=True)
class NoWorse:
    """Every doubt blocks it. That the candidate is plainly worse is a result, and no doubt."""

    candidate: Scored
    incumbent: Scored
    contest: Contest

    def doubts(self, history: History) -> Iterator[Doubt]:
        candidate, contest, name = self.candidate, self.contest, self.candidate.card.strategy
        for run in (candidate, self.incumbent):
            yield from unfit_for_a_gate(run, history)
        if history.mostly_contaminated(candidate):
            yield mostly_contaminated(candidate, history)
        people = history.labels.difference(candidate, self.incumbent, contest)
        if not people:
            earlier = judge.contradicted_earlier(candidate, self.incumbent, history, worse=True)
            yield from (doubt for doubt in earlier if doubt.blocks)
        if people and people.significant:
            if people.difference < 0:
                gap = gap_with_span(people.difference, people.interval)
                text = f"By people's labels {name} is worse: {gap} points."
                yield Doubt("labels-contradict", text, commands.change_judge(candidate), blocks=True)
        elif contest.beats(self.incumbent.weights, candidate.weights):
            return
        elif self._worse(contest):
            text = f"The families are too few for a test, so the gate goes by the cases: {name} is worse."
            yield Doubt("few-families", text, commands.add_cases(candidate), blocks=True)
        else:
            yield from self._other_attempts(history)
        yield from self._seen_cases(history)
        yield from self._forward_cases(history)

    def _other_attempts(self, history: History) -> Iterator[Doubt]:
        """Trying until one attempt passes is no pass. Against its own attempt it stands as it is."""
        run = self.candidate
        if run.card.strategy == self.incumbent.card.strategy:
            return
        if (mean := mean_attempt(run, history)).attempts > 1 and self._worse(self.contest, mean.weights):
            text = f"{run.card.strategy} is worse by the mean of its {mean.attempts} attempts."
            yield Doubt("attempts", text, commands.fork(run), blocks=True)

    def _seen_cases(self, history: History) -> Iterator[Doubt]:
        run = self.candidate
        if not (seen := history.seen_places(run)) or history.mostly_contaminated(run):
            return
        unseen, (kind, how) = self.contest.without(seen), seen_how(run, history)
        if not unseen.places:
            text = f"{run.card.strategy} was tested only on cases that {how}."
        elif self._worse(unseen):
            text = f"{run.card.strategy} is worse without the {count(len(seen), 'case')} that {how}."
        else:
            return
        yield Doubt(kind, text, commands.add_cases(run), blocks=True)

    def _forward_cases(self, history: History) -> Iterator[Doubt]:
        """Old cases that it has by heart would hide a regression."""
        run = self.candidate
        if fall := history.forward.fall(run):
            places = self.contest.within({at for at, case in enumerate(run.cases) if case in fall.cases})
            if not places.places or self._worse(places):
                yield from forward.against_score(run, history, blocks=True)

    def _worse(self, contest: Contest, weights: Sequence[float] = ()) -> bool:
        """A gate that goes by too few families could never fail."""
        contests = [contest, contest.by_case()] if too_few(contest.families) else [contest]
        return any(one.beats(self.incumbent.weights, weights or self.candidate.weights) for one in contests)


def unfit_for_a_gate(run: Scored, history: History) -> Iterator[Doubt]:
    id = run.card.run
    if id in history.retracted:
        text = f"{id} was retracted: {history.retracted[id]}"
        yield Doubt("retracted", text, commands.run_again(run), blocks=True)
    if run.failed:
        text = f"{id} counts {count(len(run.failed), 'error')} as wrong. Run it --again."
        yield Doubt("errors", text, commands.run_again(run), blocks=True)
