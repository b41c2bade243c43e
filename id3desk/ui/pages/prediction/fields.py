"""The input widget for one feature of the case form."""

from difflib import get_close_matches
from math import isnan

from PySide6.QtCore import QDate, QStringListModel, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCalendarWidget,
    QComboBox,
    QCompleter,
    QLineEdit,
    QListView,
    QMenu,
    QWidget,
    QWidgetAction,
)

from id3desk.common.quoting import quote_text
from id3desk.prediction.input_warnings import InputWarning, format_training_range
from id3desk.prediction.inputs import derive_input
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import as_column
from id3desk.table.core.derivation import Binning
from id3desk.tree.feature import Feature
from id3desk.ui.widgets.basic import (
    ElidedLabel,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
)

UNKNOWN_TEXT = "I don’t know"
MAX_COMPLETIONS = 5_000  # limits the completer's search time per keystroke
MAX_FUZZY_MATCH_CANDIDATES = 300


def derive_text(feature: Feature, text: str) -> str:
    """Return the label for a raw value typed for a derived feature, and otherwise `text`."""
    raw_column = Column.from_cells(feature.name, [text])
    return as_column(derive_input(feature, raw_column)).get_cell_text(0)


class CategoryComboBox(QComboBox):
    """Lists a feature's categories with inline completion, and also accepts any other text."""

    # Emitted for the mouse only, whereas `activated` also covers the arrow keys and Enter.
    value_selected = Signal()

    def __init__(self, categories: tuple[str, ...]) -> None:
        super().__init__(editable=True, minimumContentsLength=8, maxVisibleItems=16)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setView(QListView(uniformItemSizes=True))
        self.setModel(QStringListModel(list(categories), self))
        self.setCurrentIndex(-1)
        # Sorting makes an exact match the first completion: "no" precedes "No phone".
        completer = QCompleter(sorted(categories, key=str.casefold)[:MAX_COMPLETIONS], self)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        # Match case only if some categories differ by case alone, such as "Aa" and "aa".
        if len({category.casefold() for category in categories}) == len(categories):
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self._is_mouse_activation = False
        self.view().pressed.connect(self._on_item_pressed)
        self.activated.connect(self._on_activated)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form must not change the value

    def _on_item_pressed(self) -> None:
        self._is_mouse_activation = True

    def _on_activated(self) -> None:
        is_mouse_activation, self._is_mouse_activation = self._is_mouse_activation, False
        if is_mouse_activation:
            self.value_selected.emit()


