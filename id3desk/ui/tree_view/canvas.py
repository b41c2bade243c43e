"""The interactive tree view: selection, expansion and hit testing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip

from id3desk.layout.expansion import ExpansionState
from id3desk.layout.tree_layout import TreeLayout, compute_layout
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import describe_node
from id3desk.ui.tasks.runner import TaskRunner
from id3desk.ui.tree_view.keyboard_navigation import find_adjacent_node, get_direction
from id3desk.ui.tree_view.scene import TreeScene, get_node_spacing
from id3desk.ui.tree_view.zoomable_view import ZoomableView
from id3desk.ui.widgets.basic import format_tooltip

Key = Qt.Key
READABLE_ZOOM = 0.72
MIN_READABLE_ZOOM = 0.7 * READABLE_ZOOM
MAX_SYNCHRONOUS_NODES = 2_000  # larger layouts are computed in a background task
MAX_VISIBLE_NODES = 200_000
OVERVIEW_HIT_MARGIN_PIXELS = 6


class TreeCanvas(ZoomableView):
    """User input emits `node_selected`; the owner responds by calling `select_node`."""

    node_selected = Signal(int)
    status_message_posted = Signal(str)

    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__()
        self.setAccessibleName("Tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.expansion: ExpansionState | None = None
        self.is_horizontal = False
        self._task_runner = task_runner
        self._has_custom_expansion = False  # if False, the expansion follows the widget size
        self.clicked.connect(self._handle_click)

    @property
    def model(self) -> TreeModel | None:
        return self.scene.model if self.scene else None

    def set_model(self, model: TreeModel | None, expansion: ExpansionState | None = None) -> None:
        """Display `model`. Without `expansion`, a custom one is transferred to matching nodes."""
        old_model, old_expansion, highlights = self.model, self.expansion, self.highlights
        self._task_runner.discard_task(self)
        highlights.selected_node = highlights.hovered_node = None
        highlights.path_nodes = frozenset()
        if model is None:
            self.expansion, self.is_auto_fit, self._has_custom_expansion = None, True, False
            self.set_scene(None)
            return
        if old_model is None or old_model.target_name != model.target_name:
            self.is_auto_fit, self._has_custom_expansion = True, False
        if expansion is None and old_model and old_expansion and self._has_custom_expansion:
            default_expansion = self._compute_default_expansion(model)
            expansion = old_expansion.transfer_to_model(old_model, model, default_expansion)
        if expansion is None or len(expansion.visible_nodes) > MAX_SYNCHRONOUS_NODES:
            self._rebuild_scene(model, self._compute_default_expansion(model))
        if expansion:
            self._request_layout(model, expansion)

    def select_node(self, node_index: int) -> None:
        self.highlights.selected_node = node_index
        if self.model:
            self.setAccessibleDescription(describe_node(self.model, node_index))
        self.reveal_node(node_index)

    def highlight_path(self, node_index: int | None) -> None:
        """Highlight the path from the root and reveal `node_index`. None clears the path."""
        path = self.model.tree.get_path(node_index) if self.model and node_index is not None else ()
        self.highlights.path_nodes = frozenset(path)
        self.update()
        if node_index is not None:
            self.reveal_node(node_index)

    def reveal_node(self, node_index: int) -> None:
        """Expand the ancestors of `node_index` if it is hidden, and scroll to it."""
        if self.model and self.expansion and self._find_layout_index(node_index) is None:
            on_finished = partial(self._scroll_to_node, node_index, force_readable_zoom=True)
            self._request_layout(self.model, self.expansion.reveal_node(node_index), on_finished)
        else:
            self._scroll_to_node(node_index)

    def update_expansion(
        self, transform: Callable[[ExpansionState], ExpansionState], anchor_node: int | None = None
    ) -> None:
        """Replace the expansion by `transform(expansion)`.

        `anchor_node` keeps its screen position. If it is None or hidden, the scene is fitted.
        """
        if self.model is None or self.expansion is None:
            return
        old_center = self._find_node_center(anchor_node)
        view_anchor = None if old_center is None else self.viewport.map_to_view(old_center)

        def restore_anchor() -> None:
            new_center = self._find_node_center(anchor_node)
            if new_center is not None and view_anchor is not None:
                self.viewport.align_points(new_center, view_anchor)
            self.apply_viewport(is_auto_fit=view_anchor is None)
            self._replace_hidden_selection()

        self._has_custom_expansion, self.is_auto_fit = True, view_anchor is None
        self._request_layout(self.model, transform(self.expansion), restore_anchor)

    def show_partial_tree(self, expansion: ExpansionState) -> None:
        """Display a walkthrough step: fitted while readable, otherwise at the selected node."""

        def scroll_to_selection() -> None:
            self._scroll_to_node(self.highlights.selected_node or 0, force_readable_zoom=True)

        if model := self.model:
            self._has_custom_expansion = self.is_auto_fit = True
            self._request_layout(model, expansion, scroll_to_selection)

    def toggle_node(self, node_index: int) -> None:
        """Expand a split node that has hidden children, or else collapse it."""
        if self.model is None or self.expansion is None or self.highlights.is_walkthrough:
            return
        if self.expansion.count_hidden_children(node_index):
            self.update_expansion(lambda state: state.expand_node(node_index), node_index)
        elif self.model.tree.is_split[node_index]:
            self.update_expansion(lambda state: state.collapse_node(node_index), node_index)

    def focus_subtree(self, root_index: int) -> None:
        """Display only the subtree at `root_index`, expanded as far as it stays readable."""
        if model := self.model:
            self.update_expansion(lambda _: self._compute_default_expansion(model, root_index))
            self._has_custom_expansion = root_index != 0

    def set_horizontal(self, is_horizontal: bool) -> None:
        self.is_horizontal, self.is_auto_fit = is_horizontal, True
        if self.scene and self.expansion and self._has_custom_expansion:
            self._rebuild_scene(self.scene.model, self.expansion, self.scene.layout)
        else:
            self._reset_expansion()

    def find_node_at(self, view_point: QPointF) -> int | None:
        """Return the index of the node whose rectangle, edge label or badge is at `view_point`."""
        scene, scene_point = self.scene, self.viewport.map_to_scene(view_point)
        if scene is None:
            return None
        layout_index = scene.find_nearest_node(scene_point)
        label_offset = -scene.create_point(0, 74 if self.is_horizontal else 38)
        rect = scene.get_node_rect(layout_index).adjusted(label_offset.x(), label_offset.y(), 0, 0)
        if self.viewport.is_overview:
            dx, dy = (OVERVIEW_HIT_MARGIN_PIXELS / scale for scale in self.viewport.scales)
            rect.adjust(-dx, -dy, dx, dy)
        is_hit = rect.contains(scene_point) or self._is_on_badge(scene_point)
        return scene.get_node_index(layout_index) if is_hit else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_default_view:
            self._reset_expansion()
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        node_index, key = self.highlights.selected_node or 0, event.key()
        if self.scene is None or self.expansion is None:
            super().keyPressEvent(event)
        elif direction := get_direction(key, self.is_horizontal):
            self.node_selected.emit(find_adjacent_node(self.scene, node_index, direction))
        elif key == Key.Key_Home:
            self.node_selected.emit(self.expansion.root_index)
        elif key in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            self.toggle_node(node_index)
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self.zoom_by(-1 if key == Key.Key_Minus else 1)
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        hovered_node = None if event.buttons() else self.find_node_at(event.position())
        if hovered_node != self.highlights.hovered_node:
            self.highlights.hovered_node = hovered_node
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self.viewport.is_overview:
            self.viewport.set_zoom(1, position)
            self.apply_viewport()
            return
        node_index = self.find_node_at(position)
        if node_index is not None and not self._is_on_badge(self.viewport.map_to_scene(position)):
            self.toggle_node(node_index)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.model:
            node_index = self.find_node_at(QPointF(event.pos()))
            text = "" if node_index is None else describe_node(self.model, node_index)
            QToolTip.showText(event.globalPos(), format_tooltip(text), self)
            return True
        return super().event(event)

    @property
    def _is_default_view(self) -> bool:
        return self.is_auto_fit and not self._has_custom_expansion

    def _find_node_center(self, node_index: int | None) -> QPointF | None:
        layout_index = self._find_layout_index(node_index)
        if self.scene is None or layout_index is None:
            return None
        return self.scene.get_node_center(layout_index)

    def _is_on_badge(self, scene_point: QPointF) -> bool:
        scene = self.scene
        if scene is None or self.viewport.is_overview:
            return False
        layout_index = scene.find_nearest_node(scene_point)
        is_split = bool(scene.model.tree.is_split[scene.get_node_index(layout_index)])
        return is_split and scene.get_badge_rect(layout_index).contains(scene_point)

    def _handle_click(self, scene_point: QPointF) -> None:
        node_index = self.find_node_at(self.viewport.map_to_view(scene_point))
        if node_index is None:
            return
        if self._is_on_badge(scene_point):
            self.toggle_node(node_index)
        else:
            self.node_selected.emit(node_index)

    def _compute_default_expansion(self, model: TreeModel, root_index: int = 0) -> ExpansionState:
        """Return the expansion that fills the widget at `READABLE_ZOOM`."""
        size = self.size().transposed() if self.is_horizontal else self.size()
        spacing = get_node_spacing(self.is_horizontal)
        nodes_per_level = size.width() / (spacing.breadth * READABLE_ZOOM)
        level_count = max(round(size.height() / (spacing.depth * READABLE_ZOOM)), 3)
        return ExpansionState.fit_to_size(model.tree, nodes_per_level, level_count, root_index)

    def _reset_expansion(self) -> None:
        if model := self.model:
            self._rebuild_scene(model, self._compute_default_expansion(model))
            highlights = self.highlights
            self.reveal_node(max([highlights.selected_node or 0, *highlights.path_nodes]))

    def _request_layout(
        self,
        model: TreeModel,
        expansion: ExpansionState,
        on_finished: Callable[[], object] | None = None,
    ) -> None:
        """Rebuild the scene, in a background task if it is large, then call `on_finished`."""

        def apply_layout(layout: TreeLayout | None = None) -> None:
            self._rebuild_scene(model, expansion, layout)
            if on_finished:
                on_finished()

        node_indices = expansion.visible_nodes
        self._task_runner.discard_task(self)
        if len(node_indices) > MAX_VISIBLE_NODES:
            self.status_message_posted.emit(
                f"That would show {len(node_indices):,} nodes, and the limit is "
                f"{MAX_VISIBLE_NODES:,}. Unfold fewer levels, or focus on one branch."
            )
        elif len(node_indices) > MAX_SYNCHRONOUS_NODES:
            self._task_runner.start_task(
                self,
                "Laying out the tree",
                partial(compute_layout, model.tree, node_indices),
                on_success=apply_layout,
            )
        else:
            apply_layout()

    def _rebuild_scene(
        self, model: TreeModel, expansion: ExpansionState, layout: TreeLayout | None = None
    ) -> None:
        self.expansion = expansion
        layout = layout or compute_layout(model.tree, expansion.visible_nodes)
        self.set_scene(TreeScene(model, layout, self.is_horizontal))

    def _scroll_to_node(self, node_index: int, *, force_readable_zoom: bool = False) -> None:
        viewport, layout_index = self.viewport, self._find_layout_index(node_index)
        if self.scene and layout_index is not None:
            rect = self.scene.get_node_rect(layout_index).adjusted(-16, -16, 16, 16)
            may_zoom = force_readable_zoom or self._is_default_view
            if may_zoom and viewport.zoom < MIN_READABLE_ZOOM:
                viewport.set_zoom(READABLE_ZOOM, viewport.view_center)
                viewport.center_on(rect.center())
                self.apply_viewport()
            elif not viewport.visible_rect.contains(rect) and not self.is_auto_fit:
                viewport.ensure_visible(rect)
                self.apply_viewport()
        self.update()

    def _replace_hidden_selection(self) -> None:
        """If the selected node is hidden, select its nearest visible ancestor or the top node."""
        scene, selected_node = self.scene, self.highlights.selected_node
        if scene is None or selected_node is None:
            return
        path = scene.model.tree.get_path(selected_node)
        visible_path = [node for node in path if scene.layout.find_layout_index(node) is not None]
        if selected_node not in visible_path:
            self.node_selected.emit(visible_path[-1] if visible_path else scene.get_node_index(0))
