"""The claims behind `parity`: a run can be a baseline, and an engine passes the gate."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

from blindtest.records.answers import Blinding
from blindtest.records.scores import Doubt
from blindtest.scoring.doubts import commands
from blindtest.scoring.doubts.gate import unfit_for_a_gate
from blindtest.scoring.history import History, most_of
from blindtest.scoring.scorecard import Scored
from blindtest.text.plurals import count


@dataclass(frozen=True)
class FitBaseline:
    """A run can be what other engines are held to."""

    run: Scored

    def doubts(self, history: History) -> Iterator[Doubt]:
        return unfit_for_a_gate(self.run, history)


@dataclass(frozen=True, kw_only=True)
class Parity:
    """An engine passes the gate. That it plainly fails is a result, and no doubt.

    The gate counts queries and makes no test for chance, so it cannot have too few families.
    """

    strategy: str
    dataset: str
    panel: str
    blinding: Blinding
    replayed: bool
    """The engine serves recorded results, so its files have to hold the queries."""
    tested: Set[str]
    """The queries that decide: under `--no-regression`, those that the baseline passes."""
    found: Set[str]
    held: Set[str]
    """The queries that the strategy's files hold."""
    erased: Set[str]
    """The queries that would decide too, had they not been erased."""
    passes: Callable[[Set[str], Set[str]], bool]
    """The gate's outcome on some queries, given those that were found."""

    def doubts(self, history: History) -> Iterator[Doubt]:
        if not self.passes(self.tested, self.found):
            return
        if not self.tested:
            text = "The baseline passes none of these queries, so no engine could fail."
            command = f"blindtest parity baseline STRATEGY --panel {self.panel} --reason TEXT"
            yield Doubt("empty-baseline", text, command, blocks=True)
        yield from self._held_queries()
        if self.erased and not self.passes(self.tested | self.erased, self.found):
            text = f"It would fail if it missed what was erased: {_queries(self.erased)}."
            yield Doubt("erased", text, commands.add_cases_to(self.dataset), blocks=False)
        if self.blinding == "unenforced":
            text = f"{self.strategy} ran without a sandbox, so nothing kept it from the truth."
            command = f"blindtest parity check {self.strategy} --panel {self.panel}"
            yield Doubt("unenforced", text, command, blocks=False)

    def _held_queries(self) -> Iterator[Doubt]:
        if not (held := self.held & self.tested):
            return
        add_cases = commands.add_cases_to(self.dataset)
        if self.replayed:
            text = f"{self.strategy} serves recorded results, so no live engine was tested."
            yield Doubt("recorded", text, f"blindtest parity check ENGINE --panel {self.panel}", blocks=False)
        elif most_of(held, self.tested):
            text = f"The files of {self.strategy} hold {len(held):,} of the {_queries(self.tested)}."
            yield Doubt("contaminated", text, add_cases, blocks=True)
        elif not self.passes(self.tested - held, self.found):
            text = f"It fails without the {_queries(held)} that its files hold."
            yield Doubt("contaminated", text, add_cases, blocks=True)
        elif not self.passes(self.tested, self.found - held):
            text = f"It needs the {_queries(held)} that its files hold to pass."
            yield Doubt("contaminated", text, add_cases, blocks=False)


def _queries(ids: Set[str]) -> str:
    return count(len(ids), "query", "queries")