class FeatureField(QWidget):
    changed = Signal()
    return_pressed = Signal()
    value_selected = Signal()  # a complete value was chosen, as opposed to typed

    def __init__(self, feature: Feature) -> None:
        super().__init__()
        self.feature = feature
        self.has_suspect_value = False
        self.control: CategoryComboBox | QLineEdit
        if feature.column_type == "category":
            self.control = CategoryComboBox(feature.categories)
            self.control.value_selected.connect(self.value_selected)
            self.editor = self.control.lineEdit() or QLineEdit()
            self._placeholder_text = "Choose or type…"
            if isinstance(feature.derivation, Binning):
                self._placeholder_text = f"Type a {feature.derivation.source_type}, or choose…"
                # A completer would turn 1 into "10 to under 20". The PySide6 stub omits None.
                self.editor.setCompleter(None)  # type: ignore[arg-type]
        else:
            self.control = self.editor = QLineEdit()
            self._placeholder_text = format_training_range(feature)
        self.control.setAccessibleName(feature.name)
        self.editor.setAccessibleName(feature.name)
        self.editor.textChanged.connect(self._on_text_changed)
        self.editor.returnPressed.connect(self.return_pressed)
        self.unknown_button = create_button(UNKNOWN_TEXT, self._on_unknown_clicked, "link")
        self.unknown_button.setCheckable(True)
        self.unknown_button.setAccessibleName(f"{UNKNOWN_TEXT}: {feature.name}")
        self.unknown_button.setToolTip("Ctrl+K")
        # Tab skips this button; the page provides a shortcut for it.
        self.unknown_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.feedback_label = create_label(role="warning", word_wrap=True)
        self.feedback_label.hide()
        controls = create_hbox(self.control, spacing=2)
        if feature.column_type == "date":
            controls.addWidget(self._create_calendar_button())
        elif feature.unit:
            controls.addWidget(create_label(feature.unit))
        heading = create_hbox(ElidedLabel(feature.name, "strong"), self.unknown_button)
        self.setLayout(create_vbox(heading, controls, self.feedback_label, spacing=1))
        self.setFocusProxy(self.control)
        self._set_unknown(False)

    @property
    def text(self) -> str | None:
        """The input text: None if there is no input, and "" if the value is marked as unknown."""
        return self.editor.text().strip() or ("" if self.unknown_button.isChecked() else None)

    def set_text(self, text: str | None) -> None:
        self.blockSignals(True)
        if isinstance(self.control, CategoryComboBox):
            self.control.setCurrentIndex(-1)
        self.editor.setText(text or "")
        self._set_unknown(text == "")
        self.blockSignals(False)

    def toggle_unknown(self) -> None:
        self.unknown_button.click()

    def show_feedback(self, value: float, warning: InputWarning | None) -> None:
        """Show the `warning`, or the parsed `value` if it differs from the input text."""
        feedback, text = "", self.text
        self.has_suspect_value = warning in (InputWarning.UNPARSABLE, InputWarning.UNSEEN)
        if warning == InputWarning.UNPARSABLE:
            feedback = f"This is not a {self.feature.column_type}."
        elif warning == InputWarning.UNSEEN:
            feedback = "The tree has never seen this value."
            for close_match in get_close_matches(
                text or "", self.feature.categories[:MAX_FUZZY_MATCH_CANDIDATES], 1
            ):
                feedback += f" Did you mean {quote_text(close_match)}?"
        elif text and self.feature.column_type != "category" and not isnan(value):
            formatted_value, unit = self.feature.format_value(value), self.feature.unit
            digits = text.removesuffix(unit).strip()
            normalized_digits = digits.replace(",", ".").rstrip("0").rstrip(".")
            could_be_fraction = warning == InputWarning.NO_PERCENT_SIGN
            if could_be_fraction or formatted_value not in (
                digits + unit,
                normalized_digits + unit,
            ):
                feedback = f"Read as {formatted_value}."
        elif text and (derived_text := derive_text(self.feature, text)) != text:
            feedback = f"Read as {derived_text or 'blank'}."
        self.feedback_label.setText(feedback)
        self.feedback_label.setVisible(bool(feedback))
        self.control.setAccessibleDescription(feedback)

    def _create_calendar_button(self) -> QWidget:
        calendar_button = create_button("▾")
        calendar_button.setAccessibleName(f"Calendar for {self.feature.name}")
        calendar_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        calendar_button.setMenu(menu := QMenu(calendar_button))
        menu.aboutToShow.connect(self._populate_calendar_menu)
        self.calendar_menu = menu
        return calendar_button

    def _populate_calendar_menu(self) -> None:
        if self.calendar_menu.isEmpty():
            calendar = QCalendarWidget()
            calendar.setAccessibleName("Calendar")
            calendar.clicked.connect(self._on_date_selected)
            calendar.activated.connect(self._on_date_selected)
            action = QWidgetAction(self.calendar_menu)
            action.setDefaultWidget(calendar)
            self.calendar_menu.addAction(action)

    def _on_date_selected(self, date: QDate) -> None:
        self.calendar_menu.close()
        self.editor.setText(date.toString(Qt.DateFormat.ISODate))
        self.value_selected.emit()

    def _on_text_changed(self, text: str) -> None:
        if text:
            self._set_unknown(False)
        self.changed.emit()

    def _on_unknown_clicked(self) -> None:
        is_unknown = self.unknown_button.isChecked()
        self.set_text("" if is_unknown else None)
        self.setFocus()
        self.changed.emit()
        if is_unknown:
            self.value_selected.emit()

    def _set_unknown(self, is_unknown: bool) -> None:
        self.unknown_button.setChecked(is_unknown)
        self.editor.setPlaceholderText("Not known" if is_unknown else self._placeholder_text)
