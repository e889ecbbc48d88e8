"""Picking a chart and deciding its branches offline, from the words of the input."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath

from blindtest.records.answers import Answer, Question
from blindtest.records.base import Task
from blindtest.runtime.work import Work, run_inline
from blindtest.strategies.flowchart import wording
from blindtest.strategies.flowchart.chart import Chart
from blindtest.strategies.flowchart.decision import Decision
from blindtest.strategies.flowchart.walk import Walk
from blindtest.strategies.flowchart.wording import Input

MOST_CHARTS = 3
"""How many charts a case may open before it is given up."""
NEARLY_AS_FITTING = 0.5
"""The share of the best chart's fit that another needs in order to be opened."""
OUTCOME_WEIGHT = 0.5
"""An input tells of symptoms, so a word of an outcome says less about fit than a word of a question."""


class TextWalker:
    def __init__(self, charts: Sequence[Chart], task: Task) -> None:
        self._charts, self._task = charts, task
        self._decision = cache(Decision)
        self._weights: defaultdict[str, dict[int, float]] = defaultdict(dict)
        """Each term's weight in the charts that hold it, by their position."""
        for position, chart in enumerate(charts):
            for term, weight in _weighted_terms(chart).items():
                self._weights[term][position] = weight

    def run(self, work: Work[Question, Answer]) -> None:
        run_inline(work, self._answer)

    def _answer(self, question: Question) -> Answer:
        case, walk = Input(question.input), Walk(self._task)
        for chart in self._fitting(case):
            walk.open(chart)
            while walk.decision:
                walk.choose(self._decision(walk.decision, chart).decide(case))
            if not walk.stuck:
                break
        return walk.answer()

    def _fitting(self, case: Input) -> Sequence[Chart]:
        """Best first, by the terms shared with the input. A term counts less the more charts hold it."""
        if len(self._charts) == 1:
            return self._charts
        fit: defaultdict[int, float] = defaultdict(float)
        for term in case.terms:
            holders = self._weights.get(term, {})
            for position, weight in holders.items():
                fit[position] += weight * math.log(1 + len(self._charts) / len(holders))
        best = sorted(fit, key=lambda position: (-round(fit[position], 6), position))[:MOST_CHARTS]
        return [self._charts[at] for at in best if round(fit[at] / fit[best[0]], 6) >= NEARLY_AS_FITTING]


def _weighted_terms(chart: Chart) -> dict[str, float]:
    nodes = chart.reachable()
    asked = [
        PurePosixPath(chart.file).stem,
        chart.heading,
        *(node.text for node in nodes if node.is_decision),
    ]
    asked += [branch.label for node in nodes for branch in node.branches]
    weights = {term: OUTCOME_WEIGHT for node in nodes for term in wording.terms(node.text)}
    return weights | {term: 1.0 for text in asked for term in wording.terms(text)}
