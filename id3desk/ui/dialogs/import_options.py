"""A dialog for overriding the detected `ReadOptions` of a file, with a live preview."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.common.storage import PathLike
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.io.raw.read_options import NO_HEADER, ReadOptions
from id3desk.table.io.readers.delimited import DELIMITER_NAMES
from id3desk.table.io.reading import ReadResult, list_sheet_names, read_file
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.tasks.runner import TaskKey, TaskRunner
from id3desk.ui.widgets.basic import create_hbox, create_label, create_vbox
from id3desk.ui.widgets.column_labels import COLUMN_TYPE_TITLES
from id3desk.ui.widgets.rows_view import RowsView

MAX_PREVIEW_ROWS = 500
_MAX_PREVIEW_COLUMNS = 100
_MAX_DISPLAYED_NOTES = 4
_AUTOMATIC = "Automatic"
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "ascii": "Plain letters (ASCII)",
    "utf-16": "Unicode (UTF-16)",
    "windows-1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (old Mac)",
    "cp850": "Western European (DOS)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese, simplified (GB18030)",
    "big5": "Chinese, traditional (Big5)",
    "cp949": "Korean (Windows-949)",
}
_OPTION_CHOICES: dict[str, tuple[str, Mapping[Any, str]]] = {
    "sheet": ("Sheet or table", {}),
    "delimiter": (
        "Separator",
        {delimiter: name.capitalize() for delimiter, name in DELIMITER_NAMES.items()},
    ),
    "encoding": ("Encoding", _ENCODINGS),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Dates", {True: "Day first: 31/12/2024", False: "Month first: 12/31/2024"}),
}


class _HeaderRowSpinBox(QSpinBox):
    def __init__(self) -> None:
        super().__init__()
        self.setRange(NO_HEADER - 1, 9_999)
        self.setSpecialValueText(_AUTOMATIC)

    def textFromValue(self, value: int) -> str:
        return "0 (no names)" if value == NO_HEADER else str(value)

    def valueFromText(self, text: str) -> int:
        return NO_HEADER if text == self.textFromValue(NO_HEADER) else super().valueFromText(text)


class ImportOptionsDialog(QDialog):
    def __init__(
        self, parent: QWidget | None, path: Path, options: ReadOptions, error_message: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"How to read “{path.name}”")
        self._path, self._initial_error, self._initial_options = path, error_message, options
        self.task_runner = TaskRunner(self)
        self.option_boxes = {option_name: QComboBox() for option_name in _OPTION_CHOICES}
        self.header_row_box = _HeaderRowSpinBox()
        self.header_row_box.setValue(-1 if options.header_row is None else options.header_row)
        self.merge_spellings_box = QCheckBox("Read Yes, yes and YES as one value")
        self.merge_spellings_box.setChecked(options.merge_spellings)
        self.drop_footer_box = QCheckBox("Leave out totals and footnotes")
        self.drop_footer_box.setChecked(not options.keep_footer)
        self._form = QFormLayout()
        for option_name, (title, choices) in _OPTION_CHOICES.items():
            box, initial_value = self.option_boxes[option_name], getattr(options, option_name)
            box.addItem(_AUTOMATIC, None)
            box.setMinimumContentsLength(22)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            for value, text in choices.items():
                box.addItem(text, value)
            if initial_value is not None:
                box.setCurrentIndex(
                    _find_or_add_item(
                        box, initial_value.lower() if option_name == "encoding" else initial_value
                    )
                )
            self._add_form_row(title, box)
            box.currentIndexChanged.connect(
                self._on_sheet_changed if option_name == "sheet" else self._start_preview
            )
            if option_name == "sheet":
                self._add_form_row("Names are in row", self.header_row_box)
        self._form.setRowVisible(self.option_boxes["sheet"], False)
        for check_box in self.merge_spellings_box, self.drop_footer_box:
            self._form.addRow(check_box)
            check_box.toggled.connect(self._start_preview)
        self.header_row_box.valueChanged.connect(self._start_preview)
        self.preview = RowsView("Preview")
        self.error_label = create_label(error_message, "warning", word_wrap=True)
        self.notes_label = create_label("", "muted", word_wrap=True)
        buttons = create_dialog_buttons(self, "Open")
        self._ok_button = buttons.button(QDialogButtonBox.StandardButton.Ok)
        heading = create_label("The top of the table, as it will be read", "heading")
        body_layout = create_hbox(
            self._form,
            create_vbox(self.error_label, heading, self.preview, self.notes_label),
            spacing=20,
        )
        body_layout.setStretch(1, 1)
        self.setLayout(create_vbox(body_layout, buttons, margins=16, spacing=12))
        self.resize(1020, 540)
        self._start_preview()

    def get_options(self) -> ReadOptions:
        selected_values = {
            option_name: box.currentData() for option_name, box in self.option_boxes.items()
        }
        return ReadOptions(
            header_row=None if self.header_row_box.value() < 0 else self.header_row_box.value(),
            merge_spellings=self.merge_spellings_box.isChecked(),
            keep_footer=not self.drop_footer_box.isChecked(),
            **selected_values,
        )

    def done(self, result: int) -> None:
        super().done(result)
        self.task_runner.shut_down()

    def _add_form_row(self, title: str, control: QWidget) -> None:
        control.setAccessibleName(title)
        self._form.addRow(title, control)

    def _on_sheet_changed(self) -> None:
        self.header_row_box.setValue(-1)  # the header row is specific to a sheet
        self._start_preview()

    def _start_preview(self) -> None:
        path, options = self._path, self.get_options()

        def read_preview(progress: ProgressCallback) -> tuple[ReadResult, str]:
            try:
                read_result = read_file(path, options, progress, MAX_PREVIEW_ROWS)
            except InputError as error:
                return ReadResult(Table(()), options, list_sheet_names(path)), str(error)
            return read_result._replace(table=_build_preview_table(read_result.table)), ""

        def show_error(error: InputError) -> None:
            self._show_preview((ReadResult(Table(()), options, []), str(error)))

        self.notes_label.setText("Reading…")
        self.task_runner.start_task(
            TaskKey.PREVIEW_IMPORT,
            "",
            read_preview,
            on_success=self._show_preview,
            on_error=show_error,
        )

    def _show_preview(self, preview_result: tuple[ReadResult, str]) -> None:
        (table, detected_options, sheet_names), error_message = preview_result
        self._ok_button.setEnabled(not error_message)
        # The initial error may be caused by a row beyond the preview.
        error_message = error_message or (
            self._initial_error if self.get_options() == self._initial_options else ""
        )
        self.error_label.setText(error_message)
        self.error_label.setVisible(bool(error_message))
        self.preview.set_rows(table)
        self.notes_label.setText("\n".join(table.notes[:_MAX_DISPLAYED_NOTES]))
        for name in sheet_names:
            _find_or_add_item(self.option_boxes["sheet"], name)
        for option_name, box in self.option_boxes.items():
            if option_name in ("sheet", "delimiter", "encoding"):
                self._form.setRowVisible(box, bool(sheet_names) == (option_name == "sheet"))
            if box.currentIndex() == 0:
                detected_value = getattr(detected_options, option_name)
                detected_title = _OPTION_CHOICES[option_name][1].get(
                    str(detected_value).lower() if option_name == "encoding" else detected_value,
                    detected_value,
                )
                box.setItemText(
                    0, f"{_AUTOMATIC}: {detected_title}" if detected_value else _AUTOMATIC
                )
        if self.header_row_box.value() < 0 and detected_options.header_row is not None:
            self.header_row_box.setSpecialValueText(
                f"{_AUTOMATIC}: {detected_options.header_row or 'no names'}"
            )


def ask_read_options(
    parent: QWidget | None, path: PathLike, options: ReadOptions, error_message: str = ""
) -> ReadOptions | None:
    """Return the selected options, or None if the user cancels.

    `error_message` is the error that reading with `options` raised, if any.
    """
    with manage_dialog(ImportOptionsDialog(parent, Path(path), options, error_message)) as dialog:
        return dialog.get_options() if dialog.exec() else None


def _find_or_add_item(box: QComboBox, value: object) -> int:
    """Return the index of the item whose data is `value`, appending the item if absent."""
    if box.findData(value) < 0:
        box.addItem(str(value), value)
    return box.findData(value)


def _build_preview_table(table: Table) -> Table:
    """Return the parsed values as text, with each column's type in its header."""
    preview_columns = (
        Column.from_cells(
            f"{column.name}\n{COLUMN_TYPE_TITLES[column.column_type]}",
            column.format_parsed_values(column.codes),
        )
        for column in table.columns[:_MAX_PREVIEW_COLUMNS]
    )
    return replace(table, columns=tuple(preview_columns))
