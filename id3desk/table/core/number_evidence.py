"""Decides whether texts that parse as numbers are quantities, rather than codes or categories."""

import re

import numpy as np
import pandas as pd

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.table.core.column import Column
from id3desk.table.parsing.categories import tokenize_column_name
from id3desk.table.parsing.numbers import (
    CURRENCY_PATTERN,
    MAGNITUDE_PATTERN,
    NumberForm,
    NumberStyle,
)

MAX_DISCRETE_VALUES = 10  # up to this many distinct numbers may be classes or grades

_MAX_INSPECTED_VALUES = 2_000
_MAX_NONRESPONSE_WORDS = 5
_MIN_CODE_LENGTH = 5  # as in a postal code
_CODE_NAME_PATTERN = re.compile(r"zip|post(al|code)|\b(code|plz|id|no|nr|pin|phone|tel|fips)\b")
_MULTIPLE_CHOICE_NAME_PATTERN = re.compile(r"\b(select|tick|check|choose|mark) all\b|that apply")
_CODE_LIST_PATTERN = re.compile(r"[1-9]\d?(?:, ?[1-9]\d?)*")


def get_name_words(column: Column) -> str:
    return " ".join(tokenize_column_name(column.name))


def has_numeric_codes(column: Column, styles: IntArray) -> bool:
    """Return whether a parsed column holds codes such as 007. `styles` are per raw value."""
    style_counts = np.bincount(styles, column.value_counts, len(NumberStyle))
    code_count = style_counts[NumberStyle.CODE]
    if not code_count or style_counts[NumberStyle.POINT : NumberStyle.CODE].any():
        return False
    is_number = np.isfinite(column.numbers) & (column.value_counts > 0)
    lengths = np.strings.str_len(column.raw_values)[is_number]
    is_fixed_width = len(lengths) > 0 and lengths.min() == lengths.max()
    is_frequent = code_count >= 0.01 * style_counts.sum()
    if is_frequent and code_count > 1:
        return True
    # A stray padded value among measurements is a typing habit.
    has_code_name = _CODE_NAME_PATTERN.search(get_name_words(column))
    code_length = np.strings.str_len(column.raw_values[styles == NumberStyle.CODE]).max()
    is_code_like = has_code_name or code_length >= _MIN_CODE_LENGTH or len(lengths) < 4
    return bool(is_code_like and (is_frequent or is_fixed_width))


def has_code_lists(column: Column) -> bool:
    """Return whether cells such as 1,3 list the codes of a multiple-choice question."""
    if len(column.raw_values) > _MAX_INSPECTED_VALUES:
        return False
    texts = [text.strip() for text in _get_texts(column, ~column.is_missing)]
    if not all(map(_CODE_LIST_PATTERN.fullmatch, texts)):
        return False
    code_lists = [list(map(int, text.split(","))) for text in texts]
    pairs = [codes for codes in code_lists if len(codes) > 1]
    if not pairs or any(len(set(codes)) < len(codes) for codes in pairs):
        return False
    if any(len(codes) > 2 for codes in pairs) or _MULTIPLE_CHOICE_NAME_PATTERN.search(
        f"{get_name_words(column)} {column.label.casefold()}"
    ):
        return True
    # Decimals would also descend (3,1), or end in digits that are no code (1,7), or all in 5.
    max_code = max((codes[0] for codes in code_lists if len(codes) == 1), default=0)
    is_ascending = all(first < second <= max_code for first, second in pairs)
    return is_ascending and len(pairs) > 2 and len({second for _, second in pairs}) > 1


def has_quantity_forms(column: Column, forms: IntArray) -> bool:
    """Return whether the bounds, magnitudes and durations of a parsed column are quantities.

    Otherwise they are categories, such as "<=50K" and ">50K", "12M" and "24M", or time slots.
    """
    is_special = forms > NumberForm.PERCENTAGE
    special_count = int(column.value_counts @ is_special)
    is_number = np.isfinite(column.numbers)
    if 100 * special_count <= column.value_counts @ is_number:
        return True
    has_digit = [any(map(str.isdigit, text)) for text in _get_texts(column, column.is_unparsable)]
    unparsable_counts = column.value_counts[column.is_unparsable & (column.value_counts > 0)]
    if 10 * unparsable_counts[: len(has_digit)][has_digit].sum() > column.value_counts @ is_number:
        return False  # as in "<5", "5-10", or in "34M", "25F"
    is_bound = forms == NumberForm.BOUND
    if not is_bound.any() and all(map(CURRENCY_PATTERN.search, _get_texts(column, is_special))):
        return True
    return is_continuous(column, is_number & ~is_bound)


def has_grouped_amounts(column: Column, example: str) -> bool:
    """Return whether the mark in an ambiguous `example`, such as $523,000, separates thousands.

    Money has three decimals only in small unit prices, such as $3.459 for fuel.
    """
    if not CURRENCY_PATTERN.search(example) or MAGNITUDE_PATTERN.search(
        re.sub(r"\d", "9", example)
    ):
        return False
    texts = _get_texts(column, np.isfinite(column.numbers))
    return any(re.search(r"\d\d[.,]\d", text) for text in texts)


def has_nonresponse_words(column: Column) -> bool:
    """Return whether the unparsable cells are a few words, such as "absent", among measurements."""
    texts = _get_texts(column, column.is_unparsable)
    words = {text.strip().casefold() for text in texts}
    return (
        len(words) <= _MAX_NONRESPONSE_WORDS
        and not any(character.isdigit() for word in words for character in word)
        and is_continuous(column, np.isfinite(column.numbers))
    )


def is_continuous(column: Column, value_mask: BoolArray) -> bool:
    """Return whether the selected raw values vary as measurements do, unlike a few levels."""
    numbers = pd.unique(
        column.numbers[value_mask & (column.value_counts > 0)][:_MAX_INSPECTED_VALUES]
    )
    if len(numbers) > MAX_DISCRETE_VALUES:
        return True
    is_mostly_unique = len(numbers) >= 0.7 * (column.value_counts @ value_mask)
    return len(numbers) >= 3 and bool(is_mostly_unique or (numbers % 1 > 0).any())


def _get_texts(column: Column, value_mask: BoolArray) -> list[str]:
    indices = np.flatnonzero(value_mask & (column.value_counts > 0))[:_MAX_INSPECTED_VALUES]
    texts: list[str] = column.raw_values[indices].tolist()
    return texts
