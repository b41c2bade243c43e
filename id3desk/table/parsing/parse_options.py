"""Column types, and the options that control how raw text is parsed."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np

ColumnType = Literal["category", "number", "date", "identifier"]
type DurationFormat = Literal["", "h:mm", "m:ss"]
type GrammarVersion = Literal[1, 2]

# Unlike Python strings, a million of these take 16 MB and are freed in one call.
STRING_DTYPE = np.dtypes.StringDType()
type StringArray = np.ndarray[Any, Any]  # of STRING_DTYPE, which NDArray cannot express

GRAMMAR_VERSION: GrammarVersion = 2
PERCENT_SIGN = "%"
DEFAULT_TWO_DIGIT_YEAR_MAX = 2049


class ParseOptions(msgspec.Struct, frozen=True):
    """Resolves ambiguous text. Stored in projects and models under these field names."""

    decimal: Literal[".", ","] = "."
    day_first: bool = True
    merge_spellings: bool = True
    unit: Literal["", "%"] = ""  # a percentage is on its displayed scale: 45% is 45
    # A two-digit year is in the 100 years that end with this one.
    two_digit_year_max: Annotated[int, msgspec.Meta(ge=1099, le=9999)] = DEFAULT_TWO_DIGIT_YEAR_MAX
    duration_format: DurationFormat = ""  # what 3:12 means; empty unless the numbers are durations
    missing_codes: tuple[float, ...] = ()  # numbers that denote a missing value, such as -99
    missing_labels: tuple[str, ...] = ()  # likewise in a category column, such as "Don't know"
    # Format version 1 had no bounds, magnitudes, durations, zone names or date serial numbers.
    grammar_version: GrammarVersion = GRAMMAR_VERSION
