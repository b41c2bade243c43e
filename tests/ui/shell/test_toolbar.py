from PySide6.QtCore import Qt


def test_combo_boxes_retrain_tree(driver, qtbot, get_sample_path):
    driver.open_file(get_sample_path("Play tennis"))
    toolbar = driver.window.workspace.toolbar
    qtbot.keyClick(toolbar.target_combo, Qt.Key_Up)
    qtbot.keyClick(toolbar.method_combo, Qt.Key_Down)
    driver.wait_until_idle()
    model = driver.document.tree.model
    assert (model.target_name, model.settings.method) == ("Wind", "c45")
    driver.click_button("Undo")
    driver.wait_until_idle()
    assert toolbar.method_combo.currentText() == "Textbook ID3"


def test_options_button_applies_max_depth_and_class_costs(driver, qtbot, files_directory):
    def enter_options(dialog):
        dialog.max_depth_box.selectAll()
        qtbot.keyClicks(dialog.max_depth_box, "2")
        driver.click_button("Balance rare classes", dialog)
        driver.click_button("OK", dialog)

    driver.open_file(files_directory / "churn.csv")
    driver.handle_dialogs(enter_options)
    driver.click_button("Options…")
    driver.wait_until_idle()
    model = driver.document.tree.model
    assert model.tree.depths.max() == 2
    assert model.settings.costs == {"Yes": 1.91}


def test_target_label_marks_inferred_target_until_selection(driver, qtbot, get_sample_path):
    driver.open_file(get_sample_path("Play tennis"))
    toolbar = driver.window.workspace.toolbar
    assert toolbar.target_label.text().strip() == "Predict (guessed)"
    qtbot.keyClick(toolbar.target_combo, Qt.Key_Up)
    assert toolbar.target_label.text().strip() == "Predict"


def test_export_menu_separates_format_groups(driver, get_sample_path):
    driver.open_file(get_sample_path("Fruit"))
    menu = driver.window.workspace.toolbar.export_button.menu()
    menu.aboutToShow.emit()
    entries = ["|" if action.isSeparator() else action.command.id for action in menu.actions()]
    expected = ".html .xlsx .pdf | .txt .sql .py .dot .pmml .dict.json | .json |"
    assert " ".join(entry.removeprefix("export") for entry in entries).startswith(expected)
