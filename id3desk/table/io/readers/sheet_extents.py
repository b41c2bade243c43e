"""Measures the sheets of a zipped workbook before they are loaded.

Calamine allocates a sheet's whole bounding box, so one distant cell could exhaust the memory.
"""

import io
import re
import shutil
from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_count, format_list
from id3desk.common.limits import MAX_CELLS, validate_table_size
from id3desk.common.progress import ProgressCallback

MAX_UNCOMPRESSED_BYTES = 40 * MAX_CELLS
_MAX_COMPRESSION_RATIO = 200  # real sheets have a ratio of 10 to 50
_BLOCK_BYTES = 1 << 20
_FILLED_CELL_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^>]*(?<!/)>(?!</)')
_FILLED_CELL_ADDRESS = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>(?!</)')
_HIDDEN_ROW = re.compile(rb' r="(\d{1,9})"[^>]*? hidden="(?:1|true)"')
_MIN_STRAY_SEARCH_AREA = 100_000  # a smaller bounding box loads quickly, however empty it is
_MAX_SPARSE_AREA = 10_000_000  # about 400 MB when loaded
_MIN_STRAY_ROW_GAP, _MIN_STRAY_COLUMN_GAP = 1_000, 50
_MAX_STRAY_COUNT = 1_000


type CellIndex = tuple[int, int]  # row and column, 0-based
type CellRange = tuple[CellIndex, CellIndex]  # the first and the last cell
type CellSet = dict[int, array[int]]  # the column indices of each row index


class SheetExtent(NamedTuple):
    cell_count: int  # non-empty cells
    size_error: InputError | None = None  # to raise if this sheet is selected
    merged_ranges: list[CellRange] | None = None  # OpenDocument only; calamine omits them there
    member: str = ""  # the sheet's path in the archive
    stray_addresses: tuple[str, ...] = ()  # a few cells far from all others, which are not read
    percent_cells: CellSet | None = None  # OpenDocument only, where percentage is a value type
    hidden_rows: Sequence[range] = ()  # 0-based

    @property
    def notes(self) -> list[str]:
        if not self.stray_addresses:
            return []
        cell_count = format_count(len(self.stray_addresses), "cell")
        addresses = format_list(self.stray_addresses, max_items=4)
        return [f"Left out {cell_count} far from the table: {addresses}."]


def validate_uncompressed_size(archive: ZipFile) -> None:
    """Raise InputError for a decompression bomb."""
    uncompressed_bytes = sum(member.file_size for member in archive.infolist())
    compressed_bytes = sum(member.compress_size for member in archive.infolist())
    if uncompressed_bytes > min(
        MAX_UNCOMPRESSED_BYTES, max(_MAX_COMPRESSION_RATIO * compressed_bytes, 2 * MAX_CELLS)
    ):
        raise InputError(
            f"It unpacks to {uncompressed_bytes / 1e6:,.0f} MB, which is more than the limit of "
            f"{MAX_CELLS:,} cells allows for. Save the sheet that you need as CSV."
        )


def measure_sheets(archive: ZipFile, progress: ProgressCallback) -> dict[str, SheetExtent]:
    """Return the extent of each sheet by name; {} if `archive` is neither .xlsx nor .ods."""
    if "content.xml" in archive.namelist():
        return _OpenDocumentScanner().measure_sheets(archive, progress)
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    total_bytes = sum(member.file_size for member in archive.infolist())
    scanned_bytes = 0.0

    def report_bytes(byte_count: float) -> None:
        nonlocal scanned_bytes
        scanned_bytes += byte_count
        progress(min(scanned_bytes / total_bytes, 1))

    extents = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        relationship_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        target = targets.get(relationship_id, "")
        member = target[1:] if target.startswith("/") else f"xl/{target}"
        if member in archive.namelist():
            extents[sheet.get("name", "")] = _measure_xlsx_sheet(archive, member, report_bytes)
    return extents


