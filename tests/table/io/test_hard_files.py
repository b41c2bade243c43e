"""Checks every case in tests/hard_files/expected.json and behaviour.json."""

import json
import re
from pathlib import Path

import pytest

import id3desk
from tests.support.command_line import run_command
from tests.support.expected_tables import assert_table_matches

DIRECTORY = Path(__file__).parents[2] / "hard_files"
EXPECTED = json.loads((DIRECTORY / "expected.json").read_text("utf-8"))
BEHAVIOR = json.loads((DIRECTORY / "behaviour.json").read_text("utf-8"))
# What the notes or the data check must contain, for each case that has a "notice".
NOTICE_PATTERNS = {
    "question_row.csv": r"Left out row 2.*Left out row 3",
    "response_row.csv": r"Left out row 2",
    "coded_missing.csv": r"[-−]99.*missing",
    "below_limit.csv": r"<5",
    "mean_sd_rows.csv": r"Left out row 10.*Mean.*Left out row 11.*SD",
    "hidden_rows.xlsx": r"3 rows hidden",
    "mixed_currencies.csv": r"currencies.*\$",
    "half_converted_dates.xlsx": r"swapped day and month",
    "notes_across_cells.xlsx": r"Left out row 13.*Checked by",
}


def get_behavior_names(key):
    return [name for name, case in BEHAVIOR.items() if key in case]


@pytest.mark.parametrize("name", EXPECTED)
def test_read_table_matches_expected_cells(name):
    assert_table_matches(id3desk.read_table(DIRECTORY / name), EXPECTED[name])


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "notice" in case])
def test_read_table_reports_notice(name):
    table = id3desk.read_table(DIRECTORY / name)
    assert re.search(NOTICE_PATTERNS[name], " ".join(table.notes))


def test_train_ignores_respondent_numbers():
    table = id3desk.read_table(DIRECTORY / "respondent_numbers.csv")
    assert not table.column("Respondent").is_included


@pytest.mark.parametrize("name", get_behavior_names("honest_accuracy"))
def test_evaluate_does_not_overstate_accuracy(name):
    result = id3desk.evaluate(id3desk.read_table(DIRECTORY / name))
    assert result.accuracy.right <= BEHAVIOR[name]["honest_accuracy"]


@pytest.mark.parametrize("name", get_behavior_names("predictions"))
def test_predict_matches_expected_predictions(name):
    model = id3desk.train(id3desk.read_table(DIRECTORY / name))
    predictions = model.predict(id3desk.read_table(DIRECTORY / BEHAVIOR[name]["score"]))
    assert list(predictions) == BEHAVIOR[name]["predictions"]


@pytest.mark.parametrize("name", get_behavior_names("smaller"))
def test_read_table_preserves_order_of_values(name):
    column_name, smaller_index, larger_index = BEHAVIOR[name]["smaller"]
    values = id3desk.read_table(DIRECTORY / name).frame[column_name]
    assert values[smaller_index] < values[larger_index]


@pytest.mark.parametrize("name", get_behavior_names("summary_lacks"))
def test_classify_summary_omits_text(name, tmp_path, capsys):
    case, model_path = BEHAVIOR[name], tmp_path / "model.json"
    assert run_command("train", DIRECTORY / name, "-o", model_path) == 0
    capsys.readouterr()
    assert (
        run_command("classify", model_path, DIRECTORY / case["score"], "-o", tmp_path / "o.csv")
        == 0
    )
    summary = "".join(capsys.readouterr())
    assert "%" in summary and case["summary_lacks"] not in summary


@pytest.mark.parametrize("name", get_behavior_names("names_contain"))
def test_read_table_combines_header_rows(name):
    names = id3desk.read_table(DIRECTORY / name).names
    assert all(text in names[index] for index, text in BEHAVIOR[name]["names_contain"])
