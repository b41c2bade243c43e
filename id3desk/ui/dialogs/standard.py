"""Message boxes, file dialogs and helpers shared by all dialogs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from id3desk.ui.state.dialog_tracker import dialog_tracker
from id3desk.ui.widgets.basic import create_vbox, set_accessible_name

APP_NAME = "ID3 Desk"
type FileTypes = Mapping[str, Sequence[str]]  # {"Excel workbook": [".xlsx"]}


@contextmanager
def manage_dialog[Dialog: QDialog](dialog: Dialog) -> Iterator[Dialog]:
    """Track `dialog` as open, and delete it on exit. Wrap every `exec()` call in this.

    Without the deletion, the dialog would live as long as its parent.
    """
    with dialog_tracker.track_dialog():
        try:
            yield dialog
        finally:
            dialog.deleteLater()


def create_dialog_buttons(dialog: QDialog, accept_title: str = "OK") -> QDialogButtonBox:
    """Return OK and Cancel buttons connected to `dialog`."""
    standard_button = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard_button.Ok | standard_button.Cancel, dialog)
    buttons.button(standard_button.Ok).setText(accept_title)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def ask_choice[Choice](
    parent: QWidget | None, text: str, titles: Mapping[Choice, str], *, details: str = ""
) -> Choice:
    """Show one button per item of `titles`, and return the key of the clicked button.

    The first button is the default; Escape selects the last.
    """
    with manage_dialog(QMessageBox(parent)) as message_box:
        message_box.setWindowTitle(APP_NAME)
        message_box.setTextFormat(Qt.TextFormat.PlainText)
        message_box.setText(text)
        message_box.setDetailedText(details)
        role = QMessageBox.ButtonRole.AcceptRole
        buttons = [message_box.addButton(title, role) for title in titles.values()]
        message_box.setDefaultButton(buttons[0])
        message_box.setEscapeButton(buttons[-1])
        message_box.exec()
        clicked_button = message_box.clickedButton()
        choices = list(titles)
        pairs = zip(choices, buttons, strict=True)
        return next((choice for choice, button in pairs if button is clicked_button), choices[-1])


def confirm_action(
    parent: QWidget | None, text: str, accept_title: str, reject_title: str = "Cancel"
) -> bool:
    return ask_choice(parent, text, {True: accept_title, False: reject_title})


def confirm_overwrite(parent: QWidget, path: Path) -> bool:
    return confirm_action(parent, f"“{path.name}” already exists. Replace it?", "Replace")


def show_message(parent: QWidget | None, text: str, *, details: str = "") -> None:
    ask_choice(parent, text, {None: "OK"}, details=details)


def show_long_message(parent: QWidget, title: str, text: str) -> None:
    with manage_dialog(QDialog(parent)) as dialog:
        dialog.setWindowTitle(title)
        text_view = set_accessible_name(
            QPlainTextEdit(text, readOnly=True, tabChangesFocus=True), title
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok, dialog)
        buttons.accepted.connect(dialog.accept)
        dialog.setLayout(create_vbox(text_view, buttons, margins=12))
        dialog.resize(620, 420)
        dialog.exec()


def ask_open_path(parent: QWidget, title: str, file_types: FileTypes) -> Path | None:
    """Return the selected path, or None if the user cancels."""
    name_filters = ";;".join([*_build_name_filters(file_types), "All files (*)"])
    with dialog_tracker.track_dialog():
        return _remember_directory(
            QFileDialog.getOpenFileName(parent, title, str(_get_last_directory()), name_filters)[0]
        )


def ask_save_path(parent: QWidget, title: str, stem: str, file_types: FileTypes) -> Path | None:
    """Return a path with one of the extensions in `file_types`, or None if the user cancels.

    Overwriting an existing file is always confirmed, also when the extension is appended here.
    """
    name_filters = _build_name_filters(file_types)
    suggested_path = _get_last_directory() / (stem + next(iter(name_filters.values()))[0])
    with dialog_tracker.track_dialog():
        file_name, selected_filter = QFileDialog.getSaveFileName(
            parent, title, str(suggested_path), ";;".join(name_filters)
        )
    if file_name and not file_name.lower().endswith(
        tuple(extension for extensions in file_types.values() for extension in extensions)
    ):
        file_name += name_filters.get(selected_filter, [suggested_path.suffix])[0]
        if Path(file_name).exists() and not confirm_overwrite(parent, Path(file_name)):
            return None
    return _remember_directory(file_name)


def _build_name_filters(file_types: FileTypes) -> dict[str, Sequence[str]]:
    return {
        f"{type_title} ({' '.join('*' + extension for extension in extensions)})": extensions
        for type_title, extensions in file_types.items()
    }


def _get_last_directory() -> Path:
    documents_directory = QStandardPaths.writableLocation(
        QStandardPaths.StandardLocation.DocumentsLocation
    )
    candidates = Path(str(QSettings().value("folder", documents_directory))), Path.home()
    return next((directory for directory in candidates if directory.is_dir()), Path())


def _remember_directory(file_name: str) -> Path | None:
    if not file_name:
        return None
    QSettings().setValue("folder", str(Path(file_name).parent))
    return Path(file_name)
