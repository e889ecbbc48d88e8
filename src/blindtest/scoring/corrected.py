"""Scores corrected for the judge's errors, from people's labels on samples that the tool drew."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from blindtest.records.checks import Drawn, Label, Sample
from blindtest.records.events import Erasure, Event
from blindtest.records.runs import WEIGHTS
from blindtest.records.scores import Corrected
from blindtest.scoring.rulings import in_order
from blindtest.scoring.scorecard import Scored
from blindtest.stats.ppi import corrected_score

FEWEST_LABELS = 5

_Labels = Mapping[tuple[str, str], Sequence[float]]
"""The weights that people gave, by case and answer."""


def corrected_scores(runs: Sequence[Scored], events: Mapping[str, Event]) -> dict[str, Corrected]:
    """By run, for those of a group's standing runs that have enough labels."""
    card = runs[0].card
    given: dict[tuple[str, str], list[float]] = defaultdict(list)
    for label in in_order(events, Label):
        if label.grade and (label.dataset, label.truth) == (card.dataset, card.truth):
            given[label.case, label.answer].append(WEIGHTS[label.grade])
    erased = {event.case for event in in_order(events, Erasure) if event.dataset == card.dataset}
    labels: dict[str, dict[int, float]] = defaultdict(dict)
    for sample in in_order(events, Sample):
        if (sample.panel, sample.truth) == (card.panel, card.truth):
            readable = [drawn for drawn in sample.drawn if drawn.case not in erased]
            for run, index, weight in _labelled_prefix(readable, runs, given):
                labels[run][index] = weight
    return {
        run.card.run: _correct(run, labels[run.card.run])
        for run in runs
        if len(labels[run.card.run]) >= FEWEST_LABELS
    }


def _labelled_prefix(
    sample: Sequence[Drawn], runs: Sequence[Scored], given: _Labels
) -> Iterator[tuple[str, int, float]]:
    """Labels count up to the first answer that was skipped, since people skip the hard ones."""
    by_attempt = {run.card.attempt: run for run in runs}
    places = {case: index for index, case in enumerate(runs[0].cases)}
    for drawn in sample:
        run, index = by_attempt.get(drawn.attempt), places.get(drawn.case)
        if run is None or index is None or not run.answered[index]:
            continue
        weights = given.get((drawn.case, run.answers[index]))
        if not weights:
            return
        yield run.card.run, index, math.fsum(weights) / len(weights)


def _correct(run: Scored, labels: Mapping[int, float]) -> Corrected:
    # Overrides are hand-picked, so it is the judge's own grades that are corrected.
    judged = [run.overruled.get(index, weight) for index, weight in enumerate(run.weights)]
    answered = [index for index, flag in enumerate(run.answered) if flag]
    return Corrected(len(labels), *corrected_score(judged, labels, answered, run.families))
