import numpy as np
import openpyxl
import pytest

import id3desk
from id3desk.common.errors import Cancelled
from id3desk.prediction.batch import predict_table
from id3desk.prediction.input_warnings import COST_OVERRIDE_NOTE
from id3desk.prediction.result_format import format_result_number, get_result_column_names
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.binning import bin_column
from id3desk.table.editing.cells import set_cells
from id3desk.table.io.reading import read_text
from id3desk.table.io.writing import write_table
from tests.support.export_cases import build_export_case

SHOP_CSV = "Size,Price,Class\n" + "".join(
    f"{size},{price},{'buy' if size == 'big' and price < 20 else 'skip'}\n"
    for size in ("big", "small", "small")
    for price in range(1, 40)
)


def get_cell_texts(result, column_name):
    column = result.table.column(column_name)
    return [column.get_cell_text(row_index) for row_index in range(len(column))]


@pytest.fixture(scope="module")
def shop_model():
    return id3desk.train(read_text(SHOP_CSV), method="id3")


def test_predict_table_matches_row_predictor(export_case):
    rows, expected_predictions = export_case.rows, export_case.expected_predictions
    if not export_case.column_types:
        rows, expected_predictions = [{"Other": "x"}], expected_predictions[:1]
    table = Table(tuple(Column.from_cells(name, [row[name] for row in rows]) for name in rows[0]))
    result, predictor = predict_table(export_case.model, table), RowPredictor(export_case.model)
    if target := export_case.model.numeric_target:
        expected_predictions = [format_result_number(target, x) for x in expected_predictions]
    assert get_cell_texts(result, "Prediction") == expected_predictions
    result_columns = (get_cell_texts(result, name) for name in ("Prediction", "Rule", "Note"))
    for texts, *expected in list(zip(rows, *result_columns, strict=True))[-400:]:
        row = predictor.predict_row(texts)
        assert [row.prediction_cell, row.rule_text, " ".join(row.format_warnings())] == expected


def test_predict_table_bins_raw_numbers_for_binned_feature():
    model = id3desk.train(bin_column(read_text(SHOP_CSV), 1, [10, 20]), method="id3")
    result = predict_table(model, read_text("Size,Price\nbig,9.5\nbig,19.99\nbig,20\nbig,400\n"))
    assert get_cell_texts(result, "Prediction") == ["buy", "buy", "skip", "skip"]
    assert get_cell_texts(result, "Rule")[1].endswith("is under 20")
    assert not len(result.flagged_row_indices)


def test_predict_table_notes_cost_override():
    table = read_text("X,Y\n" + "a,fraud\n" * 30 + "a,ok\n" * 70 + "b,ok\n" * 400)
    result = predict_table(id3desk.train(table, costs={"fraud": 5}), read_text("X,Z\na,1\nb,2\n"))
    assert get_cell_texts(result, "Note") == [COST_OVERRIDE_NOTE, ""]


def test_feature_range_ignores_excluded_rows_and_overwritten_cells():
    table = read_text(SHOP_CSV + SHOP_CSV.partition("\n")[2] + "big,900,\nTotal,5580,\n")
    table = set_cells(set_cells(table, np.array([0]), [1], "-500"), np.array([0]), [1], "1")
    feature = id3desk.train(table, "Class").features[1]
    assert (feature.min_value, feature.max_value) == (1, 39)


def test_predict_table_gives_same_results_for_decimal_comma_and_point(files_directory):
    model = build_export_case("churn").model
    comma_table = id3desk.read_table(files_directory / "churn_new_cases.csv")
    columns = (
        [column.name, *map(column.get_cell_text, range(len(column)))]
        for column in comma_table.columns
    )
    lines = (",".join(cell.replace(",", ".") for cell in row) for row in zip(*columns, strict=True))
    comma_result = predict_table(model, comma_table)
    point_result = predict_table(model, read_text("\n".join(lines)))
    for name in get_result_column_names(model):
        assert get_cell_texts(comma_result, name) == get_cell_texts(point_result, name)
    assert get_cell_texts(comma_result, "MonthlyFee")[0] == "66,31"
    assert set(get_cell_texts(comma_result, "Prediction")) == {"Yes", "No"}


def test_predict_table_matches_columns_by_name_and_keeps_input_cells(shop_model):
    table = read_text("ID,PRICE ,Note,size\n007,5,x,BIG\n008,25,y,big\n")
    result = predict_table(shop_model, table)
    assert result.table.names[:4] == ["ID", "PRICE", "Note", "size"]
    assert result.table.names[4:] == ["Prediction", "Probability", "Rule", "Note (2)"]
    assert get_cell_texts(result, "ID") == ["007", "008"]
    assert get_cell_texts(result, "Prediction") == ["buy", "skip"]
    assert (
        get_cell_texts(result, "Probability")[0]
        == f"{shop_model.predict_proba(table)['buy'][0]:.3f}"
    )


