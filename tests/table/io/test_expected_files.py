"""Checks the files in tests/files against their expected.json."""

import json
from pathlib import Path

import pandas as pd
import pytest

from id3desk import InputError
from id3desk.table.io.reading import read_table
from tests.support.expected_tables import assert_table_matches

EXPECTED = json.loads((Path(__file__).parents[2] / "files/expected.json").read_text("utf-8"))
EXPECTED_NOTES = {
    "footnote.csv": "Source: garden notebook",
    "totals_row.csv": "Total",
    "duplicate_headers.csv": "Score (3)",
    "yes_variants.csv": "“yes” as “Yes”",
    "typo_in_numbers.csv": "“4O” in row 3",
    "windows1252_one_accent.csv": "read as Windows-125",
    "title_sheets.xlsx": "Trial",
    "title_rows.csv": "Garden trial",
    "tree_id_column.csv": "Ticket",
}


@pytest.mark.parametrize("name", [name for name in EXPECTED if "columns" in EXPECTED[name]])
def test_read_table_matches_expected_cells(files_directory, name):
    assert_table_matches(read_table(files_directory / name), EXPECTED[name])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "error_names" in EXPECTED[name]])
def test_read_table_error_names_cause(files_directory, name):
    with pytest.raises(InputError) as error_info:
        read_table(files_directory / name)
    for expected_text in EXPECTED[name]["error_names"]:
        assert expected_text in str(error_info.value).replace(name, "")


@pytest.mark.parametrize("name", EXPECTED_NOTES)
def test_read_table_notes_each_inference(files_directory, name):
    assert EXPECTED_NOTES[name] in " ".join(read_table(files_directory / name).notes)


def test_read_table_adds_no_notes_for_clean_file(files_directory):
    assert read_table(files_directory / "plain.csv").notes == ()


def test_read_table_infers_types_of_public_datasets(data_directory):
    for name, types in json.loads((data_directory / "types.json").read_text()).items():
        table = read_table(data_directory / f"{name}.csv")
        reference = pd.read_csv(data_directory / f"{name}.csv")
        assert (table.names, len(table)) == (list(reference), len(reference))
        assert table.columns[-1].column_type == "category"
        for column, declared_type in types.items():
            has_numeric_codes = (
                reference[column].dtype.kind in "if" and reference[column].notna().any()
            )
            if declared_type == "numeric" and reference[column].notna().any():
                assert table.kinds[column] == "number", (name, column)
                assert table.frame[column].equals(pd.to_numeric(reference[column], "coerce") * 1.0)
            elif not has_numeric_codes:
                assert table.kinds[column] == "category", (name, column)
