"""The branches of a flowchart that led to wrong answers."""

from collections import Counter
from collections.abc import Iterator, Mapping

from blindtest.records.answers import Answer, Failure
from blindtest.records.base import Result
from blindtest.records.runs import Grade

_MOST_TURNS = 5
_TURN = "\n→ "
"""In a step of a flowchart's chain, this stands between the question and the branch that was taken."""


class WrongTurn(Result):
    """One branch of one decision, and how the answers that took it were graded."""

    node: str
    """`CHART:NODE`"""
    question: str
    branch: str
    wrong: int
    passed: int
    """All the answers that took this branch, whatever their grade."""


def wrong_turns(answers: Mapping[str, Answer | Failure], grades: Mapping[str, Grade]) -> list[WrongTurn]:
    """The turns that most wrong answers took; among equals, those that the fewest others took.

    Both mappings are by case.
    """
    passed: Counter[tuple[str, str, str]] = Counter()
    wrong: Counter[tuple[str, str, str]] = Counter()
    for case, answer in answers.items():
        turns = set(_turns(answer)) if isinstance(answer, Answer) else set()
        passed.update(turns)
        if grades.get(case) == "wrong":
            wrong.update(turns)
    worst = sorted(wrong, key=lambda turn: (-wrong[turn], passed[turn], turn))[:_MOST_TURNS]
    return [WrongTurn(*turn, wrong[turn], passed[turn]) for turn in worst]


def _turns(answer: Answer) -> Iterator[tuple[str, str, str]]:
    """The turns in the last chart, since one that was given up did not lead to the answer.

    They are read from the end, as a cascade's chain begins with the components that passed the case on.
    """
    chart = answer.path[-1].rpartition(":")[0] if answer.path else ""
    for node, step in zip(reversed(answer.path), reversed(answer.chain), strict=False):
        question, turned, branch = step.partition(_TURN)
        if turned and node.rpartition(":")[0] == chart:
            yield node, question, branch
