"""Scorecards, the leaderboard and comparisons, as pure functions of records."""
