import shutil

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from id3desk import read_table

HEIGHTS = ["12.5", "30", "28.25", "14", "9.5", "21"]


def test_paste_extends_table_when_block_exceeds_bounds(table_driver, driver):
    table_driver.select_range(0, 0, 1, 1)
    driver.press_keys("Ctrl+X")
    assert QGuiApplication.clipboard().text() == "clay\tlow\r\nsand\thigh\r\n"
    assert table_driver.get_column_texts("Soil")[:2] == ["", ""]
    table_driver.click_cell(5, 3)
    driver.press_keys("Ctrl+V")
    assert table_driver.get_column_texts("Grew")[5:] == ["clay", "sand"]
    assert table_driver.get_column_texts("Column 5")[4:] == ["", "low", "high"]


def test_paste_uses_header_row_for_new_table(editor_driver, driver, files_directory):
    QGuiApplication.clipboard().setText("Sky\tWind\tSail\r\nclear\t1,5\tyes\r\ngrey\t20\tno\r\n")
    editor_driver.create_table()
    driver.press_keys("Ctrl+V")
    assert editor_driver.table.frame["Wind"].tolist() == [1.5, 20]
    assert editor_driver.table.names == ["Sky", "Wind", "Sail"]


def test_fill_down_and_clear_modify_selected_cells(table_driver, driver):
    table_driver.select_range(1, 2, 3, 2)
    driver.press_keys("Ctrl+D")
    assert table_driver.get_column_texts("Height")[:5] == [
        HEIGHTS[0],
        *[HEIGHTS[1]] * 3,
        HEIGHTS[4],
    ]
    driver.press_keys("Ctrl+A")
    driver.press_keys("Del")
    assert table_driver.get_column_texts("Grew") == [""] * 6


def test_insert_and_delete_update_rows_and_columns(table_driver, driver):
    table_driver.select_range(1, 0, 2, 0)
    driver.trigger_menu_action("Insert rows above")
    assert table_driver.get_column_texts("Height") == [HEIGHTS[0], "", "", *HEIGHTS[1:]]
    table_driver.select_range(0, 0, 2, 0)
    driver.trigger_menu_action("Delete rows")
    assert table_driver.get_column_texts("Height") == HEIGHTS[1:]
    driver.trigger_menu_action("Insert column to the right")
    table_driver.type_text("Plot\n")
    table_driver.click_header(2)
    driver.trigger_menu_action("Delete columns")
    assert table_driver.table.names == ["Soil", "Plot", "Height", "Grew"]


def test_edits_target_correct_rows_when_sorted_and_filtered(table_driver, driver):
    initial_table = table_driver.table
    table_driver.click_header(2)
    driver.trigger_menu_action("Sort falling")
    assert table_driver.get_column_texts("Height") == sorted(HEIGHTS, key=float, reverse=True)
    driver.press_keys("Ctrl+Shift+L")
    table_driver.type_text("< 13\n")
    assert table_driver.get_visible_texts(2) == ["12.5", "9.5"]
    table_driver.click_cell(1, 2)
    table_driver.type_text("50\n")
    assert table_driver.get_visible_texts(2) == ["12.5", "50"]
    table_driver.click_cell(0, 0)
    driver.trigger_menu_action("Delete rows")
    assert table_driver.get_column_texts("Height") == ["30", "28.25", "21", "14", "50"]
    for _ in range(3):
        driver.press_keys("Ctrl+Z")
    assert table_driver.table is initial_table
    assert table_driver.get_visible_texts(2) == ["12.5", "9.5"]
    driver.click_button("Show all")
    assert table_driver.get_visible_texts(2) == HEIGHTS


def test_delete_rows_is_disabled_for_column_selection(table_driver, driver):
    table_driver.click_header(1)
    driver.press_keys("Ctrl+Shift+D")
    assert len(table_driver.table) == 6


def test_find_bar_selects_and_replaces_matches(table_driver, driver):
    driver.press_keys("Ctrl+F")
    table_driver.type_text("SAND\n")
    driver.wait_until_idle()
    assert table_driver.editor.current_cell == (1, 0)
    table_driver.type_text("\tgrit\n")
    assert table_driver.get_column_texts("Soil")[1::3] == ["grit", "sand"]
    driver.click_button("Replace all")
    assert table_driver.get_column_texts("Soil")[1::3] == ["grit", "grit"]
    driver.click_button("Next")
    driver.wait_until_idle()
    assert table_driver.page.find_bar.result_label.text() == "Not found."


