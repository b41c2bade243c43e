"""Normalization and encoding of category labels, and normalization of column names."""

import re
from unicodedata import normalize

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.table.parsing.parse_options import StringArray
from id3desk.table.parsing.string_arrays import (
    factorize_keys,
    factorize_strings,
    get_blank_mask,
    map_strings,
    strings_to_list,
    take_strings,
)

# Words, unlike codes such as AA, Aa and aa, mean the same in any letter case.
SHORT_WORDS = frozenset({"no", "ok", "ja", "si", "sí", "da", "ne", "on", "up"})

_WIDTH_TRANSLATION = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    (0xA0, 0x202F, 0x3000), ord(" ")
)
_NAN_BITS = -(2**52)  # the sign and exponent bits of a float64, all set

# These denote a missing value only in number and date columns.
MISSING_MARKERS = frozenset({
    "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "*", "na", "n/a", "n.a.", "n.a", "n/d",
    "n.d.", "nan", "nat", "null", "nil", "none", "missing", "unknown", "blank", "(blank)", "(null)",
    "<na>", "\\n", "k.a.", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?",
    "#null!", "**", "***", "****", "[x]", "[c]", "(x)", "(d)", "(s)", "suppressed", "withheld",
    "redacted", "refused", "declined", "skipped", "no answer", "no response", "no data", "dk",
    "don't know", "don’t know", "dont know", "do not know", "not sure", "not known", "not stated",
    "not applicable", "not available", "not answered", "not recorded", "not measured",
    "prefer not to say", "prefer not to answer", "keine angabe", "weiss nicht",
    "ne sait pas", "nsp", "ns/nc",
})  # fmt: skip

# Three decimals are excluded, because 1.000 may be a thousand.
NUMERIC_CATEGORY = re.compile(r"(-?)([0-9]+)(?:[.,]([0-9]{1,2}))?")


def normalize_numeric_category(text: str) -> str | None:
    """Return `text` without padding zeros (01020 is 1020, 2.0 is 2), or None if not numeric."""
    if not (match := NUMERIC_CATEGORY.fullmatch(text)):
        return None
    sign, integer_digits, fraction_digits = match.groups("")
    return f"{sign}{integer_digits.lstrip('0') or '0'}.{fraction_digits}".rstrip("0").rstrip(".")


def normalize_category(text: str) -> str:
    """Return a key that is equal for all spellings of one category."""
    text = text.strip() if text.isascii() else normalize("NFC", normalize_width(text).strip())
    return text if is_case_sensitive(text) else text.casefold()


def normalize_width(text: str) -> str:
    """Replace no-break spaces and East Asian full-width characters with their ASCII forms."""
    return text.translate(_WIDTH_TRANSLATION)


def is_case_sensitive(text: str) -> bool:
    """Return whether `text` is a short code, whose letter case may be significant."""
    return len(text) <= 2 and text.casefold() not in SHORT_WORDS


def normalize_column_name(name: str) -> str:
    """Return a key for matching column names that ignores case, spaces and underscores."""
    return "".join(normalize("NFC", name).replace("_", " ").split()).casefold()


def tokenize_column_name(name: str) -> list[str]:
    """Return the lowercase words and number signs of `name`: "OrderID #" gives order, id, #."""
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+|#", spaced_name.casefold())


def is_missing_marker(text: str) -> bool:
    """Return whether `text` denotes a missing value in a number or date column."""
    text = text.strip()
    return not text or text.casefold() in MISSING_MARKERS


def encode_categories(
    raw_values: StringArray,
    value_counts: IntArray,
    merge_spellings: bool,
    numbers: FloatArray | None = None,
) -> tuple[list[str], IntArray]:
    """Return the category labels, and each raw value's index into them (-1 if blank or unused).

    `value_counts` and `numbers` have one element per raw value; equal `numbers` are one category.
    Labels are in order of first occurrence in `raw_values`, each in its most frequent spelling.
    """
    used_indices = np.flatnonzero((value_counts > 0) & ~get_blank_mask(raw_values))
    are_all_used = len(used_indices) == len(raw_values)
    stripped = np.strings.strip(
        raw_values if are_all_used else take_strings(raw_values, used_indices)
    )
    spelling_codes, first_indices = factorize_strings(stripped)
    are_all_unique = len(first_indices) == len(used_indices)
    spellings = stripped if are_all_unique else take_strings(stripped, first_indices)
    if merge_spellings:
        keys = map_strings(_hash_category, spellings, np.int64)
    else:
        keys = np.arange(len(spellings))
    if numbers is not None:
        # A text's key gets the bit pattern of a NaN, so it cannot equal the bits of a number.
        spelling_numbers = numbers[used_indices[first_indices]]
        keys = np.where(
            np.isnan(spelling_numbers), keys | _NAN_BITS, spelling_numbers.view(np.int64)
        )
    category_codes, label_spelling_indices = factorize_keys(keys)
    labels = spellings
    if len(label_spelling_indices) < len(spellings):
        # A tie goes to the smallest text, so that row order does not matter.
        merged_indices = np.flatnonzero(np.bincount(category_codes)[category_codes] > 1)
        merged_indices = merged_indices[np.argsort(take_strings(spellings, merged_indices))]
        row_counts = np.bincount(spelling_codes, value_counts[used_indices])[merged_indices]
        # In ascending frequency, so the most frequent spelling is written last.
        merged_indices = merged_indices[np.argsort(-row_counts, kind="stable")[::-1]]
        label_spelling_indices[category_codes[merged_indices]] = merged_indices
        labels = take_strings(spellings, label_spelling_indices)
    label_indices = np.full(len(raw_values), -1, np.int32)
    label_indices[used_indices] = category_codes[spelling_codes]
    return strings_to_list(labels), label_indices


def _hash_category(text: str) -> int:
    return hash(normalize_category(text))
