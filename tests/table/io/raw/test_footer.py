"""Rows under a table, and pasted headers. All data is made up."""

import pytest

from tests.support.table_cells import get_row_texts

ORDERS = ["Branch,Orders,Late", "north,12,yes", "south,30,no", "west,7,no", "north,23,yes"]
FIRMS = ["Firm,Staff,Sales", "Alder,12,40", "Birch,30,95", "Cedar,7,21", "Elm,23,64"]


@pytest.mark.parametrize(
    "footer_lines",
    [
        ["Mean,18,", "SD,10.42,"],
        ["Total,72,", "Average,18,", "Min,7,", "Max,30,", "n,4,"],
        ["Mean,18,checked", "SD,10.42,checked"],
        [",18,Mean", ",10.42,SD"],
        ["Std. dev.,10.4,n/a"],
        ["Mean (SD),18 (10.4),"],
        ["", "Checked by,the office,in March"],
        ["Approved by:,AB,2024-03-04"],
        ["", "Median,17.5,", "", "Lab manager,signed on paper,"],
    ],
)
def test_read_table_excludes_footer(read_sheet, footer_lines):
    table = read_sheet(*ORDERS, *footer_lines)
    assert len(table) == 4
    assert " ".join(table.notes).count("Left out row") == len(list(filter(None, footer_lines)))


@pytest.mark.parametrize("line", ["Total,72,220", "Mean,18,55", "TOTAL:,90,300"])
def test_read_table_excludes_full_summary_row(read_sheet, line):
    assert len(read_sheet(*FIRMS, line)) == 4


@pytest.mark.parametrize(
    "line", ["Total,25,80", "Total,45,120", "Max,30,95", "SD,9,33", "Mean,9,33"]
)
def test_read_table_keeps_case_named_like_statistic(read_sheet, line):
    assert len(read_sheet(*FIRMS, line)) == 5


@pytest.mark.parametrize("name", ["Total", "Max"])
def test_read_table_separates_named_case_from_total(read_sheet, name):
    table = read_sheet(*FIRMS, f"{name},8,30", "Total,80,250")
    assert get_row_texts(table)[-1] == [name, "8", "30"]


@pytest.mark.parametrize("lines", [["Total,15,yes"], ["", "east,15,maybe"], ["", "west,,"]])
def test_read_table_keeps_last_case(read_sheet, lines):
    assert len(read_sheet(*ORDERS, *lines)) == 5


@pytest.mark.parametrize(
    "lines",
    [
        ["Branch,Orders,Late", "west,9,yes"],
        ["", "BRANCH, orders ,late", "west,9,yes"],
        ["Branch,Order count,Late", "west,9,yes"],
        ["Late,Branch,Orders", "yes,west,9"],
    ],
)
def test_read_table_excludes_pasted_header(read_sheet, lines):
    assert get_row_texts(read_sheet(*ORDERS, *lines))[3:] == [
        ["north", "23", "yes"],
        ["west", "9", "yes"],
    ]


def test_read_table_excludes_pasted_header_band(read_sheet):
    lines = ["Firm,Staff,Sales", ",(people),(EUR)", *FIRMS[1:]]
    assert len(read_sheet(*lines, *lines)) == 8


def test_read_table_excludes_scattered_remarks_without_gap(read_sheet):
    rows = [f"{line},north" for line in FIRMS]
    assert len(read_sheet(*rows, "Figures,,,", ",are from,last year,")) == 4