def remove_stray_cells(data: bytes, extents: Mapping[str, SheetExtent]) -> bytes:
    """Return the workbook `data` with the stray cells of each sheet emptied."""
    stray_addresses = {
        extent.member: extent.stray_addresses
        for extent in extents.values()
        if extent.stray_addresses
    }
    if not stray_addresses:
        return data
    output = io.BytesIO()
    with (
        ZipFile(io.BytesIO(data)) as original,
        ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        for member in dict.fromkeys(original.namelist()):
            with copy.open(member, "w", force_zip64=True) as destination:
                if member not in stray_addresses:
                    with original.open(member) as stream:
                        shutil.copyfileobj(stream, destination)
                    continue
                addresses = "|".join(stray_addresses[member]).encode()
                cell = re.compile(rb'( r="(?:%b)")[^>]*(?<!/)>.*?</(?:\w+:)?c>' % addresses, re.S)
                for block in iterate_blocks(original, member):
                    destination.write(cell.sub(rb"\1/>", block))
    return output.getvalue()


def iterate_blocks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """Yield a sheet's XML in blocks that never separate a cell's address from its content."""
    remainder = b""
    with archive.open(member) as stream:
        while block := stream.read(_BLOCK_BYTES):
            text = remainder + block
            offset = text.rfind(b' r="')
            offset = offset if offset > 0 else len(text)
            yield text[:offset]
            remainder = text[offset:]
    yield remainder


def _measure_xlsx_sheet(
    archive: ZipFile, member: str, report_bytes: ProgressCallback
) -> SheetExtent:
    cell_count = row_count = column_count = 0
    hidden_rows = []
    for block in iterate_blocks(archive, member):
        report_bytes(len(block))
        if b" hidden=" in block:
            hidden_rows += [range(int(row) - 1, int(row)) for row in _HIDDEN_ROW.findall(block)]
        if letters := _FILLED_CELL_COLUMN.findall(block):
            cell_count += len(letters)
            column_count = max(column_count, *map(parse_column_number, set(letters)))
            addresses = _FILLED_CELL_ADDRESS.findall(block[-8192:]) or _FILLED_CELL_ADDRESS.findall(
                block
            )
            row_count = max(row_count, *(int(digits) for _, digits in addresses))
            if cell_count > MAX_CELLS:
                break
    stray_addresses: tuple[str, ...] = ()
    if row_count * column_count > max(_MIN_STRAY_SEARCH_AREA, 4 * cell_count):
        stray_addresses, row_count, column_count = _find_stray_cells(archive, member, report_bytes)
    try:
        validate_table_size(row_count - 1, column_count)
        _validate_density(cell_count, row_count, column_count)
    except InputError as error:
        message = (
            f"{error} Its cells reach column {_format_column_letters(column_count)} and row "
            f"{row_count:,}; delete any that are stray."
        )
        return SheetExtent(cell_count, InputError(message))
    return SheetExtent(
        cell_count, member=member, stray_addresses=stray_addresses, hidden_rows=hidden_rows
    )


def _find_stray_cells(
    archive: ZipFile, member: str, report_bytes: ProgressCallback
) -> tuple[tuple[str, ...], int, int]:
    """Return the addresses of the stray cells, and the last row and column of the other cells."""
    position_batches = []
    for block in iterate_blocks(archive, member):
        report_bytes(0)
        pairs = [
            (int(row), parse_column_number(letters))
            for letters, row in _FILLED_CELL_ADDRESS.findall(block)
        ]
        position_batches.append(np.array(pairs, np.int32).reshape(-1, 2))
    rows, columns = np.concatenate(position_batches).T
    max_count = min(_MAX_STRAY_COUNT, len(rows) // 10)
    is_stray = _mark_outliers(rows, _MIN_STRAY_ROW_GAP, max_count)
    is_stray |= _mark_outliers(columns, _MIN_STRAY_COLUMN_GAP, max_count)
    addresses = tuple(
        f"{_format_column_letters(column)}{row}"
        for row, column in zip(rows[is_stray].tolist(), columns[is_stray].tolist(), strict=True)
    )
    return addresses, int(rows[~is_stray].max()), int(columns[~is_stray].max())


def _mark_outliers(positions: IntArray, min_gap: int, max_count: int) -> BoolArray:
    """Mark the highest `positions`, at most `max_count`, that lie beyond a gap of `min_gap`."""
    highest = np.sort(positions)[-max_count - 1 :]
    gap_indices = np.flatnonzero(np.diff(highest) > min_gap)
    return np.asarray(positions > highest[gap_indices[0] if len(gap_indices) else -1])


def _validate_density(cell_count: int, row_count: int, column_count: int) -> None:
    if row_count * column_count > max(_MAX_SPARSE_AREA, 100 * cell_count):
        raise InputError(
            f"A sheet spreads {format_count(cell_count, 'cell')} over {row_count:,} rows and "
            f"{column_count:,} columns. Copy the table into a new workbook, or save it as CSV."
        )


@cache
def parse_column_number(letters: bytes) -> int:
    """Return 1 for A and 27 for AA."""
    return sum((code - 64) * 26**power for power, code in enumerate(letters[::-1]))


def _format_column_letters(number: int) -> str:
    letters = ""
    while number:
        number, remainder = divmod(number - 1, 26)
        letters = chr(65 + remainder) + letters
    return letters


class _OpenDocumentScanner:
    """Measures an .ods file, in which one element can stand for a million repeated cells.

    Calamine loads all its sheets at once, so any oversized sheet raises InputError.
    """

    def __init__(self) -> None:
        self._cell_counts: dict[str, int] = {}
        self._merged_ranges: dict[str, list[CellRange]] = {}
        self._percent_cells: dict[str, CellSet] = {}
        self._hidden_rows: dict[str, list[range]] = {}
        self._sheet_name = ""
        self._row_index = self._row_repeat_count = self._column_index = self._column_count = 0

    def measure_sheets(
        self, archive: ZipFile, progress: ProgressCallback
    ) -> dict[str, SheetExtent]:
        parser, byte_count = expat.ParserCreate(), archive.getinfo("content.xml").file_size
        parser.StartElementHandler = self._handle_start_element
        with archive.open("content.xml") as stream:
            while block := stream.read(_BLOCK_BYTES):
                parser.Parse(block)
                progress(min(stream.tell() / byte_count, 1))
        return {
            name: SheetExtent(
                cell_count,
                merged_ranges=self._merged_ranges[name],
                percent_cells=self._percent_cells[name],
                hidden_rows=self._hidden_rows[name],
            )
            for name, cell_count in self._cell_counts.items()
        }

    def _handle_start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._handle_cell(attributes)
        elif tag == "table:table-row":
            self._row_index += self._row_repeat_count
            self._row_repeat_count = int(attributes.get("table:number-rows-repeated", 1))
            self._column_index = 0
            if attributes.get("table:visibility") in ("collapse", "filter"):
                rows = range(self._row_index, self._row_index + self._row_repeat_count)
                self._hidden_rows[self._sheet_name].append(rows)
        elif tag == "table:table":
            self._sheet_name = name = attributes.get("table:name", "")
            self._row_index = self._row_repeat_count = self._column_count = 0
            self._cell_counts[name] = 0
            self._merged_ranges[name] = []
            self._percent_cells[name] = {}
            self._hidden_rows[name] = []

    def _handle_cell(self, attributes: dict[str, str]) -> None:
        first_column = self._column_index
        repeat_count = int(attributes.get("table:number-columns-repeated", 1))
        self._column_index += repeat_count
        if "office:value-type" not in attributes:
            return
        name, first_row = self._sheet_name, self._row_index
        row_count = first_row + self._row_repeat_count
        self._cell_counts[name] += self._row_repeat_count * repeat_count
        self._column_count = max(self._column_count, self._column_index)
        validate_table_size(row_count - 1, self._column_count)
        _validate_density(self._cell_counts[name], row_count, self._column_count)
        if attributes["office:value-type"] == "percentage":
            for row_index in range(first_row, row_count):
                column_indices = self._percent_cells[name].setdefault(row_index, array("I"))
                column_indices.extend(range(first_column, self._column_index))
        if (row_span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            last_cell = (first_row + row_span - 1, first_column)
            self._merged_ranges[name].append(((first_row, first_column), last_cell))
