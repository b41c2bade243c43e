import io

import openpyxl
import pytest

from id3desk.common.errors import InputError
from id3desk.table.io.readers import sheet_extents


def create_workbook(extra_addresses):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["Score", "Passed"])
    for score in range(40):
        workbook.active.append([score, "Yes" if score > 20 else "No"])
    for address in extra_addresses:
        workbook.active[address] = "x"
    workbook.save(file)
    return file.getvalue()


@pytest.mark.parametrize("block_size", [64, 1 << 20])
@pytest.mark.parametrize(
    "addresses", [["CQ1048576"], ["A900000"], ["XFD7"], ["XFD3", "B500000", "ZZ1048576"]]
)
def test_read_table_excludes_stray_cells_with_note(
    read_content, monkeypatch, addresses, block_size
):
    monkeypatch.setattr(sheet_extents, "_BLOCK_BYTES", block_size)
    table = read_content(create_workbook(addresses), "stray.xlsx")
    assert (table.names, len(table)) == (["Score", "Passed"], 40)
    assert all(address in " ".join(table.notes) for address in addresses)


def test_read_table_rejects_sparse_sheet_before_loading(read_content):
    with pytest.raises(InputError, match="spreads 132 cells"):
        read_content(
            create_workbook([f"CQ{1_000_000 + row}" for row in range(50)]), "scattered.xlsx"
        )
