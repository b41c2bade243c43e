"""A value is read the same from every file. All data is made up."""

import datetime
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import id3desk
from id3desk.cli import main
from id3desk.prediction.batch import predict_table
from id3desk.prediction.inference import encode_inputs, predict_labels
from id3desk.prediction.input_warnings import InputWarning, format_training_range
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.project.project import Project
from id3desk.project.serialization import load_project, save_project
from id3desk.table.editing.cells import set_cells
from id3desk.table.io.reading import read_table, read_text
from id3desk.tree.feature import UNSEEN_CODE, create_category_matcher
from tests.support.table_cells import get_column_texts, get_row_texts

TESTS_DIRECTORY = Path(__file__).parents[2]
HARD_FILES_DIRECTORY = TESTS_DIRECTORY / "hard_files"
FORMATS_DIRECTORY = TESTS_DIRECTORY / "formats"


def write_workbook(path, rows, percent_format=None):
    """The numbers in the first column get `percent_format`."""
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
        if percent_format:
            workbook.active.cell(workbook.active.max_row, 1).number_format = percent_format
    workbook.save(path)
    return path


def train_on_texts(low_texts, high_texts, name="Rate"):
    rows = [f"{text};low" for text in low_texts] + [f"{text};high" for text in high_texts]
    return id3desk.train(read_text("\n".join([f"{name};Class", *rows])), method="id3")


def predict_texts(model, *texts, **options):
    rows = [f"{text};x" for text in texts]
    table = read_text("\n".join([f"{model.features[0].name};Other", *rows]), **options)
    return model.predict(table).tolist()


@pytest.fixture
def percent_model():
    return train_on_texts(["0%", "5%", "7%"], ["8%", "60%", "100%"])


@pytest.fixture
def comma_model():
    return train_on_texts(["0,5", "1,5", "2,5"], ["900,5", "1500,5", "2000,5"])


def test_predict_matches_csv_percentages_to_workbook_percentages():
    model = id3desk.train(read_table(HARD_FILES_DIRECTORY / "percent_train.xlsx"))
    predictions = model.predict(read_table(HARD_FILES_DIRECTORY / "percent_score.csv"))
    assert predictions.tolist() == ["no", "no", "yes"]


def test_read_table_scales_text_and_formatted_percentages_equally():
    discounts = read_table(HARD_FILES_DIRECTORY / "percent_mixed.xlsx").frame["Discount"]
    assert (discounts[4], discounts[3]) == (5, 40)


@pytest.mark.parametrize("name", ["percent.xls", "percent.ods"])
def test_read_table_keeps_percentages_in_xls_and_ods(name):
    table = read_table(Path(__file__).with_name(name))
    assert get_column_texts(table, 0) == ["7%", "45%", "125%"]
    assert table.frame["Literal"].tolist() == [0.07, 0.45, 1.25]


@pytest.mark.parametrize(
    ("format_code", "expected"),
    [("0%", "7%"), ("0.00%", "7%"), ("[Red]#,##0.0 %", "7%"), ('0"%"', "0.07"), (r"0\%", "0.07")],
)
def test_read_table_scales_only_unescaped_percent_formats(tmp_path, format_code, expected):
    path = write_workbook(tmp_path / "a.xlsx", [["Rate", "Class"], [0.07, "a"]], format_code)
    assert read_table(path).columns[0].get_cell_text(0) == expected


def test_read_table_finds_percentages_without_cell_addresses(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [["Rate", "N"], [0.07, 0.5], [2, 0.5]], "0%")
    with ZipFile(path) as original, ZipFile(tmp_path / "b.xlsx", "w") as copy:
        for member in original.namelist():
            copy.writestr(member, re.sub(rb' r="\w+"', b"", original.read(member)))
    assert get_row_texts(read_table(tmp_path / "b.xlsx")) == [["7%", "0.5"], ["200%", "0.5"]]


