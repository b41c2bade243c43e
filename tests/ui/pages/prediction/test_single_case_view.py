import numpy as np
import pandas as pd
from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QApplication, QCalendarWidget, QComboBox

import id3desk
from id3desk.prediction.inference import predict_labels
from id3desk.project.serialization import load_project
from tests.support import export_cases


def get_visible_field_names(form):
    return [name for name, field in form.fields.items() if field.isVisible()]


def test_result_panel_updates_while_typing(driver, tennis_page, type_keys):
    case_view, panel = tennis_page.single_case_view, tennis_page.single_case_view.result_panel
    assert get_visible_field_names(case_view.form) == ["Outlook", "Humidity", "Wind"]
    assert panel.prediction_label.text() == ""
    type_keys("su")
    assert "Still to answer: Humidity" in panel.provisional_label.text()
    type_keys("\thi")
    assert panel.prediction_label.text() == "No"
    assert not panel.provisional_label.isVisible()
    assert panel.support_label.text() == "Probability 89%, from 3 rows like this case:"
    assert panel.path_section.body_label.text() == "1. Outlook is Sunny\n2. Humidity is High"
    assert panel.warning_section.body_label.text() == "Rests on only 3 rows."
    assert panel.counterfactual_section.body_label.text() == "Yes, if Outlook is Overcast."
    assert case_view.similar_rows_view.rows_model.row_indices.tolist() == [0, 1, 7]
    assert case_view.canvas.highlights.path_nodes == set(
        driver.document.tree.model.tree.get_path(case_view.row_prediction.node_index)
    )


def test_unknown_value_counts_as_input_and_adds_warning(driver, tennis_page, type_keys):
    type_keys("rain\t\t")
    driver.press_keys("Ctrl+K")
    assert not tennis_page.single_case_view.result_panel.provisional_label.isVisible()
    assert (
        "Wind is blank"
        in tennis_page.single_case_view.result_panel.warning_section.body_label.text()
    )
    driver.press_keys("Shift+Tab")
    type_keys("st")
    assert tennis_page.single_case_view.row_prediction.prediction == "No"
    assert not tennis_page.single_case_view.form.fields["Wind"].unknown_button.isChecked()


def test_unseen_category_gives_prediction_and_warning(tennis_page, type_keys):
    type_keys("<b>Fog")
    assert tennis_page.single_case_view.result_panel.prediction_label.text() == "Yes"
    assert (
        "never seen" in tennis_page.single_case_view.result_panel.warning_section.body_label.text()
    )


def test_enter_warns_once_for_suspect_or_unanswered_field(driver, tennis_page, type_keys):
    form = tennis_page.single_case_view.form
    type_keys("Snuny\n")
    assert "Did you mean “Sunny”?" in form.fields["Outlook"].feedback_label.text()
    type_keys("rain\n")
    assert form.fields["Wind"].control.hasFocus()
    assert not driver.document.cases
    type_keys("\n")
    assert driver.document.cases[0].values == {"Outlook": "Rain", "Humidity": "", "Wind": ""}
    driver.press_keys("Ctrl+G")
    type_keys("Fog\n")
    assert get_visible_field_names(form) == ["Outlook"]


def test_case_list_corrects_in_place_and_deletes_case(driver, tennis_page, type_keys):
    type_keys("o\nr\t\tst\n")
    view = tennis_page.single_case_view.case_list.view
    view.setFocus()
    view.selectRow(0)
    type_keys("\ns\thi\n")
    assert [case.values["Outlook"] for case in driver.document.cases] == ["Sunny", "Rain"]
    view.setFocus()
    driver.press_keys("Del")
    assert [case.values["Outlook"] for case in driver.document.cases] == ["Rain"]


