"""Generalizes each case in tests/files/expected.json to its variants. All data is made up."""

import csv
import io
import random

import openpyxl
import pandas as pd
import pytest

from id3desk import InputError
from id3desk.common import limits
from id3desk.common.errors import Cancelled
from id3desk.table.io.readers import delimited
from id3desk.table.io.reading import read_text
from tests.support.table_cells import get_row_texts

NAMES = ["Région", "Goût", "Prix", "Acheté"]
ROWS = [
    ["Isère", "âpre, sucré", "4.5", "oui"],
    ["Drôme", "fumé; léger", "12", "non"],
    ["Côte d'Or", 'très "salé"', "7.25", "oui"],
    ["Isère", "épicé", "3", "non"],
    ["Drôme", "épicé", "8", "non"],
]


def format_delimited(rows, delimiter=",", line_terminator="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_terminator).writerows(rows)
    return text.getvalue()


def read_column(read_content, cells, **options):
    table = read_content(
        format_delimited([["X", "Ok"], *([cell, "yes"] for cell in cells)], "\t"), **options
    )
    return table.kinds["X"], [None if pd.isna(value) else value for value in table.frame["X"]]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("line_terminator", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_table_detects_delimiter_line_ending_and_encoding(
    read_content, delimiter, line_terminator, encoding
):
    table = read_content(
        format_delimited([NAMES, *ROWS], delimiter, line_terminator).encode(encoding)
    )
    assert (table.names, get_row_texts(table)) == (NAMES, ROWS)


@pytest.mark.parametrize(
    "preamble_rows",
    [[], [["Dégustation"], []], [["Rapport", "", "", ""], ["Date:", "2024-03-04"], [], []]],
)
@pytest.mark.parametrize("unit_rows", [[], [["", "", "-", ""]], [["", "", "(EUR)", ""]]])
@pytest.mark.parametrize(
    "footer_rows",
    [[], [["Total", "", "34.75", ""]], [[], ["Source: carnet"], ["* estimé"]], [["```"]]],
)
def test_read_table_excludes_preamble_units_and_footer_with_notes(
    read_content, preamble_rows, unit_rows, footer_rows
):
    table = read_content(format_delimited([*preamble_rows, NAMES, *unit_rows, *ROWS, *footer_rows]))
    assert (table.names, get_row_texts(table)) == (NAMES, ROWS)
    assert bool(table.notes) == bool(preamble_rows or unit_rows or footer_rows)


@pytest.mark.parametrize(
    "cells",
    [
        ["1,200.5", "-3", "40"],
        ["1.200,5", "−3", "40"],
        ["1 200,50", "-3,0", "40"],
        ["1\u202f200,5", "-3", "40"],
        ["1'200.5", "-3", "+40"],
        ["$1,200.50", "($3.00)", "$40"],
        ["1.200,50 €", "-3 €", "40 €"],
        ["1200.5%", "-3 %", "40%"],
        ["1.2005E3", "-3e0", "4e1"],
        ["１２００．５", "－３", "４０"],
    ],
)
def test_read_table_parses_number_notations(read_content, cells):
    assert read_column(read_content, cells) == ("number", [1200.5, -3, 40])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-04", "2024-11-25"],
        ["4/3/2024", "25/11/2024"],
        ["3/4/24", "11/25/24"],
        ["04.03.2024", "25.11.2024"],
        ["4\xa0Mar\xa02024", "25-Nov-24"],
        ["March 4, 2024", "Monday, November 25, 2024"],
        ["4. März 2024", "25 novembre 2024"],
        ["2024-03-04T00:00:00Z", "2024/11/25 12:00 AM"],
    ],
)
def test_read_table_parses_date_notations(read_content, cells):
    days = [pd.Timestamp("2024-03-04"), pd.Timestamp("2024-11-25")]
    assert read_column(read_content, cells) == ("date", days)


@pytest.mark.parametrize("marker", ["?", "NA", "n/a", "NULL", "-", "#DIV/0!", "None"])
def test_read_table_treats_marker_as_missing_only_in_numeric_column(read_content, marker):
    assert read_column(read_content, ["1.5", marker, "2"]) == ("number", [1.5, None, 2])
    assert read_column(read_content, ["Mild", marker, "Mild"]) == (
        "category",
        ["Mild", marker, "Mild"],
    )


def test_read_table_merges_spellings_except_short_codes(read_content):
    cells = ["No", "No", "no ", "NO", "Aa", "AA", "a b", "a b", "A\xa0Ｂ"]
    assert read_column(read_content, cells)[1] == ["No"] * 4 + ["Aa", "AA"] + ["a b"] * 3
    assert read_column(read_content, cells, merge_spellings=False)[1][:4] == [
        "No",
        "No",
        "no",
        "NO",
    ]


def test_read_options_override_detection(read_content):
    text = "Day;Cost;Ok\n03/04/2024;1,200;y\n05/06/2024;2,500;n\nTotal;3,700;\n"
    assert read_content(text).frame["Cost"].tolist() == [1.2, 2.5]
    assert "two ways" in " ".join(read_content(text).notes)
    assert read_content(text, decimal=".").frame["Cost"].tolist() == [1200, 2500]
    assert read_content(text, day_first=False).frame["Day"][0] == pd.Timestamp("2024-03-04")
    assert len(read_content(text, keep_footer=True)) == 3
    assert read_content(text, header_row=0).names == ["Column 1", "Column 2", "Column 3"]


