"""The claims behind `tune`: a run is a fair test, and on it a rule has earned the right to act alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from blindtest.errors import some
from blindtest.records.scores import Doubt
from blindtest.scoring.doubts import commands, mounts
from blindtest.scoring.doubts.lead import unenforced
from blindtest.scoring.history import History
from blindtest.scoring.precision import Rule, Sample, shortfall, tally, what_would_help
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import percent, percents_apart
from blindtest.stats.families import effective_families, family_sizes, number_families
from blindtest.stats.intervals import cases_to_clear, wilson
from blindtest.stats.rounding import rounded
from blindtest.text.plurals import count

CHANCE_REPEATS = 0.01
"""Short texts recur by chance. Up to this share of the holdout, it is enough to pass without them."""
_STRICTER = "blindtest tune DEV_RUN --floor ABOVE_THE_BASE_RATE"


@dataclass(frozen=True)
class FairTest:
    """A run on the holdout can prove a threshold. Its doubts stand against every rule."""

    run: Scored
    cases: frozenset[str]
    """The run's holdout cases."""
    omitted: int
    """The holdout cases with a truth that its panel leaves out."""
    repeated: Collection[str]
    """The cases whose text is in dev."""
    shared_families: Collection[str]

    def held(self, history: History) -> set[str]:
        """The cases whose text is in the strategy's files."""
        return history.contaminated(self.run) & self.cases

    def seen(self, history: History) -> set[str]:
        """The cases that may not carry a rule."""
        return self.held(history).union(self.repeated, history.trained_on(self.run))

    def doubts(self, history: History) -> Iterator[Doubt]:
        run, card = self.run, self.run.card
        again, fresh = commands.run_again(run), commands.add_cases(run)
        whole = f"blindtest run {card.strategy} --panel {card.dataset}-holdout"
        errors = sum(run.cases[at] in self.cases for at in run.failed)
        repeats = len(self.repeated) if len(self.repeated) > CHANCE_REPEATS * len(self.cases) else 0
        amended = len(history.amended_on(run) & self.cases)
        for kind, cases, text, command in (
            ("errors", errors, "The strategy gave no answer to {}: run it --again.", again),
            ("left-out", self.omitted, "The panel leaves out {}, and every one needs an answer.", whole),
            ("overlap", repeats, "The splits overlap: dev has the text of {}.", fresh),
            ("in-sample", amended, "The splits overlap: {} prompted an amendment.", fresh),
        ):
            if cases:
                yield Doubt(kind, text.format(count(cases, "holdout case")), command, blocks=True)
        if self.shared_families:
            text = f"The splits overlap: both have cases of {some(sorted(self.shared_families), 3)}."
            yield Doubt("overlap", text, f"blindtest audit {card.dataset}", blocks=True)
        if (looks := history.looks(run)).repeated or looks.decisions:
            text = "The holdout had been used before, so this may be the luckiest of several tries."
            yield Doubt("worn-holdout", text, fresh, blocks=False)
        yield from mounts.later_commits(run)
        if card.blinding == "unenforced":
            yield unenforced(run)


class Terms(NamedTuple):
    """What every rule of one decision is held to."""

    floor: float
    dataset: str
    against_test: Sequence[Doubt] = ()
    """The doubts about the run as a whole."""
    accept_no_skill: bool = False


class _Trial(NamedTuple):
    """Some accepted answers that must clear the floor on their own."""

    kind: str
    among: Sample
    right: int
    n: int
    units: float
    """How many independent cases they are worth."""
    which: str = ""

    @property
    def bound(self) -> float:
        return wilson(self.right * self.units / (self.n or 1), self.units)[0]

    def gives(self, bound: str) -> str:
        answers = count(self.n, "holdout answer") + self.which
        return f"{self.right:,} right of {answers} gives a lower bound of {bound}"


