"""Vectorized parsing of localized numbers, currency amounts and percentages."""

import re
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.table.parsing.durations import parse_duration_group
from id3desk.table.parsing.parse_options import (
    PERCENT_SIGN,
    GrammarVersion,
    ParseOptions,
    StringArray,
)
from id3desk.table.parsing.text_shapes import ShapeGroup, group_by_shape

MAX_EXACT_DIGITS = 15  # a float64 represents every integer of this length exactly


class NumberStyle(IntEnum):
    """The evidence that one number's text gives about the format of its column."""

    PLAIN = 0
    POINT = 1  # 12.5 or 1,200,000: the decimal mark must be a point
    COMMA = 2
    AMBIGUOUS_POINT = 3  # 1.200: a decimal mark or a thousands separator
    AMBIGUOUS_COMMA = 4
    CODE = 5  # 007, or more than MAX_EXACT_DIGITS digits


class NumberForm(IntEnum):
    """What a text has besides a sign, digits and a currency."""

    PLAIN = 0
    PERCENTAGE = 1
    BOUND = 2  # <5
    MAGNITUDE = 3  # 850K
    DURATION = 4


class ParsedNumbers(NamedTuple):
    """One element per text."""

    values: FloatArray  # NaN where the text is not a number
    styles: IntArray  # values of NumberStyle
    forms: IntArray  # values of NumberForm


class _NumberFormat(NamedTuple):
    is_negative: bool
    integer_digit_count: int
    fraction_digit_count: int
    exponent_sign: int  # 0 without an exponent
    style: NumberStyle
    form: NumberForm = NumberForm.PLAIN
    magnitude_exponent: int = 0
    is_halved: bool = False


# The patterns match shapes, in which 9 stands for any digit. Exports embed them. The group `body`
# is the mantissa, `whole` its integer part, and `power` the sign of the exponent.
_CURRENCY = (
    r"(?:(?:US|AU?|CA?|NZ|HK|R|S)?\$|[€£¥￥₹₽₩₺₪₫₱฿¢円元]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL)"
)
NUMBER_PATTERN = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?\s*(?:{_CURRENCY}\s*)?(?P<inner>[-+−–(])?"
    r"(?P<body>[9.,](?:[9.,'’\s]*[9.,])?)(?:[eE](?P<power>[-+]?)9{1,3})?"
    rf"\s*(?:%|{_CURRENCY})?(?P<close>[-)])?"
)
CURRENCY_PATTERN = re.compile(_CURRENCY)
# From grammar version 2, these three are removed in this order before NUMBER_PATTERN is matched.
BOUND_PATTERN = re.compile(r"^(?:<=?|>=?|[≤≥~≈])\s*")
ZERO_CENTS_PATTERN = re.compile(r"(9[.,])[-–—]{1,2}")  # 90,- is 90,00
MAGNITUDE_PATTERN = re.compile(r"9\s?(k|K|mn|Mn|MM|Mio\.?|M|m|bn|Bn|Mrd\.?|B|b)(?![A-Za-zč])")
MAGNITUDE_EXPONENTS = {
    suffix: exponent
    for exponent, suffixes in ((3, "k K"), (6, "M m mn Mn MM Mio Mio."), (9, "B b bn Bn Mrd Mrd."))
    for suffix in suffixes.split()
}
BARE_MAGNITUDES = ("k", "K", "M")  # the others require a currency: 5m may be meters, 4B a seat
_SIGN_GROUPS = ("open", "sign", "inner", "close")
# By decimal mark. Digits are grouped in threes, or in the Indian style 12,34,567.
MANTISSA_PATTERNS = {
    decimal: re.compile(
        rf"(?P<whole>9*|9{{1,3}}(?P<gap>[{thousands}'’\s])(?:999(?P=gap))*999"
        rf"|99?(?:,99)+,999)(?:[{decimal}](?P<fraction>9*))?"
    )
    for decimal, thousands in (".,", ",.")
}


def parse_numbers_with_styles(texts: StringArray, options: ParseOptions) -> ParsedNumbers:
    """Parse `texts`, including missing codes. `options.decimal` resolves texts such as 1,200."""
    decimal, version = options.decimal, options.grammar_version
    values = np.full(len(texts), np.nan)
    styles = np.zeros(len(texts), np.uint8)
    forms = np.zeros(len(texts), np.uint8)
    for group in group_by_shape(texts):
        number_format = _match_format(group.shape, decimal, version)
        if number_format is None:
            if options.duration_format:
                seconds = parse_duration_group(group, options.duration_format)
                if seconds is not None:
                    values[group.indices], forms[group.indices] = seconds, NumberForm.DURATION
            continue
        group_values = _parse_group(group, number_format)
        group_styles = np.full(len(group.indices), number_format.style, np.uint8)
        has_leading_zero = group.digits[0] == ord("0")
        if number_format.style in (NumberStyle.AMBIGUOUS_POINT, NumberStyle.AMBIGUOUS_COMMA):
            # After a leading zero, as in 0,215, the mark cannot be a thousands separator.
            mark = "." if number_format.style == NumberStyle.AMBIGUOUS_POINT else ","
            if mark != decimal and (fraction_format := _match_format(group.shape, mark, version)):
                fractions = _parse_group(group, fraction_format)
                group_values = np.where(has_leading_zero, fractions, group_values)
            group_styles[has_leading_zero] = NumberStyle.POINT if mark == "." else NumberStyle.COMMA
        elif number_format.integer_digit_count > 1 and not group.shape.strip("9"):
            is_inexact = number_format.integer_digit_count > MAX_EXACT_DIGITS
            group_styles[has_leading_zero | is_inexact] = NumberStyle.CODE
        values[group.indices], styles[group.indices] = group_values, group_styles
        if number_format.form:
            forms[group.indices] = number_format.form
    return ParsedNumbers(values, styles, forms)


