"""Finds category labels that are probably misspellings of more frequent ones."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from id3desk.common.formatting import format_count
from id3desk.common.quoting import quote_text
from id3desk.table.analysis.data_issue import DataIssue
from id3desk.table.analysis.issue_messages import FixCode, IssueCode
from id3desk.table.core.column import Column
from id3desk.table.editing.columns import count_category_rows, rename_categories
from id3desk.table.parsing.categories import is_case_sensitive

_MAX_CATEGORIES = 2_000  # a column with more is free text, in which near-duplicates are normal
_MAX_LABEL_LENGTH = 40
_MAX_TYPOS_PER_COLUMN = 5
_MAX_CANDIDATES_PER_KEY = 20
_BOOLEAN_WORDS = ("yes", "no", "true", "false")


def check_typos(column: Column, column_index: int) -> Iterator[DataIssue]:
    if (
        column.column_type != "category"
        or np.count_nonzero(column.value_counts) > 10 * _MAX_CATEGORIES
    ):
        return
    labels, label_indices = column.categories
    if len(labels) > _MAX_CATEGORIES:
        return
    row_counts = count_category_rows(column).tolist()
    corrections = _find_near_duplicates(labels, row_counts)
    for typo_index, correction_index in islice(corrections.items(), _MAX_TYPOS_PER_COLUMN):
        typo, correction = labels[typo_index], labels[correction_index]
        yield DataIssue(
            IssueCode.CASE_VARIANT if typo.casefold() == correction.casefold() else IssueCode.TYPO,
            column_index,
            {
                "column": quote_text(column.name),
                "value": quote_text(typo),
                "rows": format_count(row_counts[typo_index], "row"),
                "replacement": quote_text(correction),
                "replacement_row_count": row_counts[correction_index],
            },
            FixCode.REPLACE_VALUES,
            partial(rename_categories, column_index=column_index, new_labels={typo: correction}),
            column.find_rows(label_indices == typo_index),
        )


def _find_near_duplicates(labels: list[str], row_counts: list[int]) -> dict[int, int]:
    """Map the index of each probable typo to the index of its more frequent correction.

    Candidates come from a symmetric delete index (SymSpell): two labels that are one edit apart
    are equal after deleting at most one character from each.
    """
    indices_by_key: dict[str, list[int]] = defaultdict(list)
    corrections: dict[int, int] = {}
    for index in sorted(range(len(labels)), key=lambda index: -row_counts[index]):
        label = labels[index].casefold()
        if len(label) > _MAX_LABEL_LENGTH:
            continue
        deletions = (label[:offset] + label[offset + 1 :] for offset in range(len(label)))
        keys = dict.fromkeys([label, *deletions])
        if label in _BOOLEAN_WORDS:
            keys[label[0]] = None
        min_correction_rows = 3 if row_counts[index] == 1 else 10 * row_counts[index]
        candidate_indices = dict.fromkeys(
            other for key in keys for other in indices_by_key[key][:_MAX_CANDIDATES_PER_KEY]
        )
        for candidate_index in candidate_indices:
            candidate = labels[candidate_index].casefold()
            is_frequent = row_counts[candidate_index] >= min_correction_rows
            is_case_variant = label == candidate and is_case_sensitive(label)
            if is_case_variant or (is_frequent and _is_typo(label, candidate)):
                corrections[index] = candidate_index
                break
        else:
            for key in keys:
                indices_by_key[key].append(index)
    return corrections


def _is_typo(label: str, correction: str) -> bool:
    """Return whether a candidate pair differs by one edit, in a word long enough to be sure."""
    if correction in _BOOLEAN_WORDS and label in (correction[0], correction + correction[-1]):
        return True  # N and Noo
    if re.findall(r"[\d<>=+]+", label) != re.findall(r"[\d<>=+]+", correction):
        return False  # Grade 1 and Grade 2
    words, correct_words = re.findall(r"\w+", label), re.findall(r"\w+", correction)
    if len(words) != len(correct_words):
        return "".join(words) == "".join(correct_words)
    differing_pairs = [
        pair for pair in zip(words, correct_words, strict=True) if pair[0] != pair[1]
    ]
    if not differing_pairs:
        return len(correction) > 3  # B- is not B, but Monthly. is Monthly
    word, correct_word = differing_pairs[0]
    if len(word) != len(correct_word):
        is_roman_numeral = set(correct_word) <= set("ivx")
        return len(correct_word) >= 3 and word[0] == correct_word[0] and not is_roman_numeral
    hamming_distance = sum(left != right for left, right in zip(word, correct_word, strict=True))
    is_transposition = hamming_distance == 2 and sorted(word) == sorted(correct_word)
    return (is_transposition and len(word) >= 3) or (hamming_distance == 1 and len(word) >= 5)
