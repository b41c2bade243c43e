from dataclasses import replace
from itertools import count

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

import id3desk
from id3desk.evaluation import cross_validation
from id3desk.ui.pages.evaluation import method_comparison
from id3desk.ui.printing.report import write_report
from id3desk.ui.state import tree_controller
from tests.evaluation.datasets import generate_prices
from tests.support.pdf import extract_pdf_text

pytestmark = pytest.mark.usefixtures("shorten_evaluation")


@pytest.fixture
def shorten_evaluation(monkeypatch):
    """Use few folds and no distillation, since each test cross-validates every method."""
    monkeypatch.setattr(cross_validation, "FOLD_COUNT", 3)
    monkeypatch.setattr("id3desk.training.refinement.recommended.MAX_ROWS", 0)


@pytest.fixture
def page(driver, files_directory):
    return driver.open_file(files_directory / "churn.csv", "Quality")


def test_headline_and_metrics_match_toolbar_and_api(driver, files_directory, page):
    expected = id3desk.evaluate(id3desk.read_table(files_directory / "churn.csv"))
    assert page.headline_label.text() == expected.headline
    assert driver.window.workspace.toolbar.accuracy_label.text() == expected.headline
    values = {row.title: row.value for row in page.metrics_panel.rows}
    assert values["AUC"] == f"{expected.metrics['auc'].value:.3f}"
    assert values["Sensitivity"] == f"{expected.metrics['sensitivity'].value:.1%}"
    assert "Of 100 rows that are Yes" in page.class_metrics.summary_label.text()
    assert page.class_metrics.roc_chart.plot.series[0].y[-1] == 1
    assert "trees regrown" in page.importance_panel.stability_label.text()


def test_regression_page_shows_errors_and_tests_a_separate_file(driver, tmp_path):
    frame = generate_prices(260)
    frame.loc[17, "Price"] += 120_000
    frame[:200].to_csv(tmp_path / "prices.csv", index=False)
    frame[200:].to_csv(tmp_path / "test.csv", index=False)
    driver.open_file(tmp_path / "prices.csv")
    driver.document.edit_project("predict", driver.document.project.with_target("Price"))
    driver.wait_until_idle()
    page = driver.go_to_page("Quality")
    assert page.headline_label.text().startswith("Typically off by")
    assert [row.title for row in page.metrics_panel.rows] == ["MAE", "RMSE", "R²", "Coverage"]
    assert sorted(page.error_charts.actual_chart.plot.points[0]) == sorted(frame["Price"][:200])
    rows_model = page.missed_rows.rows_model
    assert rows_model.headerData(0, Qt.Vertical) == "18"
    assert rows_model.index(0, 4).data() == frame["District"][17]
    assert not page.confusion_panel.isVisible()
    assert not page.method_comparison.method_rows["id3"].use_button.isVisible()
    assert "typically off by" in page.method_comparison.forest_label.text()

    driver.handle_dialogs(driver.create_path_handler(tmp_path / "test.csv"))
    driver.click_button("Test on a separate file…")
    driver.wait_until_idle()
    assert sorted(page.error_charts.actual_chart.plot.points[0]) == sorted(frame["Price"][200:])


def test_regression_report_has_metrics_and_charts_but_no_cells(app, tmp_path):
    frame = generate_prices(200)
    frame.loc[17, "Price"] = 987_654
    evaluation, path = id3desk.evaluate(frame, "Price").result, tmp_path / "report.pdf"
    model = evaluation.model.with_accuracy(evaluation.accuracy)
    with path.open("wb") as file:
        write_report(model, file, evaluation=evaluation)
    text = extract_pdf_text(path)
    for expected in evaluation.headline, "RMSE", "80% interval", "are row 18", "Residuals":
        assert expected in text
    assert "987,654" not in text


def test_comparison_shows_each_row_when_it_finishes(driver, files_directory, block_function):
    release_event = block_function(method_comparison, "evaluate_forest")
    driver.open_file(files_directory / "churn.csv")
    driver.press_keys("Ctrl+4")
    comparison = driver.page.method_comparison
    score_labels = {method: row.score_label for method, row in comparison.method_rows.items()}
    driver.wait_until(lambda: "±" in score_labels["recommended"].text())
    assert score_labels["cart"].text() == comparison.forest_score_label.text() == "…"
    driver.wait_until(driver.window.status_bar.cancel_button.isVisible)
    driver.click_button("Cancel")
    release_event.set()
    driver.click_button("Compare them")
    driver.wait_until_idle()
    assert all("±" in x.text() for x in (*score_labels.values(), comparison.forest_score_label))
    assert [bar.name for bar in driver.page.importance_panel.chart.bars] == [
        name for name, _ in comparison.forest.importances
    ]


