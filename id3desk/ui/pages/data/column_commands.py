"""Commands that operate on the selected columns."""

from functools import partial

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.common.quoting import quote_text
from id3desk.table.analysis.target_inference import is_regression_target, needs_binning
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing import columns as column_edits
from id3desk.table.editing import declarations, structure
from id3desk.table.editing.binning import bin_column
from id3desk.table.parsing.parse_options import ColumnType
from id3desk.ui.dialogs.binning import ask_bin_edges, ask_to_bin_target
from id3desk.ui.dialogs.category_values import MAX_LISTED_VALUES, ask_value_mapping
from id3desk.ui.pages.data.computed_columns import create_computed_column_commands
from id3desk.ui.pages.data.declaration_commands import edit_level_order, edit_missing_values
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.tasks.scheduling import is_small_table, run_or_start_task
from id3desk.ui.widgets.column_labels import (
    COLUMN_TYPE_TITLES,
    ORDINAL_TYPE_TITLE,
    ColumnRole,
    format_column_type,
    format_role,
    get_column_role,
)
from id3desk.ui.widgets.commands import Command


class ColumnCommands:
    def __init__(self, controller: EditController) -> None:
        self._controller = controller
        self._editor = controller.editor
        self._document = controller.document

    def create_structure_commands(self) -> list[Command]:
        is_single_column = self._is_single_column
        return [
            Command(
                "data.sort_ascending",
                "Sort rising (A to Z)",
                partial(self.sort_rows, False),
                starts_group=True,
                is_enabled=self._get_selected_columns,
            ),
            Command(
                "data.sort_descending",
                "Sort falling (Z to A)",
                partial(self.sort_rows, True),
                is_enabled=self._get_selected_columns,
            ),
            Command(
                "data.rename_column",
                "Rename column",
                self.rename_column,
                shortcut="Shift+F2",
                starts_group=True,
            ),
            Command(
                "data.insert_column_left",
                "Insert column to the left",
                partial(self.insert_column, 0),
            ),
            Command(
                "data.insert_column_right",
                "Insert column to the right",
                partial(self.insert_column, 1),
            ),
            Command(
                "data.delete_columns",
                "Delete columns",
                self.delete_columns,
                is_enabled=self._get_selected_columns,
            ),
            Command(
                "data.rename_values",
                "Merge or rename values…",
                self.rename_values,
                starts_group=True,
                is_enabled=is_single_column,
            ),
            Command(
                "data.declare_missing",
                "Missing values…",
                partial(edit_missing_values, self._controller),
                is_enabled=self._can_declare_missing,
            ),
            Command(
                "data.impute_missing",
                "Fill blanks with the usual value",
                self.impute_missing,
                is_enabled=self._get_selected_columns,
            ),
            Command(
                "data.bin_column",
                "Group into ranges…",
                self.bin_selected_column,
                is_enabled=self._is_single_ordered_column,
            ),
            *create_computed_column_commands(self._controller),
        ]

    def create_type_commands(self) -> list[Command]:
        def create_command(column_type: ColumnType) -> Command:
            return Command(
                f"data.set_type_{column_type}",
                f"Kind: {COLUMN_TYPE_TITLES[column_type]}",
                partial(self.set_column_type, column_type),
                starts_group=column_type == "category",
                is_enabled=self._get_selected_columns,
                is_checked=lambda: self._has_type_title(COLUMN_TYPE_TITLES[column_type]),
            )

        infer_type = partial(self.set_column_type, None)
        category_command, *other_commands = map(create_command, COLUMN_TYPE_TITLES)
        return [
            category_command,
            Command(
                "data.set_type_ordinal",
                f"Kind: {ORDINAL_TYPE_TITLE}…",
                partial(edit_level_order, self._controller),
                is_enabled=self._get_selected_columns,
                is_checked=lambda: self._has_type_title(ORDINAL_TYPE_TITLE),
            ),
            *other_commands,
            Command(
                "data.infer_type",
                "Kind: follow what is typed",
                infer_type,
                is_enabled=self._has_explicit_type,
            ),
        ]

    def create_role_commands(self) -> list[Command]:
        def create_command(role: ColumnRole) -> Command:
            is_input = role is ColumnRole.INPUT
            set_single = {
                ColumnRole.TARGET: self.set_target,
                ColumnRole.WEIGHT: self.set_weight,
            }.get(role)
            return Command(
                f"data.set_role_{role.name.lower()}",
                format_role(role),
                set_single or partial(self.set_included, is_input),
                shortcut="Ctrl+Shift+X" if role is ColumnRole.EXCLUDED else "",
                starts_group=is_input,
                is_enabled=self._is_single_column if set_single else self._get_selected_columns,
                is_checked=lambda: self._get_selected_roles() == {role},
            )

        return list(map(create_command, ColumnRole))

    def sort_rows(self, is_descending: bool) -> None:
        column_index = self._get_active_column_index()

        def sort_table(table: Table, progress: ProgressCallback) -> Table:
            return structure.sort_rows(table, column_index, is_descending, progress)

        self._controller.apply_edit("sort", sort_table, preserves_rows=False)

    def rename_column(self) -> None:
        self._editor.edit_column_name(self._editor.current_cell[1])

    def insert_column(self, offset: int) -> None:
        """Insert a column left (`offset` 0) or right (`offset` 1) of the current cell."""
        column_index = min(
            self._editor.current_cell[1] + offset, self._editor.table_model.column_count
        )
        self._controller.apply_edit(
            "insert column",
            lambda table, _: structure.insert_column(table, column_index),
            on_finished=lambda: self._editor.edit_column_name(column_index),
            is_synchronous=True,
        )

    def delete_columns(self) -> None:
        column_indices = self._editor.get_selected_column_indices()
        view_row = self._editor.current_cell[0]
        self._controller.apply_edit(
            "delete columns",
            lambda table, _: structure.delete_columns(table, column_indices),
            on_finished=lambda: self._editor.set_current_cell(
                view_row, min(column_indices[0], self._editor.table_model.column_count - 1)
            ),
            preserves_rows=False,
            is_synchronous=True,
        )

    def set_column_type(self, column_type: ColumnType | None) -> None:
        """Set the type of the selected columns; None restores type inference."""
        column_indices = self._editor.get_selected_column_indices()
        self._controller.apply_edit(
            "change kind",
            lambda table, progress: column_edits.set_column_type(
                table, column_indices, column_type, progress
            ),
        )

    def set_included(self, is_included: bool) -> None:
        """Include or exclude the selected columns as features. The target is left unchanged."""
        names, target_name = self._controller.table.names, self._controller.project.target_name
        column_indices = [
            column_index
            for column_index in self._editor.get_selected_column_indices()
            if names[column_index] != target_name
        ]
        self._report_selected_target()
        undo_text = "use as input" if is_included else "leave out"
        self._controller.apply_edit(
            undo_text,
            lambda table, _: column_edits.set_included(table, column_indices, is_included),
            is_synchronous=True,
        )

    def set_weight(self) -> None:
        column_index = self._get_active_column_index()
        if not self._report_selected_target():
            self._controller.apply_edit(
                "use as weight",
                lambda table, _: declarations.set_weight_column(table, column_index),
            )

    def set_target(self) -> None:
        """Make the selected column the target, offering to bin it if it holds many dates."""
        column, project = self._get_selected_columns()[0], self._controller.project
        if needs_binning(column) and not is_regression_target(column):
            ask_to_bin_target(self._editor, self._document, column.name)
        elif column.name != project.selected_target:
            self._document.edit_project("change target", project.with_target(column.name))

    def rename_values(self) -> None:
        table, column_index = self._controller.table, self._get_active_column_index()
        column = table.columns[column_index]

        def count_values(_: ProgressCallback) -> dict[str, int]:
            labels = column.categories.labels
            if not 0 < len(labels) <= MAX_LISTED_VALUES:
                raise InputError(
                    f"{quote_text(column.name)} has {len(labels):,} different values, and this "
                    f"tool lists 1 to {MAX_LISTED_VALUES:,}. For more, use “Find and replace” or "
                    "“Group into ranges”."
                )
            counts = dict(
                zip(labels, column_edits.count_category_rows(column).tolist(), strict=True)
            )
            ordered_labels = labels if column.is_ordinal else sorted(labels, key=str.casefold)
            return {label: counts[label] for label in ordered_labels}

        def ask_and_rename(counts: dict[str, int]) -> None:
            value_mapping = ask_value_mapping(self._editor, column.name, counts)
            if value_mapping and table is self._controller.table:
                self._controller.apply_edit(
                    "rename values",
                    lambda current_table, _: column_edits.rename_categories(
                        current_table, column_index, value_mapping
                    ),
                )

        run_or_start_task(
            self._document.task_runner,
            self.rename_values,
            "Listing the values",
            count_values,
            on_success=ask_and_rename,
            is_synchronous=is_small_table(table),
        )

    def impute_missing(self) -> None:
        """Fill missing cells with the column's median (ordered types) or mode."""
        column_indices = self._editor.get_selected_column_indices()
        messages = ["Filled the blanks with each column’s most common value, or its median."]

        def impute_columns(table: Table, progress: ProgressCallback) -> Table:
            first_column = table.columns[column_indices[0]]
            if len(column_indices) == 1 and (
                imputed_text := column_edits.compute_fill_value(first_column)
            ):
                statistic_name = "median" if first_column.is_ordered else "most common value"
                messages.append(
                    f"Filled the blanks with the {statistic_name}, {quote_text(imputed_text)}."
                )
            return column_edits.fill_missing_values(table, column_indices, progress)

        self._controller.apply_edit(
            "fill blanks",
            impute_columns,
            on_finished=lambda: self._document.status_message_posted.emit(messages[-1]),
        )

    def bin_selected_column(self) -> None:
        table, column_index = self._controller.table, self._get_active_column_index()
        if table.names[column_index] == self._controller.project.target_name:
            ask_to_bin_target(self._editor, self._document, table.names[column_index])
        elif bin_edges := ask_bin_edges(self._editor, self._document, table.columns[column_index]):
            self._controller.apply_edit(
                "group into ranges",
                lambda current_table, _: bin_column(current_table, column_index, bin_edges),
            )

    def _get_selected_columns(self) -> list[Column]:
        return [
            self._controller.table.columns[column_index]
            for column_index in self._editor.get_selected_column_indices()
        ]

    def _get_active_column_index(self) -> int:
        """Return the column of the current cell if it is selected, else the first selected one.

        This lets a selection of whole rows be sorted by the current column.
        """
        column_indices = self._editor.get_selected_column_indices()
        current_index = self._editor.current_cell[1]
        return current_index if current_index in column_indices else column_indices[0]

    def _is_single_column(self) -> bool:
        return len(self._get_selected_columns()) == 1

    def _is_single_ordered_column(self) -> bool:
        return self._is_single_column() and self._get_selected_columns()[0].is_ordered

    def _has_explicit_type(self) -> bool:
        return any(column.is_type_fixed for column in self._get_selected_columns())

    def _has_type_title(self, title: str) -> bool:
        return set(map(format_column_type, self._get_selected_columns())) == {title}

    def _can_declare_missing(self) -> bool:
        column_types = {column.column_type for column in self._get_selected_columns()}
        return bool(column_types) and column_types <= {"number", "category"}

    def _report_selected_target(self) -> bool:
        """If the target is selected, post that its role cannot change, and return True."""
        target_name = self._controller.project.target_name
        if not target_name or ColumnRole.TARGET not in self._get_selected_roles():
            return False
        self._document.status_message_posted.emit(
            f"{quote_text(target_name)} stays the target until you choose another column "
            "to predict."
        )
        return True

    def _get_selected_roles(self) -> set[ColumnRole]:
        return {
            get_column_role(column, self._controller.project.target_name)
            for column in self._get_selected_columns()
        }
