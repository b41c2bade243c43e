"""Saves a table in the format that the file extension names."""

from pathlib import Path

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.common.storage import PathLike, write_atomically
from id3desk.table.core.table import Table
from id3desk.table.io.writers.delimited import iterate_delimited_text
from id3desk.table.io.writers.workbook import write_workbook


def write_table(
    table: Table,
    path: PathLike,
    progress: ProgressCallback = ignore_progress,
    normalize_values: bool = False,
) -> None:
    """Write the raw values in the format that the extension of `path` names, or raise InputError.

    CSV follows `table.delimiter` and `table.decimal`.
    With `normalize_values`, a workbook stores 1.10 and 4/3/2024 as a number and a date.
    """
    extension = Path(path).suffix.lower()
    if extension not in (".csv", ".tsv", ".txt", ".xlsx"):
        raise InputError(f"“{Path(path).name}” must end in .csv or .xlsx to say how to save it.")
    with write_atomically(path) as file:
        if extension == ".xlsx":
            write_workbook(table, file, progress, normalize_values)
            return
        file.write(b"\xef\xbb\xbf")  # Excel reads UTF-8 only after a byte order mark
        delimiter = table.delimiter if extension == ".csv" else "\t"
        texts = iterate_delimited_text(
            table.columns, delimiter, progress=progress, decimal=table.decimal
        )
        for text in texts:
            file.write(text.encode())
