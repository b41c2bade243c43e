"""The app's category matching, as lookups for languages that can only trim and lowercase."""

import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from id3desk.table.parsing.categories import normalize_category
from id3desk.table.parsing.dates import format_date, parse_dates
from id3desk.table.parsing.parse_options import PERCENT_SIGN, STRING_DTYPE
from id3desk.tree.feature import Feature, index_normalized_categories

_ASCII_LOWERCASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_BOOLEAN_PAIRS = (
    *(("true", "false"), ("t", "f"), ("yes", "no"), ("y", "n"), ("1", "0"), ("on", "off")),
    *(("ja", "nein"), ("ja", "nee"), ("oui", "non"), ("sí", "no"), ("si", "no"), ("sim", "não")),
    *(("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso")),
)


class MatchLists(NamedTuple):
    """A text matches if it is in `exact`, or is not `excluded` and lowercases to `lowercase`."""

    exact: list[str]
    lowercase: list[str]
    excluded: list[str]


@dataclass(frozen=True)
class CategoryLookup:
    """Maps a trimmed text to its category: through `exact`, or else through `lowercase`."""

    exact: dict[str, str]
    lowercase: dict[str, str]

    def get_match_lists(self, categories: tuple[str, ...]) -> MatchLists:
        """Return the sorted lists that test whether a text matches any of `categories`."""
        exact, lowercase, excluded = (
            {text for category in categories for text in texts_by_category.get(category, ())}
            for texts_by_category in (
                self._exact_only_texts,
                self._lowercase_texts,
                self._conflicting_texts,
            )
        )
        return MatchLists(sorted(exact), sorted(lowercase), sorted(excluded - exact))

    @cached_property
    def _lowercase_texts(self) -> dict[str, list[str]]:
        return _group_by_category(self.lowercase.items())

    @cached_property
    def _exact_only_texts(self) -> dict[str, list[str]]:
        """Per category, the texts that `exact` maps to it and `lowercase` does not."""
        return _group_by_category(
            (text, category)
            for text, category in self.exact.items()
            if self.lowercase.get(text.lower()) != category
        )

    @cached_property
    def _conflicting_texts(self) -> dict[str, list[str]]:
        """Per category, the texts of other categories that `lowercase` would map to it."""
        return _group_by_category(
            (text, self.lowercase[text.lower()])
            for texts in self._exact_only_texts.values()
            for text in texts
            if text.lower() in self.lowercase
        )


def _group_by_category(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    texts_by_category: dict[str, list[str]] = {}
    for text, category in pairs:
        texts_by_category.setdefault(category, []).append(text)
    return texts_by_category


def build_category_lookup(
    feature: Feature, include_ascii_lowercase: bool = False
) -> CategoryLookup:
    """`include_ascii_lowercase` adds the keys for a LOWER function that converts only A to Z."""
    exact = {category: category for category in feature.categories}
    lowercase: dict[str, str] = {}
    # Some databases convert each character separately, so a final Σ becomes σ rather than ς.
    converters: list[Callable[[str], str]] = [str.lower, lambda text: "".join(map(str.lower, text))]
    if include_ascii_lowercase:
        converters.append(lambda text: text.translate(_ASCII_LOWERCASE))
    for key, index in index_normalized_categories(feature.categories).items():
        category = feature.categories[index]
        normal_forms = [normalize(form, category) for form in ("NFC", "NFD")]
        if category.lower() == category.upper() or normalize_category(category.swapcase()) != key:
            for text in normal_forms:
                exact.setdefault(text, category)
            continue
        case_variants = category.lower(), category.upper(), category.title(), category.capitalize()
        for text in *normal_forms, *case_variants:
            if normalize_category(text) == key:
                lowercase.update({convert(text): category for convert in converters})
    return CategoryLookup(exact, lowercase)


def build_missing_label_lists(
    feature: Feature, include_ascii_lowercase: bool = False
) -> MatchLists:
    """Return the lists that test whether a text is one of the labels declared missing."""
    labels = feature.parse_options.missing_labels
    lookup = build_category_lookup(Feature("", "category", labels), include_ascii_lowercase)
    return lookup.get_match_lists(labels)


def find_boolean_values(feature: Feature) -> dict[str, str]:
    """Map the texts of a SQL boolean (true and false, or 1 and 0) to categories such as Yes."""
    categories = {category.casefold(): category for category in reversed(feature.categories)}
    # A complete pair takes precedence; half a pair counts only alone, as F may be "female".
    for true_word, false_word in _BOOLEAN_PAIRS:
        pair = {true_word, false_word}
        if categories.keys() >= pair or categories.keys() <= pair:
            words = {"true": true_word, "1": true_word, "false": false_word, "0": false_word}
            return {text: categories[word] for text, word in words.items() if word in categories}
    return {}


def find_time_values(feature: Feature) -> dict[str, str]:
    """Map the text of a SQL time, such as 13:30:00, to a category such as 13:30 or 1:30 PM."""
    categories = [category for category in reversed(feature.categories) if ":" in category]
    date_texts = np.array([f"1970-01-01 {category}" for category in categories], STRING_DTYPE)
    times = parse_dates(date_texts, True).tolist()
    return {
        format_date(seconds).partition(" ")[2] or "00:00:00": category
        for category, seconds in zip(categories, times, strict=True)
        if not np.isnan(seconds)
    }


def format_date_digits(seconds: float) -> str:
    """Return the date as YYYYMMDDhhmmss, which sorts chronologically as a number."""
    return re.sub(r"\D", "", format_date(seconds)).ljust(14, "0")


def describe_units(features: Iterable[Feature]) -> list[str]:
    """Return a sentence for each percentage or duration feature, for an export's header."""
    return [
        f"{feature.name} is in percentage points: 45% is 45, not 0.45."
        if feature.unit == PERCENT_SIGN
        else f"{feature.name} is in seconds: 0:01:30 is 90."
        for feature in features
        if feature.unit == PERCENT_SIGN or feature.parse_options.duration_format
    ]
