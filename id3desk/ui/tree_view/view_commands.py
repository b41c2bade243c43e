"""Commands that zoom a `TreeCanvas` and expand or collapse its nodes."""

from collections.abc import Callable

from id3desk.layout.expansion import ExpansionState
from id3desk.ui.tree_view.canvas import TreeCanvas
from id3desk.ui.widgets.commands import Command


def create_zoom_commands(canvas: TreeCanvas) -> list[Command]:
    return [
        Command(
            "tree.zoom_in",
            "Zoom in",
            lambda: canvas.zoom_by(1),
            shortcut="Ctrl++; Ctrl+=",
            starts_group=True,
        ),
        Command("tree.zoom_out", "Zoom out", lambda: canvas.zoom_by(-1), shortcut="Ctrl+-"),
        Command("tree.fit_scene", "Fit the tree", canvas.fit_scene, shortcut="Ctrl+0"),
    ]


def create_node_commands(canvas: TreeCanvas, get_selected_node: Callable[[], int]) -> list[Command]:
    """Return the commands that apply to the node with index `get_selected_node()`."""

    def is_split_selected() -> bool:
        return bool(canvas.model and canvas.model.tree.is_split[get_selected_node()])

    def is_subtree_focused() -> bool:
        return canvas.expansion is not None and canvas.expansion.root_index != 0

    def expand_subtree() -> None:
        node_index = get_selected_node()
        canvas.update_expansion(lambda state: state.expand_subtree(node_index), node_index)

    return [
        Command(
            "tree.toggle_node",
            "Fold or unfold this node",
            lambda: canvas.toggle_node(get_selected_node()),
            is_enabled=is_split_selected,
        ),
        Command(
            "tree.expand_subtree",
            "Unfold all below this node",
            expand_subtree,
            is_enabled=is_split_selected,
        ),
        Command(
            "tree.focus_subtree",
            "Focus on this branch",
            lambda: canvas.focus_subtree(get_selected_node()),
            shortcut="Ctrl+Down",
            is_enabled=is_split_selected,
        ),
        Command(
            "tree.clear_focus",
            "Leave the focus",
            lambda: canvas.focus_subtree(0),
            shortcut="Ctrl+Up",
            is_enabled=is_subtree_focused,
        ),
    ]


def create_expansion_commands(
    canvas: TreeCanvas, get_selected_node: Callable[[], int]
) -> list[Command]:
    """Return the node commands, then the commands that apply to the whole displayed tree."""

    def change_depth(delta: int) -> None:
        if canvas.scene:
            depth = max(canvas.scene.layout.height - 1 + delta, 0)
            canvas.update_expansion(
                lambda state: ExpansionState.expand_to_depth(state.tree, depth, state.root_index)
            )

    def expand_all() -> None:
        canvas.update_expansion(lambda state: state.expand_subtree(state.root_index))

    return [
        *create_node_commands(canvas, get_selected_node),
        Command(
            "tree.expand_level",
            "One level more",
            lambda: change_depth(1),
            shortcut="Ctrl+]",
            starts_group=True,
        ),
        Command(
            "tree.collapse_level", "One level less", lambda: change_depth(-1), shortcut="Ctrl+["
        ),
        Command("tree.expand_all", "Unfold everything", expand_all, shortcut="Ctrl+U"),
        Command(
            "tree.reset_expansion",
            "Fold to what is readable",
            lambda: canvas.focus_subtree(0),
            shortcut="Ctrl+R",
        ),
    ]
