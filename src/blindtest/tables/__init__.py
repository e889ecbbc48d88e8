"""Reading tables as people save them."""

from blindtest.tables.reading import read_table
from blindtest.tables.table import Column, Row, Table

__all__ = ["Column", "Row", "Table", "read_table"]
