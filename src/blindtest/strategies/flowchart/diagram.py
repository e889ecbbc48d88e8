"""What a Mermaid diagram declares, and the nodes and branches that it comes to."""

import html
import re
from dataclasses import dataclass, field

from blindtest.strategies.flowchart.chart import Branch, Node

_TAG = re.compile(
    r"</?(?:(br|hr|p|div|li|ul|ol|h\d)|a|b|i|u|em|strong|code|span|font|small|big|sub|sup|center|img)"
    r"(?:\s[^<>]*+)?/?>",
    re.IGNORECASE,
)
_ICON = re.compile(r"\bfa[bklrs]?:fa-[\w-]+")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])([^*]{1,500}?)(?<=\S)\1(?![\w*])")
_ENTITY = re.compile(r"&#?\w{1,32};|#(\w{1,32});")
_LINE_BREAK = re.compile(r"(?<!\\)\\n(?![a-z]*[\\.]\w)")  # A written \n, but not the one in C:\new\file.


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    label: str
    arrow: bool


@dataclass
class Diagram:
    title: str = ""
    texts: dict[str, str] = field(default_factory=dict)
    """By id, in the order of first mention."""
    links: list[Link] = field(default_factory=list)
    subgraphs: dict[str, list[str]] = field(default_factory=dict)
    """The ids that are mentioned inside each."""

    def nodes(self) -> dict[str, Node]:
        """A link into a subgraph goes to its first node, and a link out of one leaves from its last."""
        groups = {name: inside for name in self.subgraphs if (inside := self._members(name))}
        links = self._without_notes()
        branches: dict[str, list[Branch]] = {name: [] for name in self.texts if name not in groups}
        entries = {name: self._entry(inside) for name, inside in groups.items()}
        # Inner subgraphs were closed first, so their links are in place when an outer one's ends are sought.
        leaving: dict[str, list[Branch]] = {name: [] for name in groups}
        for link in links:
            branch = Branch(entries.get(link.target, link.target), link.label)
            (leaving if link.source in groups else branches)[link.source].append(branch)
        for name, inside in groups.items():
            for end in [member for member in inside if not branches[member]] or inside[-1:]:
                branches[end] += leaving[name]
        return {
            name: Node(name, self.texts[name], tuple(dict.fromkeys(out))) for name, out in branches.items()
        }

    def _members(self, subgraph: str) -> list[str]:
        return [name for name in dict.fromkeys(self.subgraphs[subgraph]) if not self.subgraphs.get(name)]

    def _entry(self, members: list[str]) -> str:
        inside = set(members)
        entered = {link.target for link in self.links if link.source in inside}
        return next((name for name in members if name not in entered), members[0])

    def _without_notes(self) -> list[Link]:
        """Beside arrows, a bare line only pins a note to its node."""
        pointing = {link.source for link in self.links if link.arrow}
        return [link for link in self.links if link.arrow or link.label or link.source not in pointing]


def plain(label: str) -> str:
    """A label as a reader sees it, on one line."""
    text = label.strip()
    if text.count('"') == 2 and text[0] == text[-1] == '"':
        text = text[1:-1]
        if len(text) > 1 and text[0] == text[-1] == "`":
            text = _EMPHASIS.sub(r"\2", text[1:-1])
    text = _TAG.sub(lambda tag: " " if tag[1] else "", _LINE_BREAK.sub(" ", _ICON.sub("", text)))
    return " ".join(_ENTITY.sub(_character, text).split())


def _character(entity: re.Match[str]) -> str:
    """Mermaid writes `#quot;` and `#35;` for HTML's `&quot;` and `&#35;`, and takes those too."""
    name = entity[1]
    if name is None:
        return html.unescape(entity[0])
    as_html = f"&#{name};" if name.isdecimal() else f"&{name};"
    return entity[0] if (character := html.unescape(as_html)) == as_html else character
