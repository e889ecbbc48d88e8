"""Lets a notebook show results as tables. The records lie below the report, so they are given that here."""

from typing import Any


def _repr_html_(result: Any) -> str:
    from blindtest.report.notebook import result_html

    return result_html(result)


def show_as_tables(*kinds: type) -> None:
    for kind in kinds:
        kind._repr_html_ = _repr_html_  # type: ignore[attr-defined]
