"""An immutable, dictionary-encoded column of raw text, with lazily parsed values."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict, Unpack

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.table.core.derivation import Derivation
from id3desk.table.parsing.categories import (
    encode_categories,
    is_missing_marker,
    normalize_category,
)
from id3desk.table.parsing.dates import format_date, parse_date_column
from id3desk.table.parsing.durations import format_duration
from id3desk.table.parsing.numbers import format_exact_number, parse_numbers_with_styles
from id3desk.table.parsing.parse_options import STRING_DTYPE, ColumnType, ParseOptions, StringArray
from id3desk.table.parsing.string_arrays import (
    append_with_capacity,
    get_blank_mask,
    map_strings,
    take_strings,
)


class Categories(NamedTuple):
    labels: list[str]  # distinct; each occurs in at least one row
    label_indices: IntArray  # per raw value, an index into `labels`; -1 if missing or unused


class ColumnChanges(TypedDict, total=False):
    """The keywords of `Column.replace`: the fields of `Column`."""

    name: str
    raw_values: StringArray
    codes: IntArray
    column_type: ColumnType
    is_included: bool
    parse_options: ParseOptions
    is_type_fixed: bool
    derivation: Derivation | None
    is_decimal_fixed: bool
    is_day_order_fixed: bool
    percent_cell_texts: frozenset[str]
    label: str
    levels: tuple[str, ...] | None
    is_weight: bool


@dataclass(slots=True)
class _ColumnCache:
    """The memoized properties of one column; None until computed.

    Two threads may compute the same entry. Their results are equal, so no lock is needed.
    """

    value_counts: IntArray | None = None
    numbers: FloatArray | None = None
    is_missing: BoolArray | None = None
    categories: Categories | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """Row `i` holds the text `raw_values[codes[i]]`. Raw values may repeat or be unused.

    `column_type` and `parse_options` only determine how the text is parsed. The array properties
    have one element per raw value: index them with `codes` to get one per row. Arrays are shared
    between columns and must not be modified.
    """

    name: str
    raw_values: StringArray
    codes: IntArray
    column_type: ColumnType = "category"
    is_included: bool = True  # used as a feature in training
    parse_options: ParseOptions = field(default_factory=ParseOptions)
    is_type_fixed: bool = False  # set by the user or the file, so not inferred again after edits
    derivation: Derivation | None = None  # set if the cells are computed from another column
    # A read option, typed workbook cells or the rest of the file determined the decimal mark or
    # day order, so a model's parse options do not apply.
    is_decimal_fixed: bool = False
    is_day_order_fixed: bool = False
    percent_cell_texts: frozenset[str] = frozenset()  # from cells formatted as percentages
    label: str = ""  # a longer description than `name`, such as the text of a survey question
    # The ascending labels of an ordinal category column. A level need not occur in any row.
    levels: tuple[str, ...] | None = None
    is_weight: bool = False  # holds the row weights, and is then not a feature
    _cache: _ColumnCache = field(default_factory=_ColumnCache, init=False, repr=False)

    @classmethod
    def from_cells(
        cls, name: str, cells: Iterable[str], column_type: ColumnType = "category"
    ) -> Column:
        code_by_text: dict[str, int] = {}
        codes = [code_by_text.setdefault(cell, len(code_by_text)) for cell in cells]
        raw_values = np.array(list(code_by_text), STRING_DTYPE)
        return cls(name, raw_values, np.array(codes, np.int32), column_type)

    @classmethod
    def from_constant(cls, name: str, text: str, row_count: int) -> Column:
        return cls(name, np.array([text], STRING_DTYPE), np.zeros(row_count, np.uint8))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_ordered(self) -> bool:
        return self.column_type in ("number", "date")

    @property
    def is_ordinal(self) -> bool:
        return self.column_type == "category" and self.levels is not None

    @property
    def value_counts(self) -> IntArray:
        """The number of rows that hold each raw value."""
        if self._cache.value_counts is None:
            self._cache.value_counts = np.bincount(self.codes, minlength=len(self.raw_values))
        return self._cache.value_counts

    @property
    def numbers(self) -> FloatArray:
        """Each raw value as a number, or as Unix seconds in a date column; NaN if it is neither."""
        if self._cache.numbers is None:
            self._cache.numbers = self.parse_texts(self.raw_values)
        return self._cache.numbers

    @property
    def is_missing(self) -> BoolArray:
        """Which raw values are blank, declared missing or, in an ordered column, such as N/A."""
        if self._cache.is_missing is None:
            is_missing = (
                compute_missing_mask(self.raw_values, self.numbers)
                if self.is_ordered
                else get_blank_mask(self.raw_values)
            )
            self._cache.is_missing = is_missing | self._find_declared_missing()
        return self._cache.is_missing

    @property
    def is_unparsable(self) -> BoolArray:
        """Which raw values of an ordered column are not missing, yet fail to parse."""
        if not self.is_ordered:
            return np.zeros(len(self.raw_values), bool)
        return np.isnan(self.numbers) & ~self.is_missing

    @property
    def categories(self) -> Categories:
        """The distinct values, after merging equivalent spellings and equal numbers.

        Those of an ordinal column are in the order of `levels`, followed by any that it lacks.
        """
        if self._cache.categories is None:
            value_counts, numbers = self.value_counts, None
            if self.is_ordered:
                numbers = self.numbers
            if self.is_ordered or self.parse_options.missing_labels:
                value_counts = np.where(self.is_missing, 0, value_counts)
            merge_spellings = self.parse_options.merge_spellings
            categories = Categories(
                *encode_categories(self.raw_values, value_counts, merge_spellings, numbers)
            )
            if self.is_ordinal:
                categories = _sort_categories(categories, self.levels or ())
            self._cache.categories = categories
        return self._cache.categories

    def has_fixed_parse_options(self, column_type: ColumnType) -> bool:
        """Return whether `parse_options` is known to be correct for parsing as `column_type`."""
        is_fixed = self.is_day_order_fixed if column_type == "date" else self.is_decimal_fixed
        return is_fixed or (self.is_type_fixed and self.column_type == column_type)

    def parse_texts(self, texts: StringArray | list[str]) -> FloatArray:
        """Parse `texts` as `numbers` parses the raw values."""
        array = np.array(texts, STRING_DTYPE) if isinstance(texts, list) else texts
        options = self.parse_options
        if self.column_type == "date":
            return parse_date_column(array, options).get_seconds(options.day_first)
        return mask_missing_codes(parse_numbers_with_styles(array, options).values, options)

    def _find_declared_missing(self) -> BoolArray:
        options = self.parse_options
        is_declared = np.zeros(len(self.raw_values), bool)
        if self.column_type == "number" and options.missing_codes:
            indices = np.flatnonzero(np.isnan(self.numbers))
            texts = take_strings(self.raw_values, indices)
            is_declared[indices] = np.isfinite(parse_numbers_with_styles(texts, options).values)
        elif self.column_type == "category" and options.missing_labels:
            is_declared = find_missing_labels(self.raw_values, options)
        return is_declared

    def get_cell_text(self, row_index: int) -> str:
        return str(self.raw_values[self.codes[row_index]])

    def get_valid_numbers(self) -> FloatArray:
        """Return the number of each row that has one, in row order."""
        row_numbers = self.numbers[self.codes]
        return row_numbers[~np.isnan(row_numbers)]

    def find_rows(self, value_mask: BoolArray) -> IntArray:
        """Return the indices of the rows whose raw value is selected by `value_mask`."""
        return np.flatnonzero(value_mask[self.codes])

    def format_parsed_values(self, value_indices: IntArray) -> list[str]:
        """Return the indexed raw values in canonical form: "1,200" as "1200", "N/A" as ""."""
        if self.is_ordered:
            return [
                format_value(number, self.column_type) if number == number else ""  # "" for NaN
                for number in self.numbers[value_indices].tolist()
            ]
        labels, label_indices = self.categories
        return [
            labels[index] if index >= 0 else "" for index in label_indices[value_indices].tolist()
        ]

    def format_number(self, number: float) -> str:
        """Return an item of `numbers` for display: a date, a duration or a number with its unit."""
        return format_with_options(number, self.column_type, self.parse_options)

    def take_rows(self, row_indices: IntArray) -> Column:
        """Return the given rows with only their own raw values, so that parsing them is cheap."""
        used_codes, codes = np.unique(self.codes[row_indices], return_inverse=True)
        return self.replace(raw_values=self.raw_values[used_codes], codes=codes)

    def replace(self, **changes: Unpack[ColumnChanges]) -> Column:
        """Like `dataclasses.replace`, but retain the cache entries whose inputs are unchanged."""
        column = dataclasses.replace(self, **changes)
        if column.raw_values is not self.raw_values:
            return column
        has_same_codes = column.codes is self.codes
        if has_same_codes:
            column._cache.value_counts = self._cache.value_counts
        if column.column_type == self.column_type and column.parse_options == self.parse_options:
            column._cache.numbers = self._cache.numbers
            column._cache.is_missing = self._cache.is_missing
            if has_same_codes and column.levels == self.levels:
                column._cache.categories = self._cache.categories
        return column

    def with_cached(
        self, *, numbers: FloatArray | None = None, value_counts: IntArray | None = None
    ) -> Column:
        """Return a copy whose cache holds properties that the caller has already computed."""
        column = self.replace()
        if numbers is not None:
            column._cache.numbers = numbers
        if value_counts is not None:
            column._cache.value_counts = value_counts
        return column

    def append_raw_values(self, new_values: StringArray) -> Column:
        """Return a copy with `new_values` as additional, unused raw values.

        The cache is extended rather than discarded, so only `new_values` are parsed.
        """
        column = self.replace(raw_values=append_with_capacity(self.raw_values, new_values))
        appended, cache = self.replace(raw_values=new_values), self._cache
        if cache.numbers is not None:
            column._cache.numbers = append_with_capacity(cache.numbers, appended.numbers)
        if cache.is_missing is not None:
            column._cache.is_missing = append_with_capacity(cache.is_missing, appended.is_missing)
        return column

    def get_cached_value_counts(self) -> IntArray | None:
        """Return `value_counts` if it has been computed, else None."""
        return self._cache.value_counts


def _sort_categories(categories: Categories, levels: tuple[str, ...]) -> Categories:
    labels, label_indices = categories
    exact_ranks = {level: rank for rank, level in enumerate(levels)}
    ranks = {normalize_category(level): rank for level, rank in exact_ranks.items()}

    def get_sort_key(index: int) -> tuple[int, str]:
        label = labels[index]
        return exact_ranks.get(label, ranks.get(normalize_category(label), len(levels))), label

    order = sorted(range(len(labels)), key=get_sort_key)
    new_indices = np.append(np.argsort(order), -1).astype(np.int32)
    return Categories([labels[index] for index in order], new_indices[label_indices])


def compute_missing_mask(texts: StringArray, numbers: FloatArray) -> BoolArray:
    """Return which `texts` are empty or a missing-value marker. `numbers` are their values."""
    is_missing: BoolArray = texts == ""
    unparsed_indices = np.flatnonzero(np.isnan(numbers) & ~is_missing)
    unparsed_texts = take_strings(texts, unparsed_indices)
    is_missing[unparsed_indices] = map_strings(is_missing_marker, unparsed_texts, bool)
    return is_missing


def mask_missing_codes(numbers: FloatArray, options: ParseOptions) -> FloatArray:
    """Return `numbers` with NaN in place of `options.missing_codes`."""
    if not options.missing_codes:
        return numbers
    return np.where(np.isin(numbers, options.missing_codes), np.nan, numbers)


def find_missing_labels(texts: StringArray, options: ParseOptions) -> BoolArray:
    """Return which `texts` are a spelling of one of `options.missing_labels`."""
    keys = set(map(normalize_category, options.missing_labels))
    return map_strings(lambda text: normalize_category(text) in keys, texts, bool)


def format_with_options(value: float, column_type: ColumnType, options: ParseOptions) -> str:
    """`format_value` with the unit of `options`, or as a duration."""
    if column_type == "number" and options.duration_format and np.isfinite(value):
        return format_duration(value)
    return format_value(value, column_type, options.unit)


def format_value(value: float, column_type: ColumnType, unit: str = "") -> str:
    """Return the display text of a date, or of a number followed by `unit`."""
    return format_date(value) if column_type == "date" else format_exact_number(value) + unit
