"""The interface of a table reader, and the input that it receives."""

import io
from functools import cached_property
from pathlib import Path
from typing import Protocol, TextIO

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.progress import ProgressCallback
from id3desk.table.core.table import find_name_index
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.readers.encoding import detect_encoding

_NOT_A_TABLE_MESSAGE = (
    "It is not a table. Choose a CSV, text, Excel, OpenDocument, SPSS, Stata, SAS, SQLite or ARFF "
    "file."
)
_NON_TABLE_PREFIXES = (
    "%pdf-", "<?xml", "<!doctype", "<html", "<table", "{\\rtf", '{"', '[{"', "{\n", "[\n",
)  # fmt: skip


class TableReader(Protocol):
    """The functions of a reader module. List the module in `id3desk.table.io.registry`."""

    def can_read(self, file: InputFile) -> bool: ...

    def read_raw_table(
        self,
        file: InputFile,
        options: ReadOptions,
        progress: ProgressCallback,
        max_rows: int | None,
    ) -> RawTable:
        """Read at most `max_rows` rows below the header; raise InputError for invalid content."""


class TextFile:
    """Encoded text that can be opened repeatedly, with universal newlines."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self.data, self.encoding = data, encoding

    def open(self, skip_line_count: int = 0) -> io.TextIOWrapper:
        """Return a new stream, positioned after the byte order mark and `skip_line_count` lines."""
        stream = io.TextIOWrapper(io.BytesIO(self.data), self.encoding)
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        for _ in range(skip_line_count):
            stream.readline()
        return stream

    def get_read_fraction(self, stream: TextIO) -> float:
        return stream.buffer.tell() / max(len(self.data), 1)


class InputFile:
    """A file's content. If `encoding` is None, it is detected when a reader first uses `text`."""

    def __init__(self, data: bytes, encoding: str | None, path: Path | None = None) -> None:
        self.data, self._encoding, self.path = data, encoding, path

    @cached_property
    def text(self) -> TextFile:
        """The content as text. Raises InputError for binary data and for document formats."""
        if not (encoding := self._encoding or detect_encoding(self.data)):
            raise InputError(_NOT_A_TABLE_MESSAGE)
        text = TextFile(self.data, encoding)
        prefix = text.open().read(4096)
        if prefix.count("\0") > 3 or prefix.lstrip().lower().startswith(_NON_TABLE_PREFIXES):
            raise InputError(_NOT_A_TABLE_MESSAGE)
        if not text.encoding.lower().replace("-", "").startswith(("utf16", "utf32")):
            _reject_nul_bytes(self.data)
        return text


def find_sheet_name(names: list[str], requested_name: str, noun: str) -> str:
    """Return the match in `names`, or raise InputError. `noun` is "sheet" or "table"."""
    if (index := find_name_index(names, str(requested_name))) is None:
        raise InputError(
            f"It has no {noun} called “{requested_name}”. Its {noun}s are {format_list(names)}."
        )
    return names[index]


def describe_default_sheet(names: list[str], opened_name: str, noun: str) -> list[str]:
    """Return a note on the other `names`, if there are any. `noun` is "sheet" or "table"."""
    if not (other_names := [f"“{name}”" for name in names if name != opened_name]):
        return []
    return [
        f"Opened the {noun} “{opened_name}”. "
        f"The file also has {format_list(other_names, max_items=4)}."
    ]


def _reject_nul_bytes(data: bytes) -> None:
    """The pandas parser would silently truncate a cell at a NUL byte."""
    if (offset := data.find(0)) >= 0:
        line_number = max(data.count(b"\n", 0, offset), data.count(b"\r", 0, offset)) + 1
        raise InputError(
            f"There is an invisible NUL character in line {line_number:,}, so the file may be "
            "damaged. Remove it, or save the file again from your spreadsheet program."
        )