def test_guided_mode_shows_only_features_on_decision_path(driver, tennis_page, type_keys):
    form = tennis_page.single_case_view.form
    driver.press_keys("Ctrl+G")
    assert get_visible_field_names(form) == ["Outlook"]
    type_keys("r")
    assert get_visible_field_names(form) == ["Outlook"]
    type_keys("\n")
    assert get_visible_field_names(form) == ["Wind"]
    driver.click_button("Back")
    type_keys("s\n")
    assert get_visible_field_names(form) == ["Humidity"]
    type_keys("n\n")
    assert get_visible_field_names(form) == []
    type_keys("\n")
    (case,) = driver.document.project.cases
    assert case.values == {"Outlook": "Sunny", "Humidity": "Normal", "Wind": ""}
    assert (case.prediction, get_visible_field_names(form)) == ("Yes", ["Outlook"])


def test_guided_mode_advances_on_mouse_selection(driver, tennis_page, qtbot):
    form = tennis_page.single_case_view.form
    driver.press_keys("Ctrl+G")
    combo_box = form.fields["Outlook"].control
    combo_box.showPopup()
    # Qt ignores a click that immediately follows opening the popup.
    qtbot.wait(QApplication.doubleClickInterval() + 50)
    position = (
        combo_box.view()
        .visualRect(combo_box.model().index(combo_box.findText("Sunny"), 0))
        .center()
    )
    qtbot.mouseClick(combo_box.view().viewport(), Qt.LeftButton, pos=position)
    driver.wait_until_idle()
    assert (form.texts, get_visible_field_names(form)) == ({"Outlook": "Sunny"}, ["Humidity"])
    driver.click_button("I don’t know")
    assert (form.texts, get_visible_field_names(form)) == ({"Outlook": "Sunny", "Humidity": ""}, [])


def test_cases_are_saved_in_project_and_can_be_added_to_table(
    driver, tennis_page, type_keys, tmp_path
):
    type_keys("\no\nr\t\tst\n")
    assert [case.prediction for case in driver.document.project.cases] == ["Yes", "No"]
    driver.trigger_menu_action(
        "Yes", tennis_page.single_case_view.case_list.add_to_table_button.menu()
    )
    driver.wait_until_idle()
    table = driver.document.project.table
    assert [column.get_cell_text(14) for column in table.columns] == [
        "Rain",
        "",
        "",
        "Strong",
        "Yes",
    ]
    assert not tennis_page.single_case_view.case_list.add_to_table_button.isEnabled()
    driver.document.undo_stack.undo()
    driver.wait_until_idle()
    assert len(driver.document.project.table) == 14
    driver.click_button("Remove")
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "kept"))
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    project, _ = load_project(driver.document.path)
    assert [case.values["Outlook"] for case in project.cases] == ["Overcast"]


def test_form_accepts_keyboard_only_input_without_project(
    driver, model_only_page, type_keys, files_directory, tmp_path
):
    table, names = (
        id3desk.read_table(files_directory / "churn_new_cases.csv"),
        list(model_only_page.single_case_view.form.fields),
    )
    for row_index in range(20):
        type_keys(
            "\t".join(
                table.column(name).get_cell_text(row_index).partition("ü")[0] for name in names
            )
            + "\n"
        )
        while len(driver.document.cases) == row_index:  # Enter warns once for each empty field
            type_keys("\n")
    assert driver.window.isWindowModified()
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "list.csv"))
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    saved = id3desk.read_table(tmp_path / "list.csv").frame
    assert (
        saved["Prediction"].tolist() == predict_labels(driver.document.tree.model, table).tolist()
    )
    assert saved["MonthlyFee"].tolist() == table.frame["MonthlyFee"].tolist()
    assert not driver.window.isWindowModified()


def test_quit_prompts_to_save_cases_without_project(driver, model_only_page, type_keys, tmp_path):
    type_keys("An")
    while not driver.document.cases:
        type_keys("\n")
    driver.handle_dialogs(driver.create_button_handler("Cancel"))
    driver.press_keys("Ctrl+Q")
    assert driver.window.isVisible()
    driver.handle_dialogs(
        driver.create_button_handler("Save"), driver.create_path_handler(tmp_path / "list.xlsx")
    )
    driver.press_keys("Ctrl+Q")
    driver.wait_until(lambda: not driver.window.isVisible())
    assert len(id3desk.read_table(tmp_path / "list.xlsx")) == 1


