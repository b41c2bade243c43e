import errno
import io
import re
import subprocess
import zipfile
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import id3desk
from id3desk.common.progress import ignore_progress
from id3desk.export.formats.workbook import writer
from id3desk.export.formats.workbook.formula_sheet import FIRST_INPUT_ROW, HEADER_ROW
from id3desk.export.formats.workbook.writer import write_workbook
from id3desk.prediction.batch import predict_table
from id3desk.table.parsing.parse_options import ParseOptions
from tests.support import export_cases


@pytest.fixture(scope="module")
def recalculate_workbook(require_executable, tmp_path_factory):
    """Return a function that enters inputs and recalculates the workbook in LibreOffice."""
    soffice, output_directory = require_executable("soffice"), tmp_path_factory.mktemp("soffice")

    def recalculate(path, batch_rows=(), form_values=()):
        workbook = openpyxl.load_workbook(path)
        for column in range(5, 40):
            workbook["Many cases"].cell(HEADER_ROW, column).value = None
        for row, cells in enumerate(batch_rows, HEADER_ROW):
            for column, value in enumerate(cells, 5):
                set_cell_value(workbook["Many cases"].cell(row, column), value)
        for row, value in enumerate(form_values, FIRST_INPUT_ROW):
            set_cell_value(workbook["One case"].cell(row, 2), value)
        workbook.save(path)
        profile = f"-env:UserInstallation={(output_directory / 'profile').as_uri()}"
        command = [
            soffice,
            profile,
            "--headless",
            "--convert-to",
            "xlsx",
            "--outdir",
            output_directory,
            path,
        ]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        result = CalamineWorkbook.from_path(str(output_directory / path.name))
        return [
            result.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in ("One case", "Many cases")
        ]

    return recalculate


@pytest.fixture(autouse=True)
def set_batch_row_count(monkeypatch):
    """Recalculation time is proportional to the number of rows that have formulas."""

    def set_row_count(row_count):
        monkeypatch.setattr(writer, "MAX_BATCH_ROW_COUNT", row_count)

    set_row_count(20)
    return set_row_count


class PercentCell(float):
    """A number that is stored with a percentage format, as Excel stores a typed 45%."""


def set_cell_value(cell, value):
    if isinstance(value, PercentCell):
        cell.number_format = "0%"
    elif isinstance(value, time):
        cell.number_format = "hh:mm"
    # openpyxl would round a float to 16 digits, and store a text such as =1+1 as a formula.
    cell.value = repr(value) if isinstance(value, float) else value
    if isinstance(value, str | float):
        cell.data_type = "s" if isinstance(value, str) else "n"


def build_batch_rows(cases):
    """Return a header and rows, with an extra column, reversed columns and uppercase names."""
    names = list(cases[0])[::-1]
    rows = [[index, *(case[name] for name in names)] for index, case in enumerate(cases)]
    return [["Index", *(f" {name.upper()}" for name in names)], *rows]


@pytest.mark.parametrize(
    "export_case",
    [
        "churn",
        "tree_adjacent_floats",
        "special_characters",
        "dates",
        "one_leaf",
        "survey",
        "prices",
    ],
    indirect=True,
)
def test_form_and_batch_predictions_match_app(
    export_case, export_to_file, recalculate_workbook, set_batch_row_count
):
    cases = export_case.get_typed_rows(datetime.fromisoformat)
    set_batch_row_count(len(cases) + 5)
    form_sheet, batch_sheet = recalculate_workbook(
        export_to_file(export_case.model, ".xlsx"), build_batch_rows(cases), cases[0].values()
    )
    model = export_case.model
    predictions, estimates, *_ = zip(*batch_sheet[HEADER_ROW:][: len(cases)], strict=True)
    assert list(predictions) == pytest.approx(export_case.expected_predictions)
    node_indices = export_cases.find_row_nodes(model, export_case.rows)
    if model.is_regression:
        assert list(estimates) == list(map(model.format_interval, node_indices))
    else:
        np.testing.assert_allclose(estimates, model.probabilities[node_indices].clip(max=0.999))
    assert [row[1] for row in form_sheet[3:5]] == [predictions[0], estimates[0]]
    assert not batch_sheet[2][0]
    assert not any(row[0] for row in batch_sheet[HEADER_ROW + len(cases) :])


def test_rule_and_warnings_match_app_for_number_texts(export_to_file, recalculate_workbook):
    model, cases, _, _ = export_cases.build_export_case("churn")
    fees = ["45,51", "90.37", "1.090,5", "1,090.5", "0.090", "95 €", "N/A", "", "12%", "1.200"]
    cases = [{**cases[3], "MonthlyFee": fee} for fee in fees]
    _, batch_sheet = recalculate_workbook(export_to_file(model, ".xlsx"), build_batch_rows(cases))
    for case, row in zip(cases, batch_sheet[HEADER_ROW:], strict=False):
        table = export_cases.build_table([case])
        prediction, probability, rule, note = (
            x.get_cell_text(0) for x in predict_table(model, table).table.columns[-4:]
        )
        assert row[:3] == [prediction, pytest.approx(float(probability), abs=0.001), rule]
        assert ("blank" in row[3], "unlike" in row[3]) == ("blank" in note, "outside" in note)


def predict_column(recalculate_workbook, path, values, name="Input"):
    _, batch_sheet = recalculate_workbook(path, [[name], *([value] for value in values)])
    return [row[0] for row in batch_sheet[HEADER_ROW:][: len(values)]]


