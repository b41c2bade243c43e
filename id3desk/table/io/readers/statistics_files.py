"""Reads SPSS, Stata and SAS files through pyreadstat."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from id3desk.common.errors import Cancelled, InputError
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.readers.base import InputFile, describe_default_sheet, find_sheet_name
from id3desk.table.io.readers.labeled_variables import Variable, convert_variable
from id3desk.table.io.readers.variable_formats import apply_variable_format

# The signature and the product name of each format, by the name of its pyreadstat function.
_FORMATS = {
    "read_sav": (rb"\$FL[23]@\(#\)|\$FL[23].{60}[\x00\x02\x03]\0\0", "SPSS"),
    "read_dta": (rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01[\x00-\x1f]", "Stata"),
    "read_sas7bdat": (rb"\0{12}\xc2\xea\x81\x60\xb3\x14\x11\xcf", "SAS"),
    "read_xport": (rb"HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\* \*\*COMP", "SAS"),
}
# The header of a data set in a SAS transport file. The group is its name.
_TRANSPORT_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB.{136}SAS {5}(.{8,32}?)SASDATA", re.DOTALL)
_BYTES_PER_PROGRESS_CALL = 1 << 16


class _ProgressStream(io.BytesIO):
    """Reports progress. Its Python-level `read` also lets other threads take the GIL."""

    def __init__(self, data: bytes, progress: ProgressCallback) -> None:
        super().__init__(data)
        self._size, self._progress, self._reported_offset = len(data), progress, 0
        self.is_cancelled = False

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() - self._reported_offset > _BYTES_PER_PROGRESS_CALL:
            self._reported_offset = self.tell()
            try:
                self._progress(min(self.tell() / self._size, 1))
            except Cancelled:  # an exception cannot pass through the C parser
                self.is_cancelled = True
        return b"" if self.is_cancelled else super().read(size)


def can_read(file: InputFile) -> bool:
    return _find_function_name(file.data) is not None


def read_raw_table(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, max_rows: int | None
) -> RawTable:
    """Read the variables with their labels, value labels, missing codes and measurement levels."""
    members = _split_transport_library(file.data)
    names, notes = list(members), []
    if members:
        if options.sheet is None:
            options = replace(options, sheet=max(names, key=lambda name: len(members[name])))
            notes = describe_default_sheet(names, options.sheet or "", "table")
        member_name = find_sheet_name(names, options.sheet or "", "table")
        file = InputFile(members[member_name], options.encoding, file.path)
    _, metadata = _call_pyreadstat(file, options, progress, metadataonly=True)
    validate_table_size(metadata.number_rows or 0, metadata.number_columns)
    frame, metadata = _call_pyreadstat(file, options, progress, row_limit=max_rows or 0)
    validate_table_size(*frame.shape)
    if not len(frame.columns):
        raise InputError("It has no variables.")
    _, product = _FORMATS[_find_function_name(file.data) or ""]
    columns = []
    for name, series in frame.items():
        progress(1)  # allows cancellation
        missing_ranges = metadata.missing_ranges.get(name, ())
        variable = Variable(
            label=metadata.column_names_to_labels.get(name) or "",
            value_labels=metadata.variable_value_labels.get(name, {}),
            missing_ranges=[(bounds["lo"], bounds["hi"]) for bounds in missing_ranges],
            measure=metadata.variable_measure.get(name, "unknown"),
        )
        series = apply_variable_format(
            series,
            product,
            metadata.original_variable_types.get(name) or "",
            metadata.readstat_variable_types.get(name, ""),
        )
        columns.append(convert_variable(series, variable))
    header_names, options = list(map(str, frame.columns)), replace(options, decimal=".")
    return RawTable(header_names, columns, options, notes=notes, sheet_names=names)


def _split_transport_library(data: bytes) -> dict[str, bytes]:
    """Return a transport file for each data set, if `data` holds several; otherwise {}.

    pyreadstat would read the later data sets as rows of the first.
    """
    if _find_function_name(data) != "read_xport":
        return {}
    matches = list(_TRANSPORT_MEMBER.finditer(data))
    offsets = [*(match.start() for match in matches), len(data)]
    members = {
        match[1].decode("latin-1").strip(): data[: offsets[0]] + data[match.start() : stop]
        for match, stop in zip(matches, offsets[1:], strict=True)
    }
    return members if len(members) > 1 else {}


def _find_function_name(data: bytes) -> str | None:
    matches = (name for name, (signature, _) in _FORMATS.items() if re.match(signature, data, re.S))
    return next(matches, None)


def _call_pyreadstat(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, **arguments: Any
) -> tuple[pd.DataFrame, Any]:
    import pyreadstat  # slow to import, and seldom needed

    function_name = _find_function_name(file.data) or ""
    if function_name == "read_sav":
        arguments["user_missing"] = True
    catalog = _find_catalog(file.path) if function_name == "read_sas7bdat" else None
    stream = _ProgressStream(file.data, progress)
    try:
        frame, metadata = getattr(pyreadstat, function_name)(
            stream, encoding=options.encoding, disable_datetime_conversion=True, **arguments
        )
        if catalog:
            _, formats = pyreadstat.read_sas7bcat(catalog, encoding=options.encoding)
            metadata.variable_value_labels = {
                name: formats.value_labels.get(format_name, {})
                for name, format_name in metadata.variable_to_label.items()
            }
    except MemoryError:
        raise
    except Exception as error:  # a damaged file can raise anything
        if not stream.is_cancelled:
            raise InputError(
                f"It is not a {_FORMATS[function_name][1]} file that can be read: {error}. If its "
                "text is the cause, choose another encoding; otherwise save it again, or as CSV."
            ) from error
    if stream.is_cancelled:
        raise Cancelled
    return frame, metadata


def _find_catalog(path: Path | None) -> Path | None:
    """SAS stores value labels in a separate file, by default formats.sas7bcat."""
    if path is None:
        return None
    candidates = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, candidates), None)
