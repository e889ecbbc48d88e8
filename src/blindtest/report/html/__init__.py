"""The report: one HTML file that opens from disk and asks for nothing else."""

from blindtest.report.html.page import write_report

__all__ = ["write_report"]
