"""The parser's regular expressions and word lists, so that exported code parses as the app does."""

import re
from typing import Any

from id3desk.table.parsing.categories import MISSING_MARKERS, NUMERIC_CATEGORY, SHORT_WORDS
from id3desk.table.parsing.dates import (
    DATE_PATTERNS_BY_VERSION,
    MAX_SERIAL,
    MIN_SERIAL,
    MONTH_NAMES,
    SERIAL_PATTERN,
)
from id3desk.table.parsing.durations import DURATION_PATTERNS
from id3desk.table.parsing.numbers import (
    BARE_MAGNITUDES,
    BOUND_PATTERN,
    CURRENCY_PATTERN,
    MAGNITUDE_EXPONENTS,
    MAGNITUDE_PATTERN,
    MANTISSA_PATTERNS,
    NUMBER_PATTERN,
    ZERO_CENTS_PATTERN,
)


def get_parsing_patterns() -> dict[str, Any]:
    """The number and date patterns match a text in which every digit is replaced by 9."""
    return {
        "number": NUMBER_PATTERN.pattern,
        "mantissas": {mark: regex.pattern for mark, regex in MANTISSA_PATTERNS.items()},
        "bound": BOUND_PATTERN.pattern,
        "zero_cents": ZERO_CENTS_PATTERN.pattern,
        "currency": CURRENCY_PATTERN.pattern,
        "magnitude": MAGNITUDE_PATTERN.pattern,
        "magnitude_exponents": MAGNITUDE_EXPONENTS,
        "bare_magnitudes": BARE_MAGNITUDES,
        "durations": {
            key: [x.pattern for x in regexes] for key, regexes in DURATION_PATTERNS.items()
        },
        "dates": {
            key: [x.pattern for x in regexes] for key, regexes in DATE_PATTERNS_BY_VERSION.items()
        },
        "serial": SERIAL_PATTERN.pattern,
        "serial_range": (MIN_SERIAL, MAX_SERIAL),
        "months": list(MONTH_NAMES),
        "numeric_category": NUMERIC_CATEGORY.pattern,
        "short_words": sorted(SHORT_WORDS),
        "missing_markers": sorted(MISSING_MARKERS),
    }


def get_javascript_patterns() -> dict[str, Any]:
    """Return the patterns for numbers and durations, in JavaScript syntax."""
    patterns = get_parsing_patterns()
    return {
        **{
            key: _translate_pattern(patterns[key])
            for key in ("number", "bound", "currency", "magnitude")
        },
        "zeroCents": patterns["zero_cents"],
        "mantissas": {mark: _translate_pattern(x) for mark, x in patterns["mantissas"].items()},
        "durations": {
            key: list(map(_translate_pattern, x)) for key, x in patterns["durations"].items()
        },
        "magnitudeExponents": MAGNITUDE_EXPONENTS,
        "bareMagnitudes": BARE_MAGNITUDES,
        "missingMarkers": patterns["missing_markers"],
    }


def _translate_pattern(pattern: str) -> str:
    """Convert Python's named groups and backreferences to JavaScript syntax."""
    return re.sub(r"\(\?P=(\w+)\)", r"\\k<\1>", pattern).replace("(?P<", "(?<")
