"""The initial table of the New table command."""

from id3desk.table.core.table import Table
from id3desk.table.editing.cells import expand_table
from id3desk.table.io.raw.header import is_generated_name


def create_empty_table() -> Table:
    """Return a table with no rows and one column with a generated name."""
    return expand_table(Table(()), 0, 1)


def is_initial_table(table: Table) -> bool:
    """Return whether `table` has no rows and only generated column names."""
    return not len(table) and all(map(is_generated_name, table.names))
