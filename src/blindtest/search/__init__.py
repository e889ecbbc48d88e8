"""Indexes over a strategy's knowledge or a corpus."""
