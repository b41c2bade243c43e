"""Vectorized date parsing. A date is a float of Unix seconds; time zones are ignored."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.table.parsing.parse_options import (
    DEFAULT_TWO_DIGIT_YEAR_MAX,
    GRAMMAR_VERSION,
    GrammarVersion,
    ParseOptions,
    StringArray,
)
from id3desk.table.parsing.text_shapes import ShapeGroup, find_digit_ranges, group_by_shape

SECONDS_PER_DAY = 86_400

MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
# The patterns match shapes, in which 9 stands for any digit. Exports embed them. The groups `one`
# and `two` are the day and month in either order, `name` is a month name, and `half` is AM or PM.
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_TIME = (
    r"(?:t|,?\s+(?:at\s+)?)(?P<hour>99?):(?P<minute>99)(?::(?P<second>99)(?:[.,]9+)?)?"
    r"\s*(?P<half>[ap])?(?(half)\.?m\.?)\s*"
)
_ZONE_BY_VERSION = {
    1: r"(?:z|utc|gmt)?(?:[-+]99:?(?:99)?)?",
    2: r"(?:z|utc|msk|mes?z|(?<![a-z])[a-z]{1,4}t)?(?: ?[-+−]99?:?(?:99)?)?"
    r"(?: ?\([^()]+\)| ?\[?(?<![a-z])[a-z]+/[a-z_/]+\]?| [a-z]{2,4}t| utc)?",
}
_MONTH_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>9999|99)"
_DATES = (
    r"(?P<year>9999)(?P<gap>[-/.]) ?(?P<month>99?)(?P=gap) ?(?P<day>99?)\.?",
    r"(?P<one>99?)(?P<gap>[-/])(?P<two>99?)(?P=gap)" + _YEAR,
    r"(?P<one>99?)\. ?(?P<two>99?)\. ?(?P<year>9999)\.?",
    r"(?P<one>99)\.(?P<two>99)\.(?P<year>99)",  # 1.2.10 is a version, not a date
    rf"{_DAY}[-/ ]?(?:de |of )?{_MONTH_NAME},?[-/ ]?(?:de )?{_YEAR}",
    rf"{_MONTH_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
    rf"(?P<year>9999)[-/ ]{_MONTH_NAME}[-/ ]{_DAY}",
    rf"{_MONTH_NAME}[-/ ](?P<year>9999)",
    r"(?P<year>9999)-(?P<month>99)",
    r"(?P<year>9999)(?P<month>99)(?P<day>99)",
    r"(?P<year>9999)[年년] ?(?P<month>99?)[月월] ?(?P<day>99?)[日일]",
)
DATE_PATTERNS_BY_VERSION = {
    version: [re.compile(f"{_WEEKDAY}{date}(?:{_TIME}{zone})?") for date in _DATES]
    for version, zone in _ZONE_BY_VERSION.items()
}

# A spreadsheet's day number, which appears when a cell loses its date format: 1927 to 2099.
SERIAL_PATTERN = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
MIN_SERIAL, MAX_SERIAL = 10_000, 73_051
_UNIX_EPOCH_SERIAL = 25_569


class ParsedDates(NamedTuple):
    """The Unix seconds of each text in both day orders; NaN where it is invalid in that order."""

    day_first: FloatArray
    month_first: FloatArray

    def get_seconds(self, day_first: bool) -> FloatArray:
        return self.day_first if day_first else self.month_first


class _DateFormat(NamedTuple):
    digit_ranges: dict[str, tuple[int, int]]  # by field name, (start, stop) among the digits
    named_month: int  # 1 to 12, or 0 if the month is numeric
    meridiem: str | None  # "a" or "p" on a 12-hour clock


def parse_dates_both_orders(
    texts: StringArray,
    two_digit_year_max: int = DEFAULT_TWO_DIGIT_YEAR_MAX,
    version: GrammarVersion = GRAMMAR_VERSION,
    accept_serials: bool = False,
) -> ParsedDates:
    dates = ParsedDates(np.full(len(texts), np.nan), np.full(len(texts), np.nan))
    for group in group_by_shape(texts):
        if date_format := _match_format(group.shape.casefold(), version):
            group_dates = _parse_group(group, date_format, two_digit_year_max)
            dates.day_first[group.indices], dates.month_first[group.indices] = group_dates
        elif accept_serials and SERIAL_PATTERN.fullmatch(group.shape):
            dates.day_first[group.indices] = dates.month_first[group.indices] = _parse_serials(
                group
            )
    return dates


def parse_dates(
    texts: StringArray, day_first: bool, two_digit_year_max: int = DEFAULT_TWO_DIGIT_YEAR_MAX
) -> FloatArray:
    """Return whole Unix seconds for each text, or NaN where it is not a date."""
    return parse_dates_both_orders(texts, two_digit_year_max).get_seconds(day_first)


def parse_date_column(texts: StringArray, options: ParseOptions) -> ParsedDates:
    """Parse the cells of a column that is known to hold dates, so a serial number is a date too."""
    version = options.grammar_version
    return parse_dates_both_orders(texts, options.two_digit_year_max, version, version > 1)


def datetimes_to_seconds(datetimes: NDArray[np.datetime64]) -> FloatArray:
    """Return whole Unix seconds; NaT becomes NaN."""
    seconds = datetimes.astype("datetime64[s]").astype(np.int64)
    return np.where(np.isnat(datetimes), np.nan, seconds)


def seconds_to_datetimes(seconds: FloatArray) -> NDArray[np.datetime64]:
    return seconds.astype("datetime64[s]")


def format_date(seconds: float) -> str:
    """Return "2024-03-04", or "2024-03-04 10:30:00" if the time is not midnight."""
    return str(np.datetime64(int(seconds), "s")).replace("T", " ").removesuffix(" 00:00:00")


@lru_cache(maxsize=4096)
def _match_format(shape: str, version: GrammarVersion) -> _DateFormat | None:
    patterns = DATE_PATTERNS_BY_VERSION[version]
    match = next(filter(None, (pattern.fullmatch(shape) for pattern in patterns)), None)
    if not match:
        return None
    month_name = match.groupdict().get("name")
    named_month = find_month_number(month_name) if month_name else 0
    if month_name and not named_month:
        return None
    return _DateFormat(find_digit_ranges(match), named_month, match["half"])


def find_month_number(prefix: str) -> int:
    """Return the only month with a name that starts with `prefix`, or 0."""
    months = [month for month, names in enumerate(MONTH_NAMES, 1) if f" {prefix}" in f" {names}"]
    return months[0] if len(months) == 1 else 0


def _parse_group(
    group: ShapeGroup, date_format: _DateFormat, two_digit_year_max: int
) -> ParsedDates:
    digit_ranges, named_month, meridiem = date_format

    def parse_field(name: str, default: int = 0) -> IntArray:
        if name in digit_ranges:
            return group.parse_integers(*digit_ranges[name])
        return np.full(len(group.indices), default)

    year, hour, minute, second = map(parse_field, ("year", "hour", "minute", "second"))
    year_start, year_stop = digit_ranges["year"]
    if year_stop - year_start == 2:
        year = two_digit_year_max - (two_digit_year_max - year) % 100
    is_valid = (year >= 1000) & (hour <= (12 if meridiem else 23)) & (minute < 60) & (second <= 60)
    if meridiem:
        hour = hour % 12 + 12 * (meridiem == "p")
    time_of_day = np.where(is_valid, hour * 3600 + minute * 60 + second, np.nan)
    if "one" in digit_ranges:
        leading, middle = parse_field("one"), parse_field("two")
        return ParsedDates(
            day_first=_compute_midnight_seconds(year, middle, leading) + time_of_day,
            month_first=_compute_midnight_seconds(year, leading, middle) + time_of_day,
        )
    month, day = parse_field("month", named_month), parse_field("day", 1)
    seconds = _compute_midnight_seconds(year, month, day) + time_of_day
    return ParsedDates(seconds, seconds)


def _parse_serials(group: ShapeGroup) -> FloatArray:
    digit_count = min(len(group.digits), 15)
    serials = group.parse_integers(0, digit_count) / 10 ** (digit_count - 5)
    seconds = np.round((serials - _UNIX_EPOCH_SERIAL) * SECONDS_PER_DAY)
    return np.where((serials >= MIN_SERIAL) & (serials < MAX_SERIAL), seconds, np.nan)


def _compute_midnight_seconds(year: IntArray, month: IntArray, day: IntArray) -> FloatArray:
    """Return the Unix seconds at the start of each date, or NaN if the date does not exist."""
    epoch_months = (year - 1970) * 12 + month - 1
    month_range = np.arange(epoch_months.min(), epoch_months.max() + 2)
    month_start_days = month_range.astype("M8[M]").astype("M8[D]").astype(np.int64)
    month_indices = epoch_months - month_range[0]
    epoch_days = month_start_days[month_indices] + day - 1
    is_in_month = (day >= 1) & (epoch_days < month_start_days[month_indices + 1])
    return np.where(
        (month >= 1) & (month <= 12) & is_in_month, epoch_days * SECONDS_PER_DAY, np.nan
    )
