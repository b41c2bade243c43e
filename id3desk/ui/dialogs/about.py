"""The About dialog: the version and the licenses of all bundled components."""

import platform

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLayout,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

from id3desk import __version__
from id3desk.common.assets import get_asset_path
from id3desk.common.samples import list_samples
from id3desk.ui.dialogs.standard import APP_NAME
from id3desk.ui.widgets.basic import STRETCH, create_hbox, create_label, create_vbox


def load_licenses() -> dict[str, str]:
    """Return the license texts by component name, the application's first.

    Installers add one file for each library that they bundle.
    """
    texts = {
        path.stem.replace("_", " "): path.read_text("utf-8")
        for path in get_asset_path("licences").glob("*.txt")
    }
    texts["Sample tables"] = "\n\n".join(
        f"{sample.title}\n{sample.credit}" for sample in list_samples()
    )
    names = sorted(texts, key=lambda name: (name != APP_NAME, name.casefold()))
    return {name: texts[name] for name in names}


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"About {APP_NAME}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 540)

        self._licenses = load_licenses()
        self.component_list = QListWidget()
        self.component_list.setAccessibleName("Parts of the app")
        self.component_list.setFixedWidth(190)
        self.component_list.addItems(list(self._licenses))
        self.license_view = QPlainTextEdit()
        self.license_view.setAccessibleName("Licence")
        self.license_view.setReadOnly(True)
        self.license_view.setTabChangesFocus(True)
        self.component_list.currentTextChanged.connect(self._show_license)
        self.component_list.setCurrentRow(0)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)

        body = create_hbox(self.component_list, self.license_view)
        self.setLayout(create_vbox(_create_header(), body, buttons, margins=20, spacing=14))

    def _show_license(self, name: str) -> None:
        self.license_view.setPlainText(self._licenses[name])


def _create_header() -> QLayout:
    icon = QLabel()
    icon.setPixmap(QIcon(str(get_asset_path("icons", "app.png"))).pixmap(88))
    text_layout = create_vbox(
        create_label(f"{APP_NAME} {__version__}", "title"),
        create_label(
            "Turns a spreadsheet into a decision tree that you can read, check, explain and use."
        ),
        create_label(
            "Free software. It never uses the network: your tables stay on this computer."
        ),
        create_label(f"Made with Python {platform.python_version()} and Qt {qVersion()}.", "muted"),
        spacing=2,
    )
    return create_hbox(icon, text_layout, STRETCH, spacing=14)


def show_about(parent: QWidget | None) -> AboutDialog:
    dialog = AboutDialog(parent)
    dialog.open()
    return dialog
