"""Drives the Data page with simulated keyboard and mouse input."""

from PySide6.QtCore import Qt

from id3desk.project.loading import load_file
from id3desk.ui.state.page_id import PageId

KEY_BY_CHARACTER = {"\t": Qt.Key_Tab, "\n": Qt.Key_Return, "↓": Qt.Key_Down, "→": Qt.Key_Right}


class TableEditorDriver:
    def __init__(self, window_driver):
        self.window_driver = window_driver
        self.qtbot = window_driver.qtbot

    @property
    def page(self):
        return self.window_driver.page

    @property
    def editor(self):
        return self.page.editor

    @property
    def table(self):
        """The document's table, once all background tasks have finished."""
        self.window_driver.wait_until_idle()
        return self.window_driver.document.project.table

    def open_file(self, path):
        self.window_driver.window.show_document(load_file(path), PageId.DATA)
        self.window_driver.wait_until_idle()
        return self

    def create_table(self):
        self.window_driver.press_keys("Ctrl+N")
        self.window_driver.wait_until(
            lambda: self.window_driver.document and self.editor.active_edit
        )
        return self

    def type_text(self, text):
        """Type `text`; the characters in `KEY_BY_CHARACTER` stand for navigation keys."""
        window = self.window_driver.window
        for character in text:
            if character.isupper():  # a real keyboard sends Shift as a separate key event
                self.qtbot.keyClick(window.focusWidget(), Qt.Key_Shift)
            self.qtbot.keyClick(window.focusWidget(), KEY_BY_CHARACTER.get(character, character))

    def click_cell(self, view_row, column_index, modifiers=Qt.NoModifier):
        index = self.editor.table_model.index(view_row, column_index)
        position = self.editor.visualRect(index).center()
        self.qtbot.mouseClick(self.editor.viewport(), Qt.LeftButton, modifiers, position)

    def select_range(self, top, left, bottom, right):
        self.click_cell(top, left)
        self.click_cell(bottom, right, Qt.ShiftModifier)

    def click_header(self, column_index, modifiers=Qt.NoModifier):
        header = self.editor.column_header
        position = header.viewport().rect().center()
        position.setX(header.sectionViewportPosition(column_index) + 20)
        self.qtbot.mouseClick(header.viewport(), Qt.LeftButton, modifiers, position)

    def get_column_texts(self, column_name):
        column = self.table.column(column_name)
        return [column.get_cell_text(row_index) for row_index in range(len(column))]

    def get_visible_texts(self, column_index):
        """Return the column's texts for the rows that pass the filter."""
        self.window_driver.wait_until_idle()
        model = self.editor.table_model
        return [
            model.get_cell_text(view_row, column_index) for view_row in range(model.view_row_count)
        ]