def test_provisional_score_is_shown_but_not_stored(driver, page, monkeypatch, block_function):
    monkeypatch.setattr(tree_controller, "PROVISIONAL_DELAY_SECONDS", 0)
    train_tree, fold_numbers = cross_validation.train_tree, count(1)
    release_event = block_function(cross_validation, "train_tree")
    train_after_release = cross_validation.train_tree
    monkeypatch.setattr(
        cross_validation,
        "train_tree",
        lambda *x: (train_tree if next(fold_numbers) <= 2 else train_after_release)(*x),
    )
    controller, toolbar = driver.document.tree, driver.window.workspace.toolbar
    driver.document.edit_settings("limit the depth", max_depth=2)
    driver.wait_until(lambda: page.headline_label.text().endswith("(2 of 3 folds)"))
    assert toolbar.accuracy_label.text().startswith("Provisional: right")
    assert controller.model.accuracy is controller.evaluation is None

    driver.document.edit_settings("limit the depth", max_depth=1)
    assert (controller.provisional_headline, controller.is_stale) == ("", True)
    release_event.set()
    driver.wait_until_idle()
    assert controller.evaluation.model.leaf_count == 2
    assert page.headline_label.text() == controller.model.accuracy.headline


def test_confusion_matrix_lists_rows_of_clicked_cell(driver, qtbot, page):
    panel, view = page.confusion_panel, page.confusion_panel.matrix_view
    cell_index = panel.matrix_model.index(1, 0)
    qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=view.visualRect(cell_index).center())
    target_column = driver.document.project.table.column("Churn")
    labels = [target_column.get_cell_text(i) for i in panel.rows_view.rows_model.row_indices]
    assert labels == ["Yes"] * int(cell_index.data())


def test_size_chart_sets_leaf_count_on_click(driver, qtbot, page):
    chart, controller = page.size_selector.chart, driver.document.tree
    automatic_leaf_count = controller.model.leaf_count
    qtbot.mouseClick(chart, Qt.LeftButton, pos=chart.map_to_widget(4, 0.75).toPoint())
    driver.wait_until_idle()
    assert controller.model.leaf_count == chart.plot.marker_x == 4
    driver.click_button("Let the method pick the size")
    driver.wait_until_idle()
    assert controller.model.leaf_count == automatic_leaf_count


def test_use_button_trains_tree_with_compared_results(driver, qtbot, page):
    row, controller = page.method_comparison.method_rows["cart"], driver.document.tree
    score_text, leaf_count = row.score_label.text(), int(row.leaf_count_label.text())
    qtbot.mouseClick(row.use_button, Qt.LeftButton)
    driver.wait_until_idle()
    assert controller.model.leaf_count == leaf_count
    assert score_text.startswith(f"{controller.evaluation.accuracy.accuracy:.1%}")


def test_page_reports_cost_with_unequal_class_costs(driver, page):
    driver.document.edit_settings("set costs", costs={"Yes": 5})
    driver.wait_until_idle()
    cost_text = f"{driver.document.tree.evaluation.accuracy.cost.mean * 100:.0f}"
    comparison = page.method_comparison
    assert page.headline_label.text().startswith(f"Mistakes cost {cost_text} per 100 new rows")
    assert comparison.score_heading.text() == "Cost per 100 new rows"
    assert comparison.method_rows["recommended"].score_label.text().startswith(f"{cost_text} ±")
    assert page.size_selector.chart.plot.series[0].y[0] == pytest.approx(0.66, abs=0.01)


def test_test_set_excludes_training_rows_and_requires_target(
    driver, files_directory, page, tmp_path
):
    header, *lines = (files_directory / "churn.csv").read_bytes().splitlines(keepends=True)
    test_path = tmp_path / "test.csv"
    test_path.write_bytes(b"".join([header, *lines[:100]]))
    document, table = driver.document, driver.document.project.table

    def delete_first_rows(row_count):
        columns = tuple(column.replace(codes=column.codes[row_count:]) for column in table.columns)
        document.edit_table("delete rows", replace(table, columns=columns))
        driver.wait_until_idle()

    delete_first_rows(60)
    driver.handle_dialogs(driver.create_path_handler(test_path))
    driver.click_button("Test on a separate file…")
    driver.wait_until_idle()
    assert "60 rows of a separate table" in page.uncertainty_label.text()
    assert any("40 rows also found" in label.text() for label in page.findChildren(QLabel))
    delete_first_rows(80)
    assert "80 rows of a separate table" in page.uncertainty_label.text()

    messages = []
    driver.handle_dialogs(
        driver.create_path_handler(files_directory / "churn_new_cases.csv"),
        driver.create_button_handler("OK", messages),
    )
    driver.click_button("Test on a separate file…")
    driver.wait_until(lambda: messages)
    driver.wait_until_idle()
    assert "no column “Churn”" in messages[0]
    assert "cross-validation" in page.uncertainty_label.text()
