"""Reads Weka's ARFF files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Literal, NamedTuple

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.limits import validate_table_size
from id3desk.common.progress import ProgressCallback
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.type_inference import infer_parse_options
from id3desk.table.io.raw.raw_table import RawTable, build_columns
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.readers.base import InputFile, TextFile
from id3desk.table.parsing.parse_options import ParseOptions
from id3desk.table.parsing.string_arrays import map_strings

_QUOTED_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE_PATTERN = re.compile(rf"@attribute\s+({_QUOTED_STRING}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE_PATTERN = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED_STRING})|[^,]*)\s*(?:,|$|%.*)")
_ESCAPE_SEQUENCES = {"n": "\n", "t": "\t", "r": "\r"}
_WEIGHT_PATTERN = re.compile(r"[,\s]\s*\{([^{}'\"]*)\}\s*(%[^'\"]*)?$")
_WEIGHT_COLUMN_NAME = "Row weight"
# A quoted literal or a run of one letter in a pattern of Java's SimpleDateFormat.
_DATE_PATTERN_TOKEN = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
# By letter, the strptime directives for a run of 1, 2, 3, and 4 or more.
_DATE_DIRECTIVES = {
    "y": "YyYY", "Y": "YyYY", "M": "mmbB", "E": "aaaA", "d": "d", "D": "j", "H": "H", "k": "H",
    "h": "I", "m": "M", "s": "S", "S": "f", "a": "p", "z": "Z", "Z": "z", "X": "z",
}  # fmt: skip


class _Attribute(NamedTuple):
    name: str
    data_type: Literal["number", "date", "string", "nominal"]
    nominal_values: dict[str, None]  # an ordered set; empty for the other types
    date_format: str = ""


def can_read(file: InputFile) -> bool:
    lines = (line.strip().lower() for line in islice(file.text.open(), 5_000))
    first_line = next((line for line in lines if line and not line.startswith("%")), "")
    return bool(re.match(r"@(relation|attribute)(\s|$)", first_line))


def read_raw_table(
    file: InputFile, options: ReadOptions, progress: ProgressCallback, max_rows: int | None
) -> RawTable:
    """Read dense or sparse rows. Each attribute except a string fixes its column's type."""
    lines = _iterate_content_lines(file.text, progress)
    attributes = []
    for line_number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_parse_attribute(line, line_number))
            validate_table_size(0, len(attributes))
    if not attributes:
        raise InputError("It declares no @attribute, so it has no columns.")
    rows = (_parse_row(line, line_number, attributes) for line_number, line in lines)
    *columns, weights = build_columns(islice(rows, max_rows), len(attributes) + 1)
    for index, attribute in enumerate(attributes):
        column = columns[index].replace(is_type_fixed=attribute.data_type != "string")
        if attribute.date_format:
            column = _convert_dates(column, attribute.date_format)
        if attribute.data_type in ("number", "date"):
            parse_options = ParseOptions(day_first=not attribute.date_format.startswith("M"))
            inference = infer_parse_options(
                column, attribute.data_type, parse_options, is_forced=True
            )
            column = inference.column
        columns[index] = column
    names = [attribute.name for attribute in attributes]
    notes = []
    if (weights.raw_values != "").any():
        weights = weights.replace(
            raw_values=map_strings(lambda text: text or "1", weights.raw_values),
            column_type="number",
            is_type_fixed=True,
            is_included=False,
            is_weight=True,
        )
        # Not last, because the last attribute is the class.
        columns.insert(0, weights)
        names.insert(0, _WEIGHT_COLUMN_NAME)
        notes.append(f"The weights of the rows are in the column “{_WEIGHT_COLUMN_NAME}”.")
    return RawTable(names, columns, replace(options, encoding=file.text.encoding), notes=notes)


def _convert_dates(column: Column, java_pattern: str) -> Column:
    """Rewrite the values that match `java_pattern` in ISO 8601. The others stay as they are."""

    def translate_token(match: re.Match[str]) -> str:
        if not match[2]:
            return "%%" if match[0] == "%" else match[1].replace("%", "%%") or "'"
        directives = _DATE_DIRECTIVES.get(match[2])
        return "%" + directives[: len(match[0])][-1] if directives else match[0]

    date_format = _DATE_PATTERN_TOKEN.sub(translate_token, java_pattern)

    def convert_text(text: str) -> str:
        try:
            return (
                datetime.strptime(text, date_format)
                .replace(tzinfo=None)
                .isoformat(" ", "seconds")
                .removesuffix(" 00:00:00")
            )
        except ValueError, re.PatternError:
            return text

    return column.replace(raw_values=map_strings(convert_text, column.raw_values))


