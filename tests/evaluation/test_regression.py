"""The evaluation of regression trees. All data is made up."""

import numpy as np
import pytest

import id3desk
from id3desk.evaluation.result import compare_methods, evaluate_on_test_set
from id3desk.evaluation.summary import format_error
from id3desk.evaluation.text_report import format_text_report
from id3desk.export.documents.report import render_report_sections
from id3desk.project.project import Project
from tests.evaluation.datasets import generate_prices


def evaluate(frame, **options):
    options = {"method": "cart", "max_depth": 4, **options}
    return id3desk.evaluate(frame, "Price", **options).result


def test_headline_states_error_and_baseline_in_the_format_of_the_target(tmp_path):
    frame = generate_prices(300)
    frame.assign(Price=frame["Price"].map("${:,.0f}".format)).to_csv(
        tmp_path / "a.csv", index=False
    )
    result = evaluate(id3desk.read_table(tmp_path / "a.csv"))
    error = round(result.metrics["mae"].value, -2)
    baseline = round((frame["Price"] - frame["Price"].mean()).abs().mean(), -2)
    assert result.headline == (
        f"Typically off by ${error:,.0f}; guessing the average is off by ${baseline:,.0f}"
    )
    assert result.accuracy.caveats == ()
    assert format_error(result.model, 0.0004) == "$0.0004"


def test_estimate_ignores_row_order():
    frame = generate_prices(200)
    assert evaluate(frame).accuracy == evaluate(frame.sample(frac=1, random_state=0)).accuracy


def test_size_curve_matches_trees_of_that_size():
    frame = generate_prices(200).assign(Weight=1 + np.arange(200) % 3)
    leaf_count, *errors = (x[4] for x in evaluate(frame, weights="Weight").size_curve)
    limited = evaluate(frame, weights="Weight", max_leaves=leaf_count)
    model = id3desk.Model.from_tree_model(limited.model)
    own_error = np.average((model.predict(frame) - frame["Price"]).abs(), weights=frame["Weight"])
    assert errors == pytest.approx([own_error, limited.metrics["mae"].value])


@pytest.mark.parametrize(
    ("change_frame", "options", "expected_text"),
    [
        (lambda x: x.assign(Price=x["Price"].to_numpy()[::-1]), {}, "No better than guessing"),
        (lambda x: x, {"test": generate_prices(1, seed=1)}, "One row gives no interval"),
        (lambda x: x.assign(W=0.5 ** x.index.to_numpy() + 1e-4), {"weights": "W"}, "so uneven"),
        (lambda x: x[:20], {}, "Only 20 rows: too few"),
        (lambda x: x.assign(Price=7), {"task": "regression"}, "Every row is 7"),
        (lambda x: x, {"max_leaves": 150, "max_depth": None}, "memorised"),
        (lambda x: x.assign(Tax=x["Price"] / 5), {"max_depth": 6}, "Tax alone gives the answer"),
        (lambda x: x.assign(Price=x["Price"].mask(x.index == 3, 9e6)), {}, "One row, where Price"),
    ],
)
def test_evaluate_reports_each_caveat(change_frame, options, expected_text):
    assert expected_text in format_text_report(
        evaluate(change_frame(generate_prices(200)), **options)
    )


def test_test_set_scores_only_new_rows_with_a_number_and_a_weight():
    frame = generate_prices(400).assign(Weight=1 + np.arange(400) % 3)
    training, test = frame[:200], frame[190:].copy()
    test.loc[200, "Price"], test.loc[201, "Weight"] = np.nan, 0
    result, used = evaluate(training, test=test, weights="Weight"), frame[202:]
    model = id3desk.Model.from_tree_model(result.model)
    errors, intervals = (model.predict(used) - used["Price"]).abs(), model.predict_interval(used)
    is_covered = used["Price"].between(intervals["low"], intervals["high"])
    assert (result.overlap_count, result.accuracy.row_count) == (10, 198)
    assert (result.metrics["mae"].value, result.accuracy.interval_coverage) == pytest.approx(
        np.average([errors, is_covered], axis=1, weights=used["Weight"])
    )
    largest = result.predictions.table_row_indices[result.predictions.find_largest_errors(3)]
    assert test.index[largest].tolist() == errors.nlargest(3).index.tolist()
    unweighted = evaluate(training, test=used.drop(columns="Weight"), weights="Weight")
    assert unweighted.metrics["mae"].value == pytest.approx(errors.mean())
    assert "no column Weight" in unweighted.accuracy.caveats[0]
    with pytest.raises(id3desk.InputError, match="holds no numbers"):
        evaluate(training, test=test.assign(Price="high"))


def test_text_report_compares_the_regression_methods_and_the_forest():
    result = evaluate(generate_prices(28))
    method_results = compare_methods(result.training_result, result)
    assert [row.method for row in method_results] == ["recommended", "cart"]
    report = format_text_report(result, method_results)
    for text in "RMSE", "Coverage", "Row missed most", "Forest of 100 trees", "also start with":
        assert text in report


def test_row_filter_applies_to_the_test_set_and_appears_in_the_report(tmp_path):
    def read_frame(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return id3desk.read_table(tmp_path / "table.csv")

    frame, row_filter = generate_prices(200), "[Double] < 300"
    table = read_frame(frame[:100]).add_computed_column("Double", "[Area] * 2")
    project = Project(table=table, selected_target="Price", row_filter=row_filter)
    training_result = project.with_settings(method="cart", max_depth=2).train_model()
    result = evaluate_on_test_set(
        training_result, table, read_frame(frame[100:]), row_filter=row_filter
    )
    expected_count = (frame["Area"][100:] < 150).sum()
    assert result.accuracy.row_count == expected_count
    assert f"by the row filter: {100 - expected_count} rows" in result.accuracy.caveats[0]
    summary, _ = render_report_sections(result.model, "", table, None, row_filter)
    assert "Only the rows where [Double] &lt; 300 were used." in summary
    with pytest.raises(id3desk.InputError, match="cannot be applied"):
        evaluate_on_test_set(training_result, table, table, row_filter="[Absent] > 1")
