"""A model's description of one input column, and the encoding of that column in new rows."""

import warnings
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from math import nan

import msgspec
import numpy as np
from msgspec.structs import replace

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.table.core.column import Column, find_missing_labels, format_with_options
from id3desk.table.core.dataframes import (
    ColumnLike,
    as_column,
    get_column_type,
    get_row_numbers,
    parse_column_as,
)
from id3desk.table.core.derivation import Derivation
from id3desk.table.core.number_format import UNKNOWN_NUMBER_FORMAT, NumberFormat
from id3desk.table.parsing.categories import normalize_category, normalize_numeric_category
from id3desk.table.parsing.numbers import restore_percent_cell
from id3desk.table.parsing.parse_options import PERCENT_SIGN, ColumnType, ParseOptions
from id3desk.table.parsing.string_arrays import map_strings

UNSEEN_CODE = -1.0  # the encoding of a category that did not occur in training


class Feature(msgspec.Struct, frozen=True, omit_defaults=True):
    """An input column. Its categories and range are stored only if a split uses it."""

    name: str
    column_type: ColumnType = msgspec.field(name="kind")
    categories: tuple[str, ...] = msgspec.field(default=(), name="values")
    min_value: float | None = msgspec.field(default=None, name="low")
    max_value: float | None = msgspec.field(default=None, name="high")
    parse_options: ParseOptions = msgspec.field(default=ParseOptions(), name="notation")
    # True in a version 1 model, which parsed a workbook cell formatted as 45% as 0.45.
    percent_cells_are_fractions: bool = False
    derivation: Derivation | None = None
    is_ordinal: bool = False  # `categories` ascend, and a split separates lower from higher ones
    is_binary: bool = False  # a number column whose training values were 0 and 1 only
    number_format: NumberFormat | None = None  # set for a numeric target

    @property
    def unit(self) -> str:
        return self.parse_options.unit if self.column_type == "number" else ""

    @property
    def percent_divisor(self) -> int:
        """100 if the training values were fractions, so that the text 45% is 0.45; otherwise 1."""
        is_unitless = not (self.unit or self.percent_cells_are_fractions)
        is_fraction = self.column_type == "number" and is_unitless and 0 < self._max_magnitude <= 1
        return 100 if is_fraction else 1

    @property
    def fraction_limit(self) -> float:
        """The largest number without a percent sign that could be a fraction (0.45 for 45%).

        It is 0 unless the training values were percentages, and allows twice the training range.
        """
        if self.unit != PERCENT_SIGN:
            return 0.0
        limit = self._max_magnitude / 50
        return min(limit, 1.0) if self._max_magnitude <= 100 else limit

    @property
    def _max_magnitude(self) -> float:
        return max(abs(self.min_value or 0.0), abs(self.max_value or 0.0))

    def format_value(self, value: float) -> str:
        """Return a date, or an unrounded number with its unit or currency, for display."""
        if self.number_format is None or self.parse_options.duration_format:
            return format_with_options(value, self.column_type, self.parse_options)
        return self.number_format.format_number(value) + self.unit

    def round_estimate(self, value: float) -> float:
        """Round a mean, an interval bound or an error to its displayed significant digits."""
        value_range = (self.max_value or 0.0) - (self.min_value or 0.0)
        number_format = self.number_format or UNKNOWN_NUMBER_FORMAT
        if self.parse_options.duration_format:
            return round(float(value), number_format.decimals)
        return number_format.round_estimate(value, value_range)

    def format_estimate(self, value: float) -> str:
        """Return 21437.2 as $21,400."""
        return self.format_value(self.round_estimate(value))

    def encode_column(self, source: ColumnLike) -> FloatArray:
        """Return one float per row: a number, seconds since 1970, or an index into `categories`.

        A missing or unparsable value is NaN and an unknown category is `UNSEEN_CODE`. Issues a
        UserWarning if fractions are scaled to percentages.
        """
        if self.column_type == "category":
            # Raw values are matched one by one, so that no prediction depends on other rows.
            column = self._restore_percent_cells(as_column(source))
            match_category = create_category_matcher(self.categories)
            indices = map_strings(match_category, column.raw_values, float)
            if self.parse_options.missing_labels:
                indices[find_missing_labels(column.raw_values, self.parse_options)] = nan
            return indices.take(column.codes)
        if isinstance(source, Column) or get_column_type(source) != self.column_type:
            column = as_column(source)
            parsed = self.parse_column(column)
            has_fractions = self.has_fractions(parsed)
            numbers = parsed.numbers.take(column.codes)
        else:
            is_plain_float = source.dtype == float and not self.parse_options.missing_codes
            if is_plain_float and not np.isinf(source.to_numpy()).any():
                numbers = source.to_numpy()  # avoids a copy
            else:
                numbers = get_row_numbers(source, self.column_type, self.parse_options)
            has_fractions = self._are_fractions(numbers)
        if not has_fractions:
            return numbers
        warnings.warn(self.describe_fractions(), stacklevel=2)
        return _scale_numbers(numbers, 100)

    def decode_value(self, encoded_value: float) -> str | float | None:
        """Convert an item of `encode_column` to an argument for `Condition.matches_value`.

        An unseen category becomes "", which matches no category.
        """
        if np.isnan(encoded_value):
            return None
        if self.column_type != "category":
            return encoded_value
        return "" if encoded_value == UNSEEN_CODE else self.categories[int(encoded_value)]

    def parse_scaled_column(self, column: Column) -> Column:
        """Return `parse_column(column)`, scaled to percentages if it `has_fractions`."""
        parsed = self.parse_column(column)
        if not self.has_fractions(parsed):
            return parsed
        return parsed.with_cached(numbers=_scale_numbers(parsed.numbers, 100))

    def parse_column(self, column: Column) -> Column:
        """Return `column` parsed as this feature's numbers or dates.

        An ambiguous text such as 1.200 is parsed with the training options, unless the column's
        own options put more of its values within the training range.
        """
        column = self._restore_percent_cells(column)
        parsed = parse_column_as(column, self.column_type, self.parse_options)
        own_options = replace(
            parsed.parse_options,
            decimal=column.parse_options.decimal,
            day_first=column.parse_options.day_first,
        )
        if column.column_type == self.column_type and own_options != parsed.parse_options:
            alternative = column.replace(parse_options=own_options)
            parsed = min(parsed, alternative, key=self._count_out_of_range_rows)
        if self.percent_divisor == 1:
            return parsed
        is_percent = get_percent_mask(parsed)
        if not is_percent.any():
            return parsed
        numbers = np.where(is_percent, _scale_numbers(parsed.numbers, 0.01), parsed.numbers)
        return parsed.with_cached(numbers=numbers)

    def has_fractions(self, parsed: Column) -> bool:
        """Whether a result of `parse_column` has 0.45 throughout where training had 45%."""
        if self.unit != PERCENT_SIGN:
            return False
        is_used = (parsed.value_counts > 0) & np.isfinite(parsed.numbers)
        if not self._are_fractions(parsed.numbers[is_used]):
            return False
        return not get_percent_mask(parsed)[is_used].any()

    def describe_fractions(self) -> str:
        return (
            f"{self.name} has no percent signs and looks like fractions, so 0.45 counts as 45%. "
            "Add percent signs if that is wrong."
        )

    def get_out_of_range_mask(self, numbers: FloatArray) -> BoolArray:
        """Return a mask of the numbers or dates outside the training range."""
        if self.min_value is None or self.max_value is None:
            return np.zeros(len(numbers), bool)
        return (numbers < self.min_value) | (numbers > self.max_value)

    def _count_out_of_range_rows(self, parsed: Column) -> int:
        return int(parsed.value_counts @ self.get_out_of_range_mask(parsed.numbers))

    def _are_fractions(self, numbers: FloatArray) -> bool:
        if self.unit != PERCENT_SIGN or (np.abs(numbers) > self.fraction_limit).any():
            return False
        return bool((numbers % 1 > 0).any())

    def _restore_percent_cells(self, column: Column) -> Column:
        percent_texts = column.percent_cell_texts
        if not (self.percent_cells_are_fractions and percent_texts):
            return column
        raw_values = map_strings(
            lambda text: restore_percent_cell(text) if text in percent_texts else text,
            column.raw_values,
        )
        if np.array_equal(raw_values, column.raw_values):
            return column
        options = replace(column.parse_options, decimal=".")
        return column.replace(raw_values=raw_values, parse_options=options, is_decimal_fixed=True)


