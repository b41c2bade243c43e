"""The registry of table readers. The window imports it at start-up, so it must not import NumPy."""

from typing import NamedTuple


class ReaderEntry(NamedTuple):
    """A file format. `module_name` names a module that implements `readers.base.TableReader`."""

    module_name: str
    extensions: tuple[str, ...]  # for file dialogs and associations; content selects the reader
    progress_fraction: float  # the reader's part of the loading time; type inference is the rest


# The first entry is the fallback: it reads any file that no other reader accepts.
READERS = (
    ReaderEntry("id3desk.table.io.readers.delimited", (".csv", ".tsv", ".txt"), 0.6),
    ReaderEntry("id3desk.table.io.readers.workbook", (".xlsx", ".xlsm", ".xls", ".ods"), 0.9),
    ReaderEntry(
        "id3desk.table.io.readers.statistics_files",
        (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"),
        0.8,
    ),
    ReaderEntry("id3desk.table.io.readers.sqlite", (".sqlite", ".sqlite3", ".db"), 0.8),
    ReaderEntry("id3desk.table.io.readers.arff", (".arff",), 0.6),
)
TABLE_EXTENSIONS = tuple(extension for entry in READERS for extension in entry.extensions)
