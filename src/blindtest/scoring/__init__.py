"""All that stands on the board, as pure functions of records."""
