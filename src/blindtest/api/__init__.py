"""`Ledger`: every command as a typed method, for programs, notebooks and the command line itself.

Each group of commands has a module. A method is marked `@checked`, and imports its part of the
program when it is called, which keeps start-up short.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from blindtest.api.arguments import File, checked
from blindtest.api.authoring import AuthoringCommands
from blindtest.api.cases import CaseCommands
from blindtest.api.findings import FindingCommands
from blindtest.api.judging import JudgingCommands
from blindtest.api.notebook import show_as_tables
from blindtest.api.options import Options
from blindtest.api.research import ResearchCommands
from blindtest.api.results import ResultCommands
from blindtest.api.retrieval import RetrievalCommands
from blindtest.api.review import ReviewCommands
from blindtest.api.runs import RunCommands
from blindtest.api.updates import UpdateCommands
from blindtest.api.verdicts import VerdictCommands
from blindtest.ledger.files import find_root
from blindtest.ledger.watcher import Watcher
from blindtest.records.comparisons import Comparison
from blindtest.records.leaderboard import Leaderboard
from blindtest.records.scores import Scorecard

if TYPE_CHECKING:
    from blindtest.demo import Demo

__all__ = ["Ledger", "Options", "Watcher"]

show_as_tables(Leaderboard, Comparison, Scorecard)


class Ledger(
    CaseCommands,
    FindingCommands,
    UpdateCommands,
    AuthoringCommands,
    ResearchCommands,
    RunCommands,
    ResultCommands,
    JudgingCommands,
    ReviewCommands,
    VerdictCommands,
    RetrievalCommands,
):
    """A folder of evidence in a git repository.

    Every method reads the files afresh, and raises a `BlindtestError` whose message says what to do.
    A RUN argument is a run's id, any prefix that only one run has, or a strategy's name for its newest run.
    """

    @checked
    def __init__(self, path: File = ".", *, watcher: Watcher | None = None) -> None:
        """Open the ledger that holds `path`. Notes go to stderr unless a `watcher` takes them."""
        self.root = find_root(Path(path))
        self._watcher = watcher

    def __repr__(self) -> str:
        return f"Ledger({str(self.root)!r})"

    @classmethod
    @checked
    def init(cls, path: File = ".", *, watcher: Watcher | None = None) -> Ledger:
        """Start a ledger, and a git repository around it if there is none."""
        from blindtest.backtest.init import init

        return cls(init(Path(path), watcher).root, watcher=watcher)

    @classmethod
    @checked
    def demo(cls, path: File = "demo-ledger") -> Demo:
        """Build a ledger from bundled, model-written cases. An earlier demo there is brought up to date."""
        from blindtest.api.demo import build

        return build(Path(path), cls)
