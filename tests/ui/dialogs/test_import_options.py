from dataclasses import replace

import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox

from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.ui.dialogs.import_options import ask_read_options


def wait_for_preview(driver, dialog):
    driver.wait_until(lambda: dialog.task_runner.is_idle)
    return dialog.preview.rows_model.table


def test_preview_updates_when_option_changes(driver, tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("Day;Cost;Ok\n03/04/2024;1,200;y\n05/06/2024;2,500;n\n")

    def change_options(dialog):
        assert [column.get_cell_text(0) for column in wait_for_preview(driver, dialog).columns] == [
            "2024-04-03",
            "1.2",
            "y",
        ]
        driver.qtbot.keyClicks(dialog.option_boxes["decimal"], "P")
        driver.qtbot.keyClicks(dialog.option_boxes["day_first"], "M")
        assert [column.get_cell_text(0) for column in wait_for_preview(driver, dialog).columns] == [
            "2024-03-04",
            "1200",
            "y",
        ]
        driver.qtbot.keyClick(dialog.header_row_box, Qt.Key_Up)
        assert len(wait_for_preview(driver, dialog)) == 3
        driver.click_button("Open", dialog)

    driver.handle_dialogs(change_options)
    options = ask_read_options(driver.window, path, ReadOptions())
    assert options == ReadOptions(header_row=0, decimal=".", day_first=False)


def test_dialog_allows_another_sheet_after_read_error(driver, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Only", "column", "names"])
    other_sheet = workbook.create_sheet("Other")
    for cells in ["Sky"], ["clear"]:
        other_sheet.append(cells)
    workbook.save(tmp_path / "two.xlsx")

    def change_options(dialog):
        wait_for_preview(driver, dialog)
        assert "no rows" in dialog.error_label.text()
        assert not dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.Ok).isEnabled()
        driver.qtbot.keyClicks(dialog.option_boxes["sheet"], "O")
        assert len(wait_for_preview(driver, dialog)) == 1
        driver.click_button("Open", dialog)

    driver.handle_dialogs(change_options)
    options = ask_read_options(
        driver.window, tmp_path / "two.xlsx", ReadOptions(), "It has no rows."
    )
    assert options == replace(ReadOptions(), sheet="Other")


def test_ask_read_options_returns_none_on_cancel(driver, files_directory):
    driver.handle_dialogs(driver.create_button_handler("Cancel"))
    assert ask_read_options(driver.window, files_directory / "plain.csv", ReadOptions()) is None
