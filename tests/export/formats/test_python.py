import json
import runpy
import subprocess
import sys
from datetime import datetime

import pandas as pd
import pytest

from tests.support import export_cases

CLASSIFY_SCRIPT = """
import json, runpy, sys
classify = runpy.run_path(sys.argv[1])["classify"]
print(json.dumps([classify(case) for case in json.load(sys.stdin)]))
"""


def load_classify_function(model, export_to_file):
    return runpy.run_path(str(export_to_file(model, ".py")))["classify"]


def test_module_matches_app(export_case, export_to_file):
    module = runpy.run_path(str(export_to_file(export_case.model, ".py")))
    typed_rows = export_case.get_typed_rows(datetime.fromisoformat)
    assert list(map(module["classify"], typed_rows)) == export_case.expected_predictions
    assert list(map(module["predict"], export_case.rows)) == export_case.expected_results


@pytest.mark.parametrize("name", ["special_characters", "dates", "tree_deep"])
def test_classify_runs_without_site_packages(name, export_to_file):
    export_case = export_cases.build_export_case(name)
    cases = [
        {name: x for name, x in case.items() if x is not None}
        for case in export_case.get_typed_rows()
    ]
    command = [
        sys.executable,
        "-I",
        "-S",
        "-W",
        "error",
        "-c",
        CLASSIFY_SCRIPT,
        export_to_file(export_case.model, ".py"),
    ]
    output = subprocess.check_output(command, input=json.dumps(cases).encode())
    assert json.loads(output) == export_case.expected_predictions


def test_number_parser_matches_app(export_to_file):
    module = runpy.run_path(
        str(export_to_file(export_cases.build_export_case("churn").model, ".py"))
    )
    texts = export_cases.NUMBER_TEXTS + export_cases.EXTENDED_NUMBER_TEXTS
    for options in export_cases.NUMBER_OPTIONS:
        arguments = options.missing_codes, options.grammar_version, options.duration_format
        numbers = [module["_parse_number"](text, options.decimal, 1, *arguments) for text in texts]
        assert numbers == export_cases.parse_texts(texts, "number", options)


def test_date_parser_matches_app(export_to_file):
    model = export_cases.build_export_case("dates").model
    texts = [
        "4 Feb 2024",
        "04/02/2024",
        "2/25/2024",
        "4. März 2024",
        "Feb 4, 24",
        "31/02/2024",
        "?",
    ]
    times = ["2023-12-25T03:30:00Z", "25.12.2023 3:30 am", "25.12.2023 3:30 pm", "20231225"]
    times += ["2023-12-25 03:30 EST", "45285.15"]
    cases = [{"Day": day, "Moment": timestamp} for day in texts for timestamp in times]
    expected = [export_cases.predict_rows(model, [case])[0] for case in cases]
    assert list(map(load_classify_function(model, export_to_file), cases)) == expected
    assert len(set(expected)) == 2


@pytest.mark.parametrize("name", export_cases.SINGLE_COLUMNS)
def test_percentages_codes_and_years_match_app(name, export_to_file):
    model = export_cases.train_single_column_model(name)
    cases = [{"Input": text} for text in export_cases.SINGLE_COLUMNS[name][2]]
    expected = [export_cases.predict_rows(model, [case])[0] for case in cases]
    assert list(map(load_classify_function(model, export_to_file), cases)) == expected
    assert set(expected) == {"low", "high"}


def test_fraction_in_percentage_column_is_scaled_with_warning(export_to_file):
    classify = load_classify_function(
        export_cases.train_single_column_model("percentages"), export_to_file
    )
    with pytest.warns(UserWarning, match="0.75 was read as 75%"):
        assert classify({"Input": 0.75}) == "high"


def test_binned_column_accepts_labels_and_raw_numbers(export_to_file):
    classify = load_classify_function(export_cases.train_binned_model(), export_to_file)
    assert [classify({"age": x}) for x in (29.9, 30, "49", 50)] == ["low", "high", "high", "low"]
    assert [classify({"Input": x}) for x in ("Middle", 35, "old")] == ["high", "high", "low"]


def test_classify_accepts_dataframe_rows_with_uppercase_names(export_to_file):
    export_case = export_cases.build_export_case("churn")
    frame = pd.DataFrame(export_case.get_typed_rows()).convert_dtypes().rename(columns=str.upper)
    classify = load_classify_function(export_case.model, export_to_file)
    assert [classify(dict(row)) for _, row in frame.iterrows()] == export_case.expected_predictions
