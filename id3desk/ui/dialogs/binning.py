"""A dialog for binning a numeric or date column."""

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from id3desk.common.arrays import FloatArray
from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CLASSES
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column, format_value
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import count_distinct_numbers
from id3desk.table.editing.binning import (
    bin_column,
    compute_equal_frequency_edges,
    compute_equal_width_edges,
    count_bin_rows,
    get_bin_labels,
    get_sorted_values,
    parse_bin_edges,
)
from id3desk.table.parsing.numbers import format_localized_number
from id3desk.ui.dialogs.standard import create_dialog_buttons, manage_dialog
from id3desk.ui.state.document import Document
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.tasks.scheduling import MAX_SYNCHRONOUS_CELLS, is_small_table, run_or_start_task
from id3desk.ui.widgets.basic import create_button, create_label, create_vbox
from id3desk.ui.widgets.rows_view import RowsView

# (title, function that computes the bin edges); None takes the edges that the user types.
_BINNING_STRATEGIES = (
    ("Equal count: about as many rows in each", compute_equal_frequency_edges),
    ("Equal width: each spans as much", compute_equal_width_edges),
    ("At cuts that I type", None),
)
_USE_AS_CLASSES_RESULT = 2  # a custom result code, in addition to Accepted and Rejected


class BinningDialog(QDialog):
    def __init__(
        self, parent: QWidget, document: Document, column: Column, is_target: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Group into ranges")
        self.bin_edges: list[float] = []
        self._column, self._task_runner = column, document.task_runner
        self._sorted_values: FloatArray | None = None
        self.strategy_box = QComboBox()
        self.bin_count_box = QSpinBox()
        self.edges_edit = QLineEdit()
        self.strategy_box.addItems([title for title, _ in _BINNING_STRATEGIES])
        self.bin_count_box.setRange(2, 50)
        self.bin_count_box.setValue(3)
        self.edges_edit.setPlaceholderText("Put semicolons between them")
        form = QFormLayout()
        for title, control in (
            ("Ranges", self.strategy_box),
            ("How many", self.bin_count_box),
            ("Cuts", self.edges_edit),
        ):
            control.setAccessibleName(title)
            form.addRow(title, control)
        self.preview = RowsView("The ranges")
        self.error_label = create_label("", "warning", word_wrap=True)
        self.preview.verticalHeader().hide()
        self.error_label.hide()
        buttons = create_dialog_buttons(self, "Group and predict" if is_target else "Group")
        self._ok_button = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self._ok_button.setEnabled(False)
        quoted_name = quote_text(column.name)
        description = (
            f"The ranges become a new column. {quoted_name} stays in the table, "
            "left out of the tree."
        )
        if is_target:
            description = (
                f"{quoted_name} holds many different {column.column_type}s. The tree can predict "
                "the range that a row falls in. "
                f"{description}"
            )
            if count_distinct_numbers(column, MAX_CLASSES) <= MAX_CLASSES:
                keep_button = create_button(
                    "Keep each value", lambda: self.done(_USE_AS_CLASSES_RESULT)
                )
                buttons.addButton(keep_button, QDialogButtonBox.ButtonRole.ResetRole)
        layout_items = (
            create_label(description, word_wrap=True),
            form,
            self.preview,
            self.error_label,
            buttons,
        )
        self.setLayout(create_vbox(*layout_items, margins=16, spacing=12))
        self.resize(540, 460)
        self.strategy_box.currentIndexChanged.connect(self._update_bins)
        self.bin_count_box.valueChanged.connect(self._update_bins)
        self.edges_edit.textEdited.connect(self._on_edges_edited)
        is_small = len(column.raw_values) + len(column) <= 2 * MAX_SYNCHRONOUS_CELLS
        run_or_start_task(
            self._task_runner,
            TaskKey.PREVIEW_BINS,
            "",
            self._sort_values,
            on_success=self._on_values_sorted,
            is_synchronous=is_small,
            on_error=self._show_error,
        )

    def done(self, result: int) -> None:
        self._task_runner.discard_task(TaskKey.PREVIEW_BINS)
        super().done(result)

    def _sort_values(self, _: object) -> FloatArray:
        return get_sorted_values(self._column)

    def _on_values_sorted(self, sorted_values: FloatArray) -> None:
        self._sorted_values = sorted_values
        self._update_bins()

    def _on_edges_edited(self) -> None:
        self.strategy_box.setCurrentIndex(len(_BINNING_STRATEGIES) - 1)
        self._update_bins()

    def _update_bins(self) -> None:
        column = self._column
        sorted_values = self._sorted_values
        _, compute_edges = _BINNING_STRATEGIES[self.strategy_box.currentIndex()]
        self.bin_count_box.setEnabled(compute_edges is not None)
        if sorted_values is None:
            return
        try:
            if compute_edges:
                self.bin_edges = compute_edges(column, sorted_values, self.bin_count_box.value())
                self.edges_edit.setText("; ".join(map(self._format_edge, self.bin_edges)))
            else:
                self.bin_edges = parse_bin_edges(column, self.edges_edit.text())
        except InputError as error:
            self._show_error(error)
            return
        bin_counts = count_bin_rows(sorted_values, self.bin_edges)
        count_texts = (f"{count:,}" for count in bin_counts)
        labels = Column.from_cells("Range", get_bin_labels(column, self.bin_edges))
        self.preview.set_rows(Table((labels, Column.from_cells("Rows", count_texts))))
        self.preview.setColumnWidth(0, 320)
        self.error_label.hide()
        self._ok_button.setEnabled(True)
        if max(bin_counts) == len(sorted_values):
            self._show_error(
                InputError("All rows fall in one range. Put semicolons between the cuts.")
            )

    def _format_edge(self, edge: float) -> str:
        if self._column.column_type == "date":
            return format_value(edge, "date")
        return format_localized_number(edge, self._column.parse_options.decimal)

    def _show_error(self, error: InputError) -> None:
        self.error_label.setText(str(error))
        self.error_label.show()
        self._ok_button.setEnabled(False)


def ask_bin_edges(parent: QWidget, document: Document, column: Column) -> list[float]:
    """Return the selected bin edges; empty if the user cancels."""
    with manage_dialog(BinningDialog(parent, document, column, is_target=False)) as dialog:
        return dialog.bin_edges if dialog.exec() else []


def ask_to_bin_target(parent: QWidget, document: Document, column_name: str) -> None:
    """Ask for bin edges, then bin the column and make the result the target in one undo step."""
    assert document.project
    table = document.project.table
    column_index = table.names.index(column_name)
    with manage_dialog(
        BinningDialog(parent, document, table.columns[column_index], is_target=True)
    ) as dialog:
        dialog_result, bin_edges = dialog.exec(), dialog.bin_edges

    def set_binned_target(binned_table: Table) -> None:
        if document.project and document.project.table is table:
            project = document.project.with_table(binned_table).with_target(
                binned_table.names[column_index + 1]
            )
            document.edit_project("predict ranges", project)

    def bin_table(_: object) -> Table:
        return bin_column(table, column_index, bin_edges)

    if dialog_result == _USE_AS_CLASSES_RESULT:
        project = document.project.with_target(column_name).with_settings(task="classification")
        document.edit_project("change target", project)
    elif dialog_result and bin_edges:
        run_or_start_task(
            document.task_runner,
            ask_to_bin_target,
            "Grouping into ranges",
            bin_table,
            on_success=set_binned_target,
            is_synchronous=is_small_table(table),
        )
