"""What the events say of a run: whether it stands, what its strategy has seen, and how steady it is."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from blindtest.records.checks import Calibration, Consistency, Label
from blindtest.records.decisions import Amendment
from blindtest.records.events import Event, Override, Retirement, Retraction
from blindtest.records.leaderboard import Flips
from blindtest.scoring.corrected import Agreement, PeopleLabels
from blindtest.scoring.forward import ForwardCases
from blindtest.scoring.looks import Looks, holdout_looks, source_strategies
from blindtest.scoring.rulings import in_order
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import percent
from blindtest.stats.intervals import wilson
from blindtest.stats.rounding import rounded


def retractions(events: Mapping[str, Event]) -> dict[str, str]:
    """The reason for each retracted run."""
    return {event.run: event.why for event in in_order(events, Retraction)}


def most_of(some: Collection[str], cases: Collection[str]) -> bool:
    return 2 * len(some) > len(cases)


def _as_it_stands(event: Event, live: Mapping[str, Event]) -> Event:
    """Once one of a calibration's labels is withdrawn or changed, only its probes are left."""
    if isinstance(event, Calibration) and not all(label in live for label in event.labels):
        return replace(event, n=0, agreement=None, kappa=None, kappa_interval=None, labelled_on=None)
    return event


class History:
    """What the whole ledger knows of a run, beyond its own group."""

    def __init__(self, scored: Sequence[Scored], events: Mapping[str, Event]) -> None:
        self._scored = list({run.card.run: run for run in scored}.values())
        self.labels = PeopleLabels(events, self._scored)
        self._looks: dict[tuple[str, str], Looks] = {}
        self._agreements: dict[tuple[str, str], Agreement] = {}
        # Labels and overrides may be thousands, and say nothing of a run's past.
        self.events = {
            id: _as_it_stands(event, events)
            for id, event in events.items()
            if not isinstance(event, Label | Override)
        }
        self.retracted = retractions(self.events)
        self.forward = ForwardCases(self._scored, self.events, self.retracted)
        self.retired = {event.strategy: event.why for event in in_order(self.events, Retirement)}

    def standing(self, runs: Sequence[Scored]) -> list[Scored]:
        return [run for run in runs if run.card.run not in self.retracted]

    def extended(self, run: Scored) -> bool:
        """A run with more repeats has all of this one's answers, and takes its place on the board."""
        keys = run.repeat_keys
        return run.card.run not in self.retracted and any(
            other.card.strategy == run.card.strategy
            and len(other.repeat_keys) > len(keys)
            and other.repeat_keys[: len(keys)] == keys
            for other in self.standing(self.group_of(run))
        )

    def withdrawn_answers(self, run: Scored) -> int:
        """How many of its answers were carried from attempts whose every run has since been retracted."""
        if not self.retracted:
            return 0
        standing = {other.card.attempt for other in self.standing(self._scored)}
        return sum(answers for attempt, answers in run.origins.items() if attempt not in standing)

    def group_of(self, run: Scored) -> list[Scored]:
        """The runs that it is ranked with, retracted or not, and itself."""
        return [other for other in self._scored if other.group == run.group]

    def graded_in(self, attempt: str, like: Scored) -> Scored | None:
        """An attempt's run in the same group as another run."""
        return next((run for run in self.group_of(like) if run.card.attempt == attempt), None)

    def retracted_on(self, panel: str) -> list[Scored]:
        runs = (run for run in self._scored if run.card.panel == panel and run.card.run in self.retracted)
        return sorted(runs, key=lambda run: run.card.run)

    def runs_on(self, dataset: str) -> list[Scored]:
        """Retracted or not, oldest first."""
        runs = (run for run in self._scored if run.card.dataset == dataset)
        return sorted(runs, key=lambda run: (run.recorded, run.card.run))

    def last_meetings(self, run: Scored) -> dict[str, list[tuple[Scored, Scored]]]:
        """By rival, its runs in the last group that had both strategies, each after this strategy's there."""
        runs = self.runs_on(run.card.dataset)
        own = {one.group: one for one in self.standing(runs) if one.card.strategy == run.card.strategy}
        met = [one for one in runs if one.group in own and one.card.strategy != run.card.strategy]
        last = {one.card.strategy: one.group for one in met}
        return {
            id: [(own[group], one) for one in met if (one.card.strategy, one.group) == (id, group)]
            for id, group in sorted(last.items(), key=lambda pair: pair[0])
        }

    def agreement(self, run: Scored) -> Agreement:
        """How its judge has done against people on its dataset: in samples, or in a calibration with more."""
        if (key := (run.card.judge, run.card.dataset)) not in self._agreements:
            judged = [r for r in self._scored if r.graded_by_judge and (r.card.judge, r.card.dataset) == key]
            sampled = self.labels.agreement(sorted(judged, key=lambda one: one.card.run))
            calibrated = (
                Agreement(check.n, check.agreement, check.kappa)
                for check in reversed(in_order(self.events, Calibration))
                if (check.judge, check.labelled_on) == key and check.n > sampled.labels
            )
            self._agreements[key] = max(calibrated, key=lambda one: one.labels, default=sampled)
        return self._agreements[key]

    def looks(self, run: Scored) -> Looks:
        if (key := (run.card.strategy, run.card.dataset)) not in self._looks:
            self._looks[key] = holdout_looks(run.lineage, run.card.dataset, self._scored, self.events)
        return self._looks[key]

    def holdout_worn(self, run: Scored) -> bool:
        return run.holdout and self.looks(run).repeated

    def in_sample(self, run: Scored) -> int:
        """How many of the panel's cases it was trained on, or prompted an amendment in its lineage."""
        return len(self.amended_on(run) | self.trained_on(run))

    def seen_places(self, run: Scored) -> set[int]:
        """Where the panel has a case that is contaminated or in-sample for this run."""
        seen = self.contaminated(run) | self.amended_on(run) | self.trained_on(run)
        return {at for at, case in enumerate(run.cases) if case in seen} if seen else set()

    def mostly_contaminated(self, run: Scored) -> bool:
        """Such a run is not ranked."""
        return most_of(self.contaminated(run), run.cases)

    def amended_on(self, run: Scored) -> set[str]:
        strategies = source_strategies(run.lineage, self._scored)
        learned = {
            case
            for event in in_order(self.events, Amendment)
            if event.dataset == run.card.dataset and event.strategy in strategies
            for case in event.cases
        }
        return learned.intersection(run.cases) if learned else set()

    def trained_on(self, run: Scored) -> set[str]:
        """The cases that it, or one of its components, says it was fitted to."""
        parts = [other for other in self._scored if other.card.attempt in run.components]
        return set(run.trained_on).union(*map(self.trained_on, parts))

    def contaminated(self, run: Scored) -> set[str]:
        """The cases whose text is in the strategy's files, or in those of its components."""
        cases = set(run.contaminated)
        for attempt in run.components:
            graded = [other for other in self._scored if other.card.attempt == attempt]
            # What was found depends on the truth, but a component need not have a run under this one.
            for part in [other for other in graded if other.card.truth == run.card.truth] or graded:
                cases |= self.contaminated(part)
        return cases


def flips(subject: str, panel: str, events: Mapping[str, Event]) -> Flips | None:
    """The newest measurement on this panel, or failing that on any."""
    checks = [event for event in in_order(events, Consistency) if event.subject == subject and event.n]
    if not checks:
        return None
    check = ([event for event in checks if event.panel == panel] or checks)[-1]
    return Flips(check.n, rounded(len(check.flipped) / check.n), wilson(len(check.flipped), check.n))


def flip_words(measured: Flips | None) -> str:
    return f"flip rate {percent(measured.rate)} of {measured.n:,}" if measured else "flip rate unchecked"