def test_type_and_role_commands_preserve_values_of_selected_columns(table_driver, driver):
    table_driver.click_header(0)
    table_driver.click_header(2, Qt.ControlModifier)
    driver.trigger_menu_action("Kind: Date")
    assert list(table_driver.table.kinds.values()) == ["date", "category", "date", "category"]
    driver.trigger_menu_action("Kind: follow")
    assert table_driver.table.frame["Height"].tolist() == list(map(float, HEIGHTS))
    driver.trigger_menu_action("Left out")
    assert [column.is_included for column in table_driver.table.columns] == [
        False,
        True,
        False,
        True,
    ]
    table_driver.click_header(1)
    driver.trigger_menu_action("Target")
    assert driver.document.project.target_name == "Water"


def test_values_dialog_merges_selected_values(table_driver, driver):
    def merge_values(dialog):
        for row_index in 0, 2:
            position = dialog.value_table.visualItemRect(
                dialog.value_table.item(row_index, 0)
            ).center()
            modifiers = Qt.ControlModifier if row_index else Qt.NoModifier
            driver.qtbot.mouseClick(
                dialog.value_table.viewport(), Qt.LeftButton, modifiers, position
            )
        driver.click_button("Merge the selected values", dialog)
        driver.click_button("OK", dialog)

    table_driver.click_header(0)
    driver.handle_dialogs(merge_values)
    driver.trigger_menu_action("Merge or rename")
    assert set(table_driver.get_column_texts("Soil")) == {"clay", "loam"}


def test_impute_missing_uses_median_for_numeric_column(table_driver, driver):
    table_driver.click_cell(0, 2)
    driver.press_keys("Del")
    driver.trigger_menu_action("Fill blanks")
    assert table_driver.get_column_texts("Height")[0] == "21"


def test_bin_column_replaces_numeric_target_in_one_undo_step(
    editor_driver, driver, files_directory
):
    def enter_bin_edges(dialog):
        driver.wait_until(lambda: dialog.bin_edges)
        dialog.edges_edit.selectAll()
        driver.qtbot.keyClicks(dialog.edges_edit, "30,5; 60")
        driver.click_button("Group and predict", dialog)

    initial_table = editor_driver.open_file(files_directory / "churn.csv").table
    driver.document.edit_project("method", driver.document.project.with_settings(method="cart"))
    editor_driver.click_header(3)
    driver.trigger_menu_action("Target")
    assert driver.document.project.target_name == "MonthlyFee"
    driver.handle_dialogs(enter_bin_edges)
    driver.trigger_menu_action("Group into ranges")
    assert set(editor_driver.get_column_texts("MonthlyFee (ranges)")) - {""} == {
        "under 30.5",
        "30.5 to under 60",
        "60 or more",
    }
    assert driver.document.project.target_name == "MonthlyFee (ranges)"
    assert not editor_driver.table.column("MonthlyFee").is_included
    driver.press_keys("Ctrl+Z")
    assert (editor_driver.table, driver.document.project.target_name) == (
        initial_table,
        "MonthlyFee",
    )


def test_check_panel_selects_and_fixes_typo(editor_driver, driver, files_directory):
    panel = editor_driver.open_file(files_directory / "churn.csv").page.check_panel
    assert "“Montly” may be a typo" in [issue.title for issue in panel.issues]
    driver.click_button("Show", panel)
    assert (
        editor_driver.editor.table_model.get_cell_text(*editor_driver.editor.current_cell)
        == "Montly"
    )
    driver.click_button("Change to “Monthly”")
    assert "Montly" not in editor_driver.get_column_texts("Contract")
    driver.press_keys("Ctrl+Z")
    assert "Montly" in editor_driver.get_column_texts("Contract")


def test_save_table_leaves_source_file_unchanged(editor_driver, driver, files_directory, tmp_path):
    source_path = shutil.copy(files_directory / "plain.csv", tmp_path / "plain.csv")
    editor_driver.open_file(source_path).click_cell(0, 0)
    editor_driver.type_text("=1+1")
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "new.xlsx"))
    driver.trigger_menu_action("Save table as")
    driver.wait_until_idle()
    assert read_table(tmp_path / "new.xlsx").columns[0].get_cell_text(0) == "=1+1"
    assert source_path.read_bytes() == (files_directory / "plain.csv").read_bytes()


def test_replace_changes_whole_cells_by_default(editor_driver, driver, tmp_path):
    (path := tmp_path / "codes.csv").write_text("Dose,Class\n-99,a\n-99.0,b\n-995,a\n4,b\n")
    editor_driver.open_file(path)
    driver.press_keys("Ctrl+F")
    editor_driver.type_text("-99")
    driver.click_button("Replace all")
    assert editor_driver.get_column_texts("Dose") == ["", "-99.0", "-995", "4"]
    driver.qtbot.keyClick(editor_driver.page.find_bar.partial_replace_box, Qt.Key_Space)
    driver.click_button("Replace all")
    assert editor_driver.get_column_texts("Dose") == ["", ".0", "5", "4"]
