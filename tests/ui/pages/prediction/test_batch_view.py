from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import id3desk
from id3desk.prediction.inference import predict_labels


def get_displayed_column(batch_view, column=0):
    rows_model = batch_view.view.rows_model
    return [
        rows_model.index(row_index, column).data() for row_index in range(rows_model.rowCount())
    ]


def paste_cases(driver, text):
    QGuiApplication.clipboard().setText(text)
    driver.press_keys("Ctrl+Shift+V")
    driver.wait_until_idle()


def test_batch_view_predicts_and_saves_rows_in_input_order(
    driver, model_only_page, files_directory, tmp_path
):
    path = files_directory / "churn_new_cases.csv"
    cases = id3desk.read_table(path)
    driver.click_button("Many cases")
    driver.handle_dialogs(driver.create_path_handler(path))
    driver.click_button("Choose a file…")
    driver.wait_until_idle()
    expected = predict_labels(driver.document.tree.model, cases).tolist()
    assert get_displayed_column(model_only_page.batch_view) == expected
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "out.xlsx"))
    driver.click_button("Save results…")
    driver.wait_until_idle()
    saved_table = id3desk.read_table(tmp_path / "out.xlsx")
    assert saved_table.names == [*cases.names, "Prediction", "Probability", "Rule", "Note"]
    assert saved_table.frame["Prediction"].tolist() == expected
    assert saved_table.frame["CustomerID"].tolist() == cases.frame["CustomerID"].tolist()


def test_batch_view_reports_and_filters_flagged_rows(driver, tennis_page, qtbot):
    paste_cases(
        driver, "wind\tOUTLOOK\tHumidity\nWeak\tRain\tHigh\nWeak\tFog\tHigh\nStrong\train\tHigh\n"
    )
    batch_view = tennis_page.batch_view
    assert get_displayed_column(batch_view) == ["Yes", "Yes", "No"]
    assert "“Fog” in row 2" in batch_view.warning_label.text()
    qtbot.keyClick(batch_view.flagged_box, Qt.Key_Space)
    assert batch_view.view.rows_model.row_indices.tolist() == [1]


def test_batch_view_asks_for_mapping_when_column_is_missing(driver, tennis_page):
    def select_columns(dialog):
        assert "“Outlook”" in dialog.message_label.text()
        dialog.column_boxes["Outlook"].setCurrentIndex(0)
        driver.click_button("Classify", dialog)

    driver.handle_dialogs(select_columns)
    paste_cases(driver, "Sky\tHumidity\tWind\nSunny\tHigh\tWeak\nOvercast\tHigh\tWeak\n")
    assert get_displayed_column(tennis_page.batch_view) == ["No", "Yes"]


def test_batch_view_keeps_first_row_of_headerless_input(driver, tennis_page):
    def select_columns(dialog):
        for column_index, box in enumerate(dialog.column_boxes.values()):
            box.setCurrentIndex(column_index)
        driver.click_button("Classify", dialog)

    driver.handle_dialogs(
        lambda dialog: driver.click_button("The cases have no header", dialog), select_columns
    )
    paste_cases(driver, "Sunny\tHigh\tWeak\nOvercast\tNormal\tStrong\n")
    assert get_displayed_column(tennis_page.batch_view) == ["No", "Yes"]


def test_batch_view_updates_predictions_after_retraining(driver, tennis_page):
    paste_cases(driver, "Outlook\tHumidity\tWind\nSunny\tNormal\tWeak\nRain\tHigh\tStrong\n")
    assert get_displayed_column(tennis_page.batch_view) == ["Yes", "No"]
    driver.document.edit_settings("limit the depth", max_depth=1)
    driver.wait_until_idle()
    assert get_displayed_column(tennis_page.batch_view) == ["No", "Yes"]


def test_batch_view_offers_retry_after_cancellation(driver, tennis_page):
    task_runner = driver.document.task_runner

    def cancel_prediction():
        for task in task_runner.active_tasks:
            if task.title == "Classifying the cases":
                task_runner.tasks_changed.disconnect(cancel_prediction)
                task_runner.cancel_task(task)

    task_runner.tasks_changed.connect(cancel_prediction)
    paste_cases(driver, "Outlook\tHumidity\tWind\nSunny\tNormal\tWeak\nRain\tHigh\tStrong\n")
    assert tennis_page.batch_view.result is None
    driver.click_button("Classify it")
    driver.wait_until_idle()
    assert get_displayed_column(tennis_page.batch_view) == ["Yes", "No"]


def test_save_results_applies_row_filter(driver, tennis_page, qtbot, tmp_path):
    paste_cases(
        driver, "Wind\tOutlook\tHumidity\nWeak\tRain\tHigh\nWeak\tFog\tHigh\nStrong\tRain\tHigh\n"
    )
    qtbot.keyClick(tennis_page.batch_view.flagged_box, Qt.Key_Space)
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "out.csv"))
    driver.click_button("Save 1 row…")
    driver.wait_until_idle()
    assert id3desk.read_table(tmp_path / "out.csv").frame["Outlook"].tolist() == ["Fog"]


def test_batch_view_hides_results_when_retraining_is_canceled(driver, tennis_page):
    paste_cases(driver, "Outlook\tHumidity\tWind\nSunny\tNormal\tWeak\nRain\tHigh\tStrong\n")
    task_runner = driver.document.task_runner

    def cancel_training():
        for task in task_runner.active_tasks:
            if task.title == "Growing the tree":
                task_runner.tasks_changed.disconnect(cancel_training)
                task_runner.cancel_task(task)

    task_runner.tasks_changed.connect(cancel_training)
    driver.document.edit_settings("limit the depth", max_depth=1)
    assert not tennis_page.batch_view.save_button.isEnabled()
    driver.wait_until_idle()
    assert not tennis_page.batch_view.can_save
    assert not tennis_page.batch_view.isVisible()
    driver.click_button("Grow the tree", tennis_page)
    driver.wait_until_idle()
    assert get_displayed_column(tennis_page.batch_view) == ["No", "Yes"]
    assert tennis_page.batch_view.save_button.isEnabled()


def test_prediction_page_works_for_table_without_features(driver, tmp_path):
    (path := tmp_path / "answers.csv").write_text("Play\nYes\nYes\nNo\n")
    page = driver.open_file(path, "Classify")
    assert page.single_case_view.result_panel.prediction_label.text() == "Yes"
    paste_cases(driver, "Sky\tWind\nSunny\tWeak\n")
    assert get_displayed_column(page.batch_view) == ["Yes"]