def test_predict_table_flags_and_counts_input_warnings(shop_model):
    text = "Size,Price\nbig,5\nhuge,5\nbig,5 or so\nbig,\nsmall,\nbig,500\nsmall,500\nhuge,9\n"
    result = predict_table(shop_model, read_text(text))
    unseen_note = "Size has a value that the tree has never seen."
    assert get_cell_texts(result, "Note") == [
        *("", unseen_note, "Price is not a number, so it counts as blank.", "Price is blank.", ""),
        *("Price is outside what the tree learned from (1 to 39).", "", unseen_note),
    ]
    assert result.flagged_row_indices.tolist() == [1, 2, 3, 5, 7]
    assert (
        "“Size”: 2 rows had a value that the tree has never seen (first: “huge” in row 2)."
        in result.summary_lines
    )


def test_predict_table_requires_substitute_for_missing_column(shop_model):
    table = read_text("Size,Cost\nbig,5\nbig,30\n")
    with pytest.raises(id3desk.InputError, match=r"“Price”.*Size and Cost"):
        predict_table(shop_model, table)
    result = predict_table(shop_model, table, substitutes={"Price": "Cost"})
    assert get_cell_texts(result, "Prediction") == ["buy", "skip"]
    result = predict_table(shop_model, table, substitutes={"Price": None})
    assert get_cell_texts(result, "Note") == ["Price is blank."] * 2


def test_predict_table_matches_categories_in_column_inferred_as_numeric():
    training_table = read_text("Kids,Class\n" + "none,a\n1,b\n2,b\nmany,b\n" * 3)
    model = id3desk.train(training_table, method="id3")
    table = read_text("Kids,Other\n1,x\n2,x\nnone,x\n1,x\n")
    assert table.kinds["Kids"] == "number"
    assert get_cell_texts(predict_table(model, table), "Prediction") == ["b", "b", "a", "b"]


def test_predict_table_parses_ambiguous_date_as_in_training_by_default():
    rows = "".join(
        f"{month}/25/2024,{'early' if month < 6 else 'late'}\n" for month in range(1, 13)
    )
    model = id3desk.train(read_text("Day,Class\n" + rows), method="id3")
    text = "Day,Other\n02/11/2024,x\n"
    result = predict_table(model, read_text(text))
    assert get_cell_texts(result, "Prediction") == ["early"]
    assert "“02/11/2024” was read as 2024-02-11" in result.summary_lines[-1]
    result = predict_table(model, read_text(text, day_first=True))
    assert get_cell_texts(result, "Prediction") == ["late"]


def test_predict_parses_three_decimals_within_training_range_for_decimal_comma_model():
    rows = "".join(f"{dose},5;{'low' if dose < 5 else 'high'}\n" for dose in range(10))
    model = id3desk.train(read_text("Dose;Class\n" + rows), method="id3")
    assert model.predict(read_text("Dose,Other\n1.234,x\n")).tolist() == ["low"]


def test_summary_reports_agreement_with_target_column(shop_model):
    table = read_text("Size,Price,Class\nbig,5,BUY\nbig,6,skip\nbig,7,\n")
    assert "in 1 of the 2 rows" in predict_table(shop_model, table).summary_lines[1]


def test_predict_table_propagates_cancellation(shop_model):
    def raise_cancelled(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        predict_table(shop_model, read_text(SHOP_CSV), raise_cancelled)


@pytest.mark.parametrize(
    ("true_labels", "expected_text"),
    [
        (["1.0", "0.0", "?"], "in 2 of the 2 rows"),
        (["1", "n/a", "7"], "in 1 of the 2 rows"),
        (["yes", "no", "no"], "was not compared"),
        (["?", "?", "?"], "Classified 3 rows"),
    ],
)
def test_summary_excludes_missing_labels_from_agreement(true_labels, expected_text):
    model = id3desk.train(read_text("Plan,Left\n" + "basic,1\nplus,0\n" * 10), "Left")
    table = read_text("Plan,Left\nbasic,{}\nplus,{}\nplus,{}\n".format(*true_labels))
    assert expected_text in predict_table(model, table).summary_lines[-1]


@pytest.mark.parametrize("decimal", [None, "."])
def test_workbook_results_keep_pass_through_cells(shop_model, tmp_path, decimal):
    texts = ["45%", "€1200", "+4915112345678", "1.10", "007", "04/03/2024"]
    table = read_text(f"Size,Price,A,B,C,D,E,F\nbig,5.5,{','.join(texts)}\n", decimal=decimal)
    write_table(predict_table(shop_model, table).table, tmp_path / "results.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "results.xlsx").active.values
    assert row[:10] == (
        "big",
        5.5,
        *texts,
        "buy",
        shop_model.predict_proba(table)["buy"].round(3)[0],
    )
