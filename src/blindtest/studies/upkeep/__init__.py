"""Keeping a ledger up to date: `status` says what is stale or unfinished, and `update` does it."""
