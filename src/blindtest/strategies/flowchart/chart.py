"""A flowchart, as far as walking it is concerned: no shapes, colours or layout."""

from collections import deque
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Branch:
    target: str
    label: str = ""


@dataclass(frozen=True)
class Node:
    id: str
    text: str
    branches: tuple[Branch, ...] = ()

    @property
    def is_decision(self) -> bool:
        """A question counts even when only one of its answers is drawn, since it may not be the right one."""
        labelled = any(branch.label for branch in self.branches)
        return len(self.branches) > 1 or (labelled and self.text.endswith(("?", "？")))


@dataclass(frozen=True, eq=False)
class Chart:
    """One way into a diagram. A diagram with several starting points gives a chart for each."""

    file: str
    number: int
    """Which of the file's flowcharts it is, from 1."""
    title: str
    start: str
    nodes: Mapping[str, Node]

    @property
    def name(self) -> str:
        return self.file if self.number == 1 else f"{self.file}#{self.number}"

    @property
    def heading(self) -> str:
        """What a person reads to tell whether this is the chart for a case."""
        return ": ".join(filter(None, [self.title, self.nodes[self.start].text]))

    def name_of(self, branch: Branch) -> str:
        return branch.label or self.nodes[branch.target].text

    def reachable(self) -> list[Node]:
        return [self.nodes[name] for name, _ in explore(self.nodes, self.start)]


def explore(
    nodes: Mapping[str, Node], start: str, avoid: Container[str] = ()
) -> Iterator[tuple[str, str | None]]:
    """Each node that `start` leads to, nearest first, with the node before it on the shortest way."""
    seen = {start}
    waiting: deque[tuple[str, str | None]] = deque([(start, None)])
    while waiting:
        name, _ = found = waiting.popleft()
        yield found
        for branch in nodes[name].branches:
            if branch.target not in seen and branch.target not in avoid:
                seen.add(branch.target)
                waiting.append((branch.target, name))


def starts(nodes: Mapping[str, Node]) -> list[str]:
    """The nodes that nothing leads to, and the first-written node of each loop that those do not reach."""
    entered = {branch.target for node in nodes.values() for branch in node.branches}
    found: list[str] = []
    reached: set[str] = set()
    for name in sorted(nodes, key=entered.__contains__):
        if nodes[name].branches and name not in reached:
            found.append(name)
            reached.update([below for below, _ in explore(nodes, name, reached)])
    return found
