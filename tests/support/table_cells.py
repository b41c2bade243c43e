"""Builds, reads and edits small tables by their cell texts."""

import numpy as np

from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import set_cells

CELL_TEXTS = [
    "",
    "a",
    "Yes",
    "yes",
    "1",
    "2.5",
    "N/A",
    "2024-03-04",
    "=1+1",
    'say "hi"',
    "a\tb",
    "x\ny",
]


def create_single_column_table(*texts, column_type="category"):
    return Table((Column.from_cells("X", texts, column_type),))


def get_column_texts(table, column_index):
    return [table.columns[column_index].get_cell_text(row_index) for row_index in range(len(table))]


def get_row_texts(table):
    """Return the raw text of every cell, as a list of rows."""
    return [
        [column.get_cell_text(row_index) for column in table.columns]
        for row_index in range(len(table))
    ]


def set_cell(table, row_index, column_index, text):
    return set_cells(table, np.array([row_index]), [column_index], text)
