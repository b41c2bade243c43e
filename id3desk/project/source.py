"""The file that a project's table was read from, and how the table has been edited since."""

import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.reading import read_file

_BLOCK_BYTES = 1 << 20


class Fingerprint(msgspec.Struct, frozen=True):
    size: int
    modified_ns: int
    crc32: int  # copying a file changes its modification time, but not its content


class Edits(msgspec.Struct, frozen=True):
    """Records no values, so that a deleted or overwritten cell is not stored."""

    column_names: tuple[str, ...] = ()  # the file's names of the columns with edited cells
    has_added_rows: bool = False
    has_deleted_rows: bool = False
    is_sorted: bool = False


@dataclass(frozen=True, kw_only=True)
class DataSource:
    path: Path  # absolute
    options: ReadOptions
    fingerprint: Fingerprint | None  # None if the file was not readable
    table_names: dict[str, str | None]  # by the column's name in the file; None if it was deleted
    edits: Edits = field(default_factory=Edits)

    def has_file_changed(self, progress: ProgressCallback = ignore_progress) -> bool:
        """Whether the file exists with other content than when it was read."""
        old = self.fingerprint
        new = compute_fingerprint(self.path, progress, old)
        return new is not None and (old is None or (old.size, old.crc32) != (new.size, new.crc32))

    def record_edit(self, old_table: Table, table: Table, renames: Mapping[str, str]) -> DataSource:
        """Return the source after the edit that turned `old_table` into `table`."""
        old_columns = {column.name: column for column in old_table.columns}
        columns = {column.name: column for column in table.columns}
        table_names: dict[str, str | None] = dict.fromkeys(self.table_names)
        pairs = {}
        for file_name, old_name in self.table_names.items():
            if old_name in old_columns and (name := renames.get(old_name, old_name)) in columns:
                table_names[file_name] = name
                pairs[file_name] = old_columns[old_name], columns[name]
        is_sorted = len(pairs) > 1 and all(_is_permutation(*pair) for pair in pairs.values())
        edited_names = [
            name for name, pair in pairs.items() if not is_sorted and _has_edited_cells(*pair)
        ]
        edits = Edits(
            column_names=tuple(dict.fromkeys([*self.edits.column_names, *edited_names])),
            has_added_rows=self.edits.has_added_rows or len(table) > len(old_table),
            has_deleted_rows=self.edits.has_deleted_rows or len(table) < len(old_table),
            is_sorted=self.edits.is_sorted or is_sorted,
        )
        return replace(self, table_names=table_names, edits=edits)


class StoredSource(msgspec.Struct, kw_only=True):
    """A `DataSource` in project.json."""

    path: str
    relative_path: str  # from the project's directory
    options: ReadOptions
    fingerprint: Fingerprint | None
    table_names: dict[str, str | None]
    edits: Edits


def read_source(
    path: Path, options: ReadOptions, progress: ProgressCallback = ignore_progress
) -> tuple[Table, DataSource]:
    """Read the table at `path`, or raise InputError."""
    fingerprint = compute_fingerprint(path)  # first, so that a write during reading is detected
    table = read_file(path, options, progress).table
    return table, DataSource(
        path=Path(os.path.abspath(path)),  # noqa: PTH100  # a symbolic link may be retargeted
        options=options,
        fingerprint=fingerprint,
        table_names={name: name for name in table.names},
    )


def compute_fingerprint(
    path: Path, progress: ProgressCallback = ignore_progress, cached: Fingerprint | None = None
) -> Fingerprint | None:
    """Return None unless `path` is a readable file; `cached` if its size and time still apply."""
    if not path.is_file():
        return None
    try:
        status, checksum = path.stat(), 0
        if cached and (cached.size, cached.modified_ns) == (status.st_size, status.st_mtime_ns):
            return cached
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                checksum = zlib.crc32(block, checksum)
                progress(file.tell() / max(status.st_size, file.tell()))
    except OSError:
        return None
    return Fingerprint(status.st_size, status.st_mtime_ns, checksum)


def encode_source(source: DataSource, project_directory: Path) -> StoredSource:
    relative_path = Path(source.path.name)
    with suppress(ValueError):  # another drive has no relative path
        relative_path = Path(os.path.relpath(source.path, project_directory))
    return StoredSource(
        path=_encode_path(source.path),
        relative_path=_encode_path(relative_path),
        options=source.options,
        fingerprint=source.fingerprint,
        table_names=source.table_names,
        edits=source.edits,
    )


def decode_source(stored: StoredSource, project_directory: Path) -> DataSource:
    """Look for the file relative to the project, then at its old path, then beside the project."""
    paths = stored.relative_path, stored.path, Path(stored.path).name
    candidates = [Path(os.path.normpath(project_directory / path)) for path in paths]
    # On Windows, even testing a UNC path contacts its host, which the project's author chose.
    candidates = [
        path
        for path in candidates
        if not path.drive.startswith("\\\\") or path.drive == project_directory.drive
    ]
    return DataSource(
        path=next(filter(Path.is_file, candidates), candidates[0]),
        options=stored.options,
        fingerprint=stored.fingerprint,
        table_names=stored.table_names,
        edits=stored.edits,
    )


def _encode_path(path: Path) -> str:
    return path.as_posix().encode(errors="replace").decode()  # JSON has no lone surrogates


def _is_permutation(old_column: Column, column: Column) -> bool:
    """A checksum test, since this runs in the UI thread. It is conclusive over all columns."""
    return bool(
        column.codes is not old_column.codes
        and column.raw_values is old_column.raw_values
        and len(column) == len(old_column)
        and column.codes.sum() == old_column.codes.sum()
    )


def _has_edited_cells(old_column: Column, column: Column) -> bool:
    """Whether the codes differ by more than deleted rows or one block of inserted rows."""
    old_codes, codes = old_column.codes, column.codes
    if codes is old_codes or len(codes) < len(old_codes):
        return False
    is_different = codes[: len(old_codes)] != old_codes
    if not is_different.any():
        return False
    start = int(is_different.argmax())
    return not np.array_equal(codes[start + len(codes) - len(old_codes) :], old_codes[start:])
