"""The claim that one strategy is ahead of the others, or that none is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from blindtest.records.scores import Doubt
from blindtest.scoring.attempts import mean_attempt, mean_weights
from blindtest.scoring.checks import findings_check
from blindtest.scoring.contest import Contest
from blindtest.scoring.controls import Control
from blindtest.scoring.doubts import commands, forward, judge, mounts
from blindtest.scoring.history import History
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import listed, percent
from blindtest.text.plurals import agreeing, count

_FEWEST_CHECKED = 10
"""Fewer findings than this say little of the others."""


@dataclass(frozen=True)
class NoLead:
    """The scores of a group stand as they are, and name no leader."""

    runs: Sequence[Scored]
    """Those that are not retracted."""

    def doubts(self, history: History) -> Iterator[Doubt]:
        if not self.runs:
            return
        best = max(self.runs, key=lambda run: run.card.raw_accuracy)
        if history.mostly_contaminated(best):
            yield mostly_contaminated(best, history)
        yield from forward.against_score(best, history)
        yield from mounts.later_commits(best)
        yield from judge.against_grades(best, history)
        yield from _faulty_findings(best, history)


@dataclass(frozen=True)
class Lead:
    """A run beats each of its rivals by more than chance would explain."""

    leader: Scored
    rivals: Sequence[Scored]
    contest: Contest
    control: Control | None = None
    whole_field: bool = True
    """It is said to beat every other strategy, and not only the rivals that are named."""

    def doubts(self, history: History) -> Iterator[Doubt]:
        yield from self._seen_cases(history)
        yield from forward.against_lead(self.leader, self.rivals, self.contest, history)
        yield from self._other_attempts(history)
        yield from judge.against_lead(self.leader, self.rivals, self.contest, history)
        if self.whole_field:
            yield from self._retracted_rivals(history)
            yield from self._absent_rivals(history)
            yield from self._weak_truth()
        yield from self._chosen_cases(history)
        yield from _faulty_findings(self.leader, history)
        yield from self._no_skill()
        yield from mounts.later_commits(self.leader)
        if self.leader.card.blinding == "unenforced":
            yield unenforced(self.leader)

    @property
    def _name(self) -> str:
        return self.leader.card.strategy

    def _holds(self, contest: Contest) -> bool:
        return all(contest.beats(self.leader.weights, rival.weights) for rival in self.rivals)

    def _seen_cases(self, history: History) -> Iterator[Doubt]:
        if history.mostly_contaminated(self.leader):
            yield mostly_contaminated(self.leader, history)
        elif (seen := history.seen_places(self.leader)) and not self._holds(self.contest.without(seen)):
            kind, how = seen_how(self.leader, history)
            text = f"{self._name} is not clearly ahead without the {count(len(seen), 'case')} that {how}."
            yield Doubt(kind, text, commands.add_cases(self.leader), blocks=True)

    def _other_attempts(self, history: History) -> Iterator[Doubt]:
        """The best of many tries flatters a strategy, and so does withdrawing the worst."""
        standing, every = (mean_attempt(self.leader, history, retracted=flag) for flag in (False, True))
        if standing.attempts > 1 and not self._mean_leads(standing.weights):
            text = (
                f"{self._name}'s best attempt is clearly ahead, but not the mean of its {standing.attempts}."
            )
            yield Doubt("attempts", text, commands.add_cases(self.leader), blocks=True)
        elif every.attempts > standing.attempts and not self._mean_leads(every.weights):
            text = f"{self._name} is not clearly ahead if its own retracted attempts are counted."
            yield Doubt("retracted-attempts", text, commands.run_again(self.leader), blocks=False)

    def _mean_leads(self, mean: Sequence[float]) -> bool:
        rivals = dict.fromkeys(
            rival.card.strategy for rival in self.rivals if rival.card.strategy != self._name
        )
        means = (mean_weights([run for run in self.rivals if run.card.strategy == id]) for id in rivals)
        return all(self.contest.beats(mean, other) for other in means)

    def _retracted_rivals(self, history: History) -> Iterator[Doubt]:
        """A retracted attempt is never regraded, so it is held against the leader wherever the two met."""
        unbeaten: dict[str, Scored] = {}
        for rival in history.retracted_on(self.leader.card.panel):
            if rival.card.strategy == self._name or history.mostly_contaminated(rival):
                continue
            met = rival.group == self.leader.group or not history.graded_in(rival.card.attempt, self.leader)
            ours = history.graded_in(self.leader.card.attempt, rival)
            if met and ours and not self.contest.beats(ours.weights, rival.weights):
                unbeaten.setdefault(rival.card.strategy, rival)
        if unbeaten:
            were = agreeing(len(unbeaten), "was", "were")
            text = f"It did not beat {listed(list(unbeaten))}, which {were} retracted."
            yield Doubt(
                "retracted-rival", text, commands.run_again(next(iter(unbeaten.values()))), blocks=False
            )

    def _absent_rivals(self, history: History) -> Iterator[Doubt]:
        """A later panel lacks those that were retracted or retired, or are behind with their answers.

        One that the leader was forked from is no rival.
        """
        leader = self.leader
        present = (*history.group_of(leader), *history.retracted_on(leader.card.panel))
        skipped = {run.card.strategy for run in present}.union(leader.lineage)
        for id, met in history.last_meetings(leader).items():
            found = (self._absent(ours, rival, history) for ours, rival in met if id not in skipped)
            yield from islice(filter(None, found), 1)

    def _absent(self, ours: Scored, rival: Scored, history: History) -> Doubt | None:
        """`ours` is the leader's run where the two last met."""
        id, panel, then = rival.card.strategy, self.leader.card.panel, Contest.on_panel_of(ours)
        if history.mostly_contaminated(rival) or then.beats(ours.weights, rival.weights):
            return None
        command = commands.answer_panel(rival, self.leader)
        unbeaten = f"It did not beat {id} on panel {rival.card.panel}"
        if rival.card.run in history.retracted:
            return Doubt("retracted-rival", f"{unbeaten}, where {id} was retracted.", command, blocks=False)
        if id in history.retired:
            return Doubt("retired-rival", f"{unbeaten}, and {id} was then retired.", command, blocks=False)
        if set(rival.cases) < set(self.leader.cases) and then.beats(rival.weights, ours.weights):
            text = f"{id} beat it on panel {rival.card.panel}, and is not ranked on {panel}."
            return Doubt("absent-rival", text, command, blocks=False)
        return None

    def _weak_truth(self) -> Iterator[Doubt]:
        strong = self.contest.within({at for at, flag in enumerate(self.leader.strong) if flag})
        if len(strong.places) == len(self.contest.places):
            return
        total = strong.series(self.leader.weights).total
        if ahead := [
            rival.card.strategy for rival in self.rivals if strong.series(rival.weights).total > total
        ]:
            text = f"On the {count(len(strong.places), 'case')} with strong truth, it is behind {ahead[0]}."
            yield Doubt("weak-truth", text, commands.improve_truth(self.leader), blocks=False)

    def _chosen_cases(self, history: History) -> Iterator[Doubt]:
        """A lead that hangs on grades or cases which someone picked, or on a rival's bad day."""
        leader, runs = self.leader, [self.leader, *self.rivals]
        if any(run.overruled for run in runs) and not all(
            self.contest.beats(leader.judged, rival.judged)
            or judge.bears_out(history.labels.difference(leader, rival, self.contest))
            for rival in self.rivals
        ):
            text = "The lead rests on overrides, which are picked by hand."
            yield Doubt("overrides", text, commands.label_answers(leader), blocks=False)
        answered = [at for at in leader.erased if all(run.answered[at] for run in runs)]
        restored = Contest(sorted([*self.contest.places, *answered]), self.contest.panel_families)
        if self.whole_field and answered and not self._holds(restored):
            text = f"There was no clear lead before the erasure of {count(len(answered), 'case')}."
            yield Doubt("erased", text, commands.add_cases(leader), blocks=False)
        for rival in (rival for rival in self.rivals if rival.failed):
            if not self.contest.without(set(rival.failed)).beats(leader.weights, rival.weights):
                errors = count(len(rival.failed), "error")
                text = f"The lead over {rival.card.strategy} rests on its {errors}, counted as wrong."
                yield Doubt("errors", text, commands.run_again(rival), blocks=False)

    def _no_skill(self) -> Iterator[Doubt]:
        if self.control and not self.contest.beats(self.leader.weights, self.control.weights):
            score = percent(self.control.figures.raw_accuracy)
            text = (
                f"It does not clearly beat the control ({self.control.name}: {score}), which takes no skill."
            )
            yield Doubt("control", text, commands.add_cases(self.leader), blocks=False)


