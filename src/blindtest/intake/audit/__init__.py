"""What would make a backtest on a dataset misleading, found offline before anything is spent.

Nothing is imported here: every `run` loads `leaks`, and must not pay for the rest.
"""
