"""Reads what calamine does not report of a sheet: percent formats, hidden rows, date system."""

import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from id3desk.common.progress import ProgressCallback
from id3desk.table.io.readers.sheet_extents import (
    CellIndex,
    CellSet,
    SheetExtent,
    iterate_blocks,
    parse_column_number,
)

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
# A percent sign in quotes or brackets, or after \, _ or *, does not scale the number.
_FORMAT_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d+)""")


class SheetFormats(NamedTuple):
    percent_cells: CellSet
    hidden_rows: Sequence[range]  # 0-based
    is_1904: bool = False  # date serial numbers count from 1904


def read_sheet_formats(
    data: bytes, sheet_name: str, extent: SheetExtent, progress: ProgressCallback
) -> SheetFormats:
    """Return the formats of a sheet of the workbook `data`."""
    if not data.startswith(b"PK"):
        # xlrd rejects some files that calamine reads. Their percentages stay plain fractions.
        with suppress(Exception):
            return _read_xls_formats(data, sheet_name)
    if not extent.member:
        return SheetFormats(extent.percent_cells or {}, extent.hidden_rows)
    with ZipFile(io.BytesIO(data)) as archive:
        style_ids = _find_xlsx_percent_styles(archive)
        cells = (
            _iterate_xlsx_cells(archive, extent.member, style_ids, progress) if style_ids else ()
        )
        is_1904 = re.search(rb'date1904="(1|true)"', archive.read("xl/workbook.xml"))
        return SheetFormats(_build_cell_set(cells), extent.hidden_rows, bool(is_1904))


def is_percent_format(format_code: str) -> bool:
    return "%" in _FORMAT_LITERAL.sub("", format_code)


def _build_cell_set(cell_indices: Iterable[CellIndex]) -> CellSet:
    cells: CellSet = defaultdict(partial(array, "I"))
    for row_index, column_index in cell_indices:
        cells[row_index].append(column_index)
    return cells


def _read_blocks(archive: ZipFile, member: str, progress: ProgressCallback) -> Iterator[bytes]:
    """Yield the XML of `member` in blocks that do not divide a tag."""
    size, offset, remainder = archive.getinfo(member).file_size, 0, b""
    for block in iterate_blocks(archive, member):
        offset += len(block)
        progress(min(offset / size, 1))
        complete, bracket, remainder = (remainder + block).rpartition(b">")
        yield complete + bracket


def _iterate_tags(blocks: Iterator[bytes]) -> Iterator[tuple[str, dict[str, str]]]:
    tags: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, attributes: tags.append((name, attributes))
    for block in blocks:
        parser.Parse(block)
        yield from tags
        tags.clear()


def _find_xlsx_percent_styles(archive: ZipFile) -> list[str]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    format_codes = _BUILT_IN_FORMATS | {
        element.get("numFmtId", ""): element.get("formatCode", "")
        for element in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return [
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if is_percent_format(format_codes.get(style.get("numFmtId", ""), ""))
    ]


def _iterate_xlsx_cells(
    archive: ZipFile, member: str, style_ids: list[str], progress: ProgressCallback
) -> Iterator[CellIndex]:
    """A pattern is much faster than an XML parser, but needs the optional cell addresses."""
    alternatives = "|".join(style_ids)
    cell_tag = re.compile(
        rf"""<(?:\w+:)?c(?=\s)[^>]*?\ss=["'](?:{alternatives})["'][^>]*""".encode()
    )
    for block in _read_blocks(archive, member, progress):
        for tag in cell_tag.findall(block):
            if not (address := _CELL_ADDRESS.search(tag)):
                tags = _iterate_tags(_read_blocks(archive, member, progress))
                yield from _iterate_unaddressed_cells(tags, style_ids)
                return
            if not tag.endswith(b"/"):
                yield _parse_address(address)


def _iterate_unaddressed_cells(
    tags: Iterator[tuple[str, dict[str, str]]], style_ids: list[str]
) -> Iterator[CellIndex]:
    row_index = column_index = -1
    for name, attributes in tags:
        local_name = name.rpartition(":")[2]
        if local_name == "row":
            row_index, column_index = int(attributes.get("r", row_index + 2)) - 1, -1
        elif local_name == "c":
            address = _CELL_ADDRESS.match(f' r="{attributes.get("r")}'.encode())
            column_index = _parse_address(address)[1] if address else column_index + 1
            if attributes.get("s") in style_ids:
                yield row_index, column_index


def _parse_address(address: re.Match[bytes]) -> CellIndex:
    return int(address[2]) - 1, parse_column_number(address[1]) - 1


def _read_xls_formats(data: bytes, sheet_name: str) -> SheetFormats:
    import xlrd  # only this format needs it

    workbook = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    style_ids = {
        index
        for index, style in enumerate(workbook.xf_list)
        if not style.is_style
        and is_percent_format(workbook.format_map[style.format_key].format_str or "")
    }
    sheet = workbook.sheet_by_name(sheet_name)
    percent_cells = _build_cell_set(
        (row_index, column_index)
        for row_index in range(sheet.nrows if style_ids else 0)
        for column_index, cell in enumerate(sheet.row(row_index))
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in style_ids
    )
    hidden_rows = [
        range(index, index + 1) for index, row in sheet.rowinfo_map.items() if row.hidden
    ]
    return SheetFormats(percent_cells, hidden_rows, bool(workbook.datemode))
