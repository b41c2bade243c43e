import json
import random

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.common.errors import InputError
from id3desk.prediction.batch import predict_table
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.table.editing.binning import bin_column
from id3desk.table.editing.columns import set_column_type, set_included
from id3desk.table.editing.computed_columns import convert_to_values, set_formula
from id3desk.table.editing.structure import (
    delete_columns,
    delete_rows,
    insert_rows,
    rename_column,
    sort_rows,
)
from id3desk.table.io.reading import read_text
from tests.support.archives import copy_through_archive
from tests.support.table_cells import get_column_texts, set_cell


@pytest.fixture
def table():
    """Columns: kg, cm, Class, BMI. The class is "high" if the BMI exceeds 25."""
    rows = [(kg, cm) for kg in range(50, 110, 6) for cm in range(150, 200, 10)]
    lines = (f"{kg},{cm},{'high' if kg / (cm / 100) ** 2 > 25 else 'low'}\n" for kg, cm in rows)
    table = read_text("kg,cm,Class\n" + "".join(lines))
    return table.add_computed_column("BMI", "[kg] / ([CM] / 100)^2")


@pytest.fixture
def model(table):
    return id3desk.train(table, "Class", "cart")


@pytest.mark.parametrize("seed", range(4))
def test_chained_columns_match_sources_after_random_edits(table, seed):
    table = bin_column(table.add_computed_column("Twice", "IFERROR([BMI] * 2, -1)"), 4, [50])
    rng = random.Random(seed)
    for step in range(30):
        row_index = rng.randrange(len(table))
        match rng.randrange(6):
            case 0 | 1:
                table = set_cell(table, row_index, step % 2, rng.choice(["0", "80", "", "n/a"]))
            case 2:
                table = set_cell(table, len(table), 2, "low")
            case 3:
                table = sort_rows(insert_rows(table, row_index, 1), 0, step % 2 == 0)
            case 4:
                table = delete_rows(table, np.array([row_index]))
            case 5:
                table = rename_column(table, rng.choice([0, 1, 3, 4]), f"Name] {step}")
        kg, cm, _, bmi, twice, ranges = (table.frame[name] for name in table.names)
        expected = kg / (cm.where(cm != 0) / 100) ** 2
        np.testing.assert_allclose(bmi, expected, rtol=1e-11)
        np.testing.assert_allclose(twice, (expected * 2).fillna(-1), rtol=1e-11)
        assert list(ranges == "50 or more") == list(twice >= 50)


def test_rename_rewrites_formula(table):
    assert rename_column(table, 0, "a]b").columns[3].derivation.text == "[a]]b] / ([cm] / 100)^2"


def test_formula_survives_archive_round_trip(table):
    loaded = copy_through_archive(table)
    assert set_cell(loaded, 0, 1, "100").columns[3].get_cell_text(0) == "50"


def test_cells_are_editable_only_after_conversion_to_values(table):
    with pytest.raises(InputError, match="computed by a formula"):
        set_cell(table, 0, 3, "1")
    assert set_cell(convert_to_values(table, 3), 0, 3, "1").columns[3].get_cell_text(0) == "1"


def test_set_formula_updates_dependents_and_rejects_cycles(table):
    table = table.add_computed_column("Twice", "[BMI] * 2")
    edited = set_formula(table, 3, "Sum", "[kg] + [cm]")
    assert (edited.columns[4].get_cell_text(0), edited.columns[4].derivation.text) == (
        "400",
        "[Sum] * 2",
    )
    with pytest.raises(InputError, match="computed from itself"):
        set_formula(table, 3, "BMI", "[Twice] / 2")
    with pytest.raises(InputError, match="break the formula of “Twice”"):
        set_formula(table, 3, "BMI", 'IF([kg] > 60, "a", "b")')


def test_values_remain_after_source_is_deleted(table):
    edited = set_cell(delete_columns(table, [0]), 0, 0, "100")
    assert get_column_texts(edited, 2) == get_column_texts(table, 3)


