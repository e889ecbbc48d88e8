"""What to look for in an input at each node of a chart."""

import re
from dataclasses import dataclass, field

from blindtest.strategies.flowchart import wording
from blindtest.strategies.flowchart.chart import Branch, Chart, Node
from blindtest.strategies.flowchart.quantities import Limit
from blindtest.strategies.flowchart.wording import Input, Match, Phrase

_YES_OR_NO = re.compile(
    r"\W*+(?:(?P<yes>yes|y|true|ja|oui|s[ií]|sim|да|是|はい)|no|n|false|nein|non|não|нет|否|いいえ)"
    r"(?:\W*+$|\s*+[,:;(/–—]|\s++-\s|\s++or\b)",
    re.IGNORECASE,
)
_OTHERWISE = re.compile(
    r"\W*+(?:otherwise|else|default|others?|(?:any|some|every)thing else|(?:all|any) others?"
    r"|none(?: of (?:these|those|the above))?|neither|unknown|unclear|unsure|not sure|don't know)\W*+",
    re.IGNORECASE,
)
_ABOUT_THE_TEXT = re.compile(
    r"\b(?:mention(?:s|ed)?|says?|(?:ticket|input|text) (?:contain|include)s?)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Signs:
    text: list[Phrase]
    """What a step says, or what a yes-or-no question asks."""
    labels: dict[Branch, list[Phrase]] = field(default_factory=dict)
    yes: Branch | None = None
    no: Branch | None = None
    otherwise: Branch | None = None
    """Where to go when the input is silent."""
    limit: Limit | None = None
    """What a question such as "Is it above 90%?" asks. Words cannot answer it, so it overrules `text`."""
    limits: dict[Branch, Limit] = field(default_factory=dict)
    """The same for `labels`."""

    @classmethod
    def of(cls, node: Node, chart: Chart) -> "Signs":
        if not node.is_decision:
            return cls(wording.statement_phrases(node.text))
        yes, no, otherwise = _roles(node)
        if _ABOUT_THE_TEXT.search(node.text):
            otherwise = no or otherwise
        phrases = wording.distinctive([_phrases(branch, chart) for branch in node.branches])
        asked = wording.question_phrases(node.text) if yes or no else []
        labels = dict(zip(node.branches, phrases, strict=True))
        limits = {branch: limit for branch in node.branches if (limit := Limit.of(branch.label, node.text))}
        return cls(asked, labels, yes, no, otherwise, Limit.of(node.text) if asked else None, limits)

    def matches(self, case: Input) -> dict[Branch | None, Match]:
        """The branches that the input speaks for. None stands for a reply that the chart does not draw."""
        found: dict[Branch | None, Match] = {}
        for branch, phrases in self.labels.items():
            match = self.limits[branch].match(case) if branch in self.limits else case.best(phrases)
            if match and match.agrees:
                found[branch] = match
        if match := self.limit.match(case) if self.limit else case.best(self.text):
            replied = (self.yes if match.agrees else self.no) or self.otherwise
            found[replied] = max(match._replace(agrees=True), found.get(replied, match))
        return found


def _roles(node: Node) -> tuple[Branch | None, Branch | None, Branch | None]:
    """The branches for yes, no and otherwise. A lone unlabelled one takes the role that is left."""
    replies = [
        (branch, reply["yes"]) for branch in node.branches if (reply := _YES_OR_NO.match(branch.label))
    ]
    yes = _only([branch for branch, affirms in replies if affirms])
    no = _only([branch for branch, affirms in replies if not affirms])
    otherwise = _only([branch for branch in node.branches if _OTHERWISE.fullmatch(branch.label)])
    spare = _only([branch for branch in node.branches if not branch.label])
    if len(replies) == 1:
        return yes or spare, no or spare, otherwise
    return yes, no, otherwise if replies else otherwise or spare


def _only(branches: list[Branch]) -> Branch | None:
    return branches[0] if len(branches) == 1 else None


def _phrases(branch: Branch, chart: Chart) -> list[Phrase]:
    """A branch with no label goes by the step that it leads to."""
    if not branch.label:
        target = chart.nodes[branch.target]
        return [] if target.is_decision else wording.statement_phrases(target.text)
    if _OTHERWISE.fullmatch(branch.label):
        return []
    reply = _YES_OR_NO.match(branch.label)
    return wording.label_phrases(branch.label[reply.end() :] if reply else branch.label)