def test_form_keeps_input_after_retraining(driver, tennis_page, type_keys):
    type_keys("su\thi")
    driver.document.edit_settings("limit the depth", max_depth=1)
    driver.wait_until_idle()
    assert tennis_page.single_case_view.form.texts == {"Outlook": "Sunny"}
    assert "5 rows" in tennis_page.single_case_view.result_panel.support_label.text()


def test_form_distinguishes_categories_that_differ_by_case(driver, files_directory, type_keys):
    page = driver.open_file(files_directory / "genotypes.csv", "Classify")
    type_keys("aa\n")
    type_keys("Aa\n")
    assert [case.values["Genotype"] for case in page.single_case_view.case_list.cases] == [
        "aa",
        "Aa",
    ]


def test_date_field_accepts_typed_and_calendar_input(driver, type_keys, tmp_path):
    rows = "".join(
        f"25/{month:02}/2024,{'early' if month < 6 else 'late'}\n" for month in range(1, 13)
    )
    (path := tmp_path / "days.csv").write_text("Day,Class\n" + rows)
    case_view = driver.open_file(path, "Classify").single_case_view
    field = case_view.form.fields["Day"]
    assert not isinstance(field.control, QComboBox)
    type_keys("02/11/2024")
    assert (field.feedback_label.text(), case_view.row_prediction.prediction) == (
        "Read as 2024-11-02.",
        "late",
    )
    field.calendar_menu.aboutToShow.emit()
    field.findChild(QCalendarWidget).clicked.emit(QDate(2024, 2, 11))
    assert (field.text, case_view.row_prediction.prediction) == ("2024-02-11", "early")


def test_result_panel_shows_prediction_for_single_leaf_tree(driver, tennis_page):
    driver.document.edit_settings("limit the depth", max_depth=0)
    driver.wait_until_idle()
    assert tennis_page.single_case_view.result_panel.prediction_label.text() == "Yes"
    assert (
        "Nothing"
        in tennis_page.single_case_view.result_panel.counterfactual_section.body_label.text()
    )


def test_completer_prefers_exact_match_to_longer_category(driver, type_keys, tmp_path):
    (path := tmp_path / "lines.csv").write_text("Line,Class\n" + "No phone,a\nno,b\nyes,a\n" * 3)
    page = driver.open_file(path, "Classify")
    type_keys("No\nno p\n")
    assert [case.values["Line"] for case in page.single_case_view.case_list.cases] == [
        "no",
        "No phone",
    ]


def test_category_items_map_to_model_category_codes(driver, tmp_path):
    model = export_cases.build_export_case("special_characters").model
    model.save(tmp_path / "special_characters.json")
    case_view = driver.open_file(tmp_path / "special_characters.json").single_case_view
    for category_code in range(len(model.features[0].categories)):
        driver.press_keys("Down")
        assert case_view.row_prediction.feature_values[0] == category_code


def test_form_creates_all_fields_in_tab_order_for_many_features(driver, type_keys, tmp_path):
    frame = pd.DataFrame(np.eye(41, 40)).rename(columns="Test {}".format)
    id3desk.train(frame.assign(Class=["ill"] * 40 + ["well"]), "Class", "id3").save(
        tmp_path / "t.json"
    )
    case_view = driver.open_file(tmp_path / "t.json").single_case_view
    driver.wait_until(lambda: len(case_view.form.fields) == 40)
    type_keys("0\t" * 40)
    assert (case_view.row_prediction.prediction, case_view.row_prediction.unanswered_features) == (
        "well",
        (),
    )
    assert QApplication.focusWidget() is case_view.form.next_button
