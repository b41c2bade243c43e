"""User options that override the detection of a file's format."""

import codecs
from dataclasses import dataclass
from typing import Literal

from id3desk.common.errors import InputError

NO_HEADER = 0


@dataclass(frozen=True)
class ReadOptions:
    """An option that is None is detected. Raises InputError for an invalid value."""

    sheet: str | None = None
    header_row: int | None = None  # 1-based, as in a spreadsheet; or NO_HEADER
    delimiter: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    merge_spellings: bool = True  # Yes, yes and YES are one category
    keep_footer: bool = False  # totals, footnotes and repeated headers are read as data rows

    def __post_init__(self) -> None:
        if self.header_row is not None and self.header_row < 0:
            raise InputError(
                "header_row must be 0 (no header) or a row number counted from 1; "
                f"got {self.header_row}."
            )
        if self.delimiter is not None and (
            len(self.delimiter.encode(errors="replace")) != 1 or self.delimiter in '"\r\n\0'
        ):
            raise InputError(
                "The separator (delimiter) must be one plain character, such as ; or a tab; "
                f"got {self.delimiter!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be a point or a comma; got {self.decimal!r}.")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, ValueError) as error:
                raise InputError(
                    f"“{self.encoding}” is not a known encoding. Try UTF-8 or Windows-1252."
                ) from error
