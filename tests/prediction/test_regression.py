import openpyxl
import pandas as pd
import pytest

import id3desk
from id3desk.common.overwrite import check_replaceable
from id3desk.prediction.batch import predict_table
from id3desk.prediction.counterfactuals import find_counterfactuals
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.table.io.reading import read_text
from id3desk.table.io.writing import write_table
from id3desk.tree.presentation.rules import build_rule
from id3desk.tree.presentation.search import find_nodes
from tests.support.flat_prices import FLATS_CSV

CASES_CSV = 'Size,Garden,Price\nSmall,Yes,"$140,000"\nLarge,No,"$330,000"\nHuge,No,?\n'


@pytest.fixture(scope="module")
def model():
    return id3desk.train(read_text(FLATS_CSV), "Price", "cart")


def get_cell_texts(table, column_name):
    return list(map(table.column(column_name).get_cell_text, range(len(table))))


def test_rule_and_row_prediction_use_target_format(model):
    row = RowPredictor(model).predict_row({"Size": "Small", "Garden": "Yes"})
    assert (row.prediction, row.probability) == ("$150,000", None)
    lower, upper = model.format_interval(row.node_index).split(" to ")
    assert "$140,000" < lower < "$150,000" < upper < "$160,000"
    assert build_rule(model, row.node_index).format_sentence("Price") == (
        "If Size is Small, and Garden is Yes, then Price is about $150,000 "
        f"(80% prediction interval: {lower} to {upper})."
    )
    assert find_nodes(model, "150,000").tolist() == [row.node_index]


def test_counterfactuals_offer_higher_and_lower_values_nearest_first(model):
    row = RowPredictor(model).predict_row({"Size": "Small", "Garden": "Yes"})
    changes = [(x.prediction, x.format_conditions()) for x in find_counterfactuals(row)]
    assert set(changes[:2]) == {("$100,000", "Garden is No"), ("$380,000", "Size is Large")}
    assert changes[2:] == [("$300,000", "Size is Large, and Garden is No")]
    assert len(find_counterfactuals(row, 2)) == 2


def test_predict_table_agrees_with_api_and_reports_error(model):
    cases = read_text(CASES_CSV)
    result = predict_table(model, cases)
    assert result.table.names[3:] == ["Prediction", "80% low", "80% high", "Rule", "Note"]
    assert get_cell_texts(result.table, "Prediction") == ["$150,000", "$300,000", "$232,500"]
    assert get_cell_texts(result.table, "Rule")[2] == "Average of all rows"
    assert result.flagged_row_indices.tolist() == [2]
    expected = pd.concat([model.predict(cases), model.predict_interval(cases)], axis=1)
    assert result.table.frame.iloc[:, 3:6].to_numpy() == pytest.approx(expected.to_numpy(), 1e-3)
    assert "by $20,000 on average, in the 2 rows" in result.total_lines[1]


@pytest.mark.parametrize("file_name", ["out.csv", "out.xlsx"])
def test_saved_results_read_back_as_numbers_and_are_replaceable(model, file_name, tmp_path):
    write_table(predict_table(model, read_text(CASES_CSV)).table, path := tmp_path / file_name)
    assert id3desk.read_table(path).frame["Prediction"].tolist() == [150_000, 300_000, 232_500]
    check_replaceable(path, "results")
    if path.suffix == ".xlsx":
        assert openpyxl.load_workbook(path).active["D2"].value == 150_000


@pytest.mark.parametrize(
    ("cell_template", "expected_text"),
    [("{}0000", "1033333"), ("{}.25", "103.58"), ("{}.5%", "103.83%"), ("€{}.10", "€103.43")],
)
def test_result_cell_has_decimals_and_unit_of_target(cell_template, expected_text):
    cells = (cell_template.format(number) for number in (101, 102, 107))
    table = read_text("X,Y\n" + "".join(f"a,{cell}\n" for cell in cells))
    model = id3desk.train(table, "Y", "cart", task="regression")
    assert get_cell_texts(predict_table(model, table).table, "Prediction")[0] == expected_text
    assert RowPredictor(model).predict_row({}).prediction_cell == expected_text


def test_saved_results_follow_decimal_comma_of_input(tmp_path):
    (path := tmp_path / "cases.csv").write_text("X;Y\na;1.200,50 €\na;1.300,00 €\n", "utf-8")
    table = id3desk.read_table(path)
    model = id3desk.train(table, "Y", "cart", task="regression")
    write_table(predict_table(model, table).table, path := tmp_path / "out.csv")
    assert id3desk.read_table(path).frame["Prediction"].tolist() == [1250.25] * 2


@pytest.mark.parametrize(("offset", "scale"), [(1e6, 1), (2000, 0.01), (0, 1e-9), (-5e12, 1e6)])
def test_formatted_predictions_stay_distinct_for_any_target_scale(offset, scale):
    frame = read_text(FLATS_CSV).frame
    frame["Price"] = offset + frame["Price"] / 1000 * scale
    model = id3desk.train(frame, "Price", "cart")
    figures = [*model.predictions[model.tree.is_leaf], *model.intervals[model.tree.is_leaf].flat]
    assert len(set(map(model.format_target_value, figures))) == len(figures) == 12
