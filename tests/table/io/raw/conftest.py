import csv
import io
import re

import openpyxl
import pytest


@pytest.fixture(params=["csv", "xlsx"])
def read_sheet(request, read_content):
    """A function that reads lines of CSV, once as text and once saved as a workbook."""

    def read_lines(*lines, **options):
        if request.param == "csv":
            return read_content("\n".join(lines), **options)
        workbook, file = openpyxl.Workbook(), io.BytesIO()
        for row in csv.reader(lines):
            workbook.active.append(
                [float(cell) if re.fullmatch(r"\d+\.?\d*", cell) else cell or None for cell in row]
            )
        workbook.save(file)
        return read_content(file.getvalue(), "table.xlsx", **options)

    return read_lines
