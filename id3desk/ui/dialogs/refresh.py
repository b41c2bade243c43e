"""Shows how a file differs from the table, and asks which of the user's edits to keep."""

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from id3desk.common.formatting import format_count
from id3desk.project.appending import format_names
from id3desk.project.refresh import RefreshPlan
from id3desk.ui.dialogs.standard import create_dialog_buttons
from id3desk.ui.widgets.basic import create_label, create_vbox
from id3desk.ui.widgets.rows_view import RowsView


class RefreshDialog(QDialog):
    def __init__(self, parent: QWidget, plan: RefreshPlan) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Refresh from {plan.source.path.name}")
        lines = list(plan.describe_differences())
        self.summary_label = create_label("\n".join(lines), word_wrap=True)
        layout = create_vbox(self.summary_label, margins=18, spacing=10)
        cells = format_count(plan.edited_cell_count, "differing cell")
        self.keep_cells_box = QCheckBox(f"Keep the table’s values in {cells}")
        self.keep_cells_box.setChecked(bool(plan.edited_names))
        if plan.edited_names:
            text = (
                f"You edited {format_names(plan.edited_names)}. A cell that differs there holds "
                "either your edit or a value that was since corrected in the file."
            )
            layout.addWidget(create_label(text, "warning", word_wrap=True))
            layout.addWidget(self.keep_cells_box)
        rows = format_count(len(plan.unmatched_indices), "row")
        self.keep_rows_box = QCheckBox(f"Keep the {rows} that the file lacks")
        self.keep_rows_box.setChecked(plan.old_edits.has_added_rows)
        if len(plan.unmatched_indices):
            if plan.may_lose_edited_rows:
                text = "These rows may hold your edits. They are removed unless you keep them."
                layout.addWidget(create_label(text, "warning", word_wrap=True))
            rows_view = RowsView("Rows that the file lacks")
            rows_view.set_rows(plan.old_table, plan.unmatched_indices)
            layout.addWidget(self.keep_rows_box)
            layout.addWidget(rows_view, 1)
        text = "Types, roles, formulas and settings are kept. You can undo the refresh."
        layout.addWidget(create_label(text, "muted"))
        layout.addWidget(create_dialog_buttons(self, "Refresh"))
        self.setLayout(layout)
        self.setMinimumWidth(620)
