"""Converts the numbers of SPSS, Stata and SAS variables as their display formats prescribe."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from id3desk.common.arrays import FloatArray
from id3desk.table.parsing.dates import SECONDS_PER_DAY, datetimes_to_seconds, seconds_to_datetimes

_SPSS_EPOCH, _SAS_EPOCH = -12_219_379_200, -315_619_200  # 1582-10-14 and 1960-01-01, Unix seconds
_MIN_SECONDS, _MAX_SECONDS = -30_610_224_000, 253_402_300_799  # the years 1000 to 9999


class _TimeScale(NamedTuple):
    format_pattern: str  # matches the start of a format
    epoch: int
    seconds_per_unit: float = 0
    months_per_unit: int = 0


_SAS_SCALES = (
    _TimeScale(r"DATETIME|DATEAMPM|[BE]8601D[TNXZ]|IS8601D[TNZ]|NLDATM|MDYAMPM|DT", _SAS_EPOCH, 1),
    _TimeScale(
        r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|JULIAN|NLDATE|EURDF[DW]"
        r"|(B|E|IS)8601DA",
        _SAS_EPOCH,
        SECONDS_PER_DAY,
    ),
)
_TIME_SCALES = {
    "SPSS": (_TimeScale(r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR", _SPSS_EPOCH, 1),),
    "Stata": (
        _TimeScale(r"%-?t[cC]", _SAS_EPOCH, 0.001),
        _TimeScale(r"%-?t?d", _SAS_EPOCH, SECONDS_PER_DAY),
        _TimeScale(r"%-?tm", _SAS_EPOCH, months_per_unit=1),
        _TimeScale(r"%-?tq", _SAS_EPOCH, months_per_unit=3),
        _TimeScale(r"%-?th", _SAS_EPOCH, months_per_unit=6),
    ),
    "SAS": _SAS_SCALES,
}
_CLOCK_FORMAT = re.compile(r"[DM]?TIME|HHMM|TOD|[BE]8601TM")  # seconds, in SPSS and SAS


def apply_variable_format(
    series: pd.Series, product: str, display_format: str, storage_type: str
) -> pd.Series:
    """Return dates, h:mm:ss texts or numbers. `product` is "SPSS", "Stata" or "SAS"."""
    if series.dtype.kind not in "iuf":
        return series
    numbers = series.to_numpy(float)
    for scale in _TIME_SCALES[product]:
        if re.match(scale.format_pattern, display_format):
            return pd.Series(seconds_to_datetimes(_compute_unix_seconds(numbers, scale)))
    if _CLOCK_FORMAT.match(display_format) and not (numbers < 0).any():
        return series.map(_format_clock_time, na_action="ignore")
    if storage_type == "float":  # the shortest decimal of 32 bits: 5.1, not 5.099999904632568
        unique_numbers, codes = np.unique(numbers.astype(np.float32), return_inverse=True)
        return pd.Series(np.array([float(str(number)) for number in unique_numbers])[codes])
    return series


def _compute_unix_seconds(numbers: FloatArray, scale: _TimeScale) -> FloatArray:
    """A number outside the calendar gives NaN."""
    numbers = np.clip(numbers, -1e15, 1e15)
    if scale.months_per_unit:
        months = np.clip(numbers * scale.months_per_unit, -1e6, 1e6).astype("m8[M]")
        seconds = datetimes_to_seconds(np.datetime64(scale.epoch, "s").astype("M8[M]") + months)
    else:
        seconds = np.round(numbers * scale.seconds_per_unit + scale.epoch)
    return np.where((seconds >= _MIN_SECONDS) & (seconds <= _MAX_SECONDS), seconds, np.nan)


def _format_clock_time(seconds: float) -> str:
    minutes, second = divmod(round(min(seconds, _MAX_SECONDS)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"
