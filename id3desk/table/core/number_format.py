"""How a column writes its numbers, so that a predicted value can be displayed in the same way."""

import re
from collections import Counter
from decimal import Decimal
from math import floor, isfinite, log10
from typing import Annotated

import msgspec
import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.table.core.column import Column
from id3desk.table.parsing.numbers import CURRENCY_PATTERN, format_exact_number

_MAX_DECIMALS = 15
_MAX_SAMPLED_VALUES = 2_000
_MIN_GROUPED_NUMBER = 10_000  # smaller numbers may be years
_SIGNIFICANT_DIGITS = 3
_DELETE_DIGITS = str.maketrans("", "", "0123456789.,-")
_CODE_BY_CURRENCY_SIGN = {
    "$": "USD",
    "US$": "USD",
    "€": "EUR",
    "£": "GBP",
    "Fr.": "CHF",
    "kr.": "kr",
}


class NumberFormat(msgspec.Struct, frozen=True, omit_defaults=True):
    """The currency and precision of a number column."""

    prefix: str = ""  # such as "$"
    suffix: str = ""  # such as " €"
    decimals: Annotated[int, msgspec.Meta(ge=0, le=_MAX_DECIMALS)] = 0  # the most in any value

    @property
    def is_currency(self) -> bool:
        return bool(self.prefix or self.suffix)

    def format_number(self, number: float) -> str:
        """Return all digits of `number`: -21400.5 as -$21,400.50."""
        digits = format_exact_number(abs(number))
        if isfinite(number) and "e" not in digits:
            is_grouped = self.is_currency or abs(number) >= _MIN_GROUPED_NUMBER
            digits = format(Decimal(digits), ",f" if is_grouped else "f")
            if self.is_currency and digits[-2:-1] == ".":
                digits += "0"
        return f"{'-' if number < 0 else ''}{self.prefix}{digits}{self.suffix}"

    def round_estimate(self, number: float, value_range: float) -> float:
        """Round to three significant digits, or more to resolve 1% of `value_range`.

        The result has at most one decimal more than the column; an amount of money has cents.
        """
        scales = [scale for scale in (abs(number), value_range) if 0 < scale < float("inf")]
        if not scales or not isfinite(number):
            return number
        decimals = _SIGNIFICANT_DIGITS - 1 - floor(log10(min(scales)))
        if self.decimals < _MAX_DECIMALS:
            max_decimals = max(self.decimals, 2) if self.is_currency else max(self.decimals + 1, 2)
            decimals = min(decimals, max_decimals)
        return round(float(number), decimals) + 0.0


UNKNOWN_NUMBER_FORMAT = NumberFormat(decimals=_MAX_DECIMALS)


def infer_number_format(column: Column) -> NumberFormat:
    """Return the format of a number column. It has a currency only if the cells agree on one."""
    indices = _sample_value_indices(column)
    texts = column.raw_values[indices].tolist()
    decimals = count_decimals(column.numbers[indices].tolist())
    if len(currencies := find_currencies(texts)) != 1:
        return NumberFormat(decimals=decimals)
    [currency] = currencies
    leading_count = sum(bool(re.match(rf"\D*{re.escape(currency)}", text)) for text in texts)
    if 2 * leading_count < currencies[currency]:
        return NumberFormat(suffix=f" {currency}", decimals=decimals)
    is_word = currency[-1].isalpha() or currency.endswith(".")
    return NumberFormat(prefix=f"{currency} " if is_word else currency, decimals=decimals)


def count_decimals(numbers: list[float]) -> int:
    """Return the largest number of decimals among the finite `numbers`."""
    exponents = (
        int(Decimal(format_exact_number(number)).as_tuple().exponent) for number in numbers
    )
    return min(max(-min(exponents, default=0), 0), _MAX_DECIMALS)


def find_currencies(number_texts: list[str]) -> Counter[str]:
    """Count the texts that have each currency sign or code."""
    return Counter(match[0] for text in number_texts if (match := CURRENCY_PATTERN.search(text)))


def find_mixed_currencies(column: Column) -> list[str]:
    """Return the currencies of a number column, most frequent first, if there are several."""
    if column.column_type != "number":
        return []
    texts = column.raw_values[_sample_value_indices(column)].tolist()
    if not CURRENCY_PATTERN.search("".join(texts).translate(_DELETE_DIGITS)):
        return []
    counts = find_currencies(texts)
    is_mixed = len({_CODE_BY_CURRENCY_SIGN.get(sign, sign) for sign in counts}) > 1
    return [sign for sign, _ in counts.most_common()] if is_mixed else []


def _sample_value_indices(column: Column) -> IntArray:
    indices = np.flatnonzero((column.value_counts > 0) & np.isfinite(column.numbers))
    return indices[:: len(indices) // _MAX_SAMPLED_VALUES + 1]
