"""Reads one table or view of an SQLite database, without writing to it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from id3desk.common.errors import InputError
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback
from id3desk.table.io.raw.raw_table import RawTable, build_columns
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.readers.base import InputFile, describe_default_sheet, find_sheet_name
from id3desk.table.parsing.numbers import format_localized_number

SIGNATURE = b"SQLite format 3\0"

_INSTRUCTIONS_PER_PROGRESS_CALL = 100_000
_BINARY_TEXT = "(binary data)"


def can_read(file: InputFile) -> bool:
    return file.path is not None and file.data.startswith(SIGNATURE)


def read_raw_table(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, max_rows: int | None
) -> RawTable:
    """Read the table or view `options.sheet`, or else the table with the most rows."""
    typed_number_texts = set()

    def format_cell(cell: object) -> str:
        if not isinstance(cell, float):
            return "" if cell is None else _BINARY_TEXT if isinstance(cell, bytes) else str(cell)
        text = format_localized_number(cell, options.decimal or ".")
        if text[-4:-3] == ".":
            typed_number_texts.add(text)
        return text

    with _open_database(file) as connection:
        is_table_by_name = _list_tables(connection)
        names = list(is_table_by_name)
        if not names:
            raise InputError("The database has no tables.")
        row_counts = {
            name: connection.execute(f"SELECT count(*) FROM {_quote_name(name)}").fetchone()[0]
            for name in names
            if is_table_by_name[name]
        }
        if options.sheet is None:
            name = max(names, key=lambda name: row_counts.get(name, -1))
        else:
            name = find_sheet_name(names, options.sheet, "table")
        row_count, fraction = row_counts.get(name, 0), 0.0
        # A view may compute for long between two rows, and must remain cancellable.
        connection.set_progress_handler(lambda: progress(fraction), _INSTRUCTIONS_PER_PROGRESS_CALL)

        def iterate_rows() -> Iterator[list[str]]:
            nonlocal fraction
            for row_index, row in enumerate(islice(cursor, max_rows)):
                fraction = row_index / (row_count or row_index + 10_000)
                yield [cell if type(cell) is str else format_cell(cell) for cell in row]

        try:
            cursor = connection.execute(f"SELECT * FROM {_quote_name(name)}")
            header_names = [description[0] for description in cursor.description]
            validate_table_size(row_count, len(header_names))
            columns = build_columns(iterate_rows(), len(header_names))
        finally:
            progress(fraction)  # sqlite3 replaces the handler's Cancelled with its own error
    return RawTable(
        header_names,
        columns,
        replace(options, sheet=name),
        notes=describe_default_sheet(names, name, "table") if options.sheet is None else [],
        sheet_names=names,
        typed_number_texts=typed_number_texts,
    )


def read_table_names(file: InputFile) -> list[str]:
    """Return the names of the tables and views, or [] if the database is unreadable."""
    with suppress(InputError), _open_database(file) as connection:
        return list(_list_tables(connection))
    return []


@contextmanager
def _open_database(file: InputFile) -> Iterator[sqlite3.Connection]:
    assert file.path is not None
    path = file.path.resolve()
    has_journal = any(Path(f"{path}{suffix}").exists() for suffix in ("-wal", "-journal"))
    # Even a read-only connection creates files beside a closed WAL database, unless immutable.
    parameters = "mode=ro" if has_journal else "mode=ro&immutable=1"
    # SQLite rejects a host name in a URI, so a UNC path goes into the URI's path.
    uri = re.sub(r"^file://(?!/)", "file:////", path.as_uri())
    try:
        with closing(sqlite3.connect(f"{uri}?{parameters}", uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"The SQLite database could not be read: {error}.") from error


def _list_tables(connection: sqlite3.Connection) -> dict[str, bool]:
    """Return whether each table or view is an ordinary table, in order of creation."""
    return dict(
        connection.execute(
            "SELECT name, rootpage > 0 FROM sqlite_master "
            "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        )
    )


def _quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
