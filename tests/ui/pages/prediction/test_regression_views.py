import pytest
from PySide6.QtGui import QGuiApplication

import id3desk
from id3desk.project.project import Project
from id3desk.project.serialization import load_project, save_project
from id3desk.table.io.reading import read_text
from tests.support.flat_prices import FLATS_CSV


@pytest.fixture
def flats_page(driver, tmp_path):
    project = Project(read_text(FLATS_CSV), selected_target="Price")
    save_project(project, None, path := tmp_path / "flats.id3desk")
    return driver.open_file(path, "Classify")


def get_displayed_names(rows_view):
    return rows_view.rows_model.table.names


def test_result_panel_shows_value_and_interval(driver, flats_page, type_keys):
    type_keys("sm\ty")
    case_view = flats_page.single_case_view
    panel, row = case_view.result_panel, case_view.row_prediction
    lower, upper = row.model.format_interval(row.node_index).split(" to ")
    assert lower < panel.prediction_label.text() < upper
    assert panel.support_label.text().startswith(f"80% prediction interval {lower} to {upper}")
    assert panel.interval_chart.isVisible()
    assert not panel.class_chart.isVisible()
    assert "if Size is Large." in panel.counterfactual_section.body_label.text()


def test_case_list_stores_interval_and_adds_true_value(driver, flats_page, type_keys, tmp_path):
    type_keys("sm\ty\n")
    names = get_displayed_names(flats_page.single_case_view.case_list.view)
    assert names == ["Prediction", "80% low", "80% high", "Size", "Garden", "Note", "Rule"]

    def enter_invalid_then_valid_value(dialog):
        driver.type_text("soon")
        driver.press_keys("Return")
        assert dialog.isVisible()
        assert "not a number" in dialog.error_label.text()
        driver.type_text("$151,500")
        driver.press_keys("Return")
        assert not dialog.isVisible()

    driver.handle_dialogs(enter_invalid_then_valid_value)
    driver.click_button("Add to table…")
    driver.wait_until_idle()
    project = driver.document.project
    assert project.table.frame.iloc[-1].tolist() == ["Small", "Yes", 151_500]
    save_project(project, None, path := tmp_path / "saved.id3desk")
    assert load_project(path)[0].cases == project.cases


def test_batch_view_shows_intervals_without_class_filter(driver, flats_page):
    QGuiApplication.clipboard().setText("Size\tGarden\nSmall\tNo\nLarge\tYes\n")
    driver.press_keys("Ctrl+Shift+V")
    driver.wait_until_idle()
    batch_view = flats_page.batch_view
    assert get_displayed_names(batch_view.view)[:4] == ["Prediction", "80% low", "80% high", "Size"]
    assert batch_view.summary_label.text().startswith("Predicted “Price” for 2 rows: $")
    assert not batch_view.prediction_box.isVisible()


def test_result_panel_shows_weighted_shares_beside_row_counts(driver, type_keys, tmp_path):
    table = read_text("X,W,Y\n" + "a,1,no\n" * 3 + "a,9,yes\n" + "b,12,no\n")
    id3desk.train(table, "Y", "id3", weights="W").save(path := tmp_path / "weighted.json")
    panel = driver.open_file(path).single_case_view.result_panel
    type_keys("a")
    assert panel.prediction_label.text() == "yes"
    assert "4 rows (50% of the total weight)" in panel.support_label.text()
    assert panel.class_chart.accessibleDescription() == (
        "no: 3 of 4, 25% weighted; yes: 1 of 4, 75% weighted"
    )
    assert panel.warning_section.body_label.text() == "Rests on only 4 rows."
