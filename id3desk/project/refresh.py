"""Replaces a project's rows with those of a newer file, and keeps its column definitions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.quoting import quote_text
from id3desk.project.appending import (
    concatenate_columns,
    convert_value_format,
    describe_unparsable_cells,
    format_names,
    match_columns,
)
from id3desk.project.project import Project
from id3desk.project.row_matching import (
    UNMATCHED,
    find_changed_cells,
    find_unmatched_old_rows,
    match_rows,
)
from id3desk.project.source import DataSource, Edits, read_source
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.cells import insert_empty_cells
from id3desk.table.io.raw.header import make_unique_names
from id3desk.table.io.raw.read_options import ReadOptions

MAX_WARNING_COUNT = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class RefreshPlan:
    """The comparison of a project's table with a file. Column names are those of the table."""

    old_table: Table
    file_table: Table
    old_edits: Edits
    source: DataSource  # after the refresh
    file_columns: dict[str, Column]  # with the definitions of the table's columns
    added_columns: list[Column]
    absent_names: list[str]  # no longer in the file
    manual_names: list[str]  # never in the file, and not computed
    old_indices: IntArray  # per row of the file; see `match_rows`
    unmatched_indices: IntArray  # the rows of `old_table` that the file lacks
    changed_row_count: int
    changed_names: list[str]
    edited_names: list[str]  # edited in the table, and different from the file
    edited_cell_count: int
    warnings: list[str]

    @property
    def may_lose_edited_rows(self) -> bool:
        """Whether the rows that the file lacks may hold the user's work."""
        edits = self.old_edits
        has_edits = edits.has_added_rows or edits.column_names or self.manual_names
        return bool(has_edits and len(self.unmatched_indices))

    def describe_differences(self) -> Iterator[str]:
        rows = format_count(len(self.file_table), "row")
        yield f"The file has {rows}; the table has {len(self.old_table):,}."
        if new_count := int((self.old_indices == UNMATCHED).sum()):
            yield f"Only in the file: {format_count(new_count, 'row')}."
        if len(self.unmatched_indices):
            yield f"Only in the table: {format_count(len(self.unmatched_indices), 'row')}."
        if self.changed_row_count:
            rows = format_count(self.changed_row_count, "row")
            yield f"With other values: {rows}, in {format_names(self.changed_names)}."
        if self.added_columns:
            yield f"New columns: {format_names([column.name for column in self.added_columns])}."
        if self.absent_names:
            yield f"No longer in the file, so blank in new rows: {format_names(self.absent_names)}."
        if self.manual_names:
            yield f"Added by you, so blank in new rows: {format_names(self.manual_names)}."
        yield from self.warnings
        if self.old_edits.has_deleted_rows:
            yield "Rows that you deleted return if the file still has them."
        if self.old_edits.is_sorted:
            yield "You sorted the table. The rows return to the order of the file."

    def apply_refresh(
        self,
        keep_edited_cells: bool,
        keep_unmatched_rows: bool,
        progress: ProgressCallback = ignore_progress,
    ) -> tuple[Table, DataSource]:
        """Return the refreshed table and its source. Raises InputError above the size limits."""
        old_row_count, file_row_count = len(self.old_table), len(self.file_table)
        extra_indices = self.unmatched_indices[: None if keep_unmatched_rows else 0]
        kept_names = self.edited_names if keep_edited_cells else []
        column_count = len(self.old_table.columns) + len(self.added_columns)
        validate_table_size(file_row_count + len(extra_indices), column_count)
        # Both index a column that has the table's rows, followed by the file's.
        file_indices = old_row_count + np.arange(file_row_count)
        old_indices = np.where(self.old_indices == UNMATCHED, file_indices, self.old_indices)
        empty_column = Column.from_constant("", "", file_row_count)
        columns = []
        for index, old_column in enumerate(self.old_table.columns):
            progress(index / column_count)
            column = self.file_columns.get(old_column.name)
            uses_old_cells = column is None or old_column.name in kept_names
            if column is None or uses_old_cells or len(extra_indices):
                column = concatenate_columns(old_column, empty_column if column is None else column)
                indices = np.append(old_indices if uses_old_cells else file_indices, extra_indices)
                column = column.take_rows(indices)
            columns.append(column)
        columns += [
            insert_empty_cells(column, file_row_count, len(extra_indices))
            for column in self.added_columns
        ]
        edited_names = tuple(
            file_name for file_name, name in self.source.table_names.items() if name in kept_names
        )
        edits = Edits(edited_names, has_added_rows=len(extra_indices) > 0)
        table = replace(self.file_table, columns=tuple(columns)).recompute_columns()
        return table, replace(self.source, edits=edits)