def parse_numbers(texts: StringArray, decimal: str) -> FloatArray:
    """Return a finite float for each text, or NaN where it is not a number in plain notation.

    Bounds, magnitudes and durations are numbers only within a number column.
    """
    options = ParseOptions(decimal="," if decimal == "," else ".", grammar_version=1)
    return parse_numbers_with_styles(texts, options).values


def format_exact_number(number: float) -> str:
    """Return the shortest text that parses to exactly `number`."""
    return repr(float(number) + 0.0).removesuffix(".0")  # adding 0.0 turns -0.0 into 0.0


def format_localized_number(number: float, decimal: str) -> str:
    """`format_exact_number` with `decimal` as the decimal mark."""
    return format_exact_number(number).replace(".", decimal)


@lru_cache(maxsize=16_384)
def format_percent_cell(fraction: float, decimal: str) -> str:
    """Return 0.07 as 7%. Shifting the digits avoids the rounding error of a multiplication."""
    percentage = Decimal(format_exact_number(fraction)).scaleb(2)
    return f"{percentage:f}{PERCENT_SIGN}".replace(".", decimal)


def restore_percent_cell(text: str) -> str:
    """Return the text of the exact fraction that `format_percent_cell` was given."""
    fraction = Decimal(text.removesuffix(PERCENT_SIGN).replace(",", ".")).scaleb(-2)
    return format_exact_number(float(fraction))


@lru_cache(maxsize=4096)
def _match_format(shape: str, decimal: str, version: GrammarVersion) -> _NumberFormat | None:
    if version == 1:
        return _match_plain_format(shape, decimal)
    bound = BOUND_PATTERN.match(shape)
    shape = ZERO_CENTS_PATTERN.sub(r"\1", shape[bound.end() if bound else 0 :], count=1)
    magnitude = MAGNITUDE_PATTERN.search(shape)
    if magnitude and not (magnitude[1] in BARE_MAGNITUDES or CURRENCY_PATTERN.search(shape)):
        return None
    number_format = _match_plain_format(MAGNITUDE_PATTERN.sub("9", shape, count=1), decimal)
    if number_format is None or (magnitude and number_format.exponent_sign):
        return None
    if magnitude:
        number_format = number_format._replace(
            form=NumberForm.MAGNITUDE, magnitude_exponent=MAGNITUDE_EXPONENTS[magnitude[1]]
        )
    if bound:
        # Half the detection limit is the usual substitute, and sorts below the limit itself.
        is_halved = bound[0].strip() == "<" and not number_format.is_negative
        number_format = number_format._replace(form=NumberForm.BOUND, is_halved=is_halved)
    return number_format


def _match_plain_format(shape: str, decimal: str) -> _NumberFormat | None:
    match = NUMBER_PATTERN.fullmatch(shape)
    if not match or "9" not in match["body"]:
        return None
    signs = "".join(match[group_name] or "" for group_name in _SIGN_GROUPS)
    if signs not in ("", "+", "-", "−", "–", "()"):
        return None
    mantissa = match["body"]
    point_match = MANTISSA_PATTERNS["."].fullmatch(mantissa)
    comma_match = MANTISSA_PATTERNS[","].fullmatch(mantissa)
    mantissa_match = (
        (point_match or comma_match) if decimal == "." else (comma_match or point_match)
    )
    if not mantissa_match:
        return None
    if not (point_match and comma_match):
        style = NumberStyle.POINT if point_match else NumberStyle.COMMA
    elif "." in mantissa:
        style = NumberStyle.AMBIGUOUS_POINT
    else:
        style = NumberStyle.AMBIGUOUS_COMMA if "," in mantissa else NumberStyle.PLAIN
    return _NumberFormat(
        is_negative=signs not in ("", "+"),
        integer_digit_count=mantissa_match["whole"].count("9"),
        fraction_digit_count=len(mantissa_match["fraction"] or ""),
        exponent_sign={None: 0, "-": -1}.get(match["power"], 1),
        style=style,
        form=NumberForm.PERCENTAGE if PERCENT_SIGN in shape else NumberForm.PLAIN,
    )


def _parse_group(group: ShapeGroup, number_format: _NumberFormat) -> FloatArray:
    is_negative, integer_digit_count, fraction_digit_count, exponent_sign, *_ = number_format
    digit_count = integer_digit_count + fraction_digit_count
    if digit_count <= MAX_EXACT_DIGITS and not exponent_sign:
        # Both operands are exact, so the result is correctly rounded, as by float().
        integers = group.parse_integers(0, digit_count)
        shift = number_format.magnitude_exponent - fraction_digit_count
        values = integers * float(10**shift) if shift > 0 else integers / float(10**-shift)
    else:
        # Build a float literal from each text's digits, for NumPy to parse.
        punctuation = b".e-0" if exponent_sign < 0 else b".e+0"
        offsets = [integer_digit_count, digit_count, digit_count, digit_count]
        literal_bytes = np.insert(group.digits, offsets, np.c_[list(punctuation)], axis=0)
        literals = np.ascontiguousarray(literal_bytes.T).view(f"S{len(literal_bytes)}")[:, 0]
        with np.errstate(over="ignore", under="ignore"):
            values = literals.astype(float) * 10**number_format.magnitude_exponent
        values[np.isinf(values)] = np.nan
    if number_format.is_halved:
        values /= 2
    return 0.0 - values if is_negative else values
