"""The breadcrumb of the selected node and the node search box."""

from html import escape

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QSizePolicy

from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.search import find_nodes
from id3desk.ui.widgets.basic import create_label
from id3desk.ui.widgets.theme import get_theme_colors

MAX_ANCESTOR_WIDTH = 230  # pixels
SEPARATOR = "  ›  "
ROOT_TEXT = "All rows"


class Breadcrumb(QLabel):
    """Links to the root and to as many of the last nodes of a path as fit."""

    node_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Path to the selected node")
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.linkActivated.connect(lambda href: self.node_selected.emit(int(href)))
        self._model: TreeModel | None = None
        self._node_index = 0

    def set_node(self, model: TreeModel, node_index: int) -> None:
        self._model, self._node_index = model, node_index
        self._update_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_text()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._update_text()

    def _update_text(self) -> None:
        if self._model is None:
            return
        colors = get_theme_colors()
        links = [
            f'<a href="{node_index}" style="text-decoration: none; color: '
            f'{colors.text if node_index == self._node_index else colors.accent}">'
            f"{escape(text)}</a>"
            for node_index, text in self._fit_segments(self._model)
        ]
        self.setText(f'<span style="white-space: pre">{SEPARATOR.join(links)}</span>')

    def _fit_segments(self, model: TreeModel) -> list[tuple[int, str]]:
        """Return (node index, elided text) pairs from the root to the selected node."""
        metrics = self.fontMetrics()
        remaining_width = self.width() - metrics.horizontalAdvance(f"{ROOT_TEXT}{SEPARATOR}…")
        segments: list[tuple[int, str]] = []
        for node_index in reversed(model.tree.get_path(self._node_index)[1:]):
            sentence = model.get_condition(node_index).format_sentence(max_categories=3)
            max_width = MAX_ANCESTOR_WIDTH if segments else max(remaining_width - 30, 40)
            line = " ".join(sentence.split())
            text = metrics.elidedText(line, Qt.TextElideMode.ElideRight, max_width)
            remaining_width -= metrics.horizontalAdvance(SEPARATOR + text)
            if remaining_width < 0 and segments:
                segments.append((node_index, "…"))
                break
            segments.append((node_index, text))
        return [(0, ROOT_TEXT), *reversed(segments)]


class NodeSearchBox(QLineEdit):
    """Typing selects the best match, Enter the next one and Shift+Enter the previous one."""

    node_selected = Signal(int)
    dismissed = Signal()  # by Escape

    def __init__(self) -> None:
        super().__init__(placeholderText="Find in tree")
        self.setAccessibleName("Find in tree")
        self.setToolTip("A column, a value or a class. Enter goes to the next match.")
        self.setFixedWidth(130)
        self.match_label = create_label(role="muted")
        self._model: TreeModel | None = None
        self._matching_nodes = np.empty(0, int)
        self._match_index = 0
        self.textEdited.connect(self._handle_text_edit)

    def set_model(self, model: TreeModel | None) -> None:
        self._model = model
        self._update_matches()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            step = -1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self._set_match_index(self._match_index + step)
            self._select_current_match()
        elif event.key() == Qt.Key.Key_Escape:
            self.clear()
            self._update_matches()
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _handle_text_edit(self) -> None:
        self._update_matches()
        self._select_current_match()

    def _update_matches(self) -> None:
        model = self._model
        self._matching_nodes = find_nodes(model, self.text()) if model else np.empty(0, int)
        self._set_match_index(0)

    def _set_match_index(self, match_index: int) -> None:
        """`match_index` wraps around."""
        count = len(self._matching_nodes)
        self._match_index = match_index % max(count, 1)
        self.match_label.setText(f"{self._match_index + 1} of {count:,}" if count else "No match")
        self.match_label.setVisible(bool(self.text().strip()))

    def _select_current_match(self) -> None:
        if len(self._matching_nodes):
            self.node_selected.emit(int(self._matching_nodes[self._match_index]))
