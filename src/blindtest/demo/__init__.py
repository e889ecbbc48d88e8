"""A ledger to look at, built from bundled cases through the ordinary code."""
