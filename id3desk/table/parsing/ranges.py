"""Orders category labels that are numeric ranges, such as "under 18", "18-24" and "65+"."""

import re
from itertools import pairwise
from math import inf
from typing import NamedTuple

from id3desk.table.parsing.numbers import CURRENCY_PATTERN, MAGNITUDE_EXPONENTS

# A minus sign counts only where it cannot be the dash of a range.
_NUMBER_PATTERN = re.compile(
    r"((?:^|(?<=[(\[<>=])|(?<=to )|(?<=, ))[-−])?"
    r"([1-9]\d{0,2}(?:[,.' ]\d{3})+(?!\d)|\d+(?:\.\d+)?)(k\b)?"
)
_BELOW_PATTERN = re.compile(
    r"[<≤]=?|\b(under|below|before|up to|(less|fewer|younger)( than)?|lt|unter|bis)\b"
)
_ABOVE_PATTERN = re.compile(
    r"[>≥]=?|\+|\b(over|above|after|later|plus|up|at least|(more|greater|older)( than)?"
    r"|ge|gt|über)\b"
)
_CONNECTOR_PATTERN = re.compile(r"\b(to|and|or|between|from|a|à)\b|[\W_]")
_DAYS_BY_UNIT = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}
_ZERO_WORDS = ("none", "never", "zero")


class _Range(NamedTuple):
    lower: float
    upper: float
    unit: str  # the remaining words; units of time are converted and give "day"


def rank_ranges(texts: list[str]) -> list[int] | None:
    """Return the rank of each casefolded text, or None unless they are disjoint ranges."""
    ranges = []
    for text in texts:
        if (parsed := _parse_range(text)) is None:
            return None
        ranges.append(parsed)
    if any(item.lower == item.upper == 0 for item in ranges):  # "none" precedes "under 5"
        ranges = [
            item._replace(lower=0) if item.lower == -inf and item.upper > 0 else item
            for item in ranges
        ]
    ordered = sorted(ranges)
    has_one_unit = len({item.unit for item in ranges} - {""}) <= 1
    has_interval = any(item.lower < item.upper for item in ranges)
    are_disjoint = all(first.upper <= second.lower for first, second in pairwise(ordered))
    if not (has_one_unit and has_interval and are_disjoint):
        return None
    return list(map(ordered.index, ranges))


def _parse_range(text: str) -> _Range | None:
    if text in _ZERO_WORDS:
        return _Range(0, 0, "")
    text = CURRENCY_PATTERN.sub("", text)
    matches = list(_NUMBER_PATTERN.finditer(text))
    if not 1 <= len(matches) <= 2:
        return None
    numbers = list(map(_parse_bound, matches))
    if matches[-1][3] and not matches[0][3] and numbers[0] < 1000:
        numbers[0] *= 1000  # 10-20k
    words = _NUMBER_PATTERN.sub(" ", text)
    is_below, is_above = _BELOW_PATTERN.search(words), _ABOVE_PATTERN.search(words)
    for pattern in (_BELOW_PATTERN, _ABOVE_PATTERN, _CONNECTOR_PATTERN):
        words = pattern.sub(" ", words)
    units = [word.removesuffix("s") for word in words.split()]
    if units and all(unit in _DAYS_BY_UNIT for unit in units):
        numbers = [numbers[0] * _DAYS_BY_UNIT[units[0]], numbers[-1] * _DAYS_BY_UNIT[units[-1]]]
        units = ["day"]
    lower, upper = numbers[0], numbers[-1]
    if len(matches) == 2 and lower >= upper:
        return None
    if len(matches) == 1 and (is_below or is_above):
        lower, upper = (-inf, upper) if is_below else (lower, inf)
    return _Range(lower, upper, " ".join(dict.fromkeys(units)))


def _parse_bound(match: re.Match[str]) -> float:
    sign, digits, magnitude = match.groups()
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}([,.' ]\d{3})+", digits)
    number = float(re.sub(r"\D", "", digits) if is_grouped else digits)
    return (-number if sign else number) * 10.0 ** MAGNITUDE_EXPONENTS.get(magnitude, 0)
