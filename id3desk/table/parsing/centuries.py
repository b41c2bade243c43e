"""Infers the century of the two-digit years in a date column."""

import datetime
import re

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.table.parsing.dates import seconds_to_datetimes
from id3desk.table.parsing.parse_options import DEFAULT_TWO_DIGIT_YEAR_MAX

_BIRTH_NAME_PATTERN = re.compile(
    r"birth|\b(born|dob|d o b|bday|geb)\b|geburt|geboren|geboorte|naissance|nacimiento|nascita"
    r"|nascimento|生年月日|出生"
)
_FUTURE_NAME_PATTERN = re.compile(r"\b(due|until|expected)\b|expir|matur|renew|retire|deadline")
_MIN_GAP_YEARS = 10
_MIN_GAP_RATIO = 3
_MARGIN_YEARS = 5  # how far before the earliest date the 100 years begin, for prediction inputs


def infer_two_digit_year_max(name_words: str, seconds: FloatArray) -> int:
    """Return the last of the 100 years in which the column's two-digit years lie.

    `name_words` is the column name in lower case, and `seconds` its dates in any century. A birth
    is not in the future, and a run of years such as 45, 49, 52 is not split across centuries.
    """
    current_year = datetime.date.today().year
    is_future = bool(_FUTURE_NAME_PATTERN.search(name_words))
    is_birth = not is_future and bool(_BIRTH_NAME_PATTERN.search(name_words))
    default_year_max = current_year if is_birth else DEFAULT_TWO_DIGIT_YEAR_MAX
    years = (
        seconds_to_datetimes(seconds[np.isfinite(seconds)]).astype("M8[Y]").astype(np.int64) + 1970
    )
    # Offsets into the default 100 years. The last gap wraps around, and contains their boundary.
    offsets = np.flatnonzero(np.bincount((years - default_year_max - 1) % 100))
    if len(offsets) < 2:
        return default_year_max
    gaps = np.diff(offsets, append=offsets[0] + 100)
    gap_index = int(gaps.argmax())
    if gaps[gap_index] < max(_MIN_GAP_YEARS, _MIN_GAP_RATIO * gaps[-1]):
        return default_year_max
    last_year = default_year_max - 99 + int(offsets[gap_index])
    first_year = last_year + int(gaps[gap_index]) - 100
    starts_recently = first_year + 100 > current_year - _MIN_GAP_YEARS and gaps[gap_index] > 55
    if is_future or (starts_recently and not is_birth and first_year + 100 <= current_year + 1):
        return last_year + 100 + int(gaps[gap_index]) // 2
    return max(last_year, min(current_year, first_year + 99 - _MARGIN_YEARS))
