import pytest
from PySide6.QtCore import QSettings, Qt

from id3desk.ui.dialogs import sql_options
from id3desk.ui.dialogs.sql_options import SqlOptionsDialog


@pytest.fixture
def open_dialog(qtbot, tmp_path, monkeypatch):
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    monkeypatch.setattr(sql_options, "QSettings", lambda: settings)

    def create_dialog():
        qtbot.addWidget(dialog := SqlOptionsDialog(None))
        dialog.show()
        return dialog

    return create_dialog


def submit_table_name(qtbot, dialog, name):
    dialog.table_edit.selectAll()
    qtbot.keyClicks(dialog.table_edit, name)
    qtbot.keyClick(dialog.table_edit, Qt.Key.Key_Return)


def test_dialog_remembers_accepted_options(qtbot, open_dialog):
    dialog = open_dialog()
    assert dialog.get_options() == (None, "cases")
    qtbot.keyClicks(dialog.dialect_box, "Duck")
    submit_table_name(qtbot, dialog, "sales.leads")
    assert not dialog.isVisible()
    assert open_dialog().get_options() == ("duckdb", "sales.leads")


def test_invalid_table_name_keeps_dialog_open(qtbot, open_dialog):
    dialog = open_dialog()
    submit_table_name(qtbot, dialog, "sales..leads")
    assert dialog.isVisible()
    assert "sales..leads" in dialog.error_label.text()
