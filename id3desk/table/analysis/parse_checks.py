"""Data checks for numbers and dates that are unparsable, ambiguous or followed by a unit."""

import re
from collections.abc import Iterator

import numpy as np
from msgspec import structs

from id3desk.common.arrays import IntArray
from id3desk.common.formatting import format_count, format_list
from id3desk.common.quoting import quote_text
from id3desk.table.analysis.data_issue import DataIssue
from id3desk.table.analysis.issue_messages import FixCode, IssueCode
from id3desk.table.core.column import Column
from id3desk.table.core.number_evidence import MAX_DISCRETE_VALUES, has_grouped_amounts
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import infer_parse_options
from id3desk.table.editing.cells import replace_raw_values
from id3desk.table.editing.columns import set_column_type
from id3desk.table.parsing.string_arrays import map_strings

_MAX_INSPECTED_VALUES = 2_000
_MAX_REPAIRED_VALUES = 1_000
_HOMOGLYPHS_TO_DIGITS = str.maketrans("OoIl", "0011")


def check_unparsable_cells(column: Column, column_index: int) -> Iterator[DataIssue]:
    """Yield one issue for the repairable cells, and one for those that can only be cleared."""
    value_indices = np.flatnonzero(column.is_unparsable & (column.value_counts > 0))
    if not len(value_indices):
        return
    texts = column.raw_values[value_indices[:_MAX_REPAIRED_VALUES]].tolist()
    repaired_texts = [_repair_number_text(text) for text in texts]
    repairable_indices = np.flatnonzero(np.isfinite(column.parse_texts(repaired_texts)))
    if len(repairable_indices):
        replacements = [repaired_texts[index] for index in repairable_indices]
        yield _create_unparsable_issue(
            column,
            column_index,
            value_indices[repairable_indices],
            FixCode.REPLACE_VALUES,
            replacements,
        )
    if len(other_indices := np.delete(value_indices, repairable_indices)):
        yield _create_unparsable_issue(
            column, column_index, other_indices, FixCode.CLEAR_CELLS, [""] * len(other_indices)
        )


def check_ambiguous_format(column: Column, column_index: int) -> Iterator[DataIssue]:
    """Report 3/4/2024 or 1,200 if no other cell determines the day order or decimal mark."""
    if (
        not column.is_ordered
        or column.is_type_fixed
        or len(column.raw_values) > _MAX_INSPECTED_VALUES
    ):
        return
    options = column.parse_options
    inference = infer_parse_options(column, column.column_type, options, is_forced=True)
    text = inference.ambiguous_text
    if inference.evidence is not None or text is None or has_grouped_amounts(column, text):
        return
    if column.column_type == "date":
        code = IssueCode.AMBIGUOUS_DATES
        other_options = structs.replace(options, day_first=not options.day_first)
    elif "," in text or options.decimal == ",":
        code = IssueCode.AMBIGUOUS_NUMBERS
        other_options = structs.replace(options, decimal="," if options.decimal == "." else ".")
    else:
        return
    example = Column.from_cells("", [text], column.column_type)
    [value] = example.replace(parse_options=options).format_parsed_values(example.codes)
    [other_value] = example.replace(parse_options=other_options).format_parsed_values(example.codes)
    parameters = {
        "column": quote_text(column.name),
        "text": quote_text(text),
        "value": value,
        "alternative_value": other_value,
    }

    def switch_options(table: Table) -> Table:
        return table.replace_columns({column_index: column.replace(parse_options=other_options)})

    yield DataIssue(
        code,
        column_index,
        parameters,
        FixCode.SWITCH_PARSE_OPTIONS,
        switch_options,
        is_problem=False,
    )


def check_unit_suffix(column: Column, column_index: int) -> Iterator[DataIssue]:
    """Report values such as 12 kg and 15 kg, which would be trained on as unordered categories."""
    if column.is_ordered or column.is_type_fixed:
        return
    used_indices = np.flatnonzero((column.value_counts > 0) & ~column.is_missing)
    texts = column.raw_values[used_indices[:_MAX_INSPECTED_VALUES]].tolist()
    units = {_extract_unit(text) for text in texts}
    if len(used_indices) <= MAX_DISCRETE_VALUES or len(units) > 1 or not (unit := units.pop()):
        return

    def remove_unit(table: Table) -> Table:
        raw_values = map_strings(
            lambda text: text.strip().removesuffix(unit).strip(), column.raw_values
        )
        table = table.replace_columns({column_index: column.replace(raw_values=raw_values)})
        return set_column_type(table, [column_index], "number")

    parameters = {"column": quote_text(column.name), "unit": quote_text(unit)}
    yield DataIssue(
        IssueCode.UNIT_SUFFIX, column_index, parameters, FixCode.REMOVE_UNIT, remove_unit
    )


def _create_unparsable_issue(
    column: Column,
    column_index: int,
    value_indices: IntArray,
    fix_code: FixCode,
    replacements: list[str],
) -> DataIssue:
    value_mask = np.zeros(len(column.raw_values), bool)
    value_mask[value_indices] = True
    row_indices = column.find_rows(value_mask)
    parameters = {
        "column": quote_text(column.name),
        "cells": format_count(len(row_indices), "cell"),
        "examples": _format_examples(
            column.raw_values[value_indices[:_MAX_REPAIRED_VALUES]].tolist()
        ),
        "replacement": _format_examples(replacements),
    }

    def replace_values(table: Table) -> Table:
        return table.replace_columns(
            {column_index: replace_raw_values(column, value_indices, replacements)}
        )

    code = (
        IssueCode.UNPARSABLE_DATES if column.column_type == "date" else IssueCode.UNPARSABLE_NUMBERS
    )
    return DataIssue(code, column_index, parameters, fix_code, replace_values, row_indices)


def _format_examples(texts: list[str]) -> str:
    return format_list([quote_text(text) for text in dict.fromkeys(texts)], max_items=2)


def _extract_unit(text: str) -> str:
    match = re.fullmatch(r"\s*-?\d[\d.,]*\s?([^\d\s.,]{1,8})\s*", text)
    return match[1] if match else ""


def _repair_number_text(text: str) -> str:
    """Return 4O as 40 and 3..5 as 3.5. Text with a trailing l is unchanged: it may mean liters."""
    if not re.search(r"\d", text) or text.rstrip().endswith("l"):
        return text
    return re.sub(r"([.,])\1+", r"\1", text.translate(_HOMOGLYPHS_TO_DIGITS))