def plan_refresh(
    project: Project, path: Path, progress: ProgressCallback = ignore_progress
) -> RefreshPlan:
    """Read `path` as the project's source was read, and compare. Raises InputError."""
    table, old_source = project.table, project.source
    options = old_source.options if old_source else ReadOptions()
    file_table, source = read_source(path, options, scale_progress(progress, 0, 0.6))
    old_columns = {column.name: column for column in table.columns}
    raw_names = [column.name for column in table.columns if not column.derivation]
    old_names = old_source.table_names if old_source else {name: name for name in raw_names}
    # Without a source, any cell may have been typed.
    edits = old_source.edits if old_source else Edits(tuple(raw_names))
    manual_names = sorted(set(raw_names) - set(old_names.values()), key=raw_names.index)
    matches = match_columns({name: [name] for name in old_names}, file_table)
    table_names = {column.name: old_names[name] for name, column in matches.items()}
    file_columns = {
        name: convert_value_format(column, old_columns[name])
        for column in matches.values()
        if (name := table_names[column.name]) in old_columns
    }
    if not file_columns:
        raise InputError(
            f"{quote_text(path.name)} has none of this table's columns, such as "
            f"{format_names(raw_names)}. Its columns are {format_names(file_table.names)}."
        )
    added_columns = [column for column in file_table.columns if column.name not in table_names]
    added_names = make_unique_names([*table.names, *(x.name for x in added_columns)])
    added_names = added_names[len(table.names) :]
    table_names |= {x.name: name for x, name in zip(added_columns, added_names, strict=True)}
    absent_names = {key: name for key, name in old_names.items() if key not in matches}
    edited_names = {old_names.get(name) for name in edits.column_names}
    pairs = {name: (old_columns[name], column) for name, column in file_columns.items()}
    unedited_pairs = [x for name, x in pairs.items() if name not in edited_names or not old_source]
    old_indices = match_rows(list(pairs.values()), unedited_pairs)
    changed_counts, is_changed = {}, np.zeros(len(file_table), bool)
    for index, (name, pair) in enumerate(pairs.items()):
        progress(0.8 + 0.2 * index / len(pairs))
        if (cell_mask := find_changed_cells(pair, old_indices)).any():
            changed_counts[name] = int(cell_mask.sum())
            is_changed |= cell_mask
    return RefreshPlan(
        old_table=table,
        file_table=file_table,
        old_edits=edits,
        source=replace(source, table_names=absent_names | table_names),
        file_columns=file_columns,
        added_columns=[x.replace(name=table_names[x.name] or x.name) for x in added_columns],
        absent_names=[name for name in absent_names.values() if name],
        manual_names=manual_names,
        old_indices=old_indices,
        unmatched_indices=find_unmatched_old_rows(old_indices, len(table)),
        changed_row_count=int(is_changed.sum()),
        changed_names=list(changed_counts),
        edited_names=[name for name in changed_counts if name in edited_names],
        edited_cell_count=sum(n for name, n in changed_counts.items() if name in edited_names),
        warnings=[
            *(text for x in file_columns.values() for text in describe_unparsable_cells(x)),
            *(str(note) for note in file_table.notes if note not in table.notes),
        ][:MAX_WARNING_COUNT],
    )