def _iterate_content_lines(file: TextFile, progress: ProgressCallback) -> Iterator[tuple[int, str]]:
    """Yield the 1-based number and the text of each line that is neither empty nor a comment."""
    stream = file.open()
    for line_number, line in enumerate(stream, 1):
        if line_number % 1024 == 0:
            progress(file.get_read_fraction(stream))
        if (line := line.strip()) and not line.startswith("%"):
            yield line_number, line


def _parse_attribute(line: str, line_number: int) -> _Attribute:
    if match := _ATTRIBUTE_PATTERN.fullmatch(line):
        name, declaration = _unquote_value(match[1]), match[2].strip()
        if declaration.startswith("{") and "}" in declaration:
            values = _split_values(declaration[1 : declaration.rindex("}")])
            return _Attribute(name, "nominal", dict.fromkeys(map(_unquote_value, values)))
        keyword, *date_format = declaration.split(maxsplit=1)
        match keyword.lower():
            case "numeric" | "real" | "integer":
                return _Attribute(name, "number", {})
            case "date":
                return _Attribute(name, "date", {}, _unquote_value("".join(date_format)))
            case "string":
                return _Attribute(name, "string", {})
    raise InputError(
        f"The declaration in line {line_number:,} is not understood: {quote_text(line)}. "
        "An attribute must be numeric, string, date or a list of values in braces."
    )


def _parse_row(line: str, line_number: int, attributes: list[_Attribute]) -> list[str]:
    """Return a value for each attribute, followed by the row's weight or an empty text."""
    weight = ""
    if "{" in line and (match := _WEIGHT_PATTERN.search(line)):
        line, weight = line[: match.start()].rstrip(", \t"), match[1].strip()
    if line.startswith("{"):
        values = _parse_sparse_row(line, line_number, attributes)
    else:
        values = _split_values(line)
        if len(values) == 1 < len(attributes):
            values = re.findall(rf"{_QUOTED_STRING}|\S+", line)
        while len(values) > len(attributes) and not values[-1]:  # a trailing comma
            values.pop()
    if len(values) != len(attributes):
        raise InputError(
            f"There are {len(values)} values in line {line_number:,}, but {len(attributes)} "
            "attributes. Correct that line."
        )
    row = ["" if value == "?" else _unquote_value(value) for value in values]
    for value, attribute in zip(row, attributes, strict=True):
        if value and attribute.nominal_values and value not in attribute.nominal_values:
            declared_values = format_list(list(attribute.nominal_values), "or", max_items=8)
            raise InputError(
                f"{quote_text(value)} in line {line_number:,} is not a declared value of "
                f"“{attribute.name}” ({declared_values}). Correct it, or declare it."
            )
    return [*row, weight]


def _parse_sparse_row(line: str, line_number: int, attributes: list[_Attribute]) -> list[str]:
    values = [next(iter(attribute.nominal_values), "0") for attribute in attributes]
    entries = line[1:].removesuffix("}")
    for entry in filter(None, _split_values(entries)):
        match = re.fullmatch(r"([0-9]{1,9})\s+(.+)", entry)
        if not match or int(match[1]) >= len(values):
            raise InputError(
                f"{quote_text(entry)} in line {line_number:,} is not an attribute's number and a "
                "value."
            )
        values[int(match[1])] = match[2]
    return values


def _split_values(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [value.strip() for value in _VALUE_PATTERN.findall(line)[:-1]]
    return [value.strip() for value in line.partition(" %")[0].split(",")]


def _unquote_value(value: str) -> str:
    if len(value) > 1 and value[0] in "'\"" and value[-1] == value[0]:
        return re.sub(
            r"\\(.)", lambda match: _ESCAPE_SEQUENCES.get(match[1], match[1]), value[1:-1]
        )
    return value
