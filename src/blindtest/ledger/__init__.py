"""The files of a ledger: where they lie, how they are written, frozen and checked."""
