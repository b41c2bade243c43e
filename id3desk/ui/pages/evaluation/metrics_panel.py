"""The table of metrics, each with its interval, its baseline and a one-line explanation."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from id3desk.evaluation.tables import HEADERS, MetricRow
from id3desk.ui.widgets.basic import clear_layout, create_grid, create_label, create_vbox

_CELL_ROLES = "", "strong", "", "", "muted"


class MetricsPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[MetricRow] = []
        self._grid = create_grid(24, 5)
        self._grid.setColumnStretch(len(HEADERS) - 1, 1)
        self.setLayout(create_vbox(self._grid))

    def set_rows(self, rows: list[MetricRow]) -> None:
        self.rows = rows
        clear_layout(self._grid)
        for row_index, row in enumerate([HEADERS, *rows]):
            for column_index, text in enumerate(row):
                is_explanation = column_index == len(HEADERS) - 1
                role = _CELL_ROLES[column_index] if row_index else "heading"
                label = create_label(text, role, word_wrap=is_explanation)
                is_number = column_index > 0 and not is_explanation
                side = Qt.AlignmentFlag.AlignRight if is_number else Qt.AlignmentFlag.AlignLeft
                label.setAlignment(side | Qt.AlignmentFlag.AlignTop)
                self._grid.addWidget(label, row_index, column_index)
