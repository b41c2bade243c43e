"""The tree as an indented list, which is accessible to screen readers."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeView

from id3desk.layout.color_scale import ColorScale
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import describe_node
from id3desk.ui.widgets.basic import format_tooltip
from id3desk.ui.widgets.rows_view import DISPLAY_ROLE, ROOT_INDEX, TOOLTIP_ROLE, ModelIndex

TEXT_ROLES = DISPLAY_ROLE, TOOLTIP_ROLE, Qt.ItemDataRole.AccessibleTextRole


class OutlineItemModel(QAbstractItemModel):
    """The `internalId` of each `QModelIndex` is its node index."""

    tree_model: TreeModel | None = None
    _color_scale: ColorScale | None = None

    def set_tree_model(self, tree_model: TreeModel | None) -> None:
        self.beginResetModel()
        self.tree_model = tree_model
        self._color_scale = ColorScale(tree_model) if tree_model else None
        self.endResetModel()

    def create_model_index(self, node_index: int) -> QModelIndex:
        assert self.tree_model
        tree = self.tree_model.tree
        first_sibling = tree.child_offsets[tree.parent_indices[node_index]] if node_index else 0
        return self.createIndex(node_index - int(first_sibling), 0, node_index)

    def index(self, row: int, column: int, parent: ModelIndex = ROOT_INDEX) -> QModelIndex:
        if self.tree_model is None or not self.hasIndex(row, column, parent):
            return ROOT_INDEX
        child_offsets = self.tree_model.tree.child_offsets
        first_child = child_offsets[parent.internalId()] if parent.isValid() else 0
        return self.createIndex(row, column, int(first_child + row))

    def parent(self, index: ModelIndex = ROOT_INDEX) -> QModelIndex:  # type: ignore[override]
        if self.tree_model is None or not index.isValid() or index.internalId() == 0:
            return ROOT_INDEX
        return self.create_model_index(int(self.tree_model.tree.parent_indices[index.internalId()]))

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        if self.tree_model is None:
            return 0
        tree = self.tree_model.tree
        return len(tree.get_children(parent.internalId())) if parent.isValid() else 1

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return 1

    def data(self, index: ModelIndex, role: int = DISPLAY_ROLE) -> Any:
        if self.tree_model and self._color_scale and role == Qt.ItemDataRole.DecorationRole:
            node_index = index.internalId()
            if self.tree_model.is_regression or self.tree_model.tree.is_leaf[node_index]:
                return QColor(self._color_scale.get_node_color(node_index))
        if self.tree_model is None or role not in TEXT_ROLES:
            return None
        text = describe_node(self.tree_model, index.internalId())
        return format_tooltip(text) if role == TOOLTIP_ROLE else ". ".join(text.splitlines())


class OutlineView(QTreeView):
    node_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__(headerHidden=True)
        self.setAccessibleName("Outline of the tree")
        self.setUniformRowHeights(True)
        self._item_model = OutlineItemModel(self)
        self.setModel(self._item_model)
        self.selectionModel().currentChanged.connect(self._handle_current_change)

    def set_tree_model(self, tree_model: TreeModel | None) -> None:
        self._item_model.set_tree_model(tree_model)
        if tree_model:
            self.expand(self._item_model.create_model_index(0))

    def select_node(self, node_index: int) -> None:
        if self._item_model.tree_model:
            self.setCurrentIndex(self._item_model.create_model_index(node_index))

    def _handle_current_change(self, index: QModelIndex) -> None:
        if index.isValid() and self.hasFocus():
            self.node_selected.emit(index.internalId())
