import io
import zipfile

import openpyxl
import pytest

from id3desk import InputError
from tests.support.table_cells import get_row_texts


def test_read_table_rejects_oversized_xlsx_before_loading(read_content):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"] = workbook.active["XFD1000000"] = "x"
    workbook.save(file)
    with pytest.raises(InputError, match="column XFD and row 1,000,000"):
        read_content(file.getvalue(), "far.xlsx")


def create_ods(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="S">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{sheet}</office:spreadsheet>")
    return file.getvalue()


def create_ods_row(*cells, row_repeat_count=1, column_repeat_count=1):
    cell = (
        '<table:table-cell office:value-type="string" table:number-columns-repeated="{}">'
        "<text:p>{}</text:p></table:table-cell>"
    )
    cell_elements = "".join(cell.format(column_repeat_count, text) for text in cells)
    start_tag = f'<table:table-row table:number-rows-repeated="{row_repeat_count}">'
    return f"{start_tag}{cell_elements}</table:table-row>"


def test_read_table_reads_ods_repeated_rows(read_content):
    table = read_content(
        create_ods(
            create_ods_row("Sky", "Sail") + create_ods_row("clear", "yes", row_repeat_count=2)
        ),
        "a.ods",
    )
    assert (table.names, get_row_texts(table)) == (["Sky", "Sail"], [["clear", "yes"]] * 2)


def test_read_table_repeats_vertically_merged_ods_cell(read_content):
    merged = create_ods_row("clear", "yes").replace(
        "-cell ", '-cell table:number-rows-spanned="2" ', 1
    )
    covered = create_ods_row("no").replace("><", "><table:covered-table-cell/><", 1)
    table = read_content(create_ods(create_ods_row("Sky", "Sail") + merged + covered), "a.ods")
    assert get_row_texts(table) == [["clear", "yes"], ["clear", "no"]]


def test_read_table_notes_hidden_ods_rows(read_content):
    hidden = create_ods_row("grey", "no", row_repeat_count=2).replace(
        "-row ", '-row table:visibility="filter" ', 1
    )
    rows = create_ods_row("Sky", "Sail") + create_ods_row("clear", "yes") + hidden
    assert "2 rows hidden" in read_content(create_ods(rows), "a.ods").notes[0]


def test_read_table_rejects_oversized_ods_before_loading(read_content):
    with pytest.raises(InputError, match="100,000,000 cells"):
        read_content(
            create_ods(create_ods_row("x", row_repeat_count=1_000_000, column_repeat_count=101)),
            "many.ods",
        )
