import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.common.errors import InputError
from id3desk.prediction.batch import predict_table
from id3desk.prediction.inference import predict_labels
from id3desk.project.serialization import load_project
from id3desk.table.core.derivation import infer_version_1_binning
from id3desk.table.editing.binning import bin_column
from id3desk.table.editing.cells import fill_down
from id3desk.table.editing.columns import rename_categories
from id3desk.table.editing.structure import delete_rows, insert_rows, rename_column, sort_rows
from id3desk.table.io.reading import read_text
from tests.support.archives import copy_through_archive
from tests.support.table_cells import get_column_texts, set_cell


def get_expected_label(text):
    if not text.isdigit():
        return ""
    return "under 10" if int(text) < 10 else "10 to under 20" if int(text) < 20 else "20 or more"


@pytest.fixture
def table():
    rows = "".join(f"{age},{'yes' if 10 <= age < 20 else 'no'}\n" for age in [*range(30)] * 2)
    return bin_column(read_text("Age,Class\n" + rows), 0, [10, 20])


@pytest.mark.parametrize("seed", range(5))
def test_binned_column_matches_source_after_random_edits(table, seed):
    rng = random.Random(seed)
    for step in range(40):
        row_index = rng.randrange(len(table) - 1)
        match rng.randrange(7):
            case 0 | 1:
                table = set_cell(table, row_index, 0, rng.choice(["3", "10", "99", "", "n/a"]))
            case 2:
                table = set_cell(table, len(table), 0, "15")
            case 3:
                table = fill_down(table, np.array([row_index, row_index + 1]), [0, 1])
            case 4:
                table = sort_rows(insert_rows(table, row_index, 1), 0, step % 2 == 0)
            case 5:
                table = delete_rows(table, np.array([row_index]))
            case 6:
                table = rename_column(table, step % 2, f"Name {step}")
        assert get_column_texts(table, 1) == list(
            map(get_expected_label, get_column_texts(table, 0))
        )


def test_binned_column_updates_after_archive_round_trip(table):
    loaded = copy_through_archive(table)
    assert set_cell(loaded, 0, 0, "25").columns[1].get_cell_text(0) == "20 or more"


def test_set_cells_rejects_bin_label_that_contradicts_source(table):
    with pytest.raises(InputError, match="computed from “Age”"):
        set_cell(table, 0, 1, "20 or more")


def test_edits_preserve_bin_label_entered_without_source_number(table):
    table = set_cell(set_cell(table, 60, 1, "20 or more"), 0, 0, "12")
    assert get_column_texts(table, 1)[::60] == ["10 to under 20", "20 or more"]


def test_renamed_bins_are_used_for_edits_and_predictions(table):
    new_labels = {"under 10": "1", "10 to under 20": "2", "20 or more": "3"}
    table = set_cell(rename_categories(table, 1, new_labels), 0, 0, "25")
    assert get_column_texts(table, 1)[:2] == ["3", "1"]
    model = id3desk.train(table, "Class", "id3")
    assert model.predict(pd.DataFrame({"Age": [2, 12]})).tolist() == ["no", "yes"]
    assert model.predict(pd.DataFrame({"Age (ranges)": [2, 3]})).tolist() == ["yes", "no"]


@pytest.mark.parametrize("name", ["Age", "age", "Band"])
def test_every_prediction_path_accepts_raw_numbers(table, tmp_path, name):
    table = rename_column(table, 1, "Band")
    id3desk.train(table, "Class", "id3").save(tmp_path / "model.json")
    model, expected = id3desk.load_model(tmp_path / "model.json"), ["no", "yes", "yes", "no"]
    frame = pd.DataFrame({name: [9.5, 10, 19.99, 400], "Class": expected})
    input_table = read_text(frame.to_csv(index=False))
    assert model.predict(frame).tolist() == model.predict(input_table).tolist() == expected
    assert get_column_texts(predict_table(model, input_table).table, 2) == expected
    assert id3desk.evaluate(table, "Class", "id3", test=input_table).accuracy.right == 1


def test_binned_target_is_compared_with_raw_numbers():
    table = bin_column(read_text("Fee,Plan\n" + "5,a\n25,b\n" * 10), 0, [10])
    input_table = read_text("Fee,Plan\n7,a\n30,b\n40,a\n50,b\n")
    evaluation = id3desk.evaluate(table, "Fee (ranges)", "id3", test=input_table)
    assert evaluation.accuracy.right == 0.75
    assert (
        "in 3 of the 4 rows" in predict_table(evaluation.result.model, input_table).summary_lines[1]
    )


def test_bin_labels_include_percent_sign():
    table = bin_column(read_text("Rate,Class\n20%,a\n60%,b\n"), 0, [45])
    assert get_column_texts(table, 1) == ["under 45%", "45% or more"]


def test_version_1_binning_is_inferred_from_labels():
    binning = infer_version_1_binning("Age (ranges)", ["20 or more", "-1.5 to under 20", ""])
    assert (binning.source_name, binning.edges) == ("Age", (-1.5, 20))
    labels = ("before 2024-03-04", "2024-03-04 or later")
    assert infer_version_1_binning("Day (ranges)", labels).labels == labels
    assert infer_version_1_binning("Age", ["under 10"]) is None


def test_load_project_migrates_version_1_binning():
    project, model = load_project(Path(__file__).parents[2] / "formats/project-1-ranges.id3desk")
    assert set_cell(project.table, 0, 0, "25").columns[1].get_cell_text(0) == "20 or more"
    assert predict_labels(model, pd.DataFrame({"Age": [9, 10, 20]})).tolist() == ["no", "yes", "no"]
