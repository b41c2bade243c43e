"""Recognizes columns whose values only identify the rows."""

import re

import numpy as np
import pandas as pd

from id3desk.table.core.column import Column
from id3desk.table.core.number_evidence import MAX_DISCRETE_VALUES, get_name_words
from id3desk.table.parsing.parse_options import StringArray
from id3desk.table.parsing.string_arrays import factorize_strings, get_blank_mask, take_strings

SAMPLE_SIZE = 2_000

_MAX_YEAR = 2100
_IDENTIFIER_NAME_PATTERN = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|#|(.* )?(no|nr|num|number|key|code|ref)|serial.*"
    r"|index|idx|row|rowid|rownames?|unnamed 0"
)
_ROW_COUNTER_NAME_PATTERN = re.compile(
    r"column 1|n|day|case|example|instance|item|record|sample|obs|observation|subject|person"
    r"|patient|student|customer|participant|respondent|order|ticket|rid|sno"
)
_UNIT_NAME_PATTERN = re.compile(
    r"(respondent|resp|participant|subject|case|record|person|patient|student|customer|client"
    r"|employee|member|applicant|household|interview|questionnaire|ticket|invoice)(id|no|nr)?"
)


def _is_identifier_by_name(name_words: str, distinct_count: int, filled_count: int) -> bool:
    if not _IDENTIFIER_NAME_PATTERN.fullmatch(name_words):
        return False
    # An ID may repeat, as a patient's does over several visits.
    allows_repeats = "id" in name_words.split() and distinct_count > 2 * MAX_DISCRETE_VALUES
    return filled_count >= 3 and distinct_count >= (0.1 if allows_repeats else 0.95) * filled_count


def is_numeric_identifier(column: Column, is_first_column: bool) -> bool:
    """Uniqueness alone is insufficient, because measurements are often unique too."""
    name_words = get_name_words(column)
    has_identifier_name = _IDENTIFIER_NAME_PATTERN.fullmatch(name_words)
    has_unit_name = _UNIT_NAME_PATTERN.fullmatch(name_words)
    if not (is_first_column or has_identifier_name or has_unit_name):
        return False
    numbers = column.get_valid_numbers()
    if (numbers != np.floor(numbers)).any():
        return False
    filled_count = len(numbers)
    is_consecutive = np.ptp(numbers) == filled_count - 1 and len(pd.unique(numbers)) == filled_count
    if is_first_column and is_consecutive and numbers.min() in (0, 1):
        is_named_counter = filled_count >= 5 and _ROW_COUNTER_NAME_PATTERN.fullmatch(name_words)
        if is_named_counter or (filled_count >= 30 and numbers.min() == 1):
            return True
    gaps = np.diff(numbers)
    is_rising = filled_count >= 8 and (gaps > 0).all()
    if has_unit_name and (is_rising or 20 <= filled_count == len(pd.unique(numbers))):
        return True
    # Without a name to go by, rising numbers may be years, or a measurement that sorts the table.
    is_dense = is_rising and filled_count >= 30 and np.median(gaps) <= 5 and numbers[0] > _MAX_YEAR
    if is_first_column and is_dense:
        return True
    if not has_identifier_name:
        return False
    distinct_count = filled_count if is_consecutive else len(pd.unique(numbers))
    return _is_identifier_by_name(name_words, distinct_count, filled_count)


def is_text_identifier(column: Column, sample: Column) -> bool:
    used_indices = np.flatnonzero((column.value_counts > 0) & ~get_blank_mask(column.raw_values))
    filled_count = int(column.value_counts[used_indices].sum())
    if len(used_indices) < 0.1 * filled_count or 2 * filled_count < len(column):
        return False
    if sample is not column and len(used_indices) > 10 * SAMPLE_SIZE:
        # If both a contiguous and an evenly spaced sample are free of duplicates, the cardinality
        # is too high for a category, and an exact count is unnecessary.
        samples = (column.raw_values[used_indices[: 5 * SAMPLE_SIZE]], sample.raw_values)
        if all(_count_distinct_texts(texts) >= 0.995 * len(texts) for texts in samples):
            return len(used_indices) >= 0.95 * filled_count
    texts = take_strings(column.raw_values, used_indices)
    distinct_count = _count_distinct_texts(texts)
    if _is_identifier_by_name(get_name_words(column), distinct_count, filled_count):
        return True
    if 5 <= distinct_count == filled_count < 8:
        return all(re.fullmatch(r"[^\W\d]+[-_ ]?\d+", text) for text in texts.tolist())
    return filled_count >= 8 and distinct_count >= 0.95 * filled_count


def _count_distinct_texts(texts: StringArray) -> int:
    _, first_indices = factorize_strings(texts)
    return len(first_indices)
