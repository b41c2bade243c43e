"""A sortable, filterable table of rules. Rule text is formatted on demand, for visible rows."""

from enum import IntEnum
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from id3desk.common.arrays import Array, IntArray
from id3desk.common.formatting import format_percent
from id3desk.layout.color_scale import ColorScale
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.definitions import INTERVAL_TITLE
from id3desk.tree.presentation.rules import RuleBuilder, get_rule_number
from id3desk.ui.widgets.basic import format_tooltip
from id3desk.ui.widgets.rows_view import (
    DISPLAY_ROLE,
    MAX_CELL_TEXT_LENGTH,
    ROOT_INDEX,
    TOOLTIP_ROLE,
    ModelIndex,
)

DECORATION_ROLE = Qt.ItemDataRole.DecorationRole
MAX_CATEGORIES_PER_CONDITION = 12
MAX_RULE_TEXT_LENGTH = 4 * MAX_CELL_TEXT_LENGTH


class RuleColumn(IntEnum):
    NUMBER = 0
    CONDITIONS = 1
    PREDICTION = 2
    PROBABILITY = 3
    INTERVAL = 4
    ROW_COUNT = 5
    WEIGHT_FRACTION = 6


COLUMN_TITLES = {
    RuleColumn.NUMBER: "Rule",
    RuleColumn.CONDITIONS: "If",
    RuleColumn.PREDICTION: "Then",
    RuleColumn.PROBABILITY: "Probability",
    RuleColumn.INTERVAL: INTERVAL_TITLE,
    RuleColumn.ROW_COUNT: "Rows",
    RuleColumn.WEIGHT_FRACTION: "By weight",
}


def is_column_available(model: TreeModel, column: RuleColumn) -> bool:
    return {
        RuleColumn.PROBABILITY: not model.is_regression,
        RuleColumn.INTERVAL: model.is_regression,
        RuleColumn.WEIGHT_FRACTION: model.is_weighted,
    }.get(column, True)


class RulesTableModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rule_builder: RuleBuilder | None = None
        self._color_scale: ColorScale | None = None
        self.leaf_indices: IntArray = np.empty(0, int)  # the node index of each row

    def set_rules(
        self,
        model: TreeModel | None,
        class_index: int | None,
        sort_column: RuleColumn,
        *,
        is_descending: bool,
    ) -> None:
        """List the rules that predict `class_index`, or all rules for None."""
        self.beginResetModel()
        self.rule_builder, self.leaf_indices = None, np.empty(0, int)
        if model:
            self.rule_builder, self._color_scale = RuleBuilder(model), ColorScale(model)
            self.leaf_indices = _select_leaves(model, class_index, sort_column, is_descending)
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self.leaf_indices)

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(RuleColumn)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DISPLAY_ROLE
    ) -> Any:
        if role == DISPLAY_ROLE and orientation == Qt.Orientation.Horizontal:
            return COLUMN_TITLES[RuleColumn(section)]
        return None

    def data(self, index: ModelIndex, role: int = DISPLAY_ROLE) -> Any:
        builder = self.rule_builder
        if builder is None or role not in (DISPLAY_ROLE, TOOLTIP_ROLE, DECORATION_ROLE):
            return None
        leaf_index, column = int(self.leaf_indices[index.row()]), RuleColumn(index.column())
        if not is_column_available(builder.model, column):
            return None
        if role == DISPLAY_ROLE:
            return _format_cell(builder, leaf_index, column)
        if role == TOOLTIP_ROLE and column in (RuleColumn.CONDITIONS, RuleColumn.PREDICTION):
            return format_tooltip(_format_cell(builder, leaf_index, column))
        if role == DECORATION_ROLE and column is RuleColumn.PREDICTION and self._color_scale:
            return QColor(self._color_scale.get_node_color(leaf_index))
        return None


def _select_leaves(
    model: TreeModel, class_index: int | None, sort_column: RuleColumn, is_descending: bool
) -> IntArray:
    """Return the filtered and sorted leaf indices. Ties are in ascending rule number."""
    tree = model.tree
    leaf_indices = np.empty(model.leaf_count, int)
    leaf_indices[tree.first_leaf_ranks[tree.is_leaf]] = np.flatnonzero(tree.is_leaf)
    if class_index is not None:
        leaf_indices = leaf_indices[model.predictions[leaf_indices] == class_index]
    match sort_column:
        case RuleColumn.NUMBER:
            return leaf_indices[::-1] if is_descending else leaf_indices
        case RuleColumn.CONDITIONS:
            keys: Array = tree.depths[leaf_indices]
        case RuleColumn.PREDICTION:
            keys = model.predictions[leaf_indices]
        case RuleColumn.ROW_COUNT:
            keys = tree.row_counts[leaf_indices]
        case RuleColumn.PROBABILITY:
            keys = model.probabilities[leaf_indices]
        case RuleColumn.INTERVAL:
            keys = np.ptp(model.intervals[leaf_indices], axis=1)
        case RuleColumn.WEIGHT_FRACTION:
            keys = model.weight_fractions[leaf_indices]
    return leaf_indices[np.argsort(-keys if is_descending else keys, kind="stable")]


def _format_cell(builder: RuleBuilder, leaf_index: int, column: RuleColumn) -> str:
    model = builder.model
    row_count = model.tree.row_counts[leaf_index]
    match column:
        case RuleColumn.NUMBER:
            text = f"{get_rule_number(model, leaf_index):,}"
        case RuleColumn.CONDITIONS:
            text = builder.build_rule(leaf_index).format_conditions(MAX_CATEGORIES_PER_CONDITION)
        case RuleColumn.PREDICTION:
            text = model.get_prediction_text(leaf_index)
        case RuleColumn.ROW_COUNT:
            text = f"{row_count:,}"
        case RuleColumn.PROBABILITY:
            text = format_percent(model.probabilities[leaf_index])
        case RuleColumn.INTERVAL:
            text = model.format_interval(leaf_index)
        case RuleColumn.WEIGHT_FRACTION:
            text = format_percent(model.weight_fractions[leaf_index])
    return text[:MAX_RULE_TEXT_LENGTH]
