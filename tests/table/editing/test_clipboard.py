import numpy as np

from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.clipboard import format_block, parse_block, paste_block
from tests.support.table_cells import (
    CELL_TEXTS,
    create_single_column_table,
    get_row_texts,
)


def test_block_round_trips_through_clipboard_text():
    table = Table((Column.from_cells("A", CELL_TEXTS), Column.from_cells("B", CELL_TEXTS[::-1])))
    block = parse_block(format_block(table, np.arange(len(table)), [0, 1], include_header=False))
    assert get_row_texts(paste_block(Table(()), block, np.array([0]), [0])) == get_row_texts(table)


def test_parse_block_accepts_unescaped_quotes():
    assert parse_block('"Big" Jim\t5"')[0].get_cell_text(0) == '"Big" Jim'


def test_paste_block_tiles_selection():
    table = paste_block(create_single_column_table(*"abcd"), parse_block("x"), np.arange(3), [0])
    assert get_row_texts(table) == [[text] for text in "xxxd"]


def test_paste_block_skips_filtered_rows():
    table, block = create_single_column_table(*"abcd"), parse_block("x\ny\nz")
    table = paste_block(table, block, np.array([1]), [0], visible_rows=np.array([1, 3]))
    assert get_row_texts(table) == [[text] for text in "axcyz"]


def test_paste_block_skips_repeated_header():
    table = Table((Column.from_cells("Soil", ["clay"]), Column.from_cells("Grew", ["no"])))
    table = paste_block(table, parse_block("soil\tGrew\nsand\tyes"), np.array([1]), [0])
    assert get_row_texts(table) == [["clay", "no"], ["sand", "yes"]]
