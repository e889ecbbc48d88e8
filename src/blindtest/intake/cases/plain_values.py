"""A table whose values are what a person would read, where an API wraps them in objects."""

from typing import Any

from blindtest.tables import Column, Row, Table
from blindtest.text.atlassian_documents import document_text, is_document


class PlainColumn(Column):
    def raw(self, row: Row) -> Any:
        value = super().raw(row)
        return _plain(value) if isinstance(value, dict) else value


class PlainTable(Table):
    def find(self, *names: str) -> Column | None:
        column = super().find(*names)
        return column and PlainColumn(column.name, column.routes)


def plain(table: Table) -> Table:
    return PlainTable(**vars(table)) if table.is_json else table


def _plain(value: dict[str, Any]) -> Any:
    if is_document(value):
        return document_text(value)
    return value.get("display_value", value)  # ServiceNow's
