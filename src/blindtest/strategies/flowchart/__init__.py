"""The `flowchart` engine: Mermaid charts, walked by text match or by a model."""

from blindtest.strategies.flowchart.engine import FlowchartEngine

__all__ = ["FlowchartEngine"]
