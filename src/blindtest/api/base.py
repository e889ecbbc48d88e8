"""What every part of `Ledger` shares."""

from pathlib import Path

from blindtest.backtest.opening import open_store
from blindtest.ledger.store import Store
from blindtest.ledger.watcher import Watcher


class Commands:
    """The methods for one group of commands."""

    root: Path
    _watcher: Watcher | None

    def _store(self) -> Store:
        """The ledger's files, read afresh. Every method that needs them opened gets them here."""
        return open_store(self.root, self._watcher)
