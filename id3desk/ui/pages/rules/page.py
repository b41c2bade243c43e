"""The Rules page: one if-then rule per leaf. It shares its selection with the Tree page."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QHeaderView, QPlainTextEdit, QStackedLayout

from id3desk.common.formatting import format_count, format_percent
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import format_distribution
from id3desk.tree.presentation.definitions import INTERVAL_DEFINITION, PROBABILITY_DEFINITION
from id3desk.tree.presentation.rules import RuleBuilder
from id3desk.ui.pages.base import Page
from id3desk.ui.pages.rules.table_model import RuleColumn, RulesTableModel, is_column_available
from id3desk.ui.state.document import Document
from id3desk.ui.state.page_id import PageId
from id3desk.ui.widgets.basic import (
    ElidedLabel,
    EmptyState,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_separator,
    create_vbox,
    set_accessible_name,
)
from id3desk.ui.widgets.commands import Command, MenuId
from id3desk.ui.widgets.rows_view import RowSelectionView

ASCENDING, DESCENDING = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
COLUMN_WIDTHS = {  # in digits; the conditions column stretches
    RuleColumn.NUMBER: 9,
    RuleColumn.PREDICTION: 20,
    RuleColumn.PROBABILITY: 14,
    RuleColumn.INTERVAL: 24,
    RuleColumn.ROW_COUNT: 11,
    RuleColumn.WEIGHT_FRACTION: 13,
}
SORT_COMMANDS = (
    ("rules.sort_by_number", "Sort by number", RuleColumn.NUMBER, ASCENDING),
    ("rules.sort_by_length", "Sort by length", RuleColumn.CONDITIONS, ASCENDING),
    ("rules.sort_by_prediction", "Sort by answer", RuleColumn.PREDICTION, ASCENDING),
    ("rules.sort_by_row_count", "Sort by rows", RuleColumn.ROW_COUNT, DESCENDING),
    ("rules.sort_by_probability", "Sort by probability", RuleColumn.PROBABILITY, DESCENDING),
    ("rules.sort_by_interval", "Sort by interval width", RuleColumn.INTERVAL, ASCENDING),
    ("rules.sort_by_weight", "Sort by weight", RuleColumn.WEIGHT_FRACTION, DESCENDING),
)


class RulesPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._model: TreeModel | None = None
        self._is_syncing_selection = False  # the current row is being set from the document
        self._heading_label = ElidedLabel(role="title")
        self._hint_label = create_label(role="muted", word_wrap=True)
        self._class_label = create_label("Answer", "muted")
        self.class_box = set_accessible_name(QComboBox(), "Show the rules that answer")
        self.class_box.setMaximumWidth(240)
        self.class_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.class_box.activated.connect(self._update_rules)
        self.table_view, self.table_model = RowSelectionView("Rules"), RulesTableModel(self)
        self._configure_table_view()
        self.rule_text_view = set_accessible_name(
            QPlainTextEdit(readOnly=True), "The selected rule in full"
        )
        self.rule_text_view.setTabChangesFocus(True)
        self.rule_text_view.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.rule_text_view.setFixedHeight(4 * self.fontMetrics().height() + 16)
        self._show_in_tree_button = create_button("Show in the tree", self._show_in_tree)
        self.empty_state = EmptyState()
        self._build_layout()
        self.setFocusProxy(self.table_view)
        document.tree.model_changed.connect(self.invalidate_view)
        document.tree.state_changed.connect(self.invalidate_view)
        document.view.selection_changed.connect(self.invalidate_view)

    def create_commands(self) -> list[Command]:
        header = self.table_view.horizontalHeader()
        return [
            Command(
                "rules.copy_rule",
                "Copy the rule",
                self._copy_rule,
                shortcut="Ctrl+C",
                menu=MenuId.EDIT,
                starts_group=True,
                is_enabled=lambda: bool(self.rule_text_view.toPlainText()),
            ),
            Command("rules.show_in_tree", "Show in the tree", self._show_in_tree),
            *(
                Command(
                    command_id,
                    title,
                    partial(header.setSortIndicator, column, order),
                    is_enabled=partial(self._has_column, column),
                )
                for command_id, title, column, order in SORT_COMMANDS
            ),
        ]

    def refresh(self) -> None:
        model, old_model = self.document.tree.model, self._model
        self._page_stack.setCurrentWidget(self._content_frame if model else self.empty_state)
        self._model = model
        if model is None:
            self.show_missing_tree_reason(self.empty_state)
        elif old_model is None or old_model.classes != model.classes:
            self.class_box.clear()
            self.class_box.addItems(["Any", *model.classes])
        if (old_model and old_model.tree) is not (model and model.tree):
            self._update_columns()
            self._update_rules()
        else:
            self._sync_selection()

    def _has_column(self, column: RuleColumn) -> bool:
        return self._model is not None and is_column_available(self._model, column)

    def _update_columns(self) -> None:
        """Show the columns and controls that apply to the model's target and weights."""
        if (model := self._model) is None:
            return
        header = self.table_view.horizontalHeader()
        for column in RuleColumn:
            header.setSectionHidden(column, not self._has_column(column))
        if not self._has_column(RuleColumn(header.sortIndicatorSection())):
            header.setSortIndicator(RuleColumn.ROW_COUNT, DESCENDING)
        for widget in self._class_label, self.class_box:
            widget.setVisible(not model.is_regression)
        definition = INTERVAL_DEFINITION if model.is_regression else PROBABILITY_DEFINITION
        self._hint_label.setText(f"Every case follows exactly one rule. {definition}")

    def _configure_table_view(self) -> None:
        view, metrics = self.table_view, self.fontMetrics()
        view.setModel(self.table_model)
        view.setWordWrap(True)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(2 * metrics.height() + 12)
        header = view.horizontalHeader()
        header.setSectionResizeMode(RuleColumn.CONDITIONS, QHeaderView.ResizeMode.Stretch)
        for column, digit_count in COLUMN_WIDTHS.items():
            header.resizeSection(column, digit_count * metrics.horizontalAdvance("0"))
        header.setSortIndicatorShown(True)
        header.setSortIndicator(RuleColumn.ROW_COUNT, DESCENDING)
        header.sortIndicatorChanged.connect(self._update_rules)
        view.selectionModel().currentRowChanged.connect(self._select_leaf)
        view.activated.connect(self._show_in_tree)

    def _build_layout(self) -> None:
        header_layout = create_vbox(
            create_hbox(self._heading_label, self._class_label, self.class_box),
            self._hint_label,
            margins=(20, 14, 20, 10),
            spacing=2,
        )
        self._content_frame = create_frame(
            create_vbox(
                header_layout,
                create_hbox(self.table_view, margins=(17, 0, 8, 0)),
                create_separator(),
                create_hbox(self.rule_text_view, self._show_in_tree_button, margins=(16, 6, 20, 6)),
                spacing=0,
            )
        )
        self._page_stack = QStackedLayout(self)
        self._page_stack.addWidget(self.empty_state)
        self._page_stack.addWidget(self._content_frame)

    def _update_rules(self) -> None:
        header, item_index = self.table_view.horizontalHeader(), self.class_box.currentIndex()
        self.table_model.set_rules(
            self._model,
            class_index=item_index - 1 if item_index > 0 else None,  # item 0 is "Any"
            sort_column=RuleColumn(header.sortIndicatorSection()),
            is_descending=header.sortIndicatorOrder() == DESCENDING,
        )
        self._sync_selection()

    def _sync_selection(self) -> None:
        """Make current the first listed rule in the selected node's subtree, or else row 0."""
        model, builder = self._model, self.table_model.rule_builder
        if model is None or builder is None:
            return
        leaf_indices = self.table_model.leaf_indices
        self._update_heading(model, len(leaf_indices))
        self._show_in_tree_button.setEnabled(len(leaf_indices) > 0)
        if len(leaf_indices) == 0:
            self.rule_text_view.setPlainText("No rule gives this answer. Choose another above.")
            return
        subtree_mask = model.tree.get_subtree_mask(self.document.view.selected_node_index)
        row_index = int(np.argmax(subtree_mask[leaf_indices]))
        self._is_syncing_selection = True
        self.table_view.setCurrentIndex(self.table_model.index(row_index, RuleColumn.CONDITIONS))
        self._is_syncing_selection = False
        self.rule_text_view.setPlainText(_describe_rule(builder, int(leaf_indices[row_index])))

    def _update_heading(self, model: TreeModel, listed_count: int) -> None:
        count_text = format_count(model.leaf_count, "rule")
        if listed_count < model.leaf_count:
            count_text = f"{listed_count:,} of {count_text}"
        suffix = " (out of date)" if self.document.tree.is_stale else ""
        self._heading_label.setText(f"{count_text} for {model.target_name}{suffix}")

    def _select_leaf(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_syncing_selection:
            self.document.view.select_node(int(self.table_model.leaf_indices[index.row()]))

    def _show_in_tree(self) -> None:
        self._select_leaf(self.table_view.currentIndex())
        self.document.page_requested.emit(PageId.TREE)

    def _copy_rule(self) -> None:
        QGuiApplication.clipboard().setText(self.rule_text_view.toPlainText())


def _describe_rule(builder: RuleBuilder, leaf_index: int) -> str:
    model = builder.model
    sentence = builder.build_rule(leaf_index).format_sentence(model.target_name, max_categories=200)
    support = model.format_support(leaf_index)
    if not model.is_weighted:
        support += f" ({format_percent(model.weight_fractions[leaf_index])} of all)"
    return f"{sentence}\nIt covers {support}: {format_distribution(model, leaf_index)}."
