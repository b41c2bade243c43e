import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from id3desk.tree.nested_dict import build_nested_dict

INPUT_ROWS = [
    [f"D{day}", "Yes" if day % 2 else "No", str(day * 7 % 10), "AB"[day % 2]]
    for day in range(1, 13)
]


@pytest.mark.parametrize("row_terminator", ["\n", "\t"])
def test_editor_builds_table_from_keyboard_input(editor_driver, driver, row_terminator):
    editor_driver.create_table().type_text("Day\tPass\tHours\tGrade\n")
    editor_driver.type_text("".join("\t".join(row) + row_terminator for row in INPUT_ROWS))
    expected_types = {
        "Day": "identifier",
        "Pass": "category",
        "Hours": "number",
        "Grade": "category",
    }
    assert editor_driver.table.kinds == expected_types
    assert [editor_driver.get_column_texts(name) for name in expected_types] == list(
        map(list, zip(*INPUT_ROWS, strict=True))
    )
    assert build_nested_dict(driver.document.tree.model) == {"Pass": {"No": "A", "Yes": "B"}}


def test_editor_adds_no_column_for_trailing_tab_in_header(editor_driver):
    editor_driver.create_table().type_text("Sky\tSail\t\nclear\tyes\n")
    assert editor_driver.table.names == ["Sky", "Sail"]
    assert editor_driver.get_column_texts("Sky") == ["clear"]


def test_editor_stays_open_for_duplicate_column_name(editor_driver):
    editor_driver.create_table().type_text("Sky\tSky\t")
    assert "already called “Sky”" in editor_driver.page.error_banner.message_label.text()
    editor_driver.type_text(" now\n")
    assert editor_driver.table.names == ["Sky", "Sky now"]
    assert not editor_driver.page.error_banner.isVisible()


def test_undo_restores_overwritten_cell(table_driver, driver):
    initial_table = table_driver.table
    table_driver.click_cell(1, 2)
    table_driver.type_text("99\n")
    assert table_driver.table.frame["Height"][1] == 99
    assert table_driver.editor.current_cell == (2, 2)
    driver.press_keys("Ctrl+Z")
    assert table_driver.table is initial_table


def test_f2_keeps_text_and_escape_cancels_edit(table_driver, driver):
    table_driver.click_cell(0, 0)
    driver.press_keys("F2")
    table_driver.type_text("ey\n")
    table_driver.type_text("mud")
    driver.press_keys("Esc")
    assert table_driver.get_column_texts("Soil")[:2] == ["clayey", "sand"]


def test_cell_editor_suggests_values_without_autocompleting(table_driver):
    table_driver.click_cell(0, 0)
    table_driver.type_text("sa")
    assert table_driver.editor.cell_editor.suggestion_list.item(0).text() == "sand"
    table_driver.type_text("\nsan↓\n")
    assert table_driver.get_column_texts("Soil")[:2] == ["sa", "sand"]


def test_editor_extends_table_when_placeholder_is_edited(table_driver):
    table_driver.click_cell(6, 4)
    table_driver.type_text("late\n")
    assert table_driver.get_column_texts("Column 5") == [""] * 6 + ["late"]


def test_editor_commits_on_click_or_page_change(table_driver, driver):
    table_driver.click_cell(0, 0)
    table_driver.type_text("peat")
    table_driver.click_cell(1, 0)
    table_driver.type_text("chalk")
    driver.press_keys("Ctrl+2")
    assert table_driver.get_column_texts("Soil")[:2] == ["peat", "chalk"]


def test_editor_opens_on_input_method_event(table_driver):
    table_driver.click_cell(0, 0)
    input_method_event = QInputMethodEvent()
    input_method_event.setCommitString("é")
    QApplication.sendEvent(table_driver.editor, input_method_event)
    table_driver.type_text("\n")
    assert table_driver.get_column_texts("Soil")[0] == "é"


def test_keyboard_jumps_to_edges_and_leaves_editor(table_driver, driver):
    table_driver.click_cell(1, 1)
    driver.press_keys("Ctrl+Shift+Down")
    assert table_driver.editor.get_selected_row_indices().tolist() == [1, 2, 3, 4, 5]
    driver.press_keys("Ctrl+Right")
    assert table_driver.editor.current_cell == (5, 3)
    table_driver.qtbot.keyClick(table_driver.editor, Qt.Key_F6)
    assert not table_driver.editor.hasFocus()


def test_cell_editor_follows_cell_when_column_is_resized(table_driver):
    editor = table_driver.editor
    table_driver.click_cell(0, 1)
    table_driver.type_text("x")
    initial_x = editor.cell_editor.x()
    editor.setColumnWidth(0, editor.columnWidth(0) + 40)
    assert editor.cell_editor.x() == initial_x + 40
