"""Calling a language model: its settings, the wire formats, the checks on a reply, and the reply cache."""
