"""Rounding, powers and the calendar, expressed in the operations of a `Program`."""

from collections.abc import Sequence
from math import log, nan
from typing import Literal, NamedTuple

from id3desk.table.formulas.program import Value
from id3desk.table.parsing.dates import SECONDS_PER_DAY

SIGNIFICANT_DIGITS = 12
_MAX_EXACT_POWER_OF_TEN = 22
_MAX_LOG_MAGNITUDE = 345  # about 1e150, so that a product of two powers cannot overflow
_MAX_UNROLLED_EXPONENT = 4
_DAYS_PER_ERA = 146_097  # 400 Gregorian years
_EPOCH_DAY = 719_468  # days from 1 March of the year 0 to 1 January 1970


class CalendarDate(NamedTuple):
    year: Value
    month: Value
    day: Value


def round_significant(x: Value) -> Value:
    """Round to `SIGNIFICANT_DIGITS`, so that 0.1 + 0.2 is 0.3 and LN agrees between libraries.

    A magnitude below 1e-11 or from 1e12 is unchanged, since its scale would be inexact.
    """
    exponent = compute_logarithm(x.if_equal(0, 1, abs(x))) // log(10)
    decimals = exponent * -1 + (SIGNIFICANT_DIGITS - 1)
    half_range = _MAX_EXACT_POWER_OF_TEN / 2
    decimals = abs(decimals - half_range).if_less(half_range + 1, decimals, nan)
    scale = x.builder.apply("power", 10, decimals)
    return scale.if_missing(x, (x * scale + 0.5).apply("floor").apply("divide", scale))


def round_decimals(x: Value, decimals: int, mode: Literal["nearest", "up", "down"]) -> Value:
    """Round symmetrically about zero, as spreadsheets do. A tie goes away from zero."""
    factor, divisor = 10.0 ** max(decimals, 0), 10.0 ** max(-decimals, 0)
    scaled = round_significant(abs(x) * factor / divisor)
    if mode == "up":
        integer = scaled // -1 * -1
    else:
        integer = (scaled + 0.5 if mode == "nearest" else scaled) // 1
    return integer * x.if_less(0, -1, 1) * divisor / factor


def compute_logarithm(x: Value) -> Value:
    return x.builder.apply("if_less", 0, x, x, nan).apply("ln")


def compute_exponential(x: Value) -> Value:
    result = abs(x).if_less(_MAX_LOG_MAGNITUDE, x, nan).apply("exp")
    return result.if_missing(x.if_less(0, 0, nan), result)


def compute_power(base: Value, exponent: Value) -> Value:
    """Missing if the result is complex, undefined or too large. Databases raise errors there."""
    if exponent.constant in range(1, _MAX_UNROLLED_EXPONENT + 1):
        result = base
        for _ in range(int(exponent.constant or 0) - 1):
            result *= base
        return result
    real_base = exponent.if_equal(exponent // 1, base, base.if_less(0, nan, base))
    log_magnitude = compute_logarithm(abs(real_base)) * exponent
    safe_base = abs(log_magnitude).if_less(_MAX_LOG_MAGNITUDE, real_base, nan)
    result = safe_base.apply("power", exponent)
    limit = base.if_equal(0, (exponent * -1).if_less(0, 0, nan), log_magnitude.if_less(0, 0, nan))
    return result.if_missing(limit, result)


def select_by_edges(x: Value, edges: Sequence[float], results: Sequence[Value | float]) -> Value:
    """Return `results[i]`, where `i` counts the ascending `edges` up to `x`, by binary search."""

    def select(start: int, end: int) -> Value | float:
        if start == end:
            return results[start]
        middle = (start + end) // 2
        return x.if_less(edges[middle], select(start, middle), select(middle + 1, end))

    result = select(0, len(edges))
    return result if edges and isinstance(result, Value) else x.if_missing(nan, result)


def split_date(seconds: Value) -> CalendarDate:
    """Years are counted from March here, so that a leap day is the last day of its year."""
    quarter_days = (seconds // SECONDS_PER_DAY + _EPOCH_DAY) * 4 + 3
    century = quarter_days // _DAYS_PER_ERA
    century_quarter_days = quarter_days % _DAYS_PER_ERA // 4 * 4 + 3
    fifth_days = century_quarter_days % 1461 // 4 * 5 + 2
    month_index = fifth_days // 153
    return CalendarDate(
        year=century * 100 + century_quarter_days // 1461 + month_index // 10,
        month=month_index + month_index.if_less(10, 3, -9),
        day=fifth_days % 153 // 5 + 1,
    )


def join_date(year: Value, month: Value, day: Value) -> Value:
    """Return Unix seconds. A month or day beyond its range carries over, as in spreadsheets."""
    month_count = year * 12 + month - 3
    march_year = month_count // 12
    leap_days = march_year // 4 - march_year // 100 + march_year // 400
    days = march_year * 365 + leap_days + (month_count % 12 * 153 + 2) // 5 + day
    return (days - (_EPOCH_DAY + 1)) * SECONDS_PER_DAY
