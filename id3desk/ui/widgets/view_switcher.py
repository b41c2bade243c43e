"""A stack of views, with a row of mutually exclusive buttons that selects the visible one."""

from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from id3desk.ui.widgets.basic import (
    STRETCH,
    create_button,
    create_hbox,
    create_separator,
    create_vbox,
)


class ViewSwitcher(QWidget):
    def __init__(self, views_by_title: dict[str, QWidget]) -> None:
        super().__init__()
        self.stack, self._button_group = QStackedWidget(), QButtonGroup(self)
        self.buttons = [create_button(title, role="link") for title in views_by_title]
        for index, view in enumerate(views_by_title.values()):
            self.buttons[index].setCheckable(True)
            self._button_group.addButton(self.buttons[index], index)
            self.stack.addWidget(view)
        self.buttons[0].setChecked(True)
        self._button_group.idToggled.connect(self._show_checked_view)
        button_row = create_hbox(*self.buttons, STRETCH, margins=(10, 5, 10, 5), spacing=4)
        self.setLayout(create_vbox(button_row, create_separator(), self.stack, spacing=0))

    def set_current_view(self, view: QWidget) -> None:
        self.buttons[self.stack.indexOf(view)].setChecked(True)

    def _show_checked_view(self) -> None:
        self.stack.setCurrentIndex(self._button_group.checkedId())