@pytest.mark.parametrize("name", export_cases.SINGLE_COLUMNS)
def test_percentages_codes_and_years_match_app(name, export_to_file, recalculate_workbook):
    model, texts = (
        export_cases.train_single_column_model(name),
        export_cases.SINGLE_COLUMNS[name][2],
    )
    expected = [export_cases.predict_rows(model, [{"Input": text}])[0] for text in texts]
    numbers = {
        "percentages": {PercentCell(0.75): "high", PercentCell(0.45): "low", 75: "high", 1: "low"},
        "fractions": {PercentCell(0.35): "low", 0.75: "high"},
        "durations": {time(1, 30): "high", time(0, 12, 30): "low", 5400: "high"},
        "codes": {2134: "high", 4.5: "high", 1020: "low"},
    }.get(name, {})
    predictions = predict_column(
        recalculate_workbook, export_to_file(model, ".xlsx"), [*texts, *numbers]
    )
    assert predictions == [*expected, *numbers.values()]


def test_bounds_and_magnitudes_are_read_as_in_app_or_flagged(
    export_to_file, recalculate_workbook, set_batch_row_count
):
    texts, options = export_cases.EXTENDED_NUMBER_TEXTS, ParseOptions()
    set_batch_row_count(len(texts))
    numbers = export_cases.parse_texts(texts, "number", options)
    # One class per value, so that any other reading gives another prediction.
    values = sorted({x * scale for x in numbers if x for scale in (0.999, 1, 1.001)})
    frame = pd.DataFrame({"Input": values, "Class": [f"c{x}" for x in range(len(values))]})
    model = id3desk.train(frame, "Class", "id3")
    path = export_to_file(model, ".xlsx")
    _, batch_sheet = recalculate_workbook(path, [["Input"], *([text] for text in texts)])
    results = dict(zip(texts, batch_sheet[HEADER_ROW:], strict=False))
    flagged_texts = {text for text in texts if "could not be read" in results[text][3]}
    unreadable_texts = {text for text, number in zip(texts, numbers, strict=True) if number is None}
    assert flagged_texts - unreadable_texts <= {"1,2 Mio. €", "€2.5bn", "(1.5M)", "<0,005", "5 kr"}
    for text in set(texts) - (flagged_texts - unreadable_texts):
        assert [results[text][0]] == export_cases.predict_rows(model, [{"Input": text}]), text


def test_numeric_prediction_has_currency_format(export_to_file):
    path = export_to_file(export_cases.build_export_case("prices").model, ".xlsx")
    assert openpyxl.load_workbook(path)["One case"]["B4"].number_format == r"\$#,##0"


def test_fractions_in_percentage_column_are_scaled(export_to_file, recalculate_workbook):
    path = export_to_file(export_cases.train_single_column_model("percentages"), ".xlsx")
    form_sheet, batch_sheet = recalculate_workbook(path, [["Input"], [0.45], [0.75], [1]], [0.75])
    assert [row[0] for row in batch_sheet[HEADER_ROW:][:3]] == ["low", "high", "high"]
    assert "0.45 is read as 45%" in batch_sheet[2][0]
    assert form_sheet[3][1] == "high"


def test_time_date_and_percent_cells_match_categories(export_to_file, recalculate_workbook):
    high_texts = ["09:30", "2:15 PM", "18:00:00", "2024-03-04", "10%"]
    model = export_cases.train_on_texts(["08:00", *"abcdef"], high_texts, "category")
    cells = [time(9, 30), time(14, 15), time(18), datetime(2024, 3, 4), PercentCell(0.1)]
    predictions = predict_column(
        recalculate_workbook, export_to_file(model, ".xlsx"), [*cells, time(8), time(7)]
    )
    assert predictions == ["high"] * 5 + ["low"] * 2


def test_binned_column_accepts_labels_and_raw_numbers(export_to_file, recalculate_workbook):
    path = export_to_file(export_cases.train_binned_model(), ".xlsx")
    predictions = predict_column(
        recalculate_workbook, path, [29.9, 30, "49", 50, "Middle", "x"], "age"
    )
    assert predictions == ["low", "high", "high", "low", "high", "low"]


def test_batch_sheet_names_missing_column_and_predicts_nothing(
    export_to_file, recalculate_workbook
):
    _, batch_sheet = recalculate_workbook(
        export_to_file(export_cases.build_export_case("genotypes").model, ".xlsx"),
        [["Site"], ["pot"]],
    )
    assert "No column is called Genotype" in batch_sheet[2][0]
    assert not batch_sheet[HEADER_ROW][0]


def test_batch_sheet_warns_of_rows_past_last_formula(export_to_file, recalculate_workbook):
    path = export_to_file(export_cases.build_export_case("genotypes").model, ".xlsx")
    _, batch_sheet = recalculate_workbook(path, [["Genotype"], *[["aa"]] * 21])
    assert "get no answer" in batch_sheet[2][0]


def test_full_disk_raises_plain_os_error():
    class FullDiskFile(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space left"):
        write_workbook(
            export_cases.build_export_case("one_leaf").model, FullDiskFile(), ignore_progress
        )


def test_workbook_has_no_macros_and_formulas_within_length_limit(export_to_file):
    path = export_to_file(export_cases.build_export_case("special_characters").model, ".xlsx")
    with zipfile.ZipFile(path) as archive:
        assert not [name for name in archive.namelist() if "vba" in name.lower()]
        text = "".join(archive.read(x).decode() for x in archive.namelist() if "sheets/sheet" in x)
    formulas = set(re.findall("<f[^>]*>(.*?)</f>", text)[:20_000])
    assert max(map(len, formulas)) < 8_192
    assert not formulas & {"A1", "1+1", "SUM(A1) 值"}