@dataclass(frozen=True)
class Promotion:
    """A rule may act alone at its threshold."""

    rule: Rule
    threshold: float
    holdout: Sample
    terms: Terms

    def doubts(self, history: History) -> Iterator[Doubt]:
        yield from self.terms.against_test
        add_cases, label = commands.add_cases_to(self.terms.dataset), self.rule.label
        if not (both := self.holdout.has_both_classes(self.rule)):
            lacking = "two labels" if label is None else f'cases both with and without "{label}"'
            text = f"Both classes must be present, and the holdout lacks {lacking}."
            yield Doubt("one-class", text, add_cases, blocks=True)
        if trial := self._under_floor:
            advice = what_would_help(self.more_cases, self.holdout.size / trial.n if trial.n else None)
            bound, floor = percents_apart(trial.bound, self.terms.floor)
            text = f"{trial.gives(bound)}, under {floor}. {advice}"
            yield Doubt(trial.kind, text, add_cases, blocks=True)
        elif both:
            yield from self._no_skill()
            yield from self._chosen_cases()

    @property
    def more_cases(self) -> int | None:
        """About how many more accepted answers would clear the floor, where more would help."""
        if not (trial := self._under_floor):
            return None
        floor = self.terms.floor
        return shortfall(trial.right, trial.n, floor, trial.units) if trial.n else cases_to_clear(1, floor)

    @cached_property
    def _trials(self) -> list[_Trial]:
        whole, unseen = self.holdout, self.holdout.unseen
        judged, fresh = (sample.judged(self.rule, self.threshold) for sample in (whole, unseen))
        trials = [
            _Trial("under-floor", whole, *tally(judged), len(judged)),
            _Trial("contaminated", unseen, *tally(fresh), len(fresh), " that it has not met before"),
        ]
        # A family may be right or wrong as a whole, and a few good ones cannot show that it is not.
        if families := number_families(verdict.family for verdict in fresh):
            units = effective_families(family_sizes(families))
            which = f" in families that are worth {count(round(units), 'independent case')}"
            trials.append(_Trial("few-families", unseen, *tally(fresh), units, which))
        return trials

    @property
    def _under_floor(self) -> _Trial | None:
        return next((trial for trial in self._trials if trial.bound < rounded(self.terms.floor)), None)

    def _shows_skill(self, trial: _Trial) -> bool:
        """Where exceptions are rare, even a perfect rule has a bound under the base rate."""
        return trial.bound > (trial.among.base_rate(self.rule) or 0) or (
            trial.units == trial.n and trial.among.sorts_cases(self.rule, trial.right, trial.n)
        )

    def _no_skill(self) -> Iterator[Doubt]:
        if trial := next((trial for trial in self._trials if not self._shows_skill(trial)), None):
            label = "the commonest label" if self.rule.label is None else f'"{self.rule.label}"'
            accepted = self.terms.accept_no_skill
            text = (
                f"It does not clearly beat the base rate: {trial.gives(percent(trial.bound))}, and giving "
                f"{label} to every case scores {percent(trial.among.base_rate(self.rule))} with no skill."
            )
            yield Doubt("control", text + " The owner accepted that." * accepted, _STRICTER, not accepted)

    def _chosen_cases(self) -> Iterator[Doubt]:
        """A pass that hangs on grades or cases which someone picked."""
        whole, add_cases = self._trials[0], commands.add_cases_to(self.terms.dataset)
        raised = sum(v.overridden for v in self.holdout.judged(self.rule, self.threshold) if v.right)
        if raised and self._fails(whole._replace(right=whole.right - raised)):
            text = "It passes only with overrides, which are picked by hand."
            yield Doubt("overrides", text, add_cases, blocks=False)
        erased = self.holdout.erased_misses(self.threshold)
        if erased and self._fails(whole._replace(n=whole.n + erased, units=whole.n + erased)):
            text = f"It might not pass with the {count(erased, 'wrong answer')} on cases that were erased."
            yield Doubt("erased", text, add_cases, blocks=False)

    def _fails(self, trial: _Trial) -> bool:
        lost_skill = self._shows_skill(self._trials[0]) and not self._shows_skill(trial)
        return lost_skill or trial.bound < rounded(self.terms.floor)
