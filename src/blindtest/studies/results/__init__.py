"""Results looked at more closely: one run or case, the board by tag or month, and a strategy's forks."""