@pytest.mark.parametrize("label", ["Subtotal", "North Total", "Ergebnis"])
def test_read_table_excludes_subtotals_and_unlabeled_total(read_content, label):
    rows = ["Area;Sum;Ok", "N;1;y", "N;2,5;n", f"{label};3,5;", "S;4;y", "S;6;n", f"{label};10;"]
    table = read_content("\n".join([*rows, "Total;13,5;"]))
    assert table.frame["Sum"].tolist() == [1, 2.5, 4, 6]
    assert "2 subtotals" in " ".join(table.notes)
    assert len(read_content("\n".join([*rows[:3], *rows[4:6], ";13,5;"]))) == 4


def test_read_table_keeps_total_like_row_that_is_not_a_sum(read_content):
    assert (
        len(read_content("Loss,Cost,Ok\nPart,1,y\nPart,2,n\nTotal loss,9,\nPart,4,y\n,7,\n")) == 5
    )


def test_read_table_splits_lines_saved_as_single_cells(read_content):
    lines = format_delimited([NAMES, *ROWS]).splitlines()
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for line in lines:
        workbook.active.append([line])
    workbook.save(file)
    quoted_lines = "".join('"' + line.replace('"', '""') + '"\n' for line in lines)
    for table in read_content(quoted_lines), read_content(file.getvalue(), "lines.xlsx"):
        assert (table.names, get_row_texts(table)) == (NAMES, ROWS)


def test_read_table_detects_space_delimiter(read_content):
    assert read_content("Sky Wind Sail\n" + "clear calm no\ngrey strong yes\n" * 2).names == [
        "Sky",
        "Wind",
        "Sail",
    ]


def test_read_table_unwraps_excel_string_formulas(read_content):
    assert read_content('Zip,Ok\n="01020",y\n="00450",n\n').frame["Zip"].tolist() == [
        "01020",
        "00450",
    ]


def test_read_table_notes_mixed_day_orders(read_content):
    assert "in one order" in read_content("D,Ok\n13/01/2024,y\n01/14/2024,n\n").notes[0]


def test_read_text_splits_clipboard_columns(files_directory):
    assert len(read_text((files_directory / "clipboard.tsv").read_text()).columns) > 1


@pytest.mark.parametrize("seed", range(20))
def test_pandas_parser_matches_csv_module(read_content, monkeypatch, seed):
    rng = random.Random(seed)
    cells = ["", "a", "b c", 'q"q', "x,y", "two\nlines", "é€", "007", "1.5", "NA", " pad", "w" * 90]
    rows = [[f"r{row}", "k", *rng.choices(cells[: 3 + row // 20], k=3)] for row in range(220)]
    text = format_delimited(
        [list("ABCDE"), *(row[: rng.choice([5, 5, 4])] for row in rows)], line_terminator="\r\n"
    )
    reference = read_content(text)
    monkeypatch.setattr(delimited, "_PANDAS_THRESHOLD_BYTES", 0)
    assert get_row_texts(read_content(text)) == get_row_texts(reference)
    assert len(reference) == 220


@pytest.mark.parametrize("pandas_threshold", [0, 200_000])
@pytest.mark.parametrize(
    ("last_line", "expected_message"),
    [
        ('a,"b\nc,d', "line 202 is never closed"),
        ("a,b,c", "line 202"),
        ("a\0b,c", "NUL character in line 202"),
    ],
)
def test_read_table_error_names_line_beyond_sample(
    read_content, monkeypatch, pandas_threshold, last_line, expected_message
):
    monkeypatch.setattr(delimited, "_PANDAS_THRESHOLD_BYTES", pandas_threshold)
    with pytest.raises(InputError, match=expected_message):
        read_content("Sky,Sail\n" + "clear,yes\n" * 200 + last_line + "\n")


@pytest.mark.parametrize(
    "content", [b"%PDF-1.7\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", b"<html>"]
)
def test_read_table_rejects_non_table_formats(read_content, content):
    with pytest.raises(InputError, match="not a table"):
        read_content(content)


def test_read_table_enforces_column_limit(read_content):
    with pytest.raises(InputError, match="5,000 columns"):
        read_content(format_delimited([[f"c{index}" for index in range(5_001)], ["1"] * 5_001]))
    assert (
        len(
            read_content(
                format_delimited([[f"c{index}" for index in range(5_000)], ["1"] * 5_000])
            ).names
        )
        == 5_000
    )


@pytest.mark.parametrize("pandas_threshold", [0, 200_000])
@pytest.mark.parametrize(("limit_name", "limit"), [("MAX_ROWS", 300), ("MAX_CELLS", 600)])
def test_read_table_enforces_row_and_cell_limits_exactly(
    read_content, monkeypatch, pandas_threshold, limit_name, limit
):
    monkeypatch.setattr(delimited, "_PANDAS_THRESHOLD_BYTES", pandas_threshold)
    monkeypatch.setattr(limits, limit_name, limit)
    assert len(read_content("Sky,Sail\n" + "clear,yes\n" * 300)) == 300
    with pytest.raises(InputError, match=f"more than {limit}"):
        read_content("Sky,Sail\n" + "clear,yes\n" * 301)


def test_read_table_propagates_cancellation(read_content):
    def raise_cancelled(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_content(format_delimited([NAMES, *ROWS]), progress=raise_cancelled)
