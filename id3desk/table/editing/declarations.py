"""Edits that declare level order, missing values or row weights, and change no cell."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from id3desk.common.errors import InputError
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import convert_column_type, infer_levels
from id3desk.table.parsing.categories import normalize_category
from id3desk.table.parsing.numbers import format_localized_number

MAX_LEVEL_COUNT = 200


def propose_levels(columns: Sequence[Column]) -> tuple[list[str], list[str]]:
    """Return an initial order for the labels of `columns`, and the labels that are missing values.

    Raise InputError if there are too many labels to order.
    """
    for column in columns:
        if np.count_nonzero(column.value_counts) > 10 * MAX_LEVEL_COUNT:
            raise _create_level_count_error(column)
    columns = [convert_column_type(column, "category") for column in columns]
    labels = [label for column in columns for label in column.levels or ()]
    labels += [label for column in columns for label in column.categories.labels]
    missing_labels = [label for column in columns for label in column.parse_options.missing_labels]
    pooled = Column.from_cells("", dict.fromkeys(labels), "category")
    pooled = pooled.replace(
        parse_options=structs.replace(
            pooled.parse_options,
            decimal=columns[0].parse_options.decimal,
            merge_spellings=columns[0].parse_options.merge_spellings,
            missing_labels=tuple(dict.fromkeys(missing_labels)),
        )
    )
    if len(pooled.categories.labels) > MAX_LEVEL_COUNT:
        raise _create_level_count_error(columns[0])
    is_ordinal = any(column.is_ordinal for column in columns)
    if not is_ordinal:
        pooled = infer_levels(pooled)
    labels = pooled.categories.labels
    if not (is_ordinal or pooled.is_ordinal):
        numbers = np.nan_to_num(pooled.parse_texts(labels), nan=np.inf).tolist()
        labels = [label for _, label in sorted(zip(numbers, labels, strict=True))]
    return labels, list(pooled.parse_options.missing_labels)


def set_levels(
    table: Table,
    column_indices: Sequence[int],
    levels: Sequence[str],
    missing_labels: Sequence[str] = (),
) -> Table:
    """Make the columns ordinal, with the ascending `levels`."""
    replacements = {}
    for index in column_indices:
        column = convert_column_type(table.columns[index], "category")
        options = structs.replace(column.parse_options, missing_labels=tuple(missing_labels))
        replacements[index] = column.replace(
            levels=tuple(levels), parse_options=options, is_type_fixed=True
        )
    return table.replace_columns(replacements)


def declare_missing_codes(table: Table, column_index: int, codes: Sequence[float]) -> Table:
    """Add `codes` to the missing codes of a number column."""
    column = table.columns[column_index]
    missing_codes = tuple(sorted({*column.parse_options.missing_codes, *codes}))
    options = structs.replace(column.parse_options, missing_codes=missing_codes)
    return table.replace_columns({column_index: column.replace(parse_options=options)})


def get_missing_texts(column: Column) -> list[str]:
    """Return the declared missing values, as `set_missing_texts` accepts them."""
    options = column.parse_options
    if column.column_type != "number":
        return list(options.missing_labels)
    return [format_localized_number(code, options.decimal) for code in options.missing_codes]


def set_missing_texts(table: Table, column_indices: Sequence[int], texts: Sequence[str]) -> Table:
    """Replace the declared missing values of number and category columns.

    Raise InputError if a text is not a number and none of the columns is a category column.
    """
    texts = [text.strip() for text in texts if text.strip()]
    columns = {index: table.columns[index] for index in column_indices}
    has_category = any(column.column_type != "number" for column in columns.values())
    for index, column in columns.items():
        if column.column_type == "number":
            options = structs.replace(column.parse_options, missing_codes=())
            codes = column.replace(parse_options=options).parse_texts(texts)
            if np.isnan(codes).any() and not has_category:
                raise InputError(
                    f"{quote_text(texts[np.isnan(codes).argmax()])} is not a number. Write one "
                    f"code on each line. Text in {quote_text(column.name)} counts as blank anyway."
                )
            missing_codes = tuple(np.unique(codes[~np.isnan(codes)]).tolist())
            options = structs.replace(options, missing_codes=missing_codes)
        else:
            labels = {normalize_category(text): text for text in texts}.values()
            options = structs.replace(column.parse_options, missing_labels=tuple(labels))
            # Type inference would declare a scale's nonresponse labels again.
            column = column.replace(is_type_fixed=column.is_type_fixed or column.is_ordinal)
        columns[index] = column.replace(parse_options=options)
    return table.replace_columns(columns)


def set_weight_column(table: Table, column_index: int) -> Table:
    """Make one column the row weights. The previous weight column stays excluded from training."""
    column = table.columns[column_index]
    is_numeric = np.isfinite(column.numbers[column.value_counts > 0]).any()
    if column.column_type == "date" or not is_numeric:
        raise InputError(
            f"{quote_text(column.name)} does not hold numbers, so it cannot weight the rows."
        )
    replacements = {
        index: other.replace(is_weight=False)
        for index, other in enumerate(table.columns)
        if other.is_weight
    }
    replacements[column_index] = column.replace(is_weight=True, is_included=False)
    return table if column.is_weight else table.replace_columns(replacements)


def _create_level_count_error(column: Column) -> InputError:
    return InputError(
        f"{quote_text(column.name)} has more than {MAX_LEVEL_COUNT} different values, which is too "
        "many to put in order. Merge some values, or use “Group into ranges”."
    )
