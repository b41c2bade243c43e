"""Compares a table with an entry of an expected.json file."""

import pandas as pd


def assert_table_matches(table, expected):
    assert list(table.kinds.values()) == expected["kinds"]
    assert list(table.frame) == expected["columns"] or "ambiguous" in expected
    assert len(table.frame) == expected["rows"]
    for row_index, name, value in expected["cells"]:
        cell = table.frame[name][row_index]
        if value is None:
            assert pd.isna(cell)
        elif table.kinds[name] == "date":
            assert cell.isoformat(" ").startswith(value.replace("T", " "))
        else:
            assert cell == value
