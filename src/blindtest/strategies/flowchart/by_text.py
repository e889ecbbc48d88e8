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
from blindtest.strategies.flowchart.chart import Branch, Chart, Node, explore
from blindtest.strategies.flowchart.signs import Signs
from blindtest.strategies.flowchart.walk import INDIRECT, Choice, Walk
from blindtest.strategies.flowchart.wording import Input, Match

MOST_CHARTS = 3
"""How many charts a case may open before it is given up."""
NEARLY_AS_FITTING = 0.5
"""The share of the best chart's fit that another needs in order to be opened."""
OUTCOME_WEIGHT = 0.5
"""An input tells of symptoms, so a word of an outcome says less about fit than a word of a question."""


class TextGuide:
    def __init__(self, charts: Sequence[Chart], task: Task) -> None:
        self._charts, self._task = charts, task
        self._signs = cache(_signs_in)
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
            decider = _Decider(chart, self._signs(chart), case, walk)
            while walk.decision:
                walk.choose(decider.decide(walk.decision))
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


def _signs_in(chart: Chart) -> dict[str, Signs]:
    return {node.id: Signs.of(node, chart) for node in chart.reachable()}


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


class _Decider:
    """One input, in one chart."""

    def __init__(self, chart: Chart, signs: dict[str, Signs], case: Input, walk: Walk) -> None:
        self._chart, self._signs, self._case, self._walk = chart, signs, case, walk
        self._route: dict[str, str] = {}
        """The next node from each node, on the way to one that the input speaks of."""

    def decide(self, node: Node) -> Choice | None:
        matches = self._signs[node.id].matches(self._case)
        best = max(matches.values(), default=None)
        tied = [branch for branch, match in matches.items() if match == best]
        if best and len(tied) == 1:
            return Choice(tied[0], best.share) if tied[0] else None
        branch = (not tied and self._signs[node.id].otherwise) or self._lead(node)
        return Choice(branch, INDIRECT) if branch and (not tied or branch in tied) else None

    def _lead(self, node: Node) -> Branch | None:
        """The branch towards the node further on that the input speaks of most.

        Few cases answer every question, so a person also skims ahead for one that sounds like theirs.
        """
        if node.id not in self._route:
            self._route = self._find_route(node.id)
        ahead = [branch for branch in node.branches if branch.target == self._route.get(node.id)]
        return ahead[0] if ahead else None

    def _find_route(self, start: str) -> dict[str, str]:
        before = dict(explore(self._chart.nodes, start, self._walk.visited))
        support = {name: match for name in before if name != start and (match := self._support(name))}
        best = max(support.values(), default=None)
        goals = [name for name, match in support.items() if match == best]
        ways: defaultdict[str, set[str]] = defaultdict(set)
        for name in goals:
            while (previous := before[name]) is not None and name not in ways[previous]:
                ways[previous].add(name)
                name = previous
        # Where the ways to equally good goals part, nothing decides.
        return {name: onward.pop() for name, onward in ways.items() if len(onward) == 1}

    def _support(self, name: str) -> Match | None:
        if self._chart.nodes[name].is_decision:
            return max(self._signs[name].matches(self._case).values(), default=None)
        match = self._case.best(self._signs[name].text)
        return match if match and match.agrees else None
