"""Building a strategy's knowledge in waves: plan, run, merge, and see what is still not covered.

Of the ledger it reads the strategy and the inputs of dev cases, and those only through `gaps.dev_inputs`.
"""
