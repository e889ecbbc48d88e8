"""Questions asked of recorded runs. A study reads the ledger and may add events to it."""
