from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QPlainTextEdit


def get_header_text(table_driver, column_index):
    return table_driver.editor.table_model.headerData(
        column_index, Qt.Horizontal, Qt.AccessibleTextRole
    )


def test_order_dialog_sets_levels_and_missing_labels(table_driver, driver):
    def reorder_levels(dialog):
        assert dialog.get_labels(Qt.Checked) == ["clay", "loam", "sand"]
        driver.qtbot.keyClick(dialog.level_list, Qt.Key_Down, Qt.ControlModifier)
        assert dialog.get_labels(Qt.Checked) == ["loam", "clay", "sand"]
        driver.qtbot.keyClick(dialog.level_list, Qt.Key_Space)
        driver.click_button("Reverse", dialog)
        assert dialog.get_labels(Qt.Checked) == ["sand", "loam"]
        dialog.level_list.model().moveRow(QModelIndex(), 2, QModelIndex(), 0)  # as a drop does
        driver.click_button("OK", dialog)

    initial_table = table_driver.table
    table_driver.click_header(0)
    driver.handle_dialogs(reorder_levels)
    driver.trigger_menu_action("Kind: Ordered category")
    column = table_driver.table.column("Soil")
    assert (column.levels, column.parse_options.missing_labels) == (("loam", "sand"), ("clay",))
    driver.wait_until(lambda: "Ordered category" in get_header_text(table_driver, 0))
    driver.press_keys("Ctrl+Z")
    assert table_driver.table is initial_table


def test_missing_values_dialog_declares_codes(table_driver, driver):
    def enter_codes(dialog):
        driver.qtbot.keyClicks(dialog.findChild(QPlainTextEdit), "30")
        driver.click_button("OK", dialog)

    table_driver.click_header(2)
    driver.handle_dialogs(enter_codes)
    driver.trigger_menu_action("Missing values")
    assert table_driver.get_column_texts("Height")[1] == "30"
    assert table_driver.table.frame["Height"].isna().tolist() == [False, True, *[False] * 4]


def test_weight_role_weights_model_until_column_is_input_again(table_driver, driver):
    table_driver.click_header(2)
    driver.trigger_menu_action("Weight")
    driver.wait_until(lambda: "Weight: " in get_header_text(table_driver, 2))
    driver.go_to_page("Tree")
    assert driver.document.tree.model.is_weighted
    driver.go_to_page("Data")
    table_driver.click_header(2)
    driver.trigger_menu_action("Input")
    column = table_driver.table.column("Height")
    assert (column.is_weight, column.is_included) == (False, True)