def test_read_table_scales_unformatted_fractions_among_percentages(tmp_path):
    workbook = openpyxl.Workbook()
    for row, value in enumerate(["Rate", 0.1, 0.2, 0.3, 0.4, 0.5, 0.35, 35], 3):
        workbook.active.cell(row, 3, value).number_format = "0%" if row < 9 else "General"
        workbook.active.cell(row, 4, "Class" if row == 3 else "ab"[row % 2])
    workbook.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").frame["Rate"].tolist() == [10, 20, 30, 40, 50, 35, 35]


def test_saved_model_displays_percent_unit(percent_model, tmp_path):
    percent_model.save(tmp_path / "model.json")
    model = id3desk.load_model(tmp_path / "model.json")
    assert re.fullmatch(r"Rate is at most 7(\.5)?%", model.get_condition(1).format_sentence())
    assert format_training_range(model.features[0]) == "0% to 100%"


def test_predict_reads_plain_numbers_as_percentage_points(percent_model):
    assert predict_texts(percent_model, "0.5", "7", "45") == ["low", "low", "high"]


def test_predict_rescales_fraction_column_with_warning(percent_model):
    expected = ["low", "high", "high"]
    with pytest.warns(UserWarning, match="looks like fractions"):
        assert percent_model.predict(pd.DataFrame({"Rate": [0.07, 0.45, 1]})).tolist() == expected
    result = predict_table(percent_model, read_text("Rate,Other\n0.07,x\n0.45,x\n1,x\n"))
    assert get_column_texts(result.table, result.table.names.index("Prediction")) == expected
    assert all("looks like fractions" in note for note in get_column_texts(result.table, -1))


@pytest.mark.parametrize(
    ("text", "expected_warnings"),
    [("0.45", {0: InputWarning.NO_PERCENT_SIGN}), ("0.45%", {}), ("5", {}), ("0", {})],
)
def test_predict_row_warns_of_possible_fraction(percent_model, text, expected_warnings):
    result = RowPredictor(percent_model).predict_row({"Rate": text})
    assert (result.prediction, result.warnings) == ("low", expected_warnings)


@pytest.mark.parametrize("scale", [1, 100])
def test_predict_scales_percentages_for_plain_number_model(scale):
    model = train_on_texts([0.01 * scale, 0.2 * scale], [0.6 * scale, 0.9 * scale])
    assert predict_texts(model, "20%", "60%") == ["low", "high"]


def test_version_1_model_reads_workbook_percentages_as_fractions(tmp_path):
    rows = [["Growth", "Other"], [0.07, "x"], [1.4, "x"], [1.47, "x"], ["2%", "x"]]
    table = read_table(write_workbook(tmp_path / "a.xlsx", rows, "0%"))
    model = id3desk.load_model(FORMATS_DIRECTORY / "model-1-percent-cells.json")
    model.save(tmp_path / "model.json")
    project, stored_model = load_project(FORMATS_DIRECTORY / "project-1-percent-cells.id3desk")
    reloaded_model = id3desk.load_model(tmp_path / "model.json")
    for candidate_model in (
        model,
        reloaded_model,
        project.train_model(stored_model=stored_model).model,
    ):
        assert predict_labels(candidate_model, table).tolist() == ["low", "low", "high", "high"]


def test_version_1_model_keeps_its_century_rule():
    model = id3desk.load_model(FORMATS_DIRECTORY / "model-1-two-digit-years.json")
    assert predict_texts(model, "3/14/38", "3/14/55", "3/14/1938") == ["b", "a", "a"]


@pytest.mark.parametrize("decimal", [None, ",", "."])
@pytest.mark.parametrize("other_cell", [1.125, "none given", "2,5"])
def test_numeric_workbook_cells_override_decimal_mark(comma_model, tmp_path, decimal, other_cell):
    path = write_workbook(tmp_path / "a.xlsx", [["Rate", "B"], [1.125, "x"], [other_cell, "y"]])
    table = read_table(path, decimal=decimal)
    assert encode_inputs(comma_model, table)[0][0] == 1.125


