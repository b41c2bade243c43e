"""Moves the selection between nodes with the arrow keys."""

from enum import Enum, auto

from PySide6.QtCore import Qt

from id3desk.ui.tree_view.scene import TreeScene


class Direction(Enum):
    PARENT = auto()
    LARGEST_CHILD = auto()
    PREVIOUS_ON_LEVEL = auto()
    NEXT_ON_LEVEL = auto()


VERTICAL_DIRECTIONS: dict[int, Direction] = {
    Qt.Key.Key_Up: Direction.PARENT,
    Qt.Key.Key_Down: Direction.LARGEST_CHILD,
    Qt.Key.Key_Left: Direction.PREVIOUS_ON_LEVEL,
    Qt.Key.Key_Right: Direction.NEXT_ON_LEVEL,
}
HORIZONTAL_DIRECTIONS: dict[int, Direction] = {
    Qt.Key.Key_Left: Direction.PARENT,
    Qt.Key.Key_Right: Direction.LARGEST_CHILD,
    Qt.Key.Key_Up: Direction.PREVIOUS_ON_LEVEL,
    Qt.Key.Key_Down: Direction.NEXT_ON_LEVEL,
}


def get_direction(key: int, is_horizontal: bool) -> Direction | None:
    """Return the direction of an arrow key, or None for any other `key`."""
    return (HORIZONTAL_DIRECTIONS if is_horizontal else VERTICAL_DIRECTIONS).get(key)


def find_adjacent_node(scene: TreeScene, node_index: int, direction: Direction) -> int:
    """Return the index of the node in `direction`, or `node_index` if there is none."""
    layout, tree = scene.layout, scene.model.tree
    if direction is Direction.PARENT:
        return max(int(tree.parent_indices[node_index]), 0)
    if direction is Direction.LARGEST_CHILD:
        children = tree.get_children(node_index)
        return max(children, key=tree.row_counts.__getitem__, default=node_index)
    layout_index = layout.find_layout_index(node_index) or 0
    step = -1 if direction is Direction.PREVIOUS_ON_LEVEL else 1
    adjacent_index = min(max(layout_index + step, 0), len(layout) - 1)
    is_same_level = layout.depths[adjacent_index] == layout.depths[layout_index]
    return scene.get_node_index(adjacent_index if is_same_level else layout_index)
