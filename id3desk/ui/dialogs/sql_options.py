"""The options of the SQL export: the database and the table that the query reads."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from id3desk.common.errors import InputError
from id3desk.export.formats.sql.dialects import DIALECTS, PORTABLE
from id3desk.export.formats.sql.table_name import DEFAULT_TABLE, parse_table_name
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.widgets.basic import create_label, create_vbox


class SqlOptionsDialog(QDialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export: SQL query")
        self.dialect_box = QComboBox()
        self.dialect_box.addItem(f"Generic ({PORTABLE.title})", None)
        for name, dialect in DIALECTS.items():
            self.dialect_box.addItem(dialect.title + " (untested)" * (not dialect.is_tested), name)
        settings = QSettings()
        self.dialect_box.setCurrentIndex(
            max(0, self.dialect_box.findData(settings.value("sql/dialect")))
        )
        self.table_edit = QLineEdit(str(settings.value("sql/table", DEFAULT_TABLE)))
        self.error_label = create_label(role="warning", word_wrap=True)
        self.error_label.hide()
        form = QFormLayout()
        form.addRow("&Database", self.dialect_box)
        form.addRow("&Table or view", self.table_edit)
        hint = create_label(
            "The query adds a probability, a rule number and a prediction to each row of this "
            "table. Its columns must be named as in training.",
            "muted",
            word_wrap=True,
        )
        self.setLayout(
            create_vbox(
                form, hint, self.error_label, create_dialog_buttons(self, "Export…"), margins=16
            )
        )

    def get_options(self) -> tuple[str | None, str]:
        return self.dialect_box.currentData(), self.table_edit.text()

    def accept(self) -> None:
        dialect, table = self.get_options()
        try:
            parse_table_name(table)
        except InputError as error:
            self.error_label.setText(str(error))
            self.error_label.show()
            self.adjustSize()
            return
        settings = QSettings()
        settings.setValue("sql/dialect", dialect or "")
        settings.setValue("sql/table", table)
        super().accept()


def ask_sql_options(parent: QWidget | None) -> tuple[str | None, str] | None:
    """Return the dialect and the table name, or None if the user cancels."""
    with manage_dialog(SqlOptionsDialog(parent)) as dialog:
        return dialog.get_options() if dialog.exec() else None