def test_numeric_workbook_cells_keep_value_after_save_and_edit(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", [["Rate", "B"], [1.125, "x"], [3, "y"]])
    save_project(Project(read_table(path)), None, tmp_path / "a.id3desk")
    table = load_project(tmp_path / "a.id3desk")[0].table
    assert set_cells(table, np.array([1]), [0], "2,5").frame["Rate"].tolist() == [1.125, 2.5]


def test_numbers_in_object_series_override_model_decimal_mark(comma_model):
    assert encode_inputs(comma_model, pd.DataFrame({"Rate": [1.125, "n/a"]}))[0][0] == 1.125


def test_decimal_option_and_file_evidence_override_model(comma_model):
    assert predict_texts(comma_model, "1.125") == ["high"]
    assert predict_texts(comma_model, "1.125", decimal=".") == ["low"]
    assert encode_inputs(comma_model, read_text("Rate,Fee\n1.125,2.5\n"))[0].tolist() == [1.125]


def test_day_first_option_and_file_evidence_override_model():
    model = train_on_texts(["25/01/2024", "25/03/2024"], ["25/09/2024", "25/12/2024"], "Day")
    assert predict_texts(model, "02/11/2024") == ["high"]
    assert predict_texts(model, "02/11/2024", day_first=False) == ["low"]
    assert model.predict(read_text("Day,End\n02/11/2024,12/25/2024\n")).tolist() == ["low"]


def test_cli_decimal_option_overrides_model(comma_model, tmp_path):
    model_path, cases_path, output_path = (tmp_path / name for name in ("m.json", "a.csv", "b.csv"))
    comma_model.save(model_path)
    cases_path.write_text("Rate,Other\n1.125,x\n")
    main(["classify", str(model_path), str(cases_path), "-o", str(output_path), "--decimal", "."])
    assert read_table(output_path).frame["Prediction"].tolist() == ["low"]


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("Date of birth", [1948, 1949]),
        ("DOB", [1949, 1985, 2005]),
        ("Geburtsdatum", list(range(1922, 2006))),
        ("birthDate", [2019, 2022, 2024]),
        ("Joined", [1938, 1945, 1949, 1952]),
        ("Joined", [1985, 1999, 2003, 2024]),
        ("Start", [2030, 2038]),
        ("Maturity", [2038, 2045, 2049, 2052]),
    ],
)
def test_read_text_infers_century_of_two_digit_years(name, years):
    rows = "".join(f"3/14/{year % 100:02},a\n" for year in years)
    assert read_text(f"{name},Class\n{rows}").frame[name].dt.year.tolist() == years


def test_inferred_century_is_noted_and_saved(tmp_path):
    table = read_table(HARD_FILES_DIRECTORY / "birth_years.csv")
    assert "“3/14/38” was read as 1938-03-14" in " ".join(table.notes)
    save_project(Project(table), None, tmp_path / "a.id3desk")
    dates = load_project(tmp_path / "a.id3desk")[0].table.frame["Date of birth"]
    assert dates[0] == datetime.datetime(1938, 3, 14)


@pytest.mark.parametrize("name", ["Born", "Joined"])
def test_predict_uses_training_century(name):
    model = train_on_texts(["3/14/1935", "3/14/1948"], ["3/14/1953", "3/14/1970"], name)
    assert predict_texts(model, "3/14/38") == ["low"]
    assert RowPredictor(model).predict_row({name: "3/14/38"}).prediction == "low"


@pytest.mark.parametrize(
    ("categories", "text", "expected"),
    [
        (("x", "01020"), "1020", 1),
        (("1020",), " 01020.0 ", 0),
        (("0", "2"), "2.0", 1),
        (("0", "2"), "0,00", 0),
        (("2.50",), "2.5", 0),
        (("10", "100"), "1", UNSEEN_CODE),
        (("1",), "1.000", UNSEEN_CODE),
        (("1",), "-1", UNSEEN_CODE),
        (("01", "001"), "1", UNSEEN_CODE),
        (("01", "1"), "1", 1),
    ],
)
def test_category_matcher_ignores_zero_padding(categories, text, expected):
    assert create_category_matcher(categories)(text) == expected


def test_predict_matches_categories_without_leading_zeros():
    model = id3desk.train(read_table(HARD_FILES_DIRECTORY / "zeros_train.csv"))
    assert model.predict(read_table(HARD_FILES_DIRECTORY / "zeros_score.csv")).tolist() == [
        "yes",
        "no",
    ]
