"""Widget and layout factories. All use plain text, since Qt would auto-detect rich text.

A `role` argument selects rules in `resources/theme/style.qss`.
"""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ALIGN_CENTER = Qt.AlignmentFlag.AlignCenter
STRETCH = None
type LayoutItem = QWidget | QLayout | int | None  # an int is a spacing in pixels; None is STRETCH
type Margins = int | tuple[int, int, int, int]  # all sides, or left, top, right and bottom
type ButtonSpec = tuple[str, Callable[[], object]]  # the text and the click callback


def create_label(text: str = "", role: str = "", word_wrap: bool = False) -> QLabel:
    """Roles: title, heading, strong, muted, warning, result."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("role", role)
    label.setWordWrap(word_wrap)
    if word_wrap:
        label.setMinimumWidth(1)  # one long word must not widen the window
    return label


def create_button(
    text: str, on_click: Callable[[], object] | None = None, role: str = ""
) -> QPushButton:
    """Roles: primary, flat, link."""
    button = QPushButton(escape_mnemonics(text))
    button.setProperty("role", role)
    button.setAutoDefault(False)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        button.clicked.connect(lambda: on_click())
    return button


def set_accessible_name[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """Set the name that screen readers announce, and return `widget`."""
    widget.setAccessibleName(name)
    return widget


def escape_mnemonics(text: str) -> str:
    """Escape "&", which buttons, menus and check boxes interpret as a mnemonic marker."""
    return text.replace("&", "&&")


def format_tooltip(text: str) -> str:
    """Return rich text that displays `text` literally, with word wrap."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


def create_grid(horizontal_spacing: int, vertical_spacing: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(horizontal_spacing)
    grid.setVerticalSpacing(vertical_spacing)
    return grid


def create_hbox(*items: LayoutItem, margins: Margins = 0, spacing: int = 8) -> QBoxLayout:
    return _populate_layout(QHBoxLayout(), items, margins, spacing)


def create_vbox(*items: LayoutItem, margins: Margins = 0, spacing: int = 8) -> QBoxLayout:
    return _populate_layout(QVBoxLayout(), items, margins, spacing)


def create_frame(layout: QLayout, role: str = "") -> QFrame:
    """Roles: card, canvas, toolbar, banner, warning."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def create_separator() -> QFrame:
    separator = QFrame()
    separator.setProperty("role", "rule")
    separator.setFixedHeight(1)
    return separator


def create_scroll_area(content: QWidget, accessible_name: str) -> QScrollArea:
    """Return an area that scrolls `content` vertically only."""
    scroll_area = QScrollArea()
    scroll_area.setAccessibleName(accessible_name)
    scroll_area.setWidgetResizable(True)
    scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll_area.setWidget(content)
    return scroll_area


def insert_tab_stop_before(anchor: QWidget, widget: QWidget) -> None:
    """Move `widget` directly before `anchor` in the tab order."""
    QWidget.setTabOrder(anchor, widget)
    QWidget.setTabOrder(widget, anchor)


def clear_layout(layout: QLayout) -> None:
    """Remove and delete all widgets and nested layouts."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif child_layout := item.layout():
            clear_layout(child_layout)
            child_layout.deleteLater()


def _populate_layout(
    layout: QBoxLayout, items: tuple[LayoutItem, ...], margins: Margins, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


class ElidedLabel(QLabel):
    """A single-line label that elides overflowing text and shows the full text as its tooltip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(format_tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        elided_text = metrics.elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), elided_text)


class Banner(QFrame):
    """A dismissible message bar with optional buttons."""

    dismissed = Signal()

    def __init__(self, role: str = "banner") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.message_label = create_label(word_wrap=True)
        self._button_layout = create_hbox()
        self.dismiss_button = create_button("Dismiss", self._dismiss, "link")
        items = self.message_label, self._button_layout, self.dismiss_button
        layout = create_hbox(*items, margins=(16, 4, 10, 4))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def set_message(self, text: str, *buttons: ButtonSpec) -> None:
        """Show `text` and `buttons`, or hide the banner if `text` is empty."""
        self.message_label.setText(text)
        clear_layout(self._button_layout)
        for button_text, on_click in buttons:
            self._button_layout.addWidget(button := create_button(button_text, on_click, "link"))
            insert_tab_stop_before(self.dismiss_button, button)
        self.setVisible(bool(text))

    def _dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()


class EmptyState(QFrame):
    """The placeholder of a page without content: a title, a description and optional buttons."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "canvas")
        self.title_label = create_label(role="title", word_wrap=True)
        self.description_label = create_label(role="muted", word_wrap=True)
        labels = self.title_label, self.description_label
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._button_layout = create_hbox()
        button_row = create_hbox(STRETCH, self._button_layout, STRETCH)
        self.setLayout(create_vbox(STRETCH, *labels, 6, button_row, STRETCH, margins=60))

    def set_message(self, title: str, description: str, *buttons: ButtonSpec) -> None:
        self.title_label.setText(title)
        self.description_label.setText(description)
        clear_layout(self._button_layout)
        for button_text, on_click in buttons:
            self._button_layout.addWidget(create_button(button_text, on_click))
