"""The toolbar above the pages: file and undo buttons, target, method, accuracy and export."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QWidget

from id3desk.table.analysis.target_inference import needs_binning
from id3desk.tree.settings import METHOD_TITLES, MethodName
from id3desk.ui.controllers.files import FileController
from id3desk.ui.controllers.tree_export import TreeExportController
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import (
    ElidedLabel,
    create_button,
    create_hbox,
    create_label,
    format_tooltip,
    set_accessible_name,
)
from id3desk.ui.widgets.commands import populate_menu

INFERRED_TARGET_TOOLTIP = (
    "ID3 Desk guessed this column. Choose another if it is not the one to predict."
)
METHOD_TOOLTIPS = {
    "recommended": "The most accurate and compact tree on real data.",
    "id3": "As it is taught: the highest gain wins, and nothing is pruned.",
    "c45": "Gain ratio, a branch for each value, pruned by estimated errors.",
    "cart": "Gini impurity or variance, two branches a question, pruned by cost and complexity.",
}


class Toolbar(QFrame):
    """Dialogs and exporters are imported on first use, so that they do not delay opening a file."""

    def __init__(
        self,
        document: Document,
        file_controller: FileController,
        *,
        on_undo: Callable[[], None],
        on_redo: Callable[[], None],
    ) -> None:
        super().__init__()
        self.setProperty("role", "toolbar")
        self._document = document
        self._column_names: list[str] = []
        self.undo_button = create_button("Undo", on_undo, "flat")
        self.redo_button = create_button("Redo", on_redo, "flat")
        self.target_combo = _create_combo_box("Column to predict", 13, self._select_target)
        self.target_combo.setPlaceholderText("Choose…")
        self.target_label = create_label(role="muted")
        self.method_combo = _create_combo_box("Method", 11, self._select_method)
        self.options_button = create_button("Options…", self.show_options_dialog, "link")
        self.accuracy_label = ElidedLabel(role="muted")
        self.accuracy_label.setAccessibleName("Accuracy")
        self.accuracy_label.setAlignment(
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        )
        self.export_button = create_button("Export ▾", role="primary")
        self.export_button.setAccessibleName("Export")
        self._export_menu = QMenu(self.export_button)
        self._export_menu.aboutToShow.connect(self._populate_export_menu)
        self.export_button.setMenu(self._export_menu)
        open_button = create_button("Open", file_controller.show_open_dialog, "flat")
        project_widgets: list[QWidget] = [
            create_button("Save", file_controller.save_document, "flat"),
            self.undo_button,
            self.redo_button,
            self.target_label,
            self.target_combo,
            create_label("  Method ", "muted"),
            self.method_combo,
            self.options_button,
        ]
        items = open_button, *project_widgets, self.accuracy_label
        self.setLayout(create_hbox(*items, 8, self.export_button, margins=(8, 9, 14, 9), spacing=3))
        if document.project is None:
            for widget in project_widgets:
                widget.hide()
        document.undo_stack.indexChanged.connect(self._refresh)
        document.tree.state_changed.connect(self._refresh)
        document.tree.evaluation_changed.connect(self._refresh)
        self._refresh()

    def show_target_popup(self) -> None:
        self.target_combo.showPopup()

    def show_method_popup(self) -> None:
        self.method_combo.showPopup()

    def show_options_dialog(self) -> None:
        from id3desk.ui.dialogs.options import edit_options  # not needed to open a file

        edit_options(self, self._document)

    def _refresh(self) -> None:
        document = self._document
        undo_stack, model, project = document.undo_stack, document.tree.model, document.project
        self.undo_button.setEnabled(undo_stack.canUndo())
        self.undo_button.setToolTip(format_tooltip(f"Undo {undo_stack.undoText()}"))
        self.redo_button.setEnabled(undo_stack.canRedo())
        self.redo_button.setToolTip(format_tooltip(f"Redo {undo_stack.redoText()}"))
        self.export_button.setEnabled(model is not None)
        self.accuracy_label.setText(self._get_accuracy_text())
        if project is None:
            return
        names, target_name = project.table.names, project.target_name
        if self._column_names != names:
            self._column_names = names
            self.target_combo.clear()
            self.target_combo.addItems(names)
        self.target_combo.setCurrentIndex(names.index(target_name) if target_name in names else -1)
        is_inferred = target_name is not None and project.selected_target is None
        self.target_label.setText("  Predict (guessed) " if is_inferred else "  Predict ")
        self.target_combo.setToolTip(INFERRED_TARGET_TOOLTIP if is_inferred else "")
        self.target_combo.setAccessibleDescription(self.target_combo.toolTip())
        self._populate_method_combo(list(filter(project.supports_method, METHOD_TITLES)))
        method = project.training_settings.method or (model and model.settings.method)
        self.method_combo.setCurrentIndex(max(self.method_combo.findData(method), 0))

    def _populate_method_combo(self, methods: list[MethodName]) -> None:
        combo = self.method_combo
        if combo.count() == len(methods):
            return
        combo.clear()
        for index, method in enumerate(methods):
            combo.addItem(METHOD_TITLES[method], method)
            combo.setItemData(index, METHOD_TOOLTIPS[method], Qt.ItemDataRole.ToolTipRole)

    def _get_accuracy_text(self) -> str:
        tree = self._document.tree
        if tree.is_stale:
            return "The tree is out of date"
        if tree.evaluation:
            return tree.evaluation.headline
        if tree.model is None:
            return ""
        if tree.model.accuracy:
            return tree.model.accuracy.headline
        if tree.is_cancelled or self._document.project is None:
            return "The accuracy has not been measured"
        return tree.provisional_headline or "Measuring the accuracy…"

    def _select_target(self, column_index: int) -> None:
        project = self._document.project
        assert project
        column = project.table.columns[column_index]
        if column.name == project.selected_target:
            return
        is_date = column.column_type == "date"
        if column.name != project.target_name and is_date and needs_binning(column):
            from id3desk.ui.dialogs.binning import ask_to_bin_target  # not needed to open a file

            ask_to_bin_target(self, self._document, column.name)
        else:
            self._document.edit_project(f"predict {column.name}", project.with_target(column.name))
        self._refresh()

    def _select_method(self, index: int) -> None:
        undo_text = f"use {self.method_combo.itemText(index)}"
        self._document.edit_settings(undo_text, method=self.method_combo.itemData(index))

    def _populate_export_menu(self) -> None:
        # Deferred: the export formats are slow to import.
        from id3desk.ui.controllers.export import create_export_commands

        commands = create_export_commands(self, self._document)
        commands += TreeExportController(self, self._document).create_export_commands()
        self._export_menu.clear()
        populate_menu(self._export_menu, commands)


def _create_combo_box(
    accessible_name: str, min_character_count: int, on_activated: Callable[[int], None]
) -> QComboBox:
    combo = QComboBox(minimumContentsLength=min_character_count, maxVisibleItems=24)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.view().setMinimumWidth(240)
    combo.activated.connect(on_activated)
    return set_accessible_name(combo, accessible_name)
