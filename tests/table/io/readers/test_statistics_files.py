"""SPSS, Stata and SAS files. All data is made up."""

from datetime import date
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import id3desk
from id3desk import InputError, read_table
from id3desk.common.errors import Cancelled

DIRECTORY = Path(__file__).parents[3] / "hard_files"
WRITERS = {
    ".sav": pyreadstat.write_sav,
    ".zsav": lambda *arguments, **options: pyreadstat.write_sav(
        *arguments, compress=True, **options
    ),
    ".dta": pyreadstat.write_dta,
    ".xpt": pyreadstat.write_xport,
}


@pytest.fixture
def read_frame(tmp_path):
    def write_and_read(columns, extension=".sav", **options):
        path = tmp_path / f"table{extension}"
        WRITERS[extension](pd.DataFrame(columns), path, **options)
        return read_table(path)

    return write_and_read


def get_values(table, name):
    return [None if pd.isna(value) else value for value in table.frame[name]]


def test_read_table_imports_survey_metadata():
    table = read_table(DIRECTORY / "survey.sav")
    question = table.column("q2")
    assert question.label == "Waiting times are acceptable"
    assert question.levels == (
        "Strongly disagree",
        "Disagree",
        "Neutral",
        "Agree",
        "Strongly agree",
    )
    assert get_values(table, "q2")[2:4] == ["Agree", None]
    assert table.frame["income"].min() > 0
    assert set(table.frame["satisfied"].dropna()) == {"Yes", "No"}
    assert (table.kinds["id"], table.column("region").levels) == ("identifier", None)


def test_predict_agrees_for_spss_and_csv():
    table = read_table(DIRECTORY / "survey.sav")
    model = id3desk.train(table, target="satisfied", method="cart")
    assert list(model.predict(table)) == list(model.predict(read_table(DIRECTORY / "survey.csv")))


@pytest.mark.parametrize("extension", WRITERS)
def test_read_table_imports_values_and_variable_labels(read_frame, extension):
    columns = {
        "dose": [1.125, 850.0, None],
        "day": [date(2024, 3, day) for day in (4, 5, 6)],
        "site": ["north", "", "north"],
    }
    table = read_frame(columns, extension, column_labels=["Daily dose", None, None])
    assert table.column("dose").label == "Daily dose"
    assert get_values(table, "dose") == [1.125, 850, None]
    assert get_values(table, "day")[0] == pd.Timestamp("2024-03-04")
    assert get_values(table, "site") == ["north", None, "north"]


@pytest.mark.parametrize("extension", [".sav", ".dta"])
def test_read_table_applies_value_labels_only_to_categories(read_frame, extension):
    labels = {"sex": {1: "Male", 2: "Female"}, "age": {999: "Refused"}, "n": {0: "None"}}
    columns = {"sex": [1, 2, 2, 3], "age": [34, 999, 51, 20], "n": [0, 1, 2, 5]}
    table = read_frame(columns, extension, variable_value_labels=labels)
    assert get_values(table, "sex") == ["Male", "Female", "Female", "3"]
    assert get_values(table, "age") == [34, None, 51, 20]
    assert get_values(table, "n") == [0, 1, 2, 5]


def test_read_table_applies_missing_ranges(read_frame):
    ranges = {"pay": [{"lo": 900, "hi": 999}], "code": ["zz"]}
    table = read_frame({"pay": [10, 950, 997], "code": ["a", "zz", "b"]}, missing_ranges=ranges)
    assert (get_values(table, "pay"), get_values(table, "code")) == (
        [10, None, None],
        ["a", None, "b"],
    )


@pytest.mark.parametrize("byte_count", [70, 600, 5_000])
def test_read_table_rejects_truncated_file(read_content, byte_count):
    with pytest.raises(InputError, match="SPSS"):
        read_content((DIRECTORY / "survey.sav").read_bytes()[:byte_count], "cut.sav")


def test_read_table_propagates_cancellation():
    def raise_cancelled(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(DIRECTORY / "survey.sav", progress=raise_cancelled)


def test_read_table_converts_stata_periods_and_floats(tmp_path):
    frame = pd.DataFrame({"quarter": pd.to_datetime(["2024-04-01", None]), "dose": [5.1, 0.2]})
    frame.astype({"dose": "float32"}).to_stata(
        tmp_path / "table.dta", convert_dates={"quarter": "tq"}, write_index=False
    )
    table = read_table(tmp_path / "table.dta")
    assert get_values(table, "quarter") == [pd.Timestamp("2024-04-01"), None]
    assert get_values(table, "dose") == [5.1, 0.2]


def test_sheet_selects_data_set_of_transport_library(read_content, tmp_path):
    files = []
    for name, values in ("ARMS", [1.5]), ("VISITS", [0.5] * 20):
        path = tmp_path / f"{name}.xpt"
        pyreadstat.write_xport(pd.DataFrame({"x": values}), path, table_name=name)
        files.append(path.read_bytes())
    library = files[0] + files[1][240:]  # without the second library header
    assert get_values(read_content(library), "x") == [0.5] * 20
    assert get_values(read_content(library, sheet="arms"), "x") == [1.5]
