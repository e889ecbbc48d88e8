"""The bundled cases and strategies that `Ledger.demo` builds a ledger from."""

from dataclasses import dataclass
from pathlib import Path

from blindtest.records.leaderboard import Leaderboard
from blindtest.validation.problems import Validation

PANEL = "tickets"
DESCRIPTION = "Model-written PostgreSQL support tickets from the blindtest demo. None is real."
FILES = Path(__file__).parent


@dataclass(frozen=True)
class Demo:
    """The ledger that was built."""

    folder: Path
    board: Leaderboard
    validation: Validation
    report: Path
