"""Blind backtests of competing strategies, with the evidence kept in git."""
