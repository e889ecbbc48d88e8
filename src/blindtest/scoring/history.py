"""What the events say of a run: whether it stands, what its strategy has seen, and how steady it is."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from blindtest.records.checks import Calibration, Consistency, Label
from blindtest.records.decisions import Amendment, Look, Thresholds
from blindtest.records.events import Event, Override, Retraction
from blindtest.records.scores import Flips, JudgeCheck
from blindtest.scoring.rulings import in_order
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.words import count, listed, percent
from blindtest.stats.intervals import wilson
from blindtest.stats.rounding import rounded


class Looks(NamedTuple):
    """The times that a lineage has used a dataset's holdout."""

    attempts: int
    opened: int
    decisions: int

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def repeated(self) -> bool:
        """One attempt, and one decision taken on it, is what a holdout is for."""
        return self.attempts + self.opened > 1 or self.decisions > 1


def holdout_looks(
    lineage: Collection[str], dataset: str, scored: Iterable[Scored], events: Mapping[str, Event]
) -> Looks:
    """Count the looks by a strategy and those it was forked from. Retracting a run takes no look back."""
    cards = [run.card for run in scored if run.holdout]
    attempts = {card.attempt for card in cards if card.dataset == dataset and card.strategy in lineage}
    kinds = [
        type(event)
        for event in events.values()
        if isinstance(event, Look | Thresholds) and event.dataset == dataset and event.strategy in lineage
    ]
    return Looks(len(attempts), kinds.count(Look), kinds.count(Thresholds))


def retractions(events: Mapping[str, Event]) -> dict[str, str]:
    """The reason for each retracted run."""
    return {event.run: event.why for event in in_order(events, Retraction)}


class History:
    """What the whole ledger knows of a run, beyond its own group."""

    def __init__(self, scored: Sequence[Scored], events: Mapping[str, Event]) -> None:
        self._scored = scored
        # Labels and overrides may be thousands, and say nothing of a run's past.
        self.events = {id: event for id, event in events.items() if not isinstance(event, Label | Override)}
        self.retracted = retractions(self.events)

    def standing(self, runs: Sequence[Scored]) -> list[Scored]:
        return [run for run in runs if run.card.run not in self.retracted]

    def looks(self, run: Scored) -> Looks:
        return holdout_looks(run.lineage, run.card.dataset, self._scored, self.events)

    def holdout_worn(self, run: Scored) -> bool:
        return run.holdout and self.looks(run).repeated


def in_sample(run: Scored, events: Mapping[str, Event]) -> int:
    """How many of the panel's cases prompted an amendment in the strategy's lineage."""
    learned = {
        case
        for event in in_order(events, Amendment)
        if event.dataset == run.card.dataset and event.strategy in run.lineage
        for case in event.cases
    }
    return len(learned.intersection(run.cases)) if learned else 0


def flips(subject: str, panel: str, events: Mapping[str, Event]) -> Flips | None:
    """The newest measurement on this panel, or failing that on any."""
    checks = [event for event in in_order(events, Consistency) if event.subject == subject and event.n]
    if not checks:
        return None
    check = ([event for event in checks if event.panel == panel] or checks)[-1]
    return Flips(check.n, rounded(len(check.flipped) / check.n), wilson(len(check.flipped), check.n))


def flip_words(measured: Flips | None) -> str:
    return f"flip rate {percent(measured.rate)} of {measured.n:,}" if measured else "flip rate unchecked"


def judge_check(run: Scored, events: Mapping[str, Event]) -> JudgeCheck:
    """The newest comparison with people and the newest probes, which need not be the same event."""
    judge = run.card.judge
    checks = [event for event in in_order(events, Calibration) if event.judge == judge]
    labelled = next((event for event in reversed(checks) if event.n), None)
    probes = next((event.probes for event in reversed(checks) if event.probes), ())
    findings = [_agreement(labelled)] if labelled else []
    if probes:
        passed, asked = sum(probe.passed for probe in probes), sum(probe.n for probe in probes)
        missed = [probe.name for probe in probes if probe.passed < probe.n]
        findings.append(
            f"passed {passed:,} of {count(asked, 'probe')}"
            + (f" (missed: {listed(missed)})" if missed else "")
        )
    sentence = f"Judge {judge} {' and '.join(findings) or 'has never been checked'}"
    if probes and not labelled:
        sentence += ", but was never compared with people"
    measured = flips(f"judges/{judge}", run.card.panel, events)
    if measured or run.judge_varies:
        sentence += f"; {flip_words(measured)}"
    return JudgeCheck(
        checked=bool(findings),
        labels=labelled.n if labelled else 0,
        kappa=labelled.kappa if labelled else None,
        flips=measured,
        sentence=f"{sentence}.",
    )


def _agreement(check: Calibration) -> str:
    kappa = "" if check.kappa is None else f" (kappa {check.kappa:.2f})"
    return f"agreed with {percent(check.agreement)} of {count(check.n, 'label')}{kappa}"
