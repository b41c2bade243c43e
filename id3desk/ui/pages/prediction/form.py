"""The input form for one case."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from id3desk.prediction.row_prediction import RowPrediction
from id3desk.project.project import SavedCase
from id3desk.table.core.derivation import Binning
from id3desk.tree.feature import Feature
from id3desk.ui.pages.prediction.fields import FeatureField, derive_text
from id3desk.ui.widgets.basic import (
    STRETCH,
    clear_layout,
    create_button,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
)

FIELDS_PER_BATCH = 16


class CaseForm(QWidget):
    """Has one field per input of the model: a feature that it uses, or a source of a formula.

    In guided mode, only the field of the next split on the decision path is visible.
    """

    changed = Signal()
    submitted = Signal()
    status_message_posted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, FeatureField] = {}
        self._features: list[Feature] = []
        # The texts of the fields that are not created yet, by feature name.
        self._pending_texts: dict[str, str | None] = {}
        self._build_timer = QTimer(self, singleShot=True, interval=10)
        self._build_timer.timeout.connect(self._add_fields)
        self._confirmed_names: list[str] = []  # features confirmed in guided mode, in order
        self._guided_field: FeatureField | None = None
        self.edited_case: SavedCase | None = None  # the listed case being corrected
        self._unanswered_names: list[str] = []  # features on the path without input
        # The (feature name, text) pairs that the user has already been warned about.
        self._warned_inputs: set[tuple[str, str]] = set()
        self.guided_box = QCheckBox("One question at a time")
        self.guided_box.toggled.connect(self._restart_guided_steps)
        self._progress_label = create_label(role="muted", word_wrap=True)
        self._field_layout = create_vbox(spacing=8)
        self.back_button = create_button("Back", self.undo_guided_step)
        self.clear_button = create_button("Clear", self.reset_form)
        self.next_button = create_button("", self._advance_or_submit, "primary")
        self.next_button.setAutoDefault(True)  # so that Enter activates it
        self.next_button.setToolTip("Enter")
        content = QWidget()
        content.setLayout(
            create_vbox(self._progress_label, self._field_layout, STRETCH, margins=(16, 4, 16, 4))
        )
        self._scroll_area = create_scroll_area(content, "Questions")
        self._scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button_layout = create_hbox(
            self.next_button, self.back_button, self.clear_button, margins=(16, 0, 16, 0)
        )
        button_layout.setStretch(0, 1)
        header_layout = create_vbox(
            create_label("A new case", "title"), self.guided_box, margins=(16, 0, 16, 0)
        )
        self.setLayout(
            create_vbox(header_layout, self._scroll_area, button_layout, margins=(0, 14, 0, 12))
        )

    @property
    def is_guided(self) -> bool:
        return self.guided_box.isChecked()

    @property
    def texts(self) -> dict[str, str]:
        """The text of each field that has input, by feature name. An empty text means unknown."""
        texts = {**{name: field.text for name, field in self.fields.items()}, **self._pending_texts}
        return {name: text for name, text in texts.items() if text is not None}

    @property
    def derived_texts(self) -> dict[str, str]:
        """`texts`, with a label for each raw value of a derived feature."""
        texts = self.texts
        for feature in self._features:
            if feature.derivation and feature.name in texts:
                texts[feature.name] = derive_text(feature, texts[feature.name])
        return texts

    @property
    def source_texts(self) -> dict[str, str]:
        """The raw values typed for derived features, by the name of the source column."""
        texts, derived_texts = self.texts, self.derived_texts
        return {
            feature.derivation.source_name: texts[feature.name]
            for feature in self._features
            if isinstance(feature.derivation, Binning)
            and texts.get(feature.name) != derived_texts.get(feature.name)
        }

    def set_features(self, features: list[Feature]) -> None:
        """Rebuild the fields, keeping the input of the features that remain."""
        if features != self._features:
            texts = self.texts
            clear_layout(self._field_layout)
            self.fields, self._guided_field, self._features = {}, None, features
            self._pending_texts = {feature.name: texts.get(feature.name) for feature in features}
            self._add_fields()

    def _add_fields(self) -> None:
        """Create the next `FIELDS_PER_BATCH` fields; all at once could block the event loop."""
        previous_control: QWidget = next(
            (field.control for field in reversed(self.fields.values())), self.guided_box
        )
        for feature in self._features[len(self.fields) :][:FIELDS_PER_BATCH]:
            self.fields[feature.name] = field = FeatureField(feature)
            field.set_text(self._pending_texts.pop(feature.name))
            field.changed.connect(self.changed)
            field.return_pressed.connect(self._advance_or_submit)
            field.value_selected.connect(self._on_value_selected)
            self._field_layout.addWidget(field)
            if self.is_guided:
                field.hide()
            QWidget.setTabOrder(previous_control, previous_control := field.control)
        for control in self.next_button, self.back_button, self.clear_button:
            QWidget.setTabOrder(previous_control, previous_control := control)
        if self._pending_texts:
            self._build_timer.start()

    def show_prediction(self, row_prediction: RowPrediction) -> None:
        """Update each field's feedback and, in guided mode, select the visible field."""
        model = row_prediction.model
        for feature_index, value in row_prediction.feature_values.items():
            if field := self.fields.get(model.features[feature_index].name):
                field.show_feedback(value, row_prediction.warnings.get(feature_index))
        for name, source in row_prediction.sources.items():
            if field := self.fields.get(name):
                field.show_feedback(source.value, source.warning)
        path_names = list(row_prediction.path_input_names)
        next_name = next((name for name in path_names if name not in self._confirmed_names), None)
        confirmed_names = (
            path_names if next_name is None else path_names[: path_names.index(next_name)]
        )
        while self.is_guided and next_name in self._pending_texts:
            self._add_fields()
        self._guided_field = self.fields[next_name] if next_name and self.is_guided else None
        if self.is_guided:
            self._confirmed_names = confirmed_names
        for field in self.fields.values():
            field.setVisible(not self.is_guided or field is self._guided_field)
        self._progress_label.setText(
            f"Question {len(confirmed_names) + 1}"
            if next_name
            else "That is all that the tree needs to know."
        )
        self._progress_label.setVisible(self.is_guided or not self.fields)
        self.back_button.setVisible(self.is_guided)
        self.back_button.setEnabled(bool(confirmed_names))
        self._unanswered_names = list(row_prediction.unanswered_names)
        submit_title = "Correct the case" if self.edited_case else "Add to list"
        self.next_button.setText("Next" if self._guided_field else submit_title)

    def load_case(self, case: SavedCase | None) -> None:
        """Fill the fields from `case` in order to correct it, or clear them if it is None."""
        self.edited_case = case
        self._warned_inputs = set()
        texts = dict(case.values if case else {})
        for feature in self._features:
            if isinstance(feature.derivation, Binning) and texts.get(
                feature.derivation.source_name
            ):
                texts[feature.name] = texts[feature.derivation.source_name]
        for name, field in self.fields.items():
            field.set_text(texts.get(name))
        self._pending_texts = {name: texts.get(name) for name in self._pending_texts}
        self._restart_guided_steps()

    def reset_form(self) -> None:
        self.load_case(None)

    def undo_guided_step(self) -> None:
        if self.is_guided and self._confirmed_names:
            if self._guided_field:
                self._guided_field.set_text(None)
            self._confirmed_names.pop()
            self._notify_and_focus()

    def toggle_unknown(self) -> None:
        focus_widget = QApplication.focusWidget()
        for field in self.fields.values():
            if focus_widget and field.isAncestorOf(focus_widget):
                field.toggle_unknown()
                return

    def focus_first_field(self) -> None:
        first_field = (
            self._guided_field if self.is_guided else next(iter(self.fields.values()), None)
        )
        if first_field:
            self._focus_field(first_field)
        else:
            self.next_button.setFocus()

    def _restart_guided_steps(self) -> None:
        self._confirmed_names = list(self.texts)
        self._notify_and_focus()

    def _on_value_selected(self) -> None:
        if self.is_guided:
            self._advance_or_submit()
        else:
            self.focusNextChild()

    def _warn_before_advancing(self) -> bool:
        """Focus the first suspect or unanswered field, and return whether there was one.

        Each input is warned about once, so a second Enter accepts it.
        """
        texts = self.texts
        visible_fields = [field for field in self.fields.values() if not field.isHidden()]
        flagged_fields = [field for field in visible_fields if field.has_suspect_value]
        message_template = "Correct {}, or press Enter again to keep it."
        if not flagged_fields and texts and not self.is_guided:
            flagged_fields = [
                self.fields[name] for name in self._unanswered_names if name in self.fields
            ]
            message_template = "Answer {}, or press Enter again if it is not known."
        for field in flagged_fields:
            if (warning_key := (field.feature.name, field.text or "")) not in self._warned_inputs:
                self._warned_inputs.add(warning_key)
                self._focus_field(field)
                self.status_message_posted.emit(message_template.format(field.feature.name))
                return True
        return False

    def _focus_field(self, field: FeatureField) -> None:
        field.setFocus()
        field.editor.selectAll()
        self._scroll_area.ensureWidgetVisible(field)

    def _advance_or_submit(self) -> None:
        if self._warn_before_advancing():
            return
        if self._guided_field is None:
            self.submitted.emit()
            return
        self._guided_field.set_text(self._guided_field.text or "")
        self._confirmed_names.append(self._guided_field.feature.name)
        self._notify_and_focus()

    def _notify_and_focus(self) -> None:
        self.changed.emit()
        self.focus_first_field()
