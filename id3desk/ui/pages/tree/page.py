"""The Tree page: the canvas above the selected node's rows, with the split panel at the right."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QStackedLayout, QStackedWidget

from id3desk.common.arrays import IntArray
from id3desk.common.formatting import format_count
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.layout.expansion import ExpansionState
from id3desk.tree.model import TreeModel
from id3desk.ui.controllers.tree_export import MAIN_CANVAS_NAME, TreeExportController
from id3desk.ui.pages.base import Page
from id3desk.ui.pages.tree.navigation import Breadcrumb, NodeSearchBox
from id3desk.ui.pages.tree.outline import OutlineView
from id3desk.ui.pages.tree.override_controls import OverrideControls
from id3desk.ui.pages.tree.split_panel import SplitPanel
from id3desk.ui.pages.tree.walkthrough_bar import WalkthroughBar
from id3desk.ui.state.document import Document
from id3desk.ui.tree_view.canvas import TreeCanvas
from id3desk.ui.tree_view.legend import Legend
from id3desk.ui.tree_view.view_commands import (
    create_expansion_commands,
    create_node_commands,
    create_zoom_commands,
)
from id3desk.ui.widgets.basic import (
    EmptyState,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_vbox,
)
from id3desk.ui.widgets.commands import Command, MenuId, populate_menu
from id3desk.ui.widgets.rows_view import RowsView

Key = Qt.Key
# These include the keys that presentation remotes send.
WALKTHROUGH_STEP_OFFSETS: dict[int, int] = {
    **dict.fromkeys((Key.Key_Right, Key.Key_Down, Key.Key_Space, Key.Key_PageDown), 1),
    **dict.fromkeys((Key.Key_Left, Key.Key_Up, Key.Key_PageUp), -1),
}
WALKTHROUGH_HEIGHT_FRACTIONS = 0.62, 0.38  # of the canvas and the rows view


class TreePage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        # Saved when a walkthrough starts, and restored when it ends.
        self._saved_expansion: ExpansionState | None = None
        self._saved_splitter_sizes: list[int] = []

        self.breadcrumb, self.search_box = Breadcrumb(), NodeSearchBox()
        self._view_button = create_button("View ▾", role="link")
        self._view_button.setAccessibleName("View")
        self._walkthrough_button = create_button("Step through", self._toggle_walkthrough, "link")
        self.canvas, self.outline = TreeCanvas(document.task_runner), OutlineView()
        self.canvas.setObjectName(MAIN_CANVAS_NAME)
        self._fit_button = create_button("Fit", self.canvas.fit_scene, "link")
        self._view_stack = QStackedWidget()
        self._view_stack.addWidget(self.canvas)
        self._view_stack.addWidget(self.outline)
        self.walkthrough_bar, self._legend = WalkthroughBar(), Legend()
        self._stale_label = create_label(role="warning")
        self._resume_button = create_button("Grow it again", document.tree.resume, "link")
        self._rows_heading = create_label(role="strong")
        self.rows_view = RowsView("The rows at this node")
        self.override_controls = OverrideControls(document, self._get_split_dialog_defaults)
        self.panel = SplitPanel(document, self.override_controls)
        self._export_controller = TreeExportController(self, document)
        self.empty_state = EmptyState()
        self._build_layout()
        self._view_button.setMenu(menu := QMenu(self))
        populate_menu(menu, _remove_shortcuts(self._create_view_commands()))
        self._connect_signals()
        self.setFocusProxy(self.canvas)

    def create_commands(self) -> list[Command]:
        return [
            Command(
                "tree.find_node",
                "Find in tree",
                self._focus_search_box,
                shortcut="Ctrl+F",
                menu=MenuId.EDIT,
                starts_group=True,
            ),
            *self.panel.create_copy_commands(),
            *self._export_controller.create_menu_bar_commands(),
            *(replace(command, menu=MenuId.VIEW) for command in create_zoom_commands(self.canvas)),
            *self._create_view_commands(),
            Command(
                "tree.toggle_walkthrough",
                "Step through",
                self._toggle_walkthrough,
                shortcut="F5",
                starts_group=True,
                is_enabled=lambda: self.document.tree.training_result is not None,
            ),
            *self.override_controls.create_commands(),
        ]

    def refresh(self) -> None:
        model, displayed_model = self.document.tree.model, self.canvas.model
        self._page_stack.setCurrentWidget(self._main_splitter if model else self.empty_state)
        if model is None:
            self.show_missing_tree_reason(self.empty_state)
        if (displayed_model and displayed_model.tree) is not (model and model.tree):
            self._set_model(model)
        self.override_controls.update_unapplied_banner()
        self._update_training_state()
        if model is None:
            return
        bar, node_index = self.walkthrough_bar, self._get_selected_node()
        if bar.walkthrough and bar.walkthrough.locate_step(bar.step_index)[0] != node_index:
            bar.end_walkthrough()
        self.canvas.select_node(node_index)
        self.outline.select_node(node_index)
        self.breadcrumb.set_node(model, node_index)
        if bar.walkthrough:
            self.panel.set_node(*bar.walkthrough.locate_step(bar.step_index))
        else:
            self.panel.set_node(node_index)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Redirect navigation keys to an active walkthrough. Lists keep Up and Down."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        bar, key = self.walkthrough_bar, event.key()
        is_list_key = watched is not self.canvas and key in (Key.Key_Up, Key.Key_Down)
        if bar.walkthrough is None or is_list_key:
            return False
        if key == Key.Key_Escape:
            bar.end_walkthrough()
        elif key in WALKTHROUGH_STEP_OFFSETS:
            bar.move_by_steps(WALKTHROUGH_STEP_OFFSETS[key])
        else:
            return False
        return True

    def _build_layout(self) -> None:
        heading_layout = create_hbox(self._rows_heading, margins=(16, 7, 8, 0))
        rows_frame = create_frame(create_vbox(heading_layout, self.rows_view, spacing=6))
        self.rows_view.setMinimumHeight(50)
        self._rows_splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        self._rows_splitter.addWidget(self._create_tree_frame())
        self._rows_splitter.addWidget(rows_frame)
        self._main_splitter = QSplitter(handleWidth=1)
        self._main_splitter.addWidget(self._rows_splitter)
        self._main_splitter.addWidget(self.panel)
        for splitter, sizes in (self._rows_splitter, [470, 150]), (self._main_splitter, [800, 380]):
            splitter.setCollapsible(0, False)
            splitter.setSizes(sizes)
        self._main_splitter.setStretchFactor(0, 1)
        self._page_stack = QStackedLayout(self)
        self._page_stack.addWidget(self.empty_state)
        self._page_stack.addWidget(self._main_splitter)
        if self.document.project is None:  # a model file has no training rows
            for widget in rows_frame, self.override_controls, self._walkthrough_button:
                widget.hide()
        self.set_tab_order(
            self.search_box,
            self._view_button,
            self._walkthrough_button,
            self._fit_button,
            self.walkthrough_bar.back_button,
            self.walkthrough_bar.next_button,
            self.canvas,
            self.outline,
            self.rows_view,
            self.panel,
        )

    def _create_tree_frame(self) -> QFrame:
        toolbar_layout = create_hbox(
            self.breadcrumb,
            self.search_box.match_label,
            self.search_box,
            self._view_button,
            self._walkthrough_button,
            self._fit_button,
            margins=(16, 6, 8, 2),
            spacing=2,
        )
        toolbar_layout.setStretch(0, 1)
        layout = create_vbox(
            self.override_controls.unapplied_banner,
            toolbar_layout,
            self.walkthrough_bar,
            self._view_stack,
            create_hbox(
                self._legend, self._stale_label, self._resume_button, margins=(16, 0, 10, 4)
            ),
            spacing=0,
        )
        layout.setStretchFactor(self._view_stack, 1)
        return create_frame(layout, "canvas")

    def _connect_signals(self) -> None:
        document = self.document
        for sender in self.canvas, self.outline, self.breadcrumb, self.search_box:
            sender.node_selected.connect(self._select_node)
        for widget in self.canvas, self.rows_view, self.panel.gain_bars, self.panel.scroll_area:
            widget.installEventFilter(self)
        self.search_box.dismissed.connect(self.setFocus)
        self.canvas.status_message_posted.connect(document.status_message_posted)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._show_context_menu)
        self.panel.row_indices_changed.connect(self._show_rows)
        self.walkthrough_bar.step_changed.connect(self._show_walkthrough_step)
        document.tree.model_changed.connect(self.invalidate_view)
        document.view.selection_changed.connect(self.invalidate_view)
        document.tree.state_changed.connect(self._update_training_state)

    def _create_view_commands(self) -> list[Command]:
        canvas = self.canvas
        return [
            *create_expansion_commands(canvas, self._get_selected_node),
            Command(
                "tree.toggle_orientation",
                "Left to right",
                lambda: canvas.set_horizontal(not canvas.is_horizontal),
                shortcut="Ctrl+L",
                starts_group=True,
                is_checked=lambda: canvas.is_horizontal,
            ),
            Command(
                "tree.toggle_outline",
                "As an outline",
                self._toggle_outline,
                shortcut="Ctrl+Shift+O",
                is_checked=self._is_outline_active,
            ),
            Command(
                "tree.toggle_entropy_base",
                "Entropy in base n, for n classes",
                self._toggle_entropy_base,
                is_checked=lambda: self.document.view.is_base_n,
                is_enabled=lambda: not (canvas.model and canvas.model.is_regression),
            ),
        ]

    def _get_selected_node(self) -> int:
        return self.document.view.selected_node_index

    def _is_outline_active(self) -> bool:
        return self._view_stack.currentWidget() is self.outline

    def _get_split_dialog_defaults(self) -> tuple[MathFormatter, int | None]:
        detail = self.panel.detail
        return self.panel.create_formatter(), detail.candidate.feature_index if detail else None

    def _set_model(self, model: TreeModel | None) -> None:
        if self._saved_expansion:  # a walkthrough's expansion must not transfer to the new tree
            self._saved_expansion = None
            self.walkthrough_bar.end_walkthrough()
            self.canvas.set_model(None)
        self.canvas.set_model(model)
        self.outline.set_tree_model(model if self._is_outline_active() else None)
        self.search_box.set_model(model)
        self._legend.set_model(model)
        self._update_entropy_base()

    def _select_node(self, node_index: int) -> None:
        bar = self.walkthrough_bar
        if bar.walkthrough and bar.walkthrough.get_visible_mask(bar.step_index)[node_index]:
            bar.go_to_step(bar.walkthrough.get_first_step(node_index))
        else:
            self.document.view.select_node(node_index)
            self.canvas.reveal_node(node_index)

    def _focus_search_box(self) -> None:
        self.search_box.setFocus()
        self.search_box.selectAll()

    def _show_context_menu(self, position: QPoint) -> None:
        if (node_index := self.canvas.find_node_at(position.toPointF())) is not None:
            self._select_node(node_index)
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        commands = [
            *create_node_commands(self.canvas, self._get_selected_node),
            *self.override_controls.create_node_commands(),
            self._export_controller.create_copy_command(),
        ]
        populate_menu(menu, _remove_shortcuts(commands))
        menu.popup(self.canvas.mapToGlobal(position))

    def _show_rows(self, row_indices: IntArray) -> None:
        if project := self.document.tree.trained_project:
            self._rows_heading.setText(f"The {format_count(len(row_indices), 'row')} at this node")
            self.rows_view.set_rows(project.table, row_indices)

    def _update_training_state(self) -> None:
        controller = self.document.tree
        is_stale, is_cancelled = controller.is_stale, controller.is_cancelled
        has_result = controller.training_result is not None
        self._stale_label.setText(
            "Out of date" if is_cancelled else "Out of date: growing it again…"
        )
        self._stale_label.setVisible(is_stale)
        self._resume_button.setVisible(is_cancelled and (is_stale or not has_result))
        self.canvas.is_dimmed = is_stale
        self.canvas.update()
        self._walkthrough_button.setEnabled(has_result)
        self.override_controls.update_buttons()

    def _toggle_outline(self) -> None:
        self.walkthrough_bar.end_walkthrough()
        view = self.canvas if self._is_outline_active() else self.outline
        self._view_stack.setCurrentWidget(view)
        self.outline.set_tree_model(self.document.tree.model if view is self.outline else None)
        self.outline.select_node(self._get_selected_node())
        self.setFocusProxy(view)
        self.setFocus()

    def _toggle_entropy_base(self) -> None:
        self.document.view.is_base_n = not self.document.view.is_base_n
        self._update_entropy_base()
        self.panel.update_content()

    def _update_entropy_base(self) -> None:
        formatter = MathFormatter(self.document.entropy_base)
        self.canvas.highlights.bits_per_unit = formatter.bits_per_unit
        self.canvas.update()

    def _toggle_walkthrough(self) -> None:
        if self.walkthrough_bar.walkthrough:
            self.walkthrough_bar.end_walkthrough()
        elif (model := self.document.tree.model) and self.document.tree.training_result:
            if self._is_outline_active():
                self._toggle_outline()
            self._saved_expansion = self.canvas.expansion
            self._saved_splitter_sizes = self._rows_splitter.sizes()
            height = sum(self._saved_splitter_sizes)
            self._rows_splitter.setSizes([round(height * x) for x in WALKTHROUGH_HEIGHT_FRACTIONS])
            self.walkthrough_bar.start_walkthrough(model)
            self.canvas.setFocus()

    def _show_walkthrough_step(self) -> None:
        walkthrough, step_index = self.walkthrough_bar.walkthrough, self.walkthrough_bar.step_index
        if walkthrough is None:
            self._restore_view_after_walkthrough()
            return
        node_index, _ = walkthrough.locate_step(step_index)
        self.canvas.highlights.revealed_mask = walkthrough.get_decided_mask(step_index)
        self.canvas.highlights.selected_node = self.document.view.selected_node_index = node_index
        visible_mask = walkthrough.get_visible_mask(step_index)
        self.canvas.show_partial_tree(ExpansionState(walkthrough.tree, visible_mask))
        self.refresh()

    def _restore_view_after_walkthrough(self) -> None:
        self._rows_splitter.setSizes(self._saved_splitter_sizes)
        self.canvas.highlights.revealed_mask = None
        if expansion := self._saved_expansion:
            self._saved_expansion = None
            self.canvas.highlights.selected_node = None
            self.canvas.update_expansion(lambda _: expansion)
            self.refresh()


def _remove_shortcuts(commands: list[Command]) -> list[Command]:
    """The menu bar owns the shortcuts; Qt ignores a shortcut that two actions share."""
    return [replace(command, shortcut="") for command in commands]
