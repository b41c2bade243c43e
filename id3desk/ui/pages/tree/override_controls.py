"""Buttons and commands that override split selection at the selected node."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtWidgets import QFrame

from id3desk.common.formatting import format_count, format_list
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.split_analysis import SplitAnalysis, analyze_node
from id3desk.training.overrides import replace_override
from id3desk.tree.nodes import StopReason
from id3desk.tree.settings import NodeOverride
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.pages.tree.split_dialog import SplitDialog
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import (
    STRETCH,
    Banner,
    create_button,
    create_hbox,
    create_separator,
    create_vbox,
)
from id3desk.ui.widgets.commands import Command


class OverrideControls(QFrame):
    """`get_dialog_defaults` returns the formatter and initial feature index of a `SplitDialog`.

    The owner adds `unapplied_banner` to its own layout.
    """

    def __init__(
        self,
        document: Document,
        get_dialog_defaults: Callable[[], tuple[MathFormatter, int | None]],
    ) -> None:
        super().__init__()
        self._document, self._get_dialog_defaults = document, get_dialog_defaults
        self._stop_button = create_button("Stop here", self._force_leaf)
        self._grow_button = create_button("Grow from here", self._force_growth)
        self._split_button = create_button("Ask something else…", self._request_split_dialog)
        self._remove_button = create_button("Take back my choice", self._remove_override, "link")
        buttons_layout = create_vbox(
            create_hbox(self._stop_button, self._grow_button, self._split_button, STRETCH),
            create_hbox(self._remove_button, STRETCH),
            margins=(20, 10, 12, 10),
            spacing=2,
        )
        self.setLayout(create_vbox(create_separator(), buttons_layout, spacing=0))
        self.unapplied_banner = Banner("warning")

    def create_commands(self) -> list[Command]:
        return [
            *self.create_node_commands(),
            Command(
                "tree.build_manually",
                "Build the whole tree by hand",
                self._start_manual_tree,
                is_enabled=self._is_editable,
            ),
            Command(
                "tree.clear_overrides",
                "Take back all my choices",
                self._clear_overrides,
                is_enabled=self._has_overrides,
            ),
        ]

    def create_node_commands(self) -> list[Command]:
        """Return the commands that apply to the selected node."""
        return [
            Command(
                "tree.force_leaf",
                "Stop here",
                self._force_leaf,
                shortcut="Ctrl+Shift+H",
                starts_group=True,
                is_enabled=self._can_force_leaf,
            ),
            Command(
                "tree.force_growth",
                "Grow from here",
                self._force_growth,
                shortcut="Ctrl+Shift+G",
                is_enabled=self._can_force_growth,
            ),
            Command(
                "tree.force_split",
                "Ask something else…",
                self._request_split_dialog,
                shortcut="Ctrl+Shift+A",
                is_enabled=self._can_force_split,
            ),
            Command(
                "tree.remove_override",
                "Take back my choice here",
                self._remove_override,
                is_enabled=self._can_remove_override,
            ),
        ]

    def update_buttons(self) -> None:
        model, node_index = self._document.tree.model, self._selected_node
        is_split = bool(model and model.tree.is_split[node_index])
        is_overridden = bool(model and model.tree.is_overridden[node_index])
        is_undecided = bool(model and model.tree.stop_reasons[node_index] == StopReason.UNDECIDED)
        self._stop_button.setVisible(is_split)
        self._grow_button.setVisible(not is_split)
        self._split_button.setText("Ask something else…" if is_split else "Ask a question…")
        self._remove_button.setVisible(is_overridden and not is_undecided)
        self._stop_button.setEnabled(self._can_force_leaf())
        self._grow_button.setEnabled(self._can_force_growth())
        self._split_button.setEnabled(self._can_force_split())

    def update_unapplied_banner(self) -> None:
        """List the overrides that match no node of the current tree, and offer to remove them."""
        applied: list[NodeOverride] = []
        unapplied: list[NodeOverride] = []
        if result := self._document.tree.training_result:
            overrides = result.model.settings.overrides
            for override, node_index in zip(overrides, result.override_nodes, strict=True):
                (applied if node_index >= 0 else unapplied).append(override)
        descriptions = format_list([_describe_override(x) for x in unapplied], max_items=2)
        message = (
            f"{format_count(len(unapplied), 'choice')} of yours can no longer be followed, as the "
            f"tree or its rows have changed: {descriptions}."
        )
        remove_unapplied = partial(
            self._document.edit_settings, "forget choices", overrides=tuple(applied)
        )
        self.unapplied_banner.set_message(
            message if unapplied else "", ("Forget", remove_unapplied)
        )

    @property
    def _selected_node(self) -> int:
        return self._document.view.selected_node_index

    def _force_leaf(self) -> None:
        self._override_selected_node("stop here", "stop")

    def _force_growth(self) -> None:
        self._override_selected_node("grow from here", "grow")

    def _remove_override(self) -> None:
        self._set_override("take back a choice", self._selected_node, None)

    def _request_split_dialog(self) -> None:
        result = self._document.tree.training_result
        if result and self._can_force_split():
            self._document.task_runner.start_task(
                self,
                "Working out the gains",
                partial(analyze_node, result, self._selected_node, ignore_min_leaf_rows=True),
                on_success=self._show_split_dialog,
            )

    def _show_split_dialog(self, analysis: SplitAnalysis) -> None:
        document = self._document
        if not analysis.candidates:
            dialogs.show_message(
                self, "These rows are alike in every column, so no question can split them."
            )
            return
        dialog = SplitDialog(self, document.task_runner, analysis, *self._get_dialog_defaults())
        with dialogs.manage_dialog(dialog):
            override = dialog.override if dialog.exec() else None
            if override and document.tree.training_result is analysis.training_result:
                undo_text = f"ask about {override.feature_name}"
                self._set_override(undo_text, analysis.node_index, override)

    def _override_selected_node(self, undo_text: str, action: Literal["stop", "grow"]) -> None:
        if model := self._document.tree.model:
            override = NodeOverride(model.get_path_conditions(self._selected_node), action)
            self._set_override(undo_text, self._selected_node, override)

    def _set_override(self, undo_text: str, node_index: int, override: NodeOverride | None) -> None:
        result = self._document.tree.training_result
        if result and self._is_editable():
            overrides = replace_override(result.model, node_index, override, result.override_nodes)
            self._document.edit_settings(undo_text, overrides=overrides)

    def _start_manual_tree(self) -> None:
        self._document.edit_settings("build by hand", is_manual=True, overrides=(), max_leaves=None)

    def _clear_overrides(self) -> None:
        self._document.edit_settings("take back all choices", is_manual=False, overrides=())

    def _has_overrides(self) -> bool:
        project = self._document.project
        return bool(project and (project.settings.overrides or project.settings.is_manual))

    def _is_editable(self) -> bool:
        return self._document.tree.training_result is not None and not self._document.tree.is_stale

    def _get_stop_reason(self) -> StopReason | None:
        """Return the stop reason of the selected node, or None if the tree is not editable."""
        model = self._document.tree.model
        if model is None or not self._is_editable():
            return None
        return StopReason(model.tree.stop_reasons[self._selected_node])

    def _can_remove_override(self) -> bool:
        model = self._document.tree.model
        return bool(model and self._is_editable() and model.tree.is_overridden[self._selected_node])

    def _can_force_leaf(self) -> bool:
        return self._get_stop_reason() in (StopReason.NONE, StopReason.UNDECIDED)

    def _can_force_split(self) -> bool:
        return self._get_stop_reason() not in (None, StopReason.PURE, StopReason.NO_CANDIDATE)

    def _can_force_growth(self) -> bool:
        return self._can_force_split() and self._get_stop_reason() != StopReason.NONE


def _describe_override(override: NodeOverride) -> str:
    action = f"ask about {override.feature_name}" if override.action == "ask" else override.action
    if not override.path:
        return f"{action} at the top"
    return f"{action} where {override.path[-1].format_sentence(max_categories=3)}"
