import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from pandas.testing import assert_frame_equal

from id3desk import read_table
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import expand_table, set_cells
from id3desk.table.io.archive import read_table_archive, write_table_archive
from id3desk.table.io.writing import write_table
from tests.support.table_cells import get_row_texts

SAMPLE_FILE_NAMES = [
    "churn.csv",
    "dates.csv",
    "formula_text.csv",
    "leading_zeros.csv",
    "percent_currency.csv",
    "quotes_newlines.csv",
    "tree_adjacent_floats.csv",
    "typed.xlsx",
    "typo_in_numbers.csv",
]


def create_archive(table):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        write_table_archive(table, archive)
    return file


def round_trip_archive(table):
    with zipfile.ZipFile(create_archive(table)) as archive:
        return read_table_archive(archive)


@pytest.mark.parametrize("extension", [".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize("name", SAMPLE_FILE_NAMES)
def test_write_table_round_trips(files_directory, tmp_path, name, extension):
    table = read_table(files_directory / name)
    write_table(table, tmp_path / f"saved{extension}")
    assert_frame_equal(read_table(tmp_path / f"saved{extension}").frame, table.frame)


def test_write_table_escapes_formulas(files_directory, tmp_path):
    table = read_table(files_directory / "formula_text.csv")
    write_table(table, tmp_path / "saved.csv")
    write_table(table, tmp_path / "saved.xlsx")
    assert "\n'=1+1," in (tmp_path / "saved.csv").read_text("utf-8")
    cell = openpyxl.load_workbook(tmp_path / "saved.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("name", SAMPLE_FILE_NAMES)
def test_archive_round_trips_raw_values(files_directory, name):
    table = read_table(files_directory / name)
    restored = round_trip_archive(table)
    assert (get_row_texts(restored), restored.notes) == (get_row_texts(table), table.notes)
    assert_frame_equal(restored.frame, table.frame)


def test_archive_round_trips_table_without_rows():
    assert round_trip_archive(expand_table(Table(()), 0, 2)).names == ["Column 1", "Column 2"]


def test_archive_omits_overwritten_values(files_directory):
    table = read_table(files_directory / "plain.csv")
    edited = set_cells(table, np.arange(len(table)), [0], "hidden")
    assert b"clay" in create_archive(table).getvalue()
    assert b"clay" not in create_archive(edited).getvalue()


@pytest.mark.parametrize(
    ("content", "expected_line"),
    [
        ("A;B\n1,5;x\n2;y\n", "1,5;x;0,125"),
        ("A;B\n1.5;x\n2;y\n", "1.5;x;0.125"),
        ("A;B\n1;x\n2;y\n", "1;x;0,125"),
        ("A|B\n1.5|x\n2|y\n", "1.5|x|0.125"),
        ('A,B\n"1,5",x\n2,y\n', '"1,5",x,"0,125"'),
    ],
)
def test_write_table_follows_source_notation(read_content, tmp_path, content, expected_line):
    table = read_content(content)
    scores = Column.from_cells("Score", ["0.125", "1"], "number")
    write_table(replace(table, columns=(*table.columns, scores)), tmp_path / "saved.csv")
    assert (tmp_path / "saved.csv").read_text("utf-8").splitlines()[1] == expected_line
    assert read_table(tmp_path / "saved.csv").frame["Score"].tolist() == [0.125, 1]


def test_write_table_stores_fixed_amounts_as_formatted_numbers(read_content, tmp_path):
    table = read_content('Price,Rate\n"$1,250.25",12.5%\n$40,7%\n')
    columns = tuple(column.replace(is_type_fixed=True) for column in table.columns)
    write_table(Table(columns), tmp_path / "saved.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "saved.xlsx").active[2]
    assert [(cell.value, cell.number_format) for cell in cells] == [
        (1250.25, '"$"#,##0.00'),
        (0.125, "#,##0.0%"),
    ]
