"""View options that the pages share. They are neither saved nor recorded in the undo stack."""

from PySide6.QtCore import QObject, Signal

from id3desk.tree.model import TreeModel
from id3desk.tree.node_matching import find_matching_node


class ViewState(QObject):
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selected_node_index = 0
        self.is_base_n = False  # entropy is shown in base n for n classes, not in bits

    def select_node(self, node_index: int) -> None:
        if node_index != self.selected_node_index:
            self.selected_node_index = int(node_index)
            self.selection_changed.emit()

    def remap_selection(self, old_model: TreeModel | None, new_model: TreeModel | None) -> None:
        """Select the corresponding node of `new_model`, without emitting `selection_changed`."""
        if old_model and new_model:
            old_index = self.selected_node_index
            self.selected_node_index = find_matching_node(old_model, old_index, new_model)
        else:
            self.selected_node_index = 0