def test_source_is_parsed_as_before_after_incompatible_type_change(table):
    edited = set_column_type(table, [0], "category")
    assert get_column_texts(edited, 3) == get_column_texts(table, 3)


def test_percentages_are_fractions_and_decimal_comma_is_kept():
    table = read_text("Price;Discount\n10,5;20%\n20,5;50%\n")
    net = table.add_computed_column("Net", "[Price] * (1 - [Discount])")
    assert get_column_texts(net, 2) == ["8,4", "10,25"]
    assert table.evaluate_condition("[Discount] >= 50%").tolist() == [False, True]
    with pytest.raises(InputError, match="Write 50%"):
        table.evaluate_condition("[Discount] >= 50")
    with pytest.raises(InputError, match="A condition is needed"):
        table.evaluate_condition("[Price]")


def test_saved_model_predicts_from_raw_columns(model, tmp_path):
    assert [feature.name for feature in model.used_features] == ["BMI"]
    model.save(tmp_path / "model.json")
    model = id3desk.load_model(tmp_path / "model.json")
    frame, expected = pd.DataFrame({"KG": [60, 90], "cm": [180, 160]}), ["low", "high"]
    assert model.predict(frame).tolist() == expected
    assert model.predict(frame.assign(BMI=[40, 10])).tolist() == expected
    assert model.predict(pd.DataFrame({"BMI": [20, 30]})).tolist() == expected
    assert model.predict(read_text(frame.to_csv(index=False, sep=";"))).tolist() == expected
    with pytest.raises(InputError, match="asks about “cm”"):
        model.predict(frame[["KG"]])


def test_load_model_rejects_invalid_formula(model, tmp_path):
    model.save(path := tmp_path / "model.json")
    path.write_text(path.read_text().replace(json.dumps("[kg] / ([cm] / 100)^2"), '"[kg] / [x]"'))
    with pytest.raises(InputError):
        id3desk.load_model(path)


def test_invalid_source_is_reported_although_formula_hides_it(table):
    table = set_included(set_formula(table, 3, "BMI", "IFERROR([kg] / [cm]^2, 0)"), [0, 1], False)
    model = id3desk.train(table, "Class", "cart")
    result = predict_table(
        model, read_text("kg,Height\n6o,180\n90,160\n"), substitutes={"cm": "Height"}
    )
    assert result.flagged_row_indices.tolist() == [0]
    assert "kg is not a number" in result.table.columns[-1].get_cell_text(0)
    row = RowPredictor(model).predict_row({"kg": "6o"})
    assert "kg is not a number" in row.format_warnings()[0]
    assert row.unanswered_names == ("cm",)


@pytest.mark.parametrize(
    ("target_name", "expected_names"),
    [
        ("Class", ["kg", "cm", "BMI", "Heavy"]),
        ("kg", ["cm", "Class", "Copy"]),
        ("BMI", ["Class", "Copy"]),
    ],
)
def test_columns_that_reveal_target_are_not_inputs(table, target_name, expected_names):
    table = table.add_computed_column("Copy", '[Class] = "high"')
    table = table.add_computed_column("Heavy", "[kg] > 80")
    model = id3desk.train(table, target_name, "cart")
    assert [feature.name for feature in model.features] == expected_names


def test_source_is_not_mistaken_for_computed_column_of_similar_name(table):
    model = id3desk.train(rename_column(table, 3, "KG"), "Class", "cart")
    with pytest.raises(InputError, match="asks about “cm”"):
        model.predict(pd.DataFrame({"kg": [60]}))


def test_form_computes_from_duration_in_seconds():
    lines = "".join(
        f"0:{minute}:00,{'long' if minute > 30 else 'short'}\n" for minute in range(10, 50)
    )
    table = read_text("Time,Class\n" + lines).add_computed_column("Minutes", "[Time] / 60")
    model = id3desk.train(set_included(table, [0], False), "Class", "cart")
    row = RowPredictor(model).predict_row({"Time": "0:40:30"})
    assert (row.prediction, row.decoded_values) == ("long", {"Minutes": 40.5})
    assert row.normalize_inputs({})["Time"] == "0:40:30"