def get_percent_mask(column: Column) -> BoolArray:
    """Return a mask of the items of `column.raw_values` that contain a percent sign."""
    return np.strings.find(column.raw_values, PERCENT_SIGN) >= 0


def _scale_numbers(numbers: FloatArray, factor: float) -> FloatArray:
    """Multiply and round, so that 0.07 becomes exactly 7 and matches a threshold of 7."""
    return np.round(numbers * factor, 10 if factor > 1 else 12)


@lru_cache(maxsize=32)  # the prediction form matches the same categories at every keystroke
def create_category_matcher(categories: tuple[str, ...]) -> Callable[[str], float]:
    """Return a function from a text to its index in `categories`, `UNSEEN_CODE`, or NaN if empty.

    It tries an exact match, then the normalized spelling, then the numeric value.
    """
    exact_indices = {category: index for index, category in enumerate(categories)}
    normalized_indices: dict[str, int] = {}
    numeric_indices: dict[str, int] = {}

    def match_category(text: str) -> float:
        text = text.strip()
        if not text or text in exact_indices:
            return exact_indices.get(text, nan)
        if not normalized_indices:  # built at the first inexact match
            normalized_indices.update(index_normalized_categories(categories))
            numeric_indices.update(index_numeric_categories(categories))
        key = normalize_category(text)
        if key in normalized_indices or not numeric_indices:
            return normalized_indices.get(key, UNSEEN_CODE)
        return numeric_indices.get(normalize_numeric_category(key) or "", UNSEEN_CODE)

    return match_category


def index_normalized_categories(categories: tuple[str, ...]) -> dict[str, int]:
    """Map each normalized spelling to the index of the first category that has it."""
    indices = reversed(range(len(categories)))
    return {normalize_category(categories[index]): index for index in indices}


def index_numeric_categories(categories: tuple[str, ...]) -> dict[str, int]:
    """Map each normalized number to its index in `categories`, unless several share it."""
    keys = list(map(normalize_numeric_category, categories))
    key_counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if key and key_counts[key] == 1}


def match_categories(labels: list[str], categories: tuple[str, ...]) -> FloatArray:
    """Apply `create_category_matcher(categories)` to each label."""
    return np.array(list(map(create_category_matcher(categories), labels)), float)
