import io
from datetime import datetime

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900


@pytest.fixture
def read_dates(read_content):
    def read_cells(cells, epoch=CALENDAR_WINDOWS_1900):
        workbook, file = openpyxl.Workbook(), io.BytesIO()
        workbook.epoch = epoch
        for cell in ["Visit", *cells]:
            workbook.active.append([cell, "Ok" if cell == "Visit" else "yes"])
        workbook.save(file)
        table = read_content(file.getvalue(), "dates.xlsx")
        return table.frame["Visit"].dt.strftime("%Y-%m-%d").tolist(), " ".join(table.notes)

    return read_cells


@pytest.mark.parametrize("text", ["14/03/2024", "3/14/2024"])
def test_read_table_restores_swapped_day_and_month(read_dates, text):
    dates, notes = read_dates([*(datetime(2024, month, 3) for month in (5, 7, 9)), text])
    assert dates == ["2024-03-05", "2024-03-07", "2024-03-09", "2024-03-14"]
    assert "swapped" in notes


def test_read_table_only_warns_of_one_possibly_swapped_date(read_dates):
    dates, notes = read_dates([datetime(2024, 5, 3), "14/03/2024"])
    assert dates[0] == "2024-05-03" and "may have swapped" in notes


def test_read_table_keeps_dates_that_cannot_be_swapped(read_dates):
    dates, notes = read_dates([*(datetime(2024, 5, day) for day in (1, 2, 3, 20)), "14/03/2024"])
    assert dates[0] == "2024-05-01" and "swapped" not in notes


@pytest.mark.parametrize(
    ("epoch", "serial"), [(CALENDAR_WINDOWS_1900, 43_831), (CALENDAR_MAC_1904, 42_369)]
)
def test_read_table_counts_serials_from_workbook_epoch(read_dates, epoch, serial):
    dates, _ = read_dates([datetime(2019, 1, 14), serial, datetime(2021, 8, 15)], epoch)
    assert dates == ["2019-01-14", "2020-01-01", "2021-08-15"]
