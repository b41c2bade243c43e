"""Stores a table's raw values in a zip archive. docs/table-archive.md specifies the layout."""

import zlib
from typing import Annotated, Literal
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CELLS, validate_table_size
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Derivation
from id3desk.table.core.table import Table
from id3desk.table.parsing.parse_options import ColumnType, ParseOptions
from id3desk.table.parsing.string_arrays import (
    allocate_with_capacity,
    get_code_dtype,
    iterate_slices,
)

# What zipfile and msgspec raise for a damaged archive.
ARCHIVE_ERRORS = (
    BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    KeyError,
    ValueError,
    EOFError,
    RuntimeError,
)

_METADATA_MEMBER = "table/columns.json"
_VALUES_MEMBER, _CODES_MEMBER = "table/{}.texts", "table/{}.codes"  # by column index
_MAX_METADATA_BYTES = 50_000_000
_MAX_ARCHIVE_BYTES = 40 * MAX_CELLS
_BLOCK_BYTES = 1 << 18

_Count = Annotated[int, msgspec.Meta(ge=0)]


class _ColumnMetadata(msgspec.Struct):
    name: str
    column_type: ColumnType = msgspec.field(name="kind")
    is_included: bool = msgspec.field(name="included")
    parse_options: ParseOptions = msgspec.field(name="notation")
    value_count: _Count = msgspec.field(name="texts")
    is_type_fixed: bool = msgspec.field(default=False, name="kind_is_set")
    derivation: Derivation | None = None
    is_decimal_fixed: bool = False
    label: str = ""
    levels: tuple[str, ...] | None = None
    is_weight: bool = False


class _TableMetadata(msgspec.Struct):
    row_count: _Count = msgspec.field(name="rows")
    columns: list[_ColumnMetadata]
    notes: list[str]
    version: Literal[1, 2] = 1
    delimiter: str = ","
    decimal: Literal[".", ","] = "."


def write_table_archive(
    table: Table, archive: ZipFile, progress: ProgressCallback = ignore_progress
) -> None:
    """Add `table` to `archive`, as members under `table/`."""
    column_metadata = []
    for index, column in enumerate(table.columns):
        # Unreferenced values are omitted: the user deleted or overwrote them.
        is_used = column.value_counts > 0
        value_count = int(np.count_nonzero(is_used))
        with archive.open(_VALUES_MEMBER.format(index), "w", force_zip64=True) as member:
            for chunk in iterate_slices(len(is_used)):
                values = column.raw_values[chunk]
                used_values = values if is_used[chunk].all() else values[is_used[chunk]]
                member.write(msgspec.json.encode(used_values.tolist()) + b"\n")
                progress((index + chunk.stop / len(is_used)) / len(table.columns))
        codes = (np.cumsum(is_used) - 1).astype(_get_stored_dtype(value_count))[column.codes]
        if value_count == len(codes) and (np.diff(codes.astype(np.int64)) == 1).all():
            codes = codes[:0]  # an empty member means the identity mapping
        with archive.open(_CODES_MEMBER.format(index), "w") as member:
            member.write(codes.tobytes())
        column_metadata.append(
            _ColumnMetadata(
                name=column.name,
                column_type=column.column_type,
                is_included=column.is_included,
                parse_options=column.parse_options,
                value_count=value_count,
                is_type_fixed=column.is_type_fixed,
                derivation=column.derivation,
                is_decimal_fixed=column.is_decimal_fixed,
                label=column.label,
                levels=column.levels,
                is_weight=column.is_weight,
            )
        )
    metadata = _TableMetadata(
        len(table),
        column_metadata,
        list(table.notes),
        version=2,
        delimiter=table.delimiter,
        decimal=table.decimal,
    )
    with archive.open(_METADATA_MEMBER, "w") as member:
        member.write(msgspec.json.encode(metadata))


def read_table_archive(archive: ZipFile, progress: ProgressCallback = ignore_progress) -> Table:
    """Return the table in `archive`. Raises InputError if it is damaged or exceeds the limits."""
    try:
        _require_consistent(archive.getinfo(_METADATA_MEMBER).file_size <= _MAX_METADATA_BYTES)
        metadata = msgspec.json.decode(archive.read(_METADATA_MEMBER), type=_TableMetadata)
        column_count = len(metadata.columns)
        validate_table_size(metadata.row_count, column_count)
        _require_consistent(len({column.name for column in metadata.columns}) == column_count)
        if sum(member.file_size for member in archive.infolist()) > _MAX_ARCHIVE_BYTES:
            raise InputError(
                f"This project unpacks to more than the limit of {MAX_CELLS:,} cells allows for."
            )
        columns = []
        for index, column_metadata in enumerate(metadata.columns):
            progress(index / column_count)
            if metadata.version == 1:
                column_metadata.parse_options = msgspec.structs.replace(
                    column_metadata.parse_options, grammar_version=1
                )
            columns.append(_read_column(archive, index, column_metadata, metadata.row_count))
    except (*ARCHIVE_ERRORS, OSError) as error:
        raise InputError(
            "The table in this project is damaged. Open a backup, or the spreadsheet it came from."
        ) from error
    return Table(tuple(columns), tuple(metadata.notes), metadata.delimiter, metadata.decimal)


def _read_column(archive: ZipFile, index: int, metadata: _ColumnMetadata, row_count: int) -> Column:
    value_count = metadata.value_count
    _require_consistent(value_count <= row_count)
    stored_dtype = _get_stored_dtype(value_count)
    byte_count = archive.getinfo(_CODES_MEMBER.format(index)).file_size
    if byte_count == 0 and value_count == row_count:
        codes = np.arange(row_count)
    else:
        _require_consistent(byte_count == row_count * stored_dtype.itemsize)
        codes = np.frombuffer(archive.read(_CODES_MEMBER.format(index)), stored_dtype)
        _require_consistent(len(codes) == row_count and codes.max() < value_count)
    raw_values = allocate_with_capacity(value_count + 1)  # the last stays empty, for new rows
    offset, line_fragments = 0, list[bytes]()
    with archive.open(_VALUES_MEMBER.format(index)) as member:
        while block := member.read(_BLOCK_BYTES):
            *line_ends, remainder = block.split(b"\n")
            for line_end in line_ends:
                values = msgspec.json.decode(b"".join([*line_fragments, line_end]), type=list[str])
                _require_consistent(offset + len(values) <= value_count)
                raw_values[offset : offset + len(values)] = values
                offset, line_fragments = offset + len(values), []
            line_fragments.append(remainder)
    _require_consistent(offset == value_count)
    return Column(
        name=metadata.name,
        raw_values=raw_values,
        codes=codes.astype(get_code_dtype(len(raw_values))),
        column_type=metadata.column_type,
        is_included=metadata.is_included,
        parse_options=metadata.parse_options,
        is_type_fixed=metadata.is_type_fixed,
        derivation=metadata.derivation,
        is_decimal_fixed=metadata.is_decimal_fixed,
        label=metadata.label,
        levels=metadata.levels,
        is_weight=metadata.is_weight,
    )


def _get_stored_dtype(value_count: int) -> np.dtype:
    return np.dtype("u1" if value_count <= 256 else "<u2" if value_count <= 65_536 else "<u4")


def _require_consistent(condition: object) -> None:
    if not condition:
        raise ValueError("The table metadata does not match the archive members.")
