"""What people's labels say: scores and differences corrected for the judge's errors, and its agreement."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from blindtest.records.checks import Label, Sample, Subject
from blindtest.records.events import Event
from blindtest.records.leaderboard import GraderAgreement
from blindtest.records.runs import WEIGHTS
from blindtest.records.scores import Corrected, CorrectedDifference
from blindtest.scoring.contest import Contest
from blindtest.scoring.rulings import in_order
from blindtest.scoring.scorecard import Scored
from blindtest.stats.kappa import kappa
from blindtest.stats.paired import Series, difference, p_value
from blindtest.stats.ppi import corrected_gap, corrected_score
from blindtest.stats.rounding import rounded, significant

FEWEST_LABELS = 5
MOST_CORRECTED = 0.1
"""The share of a panel whose truth may have changed before a sample no longer speaks for the panel."""


class Agreement(NamedTuple):
    """A judge's grades against people's labels on the same answers."""

    labels: int
    share: float | None
    kappa: float | None


class PeopleLabels:
    """The labels that people gave, and the samples that the tool drew for them.

    A sample's labels count up to the first answer that was skipped, since people skip the hard ones.
    """

    def __init__(self, events: Mapping[str, Event], scored: Sequence[Scored] = ()) -> None:
        """`scored` shows which truths and cases the versions and panels have in common."""
        self._samples = in_order(events, Sample)
        self._groups = {(run.card.panel, run.card.truth): run for run in scored}
        self._first: dict[tuple[str, str], dict[str, str]] = {}
        self._given: dict[Subject, list[Label]] = defaultdict(list)
        self.by_models: Counter[str] = Counter()
        """How many labels models gave, by dataset. They count for nothing here."""
        for label in in_order(events, Label):
            if label.grade and label.model:
                self.by_models[label.dataset] += 1
            elif label.grade:
                first = self._first_version(label.dataset, label.truth, label.case)
                self._given[label.subject._replace(truth=first)].append(label)

    @property
    def any_given(self) -> bool:
        return bool(self._given)

    def scores(self, runs: Sequence[Scored]) -> dict[str, Corrected]:
        """By run, for those of a group's standing runs that have enough labels."""
        labels = {run.card.run: {at: weight for at, (weight,) in self._sampled(run)} for run in runs}
        for run, at, weight in self._sampled_by_attempt(runs):
            labels[run.card.run][at] = weight
        return {run.card.run: score for run in runs if (score := _corrected(run, labels[run.card.run]))}

    def difference(self, a: Scored, b: Scored, contest: Contest) -> CorrectedDifference | None:
        """A less B, once enough of the contest's cases are labelled for both."""
        sampled = dict(self._sampled(a, b))
        places = list(enumerate(contest.places)) if sampled else []
        labels = {i: sampled[at][0] - sampled[at][1] for i, at in places if at in sampled}
        if len(labels) < FEWEST_LABELS:
            return None
        # People give equal answers one label, so only the other cases can tell the runs apart.
        differing = [
            i for i, at in places if a.answers[at] != b.answers[at] and (a.answered[at] or b.answered[at])
        ]
        if all(i in labels for i in differing):  # Nothing is left to estimate, so the exact test decides.
            people = [sampled.get(at, (0.0, 0.0)) for at in contest.places]
            first, second = (Series(weights, contest.families) for weights in zip(*people, strict=True))
            return CorrectedDifference(
                *difference(first, second), significant(p_value(first, second)), len(labels), 0
            )
        ours, theirs = a.judged, b.judged
        judged = [ours[at] - theirs[at] for at in contest.places]
        gap = corrected_gap(judged, labels, differing, contest.families)
        return CorrectedDifference(gap.mean, gap.interval, gap.significant, len(labels), gap.more_labels)

    def counted(self, run: Scored) -> set[Subject]:
        """The answers whose labels go into the run's corrected score."""
        places = {at for at, _ in self._sampled(run)} | {at for _, at, _ in self._sampled_by_attempt([run])}
        return {run.subject(at) for at in places}

    def agreement(self, runs: Sequence[Scored]) -> Agreement:
        """How the judge of these runs did on their sampled answers. Equal answers count once."""
        pairs: dict[Subject, tuple[float, float]] = {}
        labelled = {subject.case for subject in self._given}
        for run in runs if labelled else ():
            weights, failed = enumerate(run.first_repeat or run.judged), set(run.graded_by_people)
            for at, judged in compress(weights, map(labelled.__contains__, run.cases)):
                for label in self._given.get(subject := run.subject(at), ()):
                    if label.grade and label.sample and run.answered[at] and subject.case not in failed:
                        pairs[subject] = WEIGHTS[label.grade], judged
        if all(person != WEIGHTS["partial"] for person, _ in pairs.values()):
            # People who only say correct or wrong call a partial answer correct, as `calibrate` has it.
            return _agreement([(person, float(judged > 0)) for person, judged in pairs.values()])
        return _agreement(list(pairs.values()))

    def between_graders(self, *datasets: str) -> GraderAgreement | None:
        """On the answers that several people labelled, the grades of the first two by name."""
        pairs = []
        for subject, labels in self._given.items():
            if subject.dataset in datasets and len(grades := {one.who: one.grade for one in labels}) > 1:
                pairs.append((grades[(names := sorted(grades))[0]], grades[names[1]]))
        found = _agreement(pairs)
        return (
            None if found.share is None else GraderAgreement(found.labels, rounded(found.share), found.kappa)
        )

    def _weight(self, run: Scored, at: int) -> float | None:
        """What people gave a run on a case. Where it has no answer to grade, that is nothing."""
        if not run.answered[at]:
            return 0.0
        weights = [WEIGHTS[label.grade] for label in self._given.get(run.subject(at), ()) if label.grade]
        return math.fsum(weights) / len(weights) if weights else None

    def _first_version(self, dataset: str, version: str, case: str) -> str:
        if (dataset, version) not in self._first:
            runs = (r for r in self._groups.values() if (r.card.dataset, r.card.truth) == (dataset, version))
            self._first[dataset, version] = {
                id: first for run in runs for id, first in zip(run.cases, run.first_versions, strict=True)
            }
        return self._first[dataset, version].get(case, version)

    def samples_of(self, run: Scored) -> Iterator[tuple[Sample, set[str]]]:
        """The samples that are random on the run's panel, each with the cases whose truth is another here.

        One that was drawn on a panel with all of this one's cases is random on this one too.
        """
        card = run.card
        for sample in self._samples:
            if (sample.panel, sample.truth) == (card.panel, card.truth):
                yield sample, set()
            elif (
                then := self._groups.get((sample.panel, sample.truth))
            ) and then.card.dataset == card.dataset:
                first = dict(zip(then.cases, then.first_versions, strict=True))
                changed = {
                    c for c, now in zip(run.cases, run.first_versions, strict=True) if first.get(c) != now
                }
                if changed <= first.keys() and len(changed) <= max(1, MOST_CORRECTED * card.n):
                    yield sample, changed

    def _sampled(self, *runs: Scored) -> Iterator[tuple[int, list[float]]]:
        """The labelled start of each grader's sample, each case with people's weight for all the runs."""
        samples, found = list(self.samples_of(runs[0])), {}
        places = _readable_places(runs[0]) if samples else {}
        for sample, changed in samples:
            for case, at in ((case, places[case]) for case in sample.cases if case in places):
                weights = [weight for run in runs if (weight := self._weight(run, at)) is not None]
                if len(weights) == len(runs):
                    found[at] = weights
                elif case not in changed:  # Where the truth has changed, a missing label was not skipped.
                    break
        yield from found.items()

    def _sampled_by_attempt(self, runs: Sequence[Scored]) -> Iterator[tuple[Scored, int, float]]:
        """The same for format 1's samples, which name each answer."""
        by_attempt = {run.card.attempt: run for run in runs}
        for sample, changed in self.samples_of(runs[0]) if runs else ():
            places = _readable_places(runs[0])
            for drawn in sample.drawn:
                if (run := by_attempt.get(drawn.attempt)) and (at := places.get(drawn.case)) is not None:
                    if (weight := self._weight(run, at)) is not None:
                        yield run, at, weight
                    elif drawn.case not in changed:
                        break


def _agreement(pairs: Sequence[tuple[Hashable, Hashable]]) -> Agreement:
    counts, levels = Counter(pairs), sorted({level for pair in pairs for level in pair}, key=str)
    measured = kappa([[counts[first, second] for second in levels] for first in levels])
    agreed = sum(counts[level, level] for level in levels)
    return Agreement(len(pairs), agreed / len(pairs) if pairs else None, measured[0] if measured else None)


def _corrected(run: Scored, weights: Mapping[int, float]) -> Corrected | None:
    if len(labels := {at: weight for at, weight in weights.items() if run.answered[at]}) < FEWEST_LABELS:
        return None
    answered = [at for at, flag in enumerate(run.answered) if flag]
    return Corrected(len(labels), *corrected_score(run.judged, labels, answered, run.families))


def _readable_places(run: Scored) -> dict[str, int]:
    return {run.cases[at]: at for at in Contest.on_panel_of(run).places}
