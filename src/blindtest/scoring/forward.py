"""Forward cases: those whose outcome entered the ledger after a strategy was frozen."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from blindtest.records.events import Event
from blindtest.records.forward import Arrival
from blindtest.records.leaderboard import Forward
from blindtest.records.truth import version_number
from blindtest.scoring.rulings import in_order
from blindtest.scoring.scorecard import Scored
from blindtest.stats.families import Families, number_families
from blindtest.stats.intervals import rate_interval, unpaired_difference
from blindtest.stats.rounding import rounded

SHARP_FALL = 0.1
"""A fall is sharp from this size on, if chance does not explain it."""


class Fall(NamedTuple):
    """A strategy's raw accuracy on its other cases, and on some forward ones."""

    before: float
    after: float
    cases: Collection[str]


_Grades = dict[str, tuple[float, Hashable]]
"""Each case's weight and family."""


class ForwardCases:
    """Which cases are forward for whom. It goes by arrivals alone, so a fork has nothing from its parent."""

    def __init__(
        self, scored: Sequence[Scored], events: Mapping[str, Event], retracted: Collection[str]
    ) -> None:
        # Within one second, a later truth version or batch came later.
        self._arrivals = sorted(
            in_order(events, Arrival), key=lambda one: (one.when, version_number(one.truth), sorted(one.pins))
        )
        self._retracted = retracted
        self._runs: defaultdict[str, list[Scored]] = defaultdict(list)
        for run in sorted(
            scored, key=lambda run: (version_number(run.card.truth), run.recorded, run.card.run)
        ):
            self._runs[run.card.strategy].append(run)
        self._attempts = {run.card.attempt: run for run in scored}
        self._cases: dict[tuple[str, bool], dict[str, bool]] = {}
        self._falls: dict[tuple[str, str, str], Fall | None] = {}

    def cases(self, run: Scored, *, on_trust: bool = False) -> Mapping[str, bool]:
        """The forward cases of a run's attempt, on any panel, each with whether it closed after the freeze.

        A freeze does not fix answers that are made elsewhere. They count where they were recorded before the
        outcome came, or everywhere `on_trust`.
        """
        if (key := (run.card.attempt, on_trust)) not in self._cases:
            found = self._arrived(run, on_trust)
            for attempt in run.components:
                part = (
                    self.cases(self._attempts[attempt], on_trust=on_trust)
                    if attempt in self._attempts
                    else {}
                )
                found = {case: later and part[case] for case, later in found.items() if case in part}
            self._cases[key] = found
        return self._cases[key]

    def counted(self, run: Scored) -> set[str]:
        """The cases behind a run's forward score."""
        return self.cases(run).keys() & _grades(run).keys()

    def score(self, run: Scored) -> Forward | None:
        cases = self.cases(run)
        if not cases or not (grades := {c: grade for c, grade in _grades(run).items() if c in cases}):
            return None
        weights, families = _columns(grades.values())
        later = sum(cases[case] for case in grades)
        return Forward(
            n=len(weights),
            raw_accuracy=_mean(weights),
            raw_interval=rate_interval(weights, families),
            unfitted_from="tracker" if later == len(weights) else "ledger",
            closed_after_freeze=later,
            reaches_outside=self.reaches_outside(run),
        )

    def reaches_outside(self, run: Scored) -> bool:
        """Whether its answers rest on something that could be changed after the freeze."""
        parts = (self._attempts[attempt] for attempt in run.components if attempt in self._attempts)
        return run.reaches_outside or any(map(self.reaches_outside, parts))

    def fall(self, run: Scored) -> Fall | None:
        """Its strategy's sharp fall on forward cases, under this judge and on any panel of the dataset."""
        if (key := (run.card.strategy, run.card.dataset, run.card.judge)) not in self._falls:
            runs = self._like(run) if self.arrivals(run) else []
            forward = {case for one in runs for case in self.cases(one).keys() & one.cases}
            self._falls[key] = self.fall_on(run, forward) if forward else None
        return self._falls[key]

    def fall_on(self, run: Scored, cases: Collection[str]) -> Fall | None:
        """Its strategy's sharp fall on these cases against its others, each by its newest grade."""
        grades: _Grades = {}
        covered: set[str] = set()
        for one in reversed(self._like(run)):
            if not covered.issuperset(one.cases):
                covered.update(one.cases)
                grades = _grades(one) | grades
        before, old_families = _columns(grade for case, grade in grades.items() if case not in cases)
        after, new_families = _columns(grade for case, grade in grades.items() if case in cases)
        if not before or not after:
            return None
        drop, (least, _) = unpaired_difference(before, after, old_families, new_families)
        fallen = frozenset(grades.keys() & cases)
        return Fall(_mean(before), _mean(after), fallen) if drop >= SHARP_FALL and least > 0 else None

    def _like(self, run: Scored) -> list[Scored]:
        """Oldest first. Retracted runs come before all, so retracting a fall does not hide it."""
        key = run.card.dataset, run.card.judge
        runs = [one for one in self._runs[run.card.strategy] if (one.card.dataset, one.card.judge) == key]
        return sorted(runs, key=lambda one: one.card.run not in self._retracted)

    def arrivals(self, run: Scored) -> list[Arrival]:
        """Those of its dataset that pin its strategy, oldest first."""
        card = run.card
        return [
            one for one in self._arrivals if one.dataset == card.dataset and card.strategy in one.strategies
        ]

    def _arrived(self, run: Scored, on_trust: bool) -> dict[str, bool]:
        if not (arrivals := self.arrivals(run)):
            return {}
        # A seal has no date, but a strategy was frozen no later than anything that names it.
        frozen = min(arrivals[0].when, *(one.recorded for one in self._runs[run.card.strategy]))[:10]
        by_word = run.submitted and not on_trust
        return {
            case: (arrival.cases[case] or "") > frozen
            for arrival in arrivals
            for case in (self._answered_before(run, arrival) if by_word else arrival.cases)
        }

    def _answered_before(self, run: Scored, arrival: Arrival) -> list[str]:
        """The cases to which the strategy had given this run's answer, and no other."""
        given: defaultdict[str, set[str]] = defaultdict(set)
        earlier = (self._attempts[attempt] for attempt in arrival.attempts if attempt in self._attempts)
        for one in (one for one in earlier if one.card.strategy == run.card.strategy):
            for case, answer in zip(one.cases, one.answers, strict=True):
                given[case].add(answer)
        answers = zip(run.cases, run.answers, strict=True)
        return [case for case, answer in answers if case in arrival.cases and given.get(case) == {answer}]


def score_where_truth(run: Scored) -> tuple[float | None, int]:
    """A run's raw accuracy on the same terms as a forward score, and the number of cases behind it."""
    weights = [weight for weight, _ in _grades(run).values()]
    return _mean(weights) if weights else None, len(weights)


def _grades(run: Scored) -> _Grades:
    """Those of a run's cases that have a truth, and are not erased."""
    erased, panel = set(run.erased), run.card.panel
    return {
        case: (run.weights[at], run.families and (panel, run.families[at]))
        for at, case in enumerate(run.cases)
        if run.has_truth[at] and at not in erased
    }


def _columns(grades: Iterable[tuple[float, Hashable]]) -> tuple[list[float], Families]:
    listed = list(grades)
    return [weight for weight, _ in listed], number_families(family for _, family in listed)


def _mean(weights: Sequence[float]) -> float:
    return rounded(fmean(weights))