def _faulty_findings(run: Scored, history: History) -> Iterator[Doubt]:
    """Findings are checked in a random order, so the rest are no better than those that were."""
    check = findings_check(run, history)
    if check and _FEWEST_CHECKED <= check.checked < check.findings and 2 * check.stood < check.checked:
        text = (
            f"Only {check.stood:,} of the {check.checked:,} findings that a person checked stood, "
            f"and {check.findings - check.checked:,} more had no check."
        )
        yield Doubt("findings", text, commands.check_findings(run), blocks=False)


def mostly_contaminated(run: Scored, history: History) -> Doubt:
    cases, card = len(history.contaminated(run)), run.card
    text = f"The score of {card.strategy} shows nothing: its files hold {cases:,} of the {card.n:,} cases."
    return Doubt("contaminated", text, commands.fork(run), blocks=True)


def unenforced(run: Scored) -> Doubt:
    text = f"{run.card.strategy} ran without a sandbox, so nothing kept it from the truth."
    return Doubt("unenforced", text, commands.run_again(run), blocks=False)


def seen_how(run: Scored, history: History) -> tuple[str, str]:
    """The kind of doubt for the cases that a strategy has seen, and the words for how it saw them."""
    if not history.in_sample(run):
        return "contaminated", "its files hold"
    ways = {
        "its files hold": history.contaminated(run),
        "it was trained on": history.trained_on(run),
        "it was amended on": history.amended_on(run),
    }
    return "in-sample", " or ".join(way for way, cases in ways.items() if cases)
