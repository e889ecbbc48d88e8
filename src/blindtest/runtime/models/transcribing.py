"""Collecting the model calls of each item for its transcript, while many items share one event loop."""

from contextvars import ContextVar

from blindtest.records.transcripts import ModelCall

CALLS: ContextVar[list[ModelCall]] = ContextVar("CALLS")
"""Those of the present try. The driver sets it for each task."""
