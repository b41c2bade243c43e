"""Lookup keys for categories that Excel or the user has converted to numbers."""

from collections import Counter
from functools import lru_cache
from math import isnan

import numpy as np

from id3desk.export.shared.category_matching import find_time_values
from id3desk.table.parsing.dates import SECONDS_PER_DAY, parse_dates
from id3desk.table.parsing.numbers import parse_numbers
from id3desk.table.parsing.parse_options import PERCENT_SIGN, STRING_DTYPE
from id3desk.tree.feature import Feature, index_numeric_categories

UNIX_EPOCH_SERIAL = 25_569  # Excel's serial number of 1970-01-01
_CACHE_SIZE = 256  # exceeds the workbook's column limit, since every row uses every feature's keys


@lru_cache(maxsize=_CACHE_SIZE)
def index_numeric_texts(feature: Feature) -> dict[str, int]:
    """Map 2, 2.0 and 2.00 to the 1-based index of the category 02. Formulas add leading zeros."""
    return {
        key + suffix: index + 1
        for key, index in index_numeric_categories(feature.categories).items()
        for suffix in (("", ".0", ".00"), ("", "0"), ("",))[len(key.partition(".")[2])]
    }


@lru_cache(maxsize=_CACHE_SIZE)
def index_serial_numbers(feature: Feature) -> dict[int, int]:
    """Index the categories that Excel converts to numbers: times of day, dates and percentages.

    A key is that number × 86,400, rounded, and maps to a 1-based index. Duplicate keys are omitted.
    """
    texts, options = np.array(feature.categories, STRING_DTYPE), feature.parse_options
    keys = (
        parse_dates(texts, options.day_first, options.two_digit_year_max)
        + UNIX_EPOCH_SERIAL * SECONDS_PER_DAY
    )
    is_percentage = np.strings.endswith(texts, PERCENT_SIGN)
    keys[is_percentage] = (
        parse_numbers(texts[is_percentage], options.decimal) * SECONDS_PER_DAY / 100
    )
    for text, category in find_time_values(feature).items():
        hour, minute, second = map(int, text.split(":"))
        keys[feature.categories.index(category)] = hour * 3600 + minute * 60 + second
    pairs = [(round(key), code) for code, key in enumerate(keys.tolist(), 1) if not isnan(key)]
    key_counts = Counter(key for key, _ in pairs)
    return {key: code for key, code in pairs if key_counts[key] == 1}
