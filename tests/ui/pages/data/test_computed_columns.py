from PySide6.QtCore import Qt

from id3desk.ui.dialogs.formula_editor import FormulaEditor


def get_marked_text(editor):
    return "".join(x.cursor.selectedText() for x in editor.input.extraSelections())


def test_dialog_completes_previews_adds_and_edits_column(table_driver, driver, qtbot):
    def add_column(dialog):
        editor = dialog.editor
        qtbot.keyClicks(dialog.name_edit, "Twice")
        qtbot.keyClicks(editor.input, "2 * [Soil]")
        driver.wait_until(lambda: get_marked_text(editor) == "[Soil]")
        assert "is text" in editor.error_label.text()
        assert not dialog.ok_button.isEnabled()
        editor.input.selectAll()
        qtbot.keyClicks(editor.input, "2 * [hei")
        qtbot.keyClick(editor.input.completer.popup(), Qt.Key_Return)
        assert editor.text == "2 * [Height]"
        driver.wait_until(lambda: editor.is_valid)
        assert editor.preview.rows_model.table.names == ["Result", "Height"]
        qtbot.keyClick(editor.input, Qt.Key_Return)

    def edit_formula(dialog):
        qtbot.keyClicks(dialog.editor.input, " + 1")
        driver.wait_until(dialog.ok_button.isEnabled)
        driver.click_button("Apply", dialog)

    heights = table_driver.table.frame["Height"]
    driver.handle_dialogs(add_column)
    driver.trigger_menu_action("Add computed column")
    driver.wait_until_idle()
    assert table_driver.table.frame["Twice"].equals(heights * 2)
    driver.handle_dialogs(edit_formula)
    driver.trigger_menu_action("Edit formula")
    driver.wait_until_idle()
    assert table_driver.table.frame["Twice"].equals(heights * 2 + 1)
    driver.press_keys("Ctrl+Z")
    assert table_driver.table.frame["Twice"].equals(heights * 2)
    assert driver.document.project.target_name == "Grew"


def test_condition_editor_counts_matches(table_driver, driver, qtbot):
    editor = FormulaEditor(table_driver.table, driver.document.task_runner, is_condition=True)
    qtbot.addWidget(editor)
    editor.set_text("[Height]")
    driver.wait_until(lambda: "A condition is needed" in editor.error_label.text())
    editor.set_text("[Height] > 0")
    driver.wait_until(lambda: editor.is_valid)
    assert editor.summary_label.text() == "6 of 6 rows match."


def test_form_asks_for_sources_of_computed_column(driver, tmp_path):
    rows = "".join(f"{a},{b},{'yes' if a > b else 'no'}\n" for a in range(9) for b in range(9))
    (path := tmp_path / "pairs.csv").write_text("a,b,Class\n" + rows)
    driver.open_file(path)
    table = driver.document.project.table.add_computed_column("Gap", "[a] - [b]")
    driver.document.edit_table("add computed column", table)
    driver.wait_until_idle()
    case_view = driver.go_to_page("Classify").single_case_view
    assert list(case_view.form.fields) == ["a", "b"]
    for name, text in ("a", "7"), ("b", "2.5"):
        driver.qtbot.keyClicks(case_view.form.fields[name].editor, text)
    assert case_view.row_prediction.prediction == "yes"
    assert case_view.row_prediction.path_steps[0].endswith("(computed as 4.5)")
    driver.qtbot.keyClick(case_view.form.fields["b"].editor, Qt.Key_Return)
    assert driver.document.cases[0].values == {"a": "7", "b": "2.5", "Gap": "4.5"}
