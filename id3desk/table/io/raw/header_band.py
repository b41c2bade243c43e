"""Detects a header of several rows, and combines the rows into column names and labels."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from id3desk.common.arrays import BoolArray
from id3desk.table.io.raw.row_classifier import RowClassifier
from id3desk.table.parsing.categories import normalize_column_name
from id3desk.table.parsing.numbers import parse_numbers_with_styles
from id3desk.table.parsing.parse_options import ParseOptions

NAME_SEPARATOR = " - "  # as in survey exports: "Question - Option"

_MAX_ROW_COUNT = 5
_RULE = re.compile(r"[-–—=_:]+")
_IMPORT_METADATA = re.compile(r"""\{["']ImportId["'].*""", re.DOTALL)  # Qualtrics
_PLACEHOLDER = re.compile(r"(open-ended )?response", re.IGNORECASE)  # SurveyMonkey
_UNIT_SYMBOL = (
    r"(?:[kcdmnµμu]?(?:g|m|l|L|s|mol|Pa|Hz|V|W|Wh|J|S|A|K|N)[23²³]?|%|‰|°\s?[CF]?|deg\s?[CF]?|[$€£¥]"
    r"|EUR|USD|GBP|mmHg|hPa|bpm|rpm|pp[mb]|I?U|lbs?|oz|ft|mph|ha|k?cal|h|hrs?|min|sec|yrs?"
    r"|(?i:years|months|weeks|days|hours|minutes|seconds|percent))"
)
_BRACKETED_TEXT = re.compile(r"\(.*\)|\[.*\]")
_UNIT = re.compile(rf"{_BRACKETED_TEXT.pattern}|(?:1/)?{_UNIT_SYMBOL}(?:/{_UNIT_SYMBOL})*")


class RowRole(Enum):
    """The role of a row under the first row of a header."""

    SUBNAMES = auto()
    LABELS = auto()
    UNITS = auto()
    METADATA = auto()


_ROW_NOTES = {
    RowRole.SUBNAMES: "Row {row_number} is not a case: it was joined to the column names above it.",
    RowRole.LABELS: "Left out row {row_number}, whose texts became the labels of the columns.",
    RowRole.UNITS: "Left out row {row_number}, which holds units or dashes under the names.",
    RowRole.METADATA: "Left out row {row_number}, a second header row from a survey export.",
}


class HeaderBand:
    """The consecutive rows of a header, and the name and label that they give each column."""

    def __init__(self, first_row: Sequence[str]) -> None:
        self.rows = [list(first_row)]
        self.names = list(first_row)
        self.labels = [""] * len(first_row)
        self._roles: list[RowRole] = []

    @property
    def has_groups(self) -> bool:
        return RowRole.SUBNAMES in self._roles

    def append_row(self, row: Sequence[str], role: RowRole, original_row: Sequence[str]) -> None:
        """`row` is `original_row` with each group name repeated over its columns."""
        self.rows.append(list(original_row))
        self._roles.append(role)
        padding = [""] * (len(row) - len(self.names))
        self.names += padding
        self.labels += padding
        cells = [" ".join(cell.split()) for cell in row] + [""] * (len(self.names) - len(row))
        if role is RowRole.SUBNAMES:
            self._append_subnames(cells)
        elif role is RowRole.LABELS and _are_codes_of(cells, self.names):
            self.names, self.labels = cells, self.names
        elif role is not RowRole.METADATA:
            for index, (name, cell) in enumerate(zip(self.names, cells, strict=True)):
                if cell and not _RULE.fullmatch(cell) and not _is_same_name(name, cell):
                    is_unit = role is RowRole.UNITS or _UNIT.fullmatch(cell)
                    unit_label = f"{self.labels[index] or name} ({cell.strip('()[]')})"
                    self.labels[index] = unit_label if is_unit else self.labels[index] or cell

    def describe_rows(self, row_numbers: Sequence[int]) -> Iterator[str]:
        """Yield a note on each row but the first. `row_numbers` start with that of the first."""
        for role, row_number in zip(self._roles, row_numbers[1:], strict=False):
            yield _ROW_NOTES[role].format(row_number=row_number)

    def _append_subnames(self, subnames: list[str]) -> None:
        groups = _repeat_group_names(self.names, subnames)
        self.names = [
            NAME_SEPARATOR.join(filter(None, (group, subname)))
            if not (group and (_PLACEHOLDER.fullmatch(subname) or _is_same_name(group, subname)))
            else group
            for group, subname in zip(groups, subnames, strict=True)
        ]


def find_band(classifier: RowClassifier, rows: Sequence[Sequence[str]], start: int) -> HeaderBand:
    """Return the header that begins with `rows[start]`. `rows` are those of `classifier`."""
    band = HeaderBand(rows[start])
    for index in range(start + 1, min(start + _MAX_ROW_COUNT, len(rows))):
        row = rows[index]
        if index + 2 < len(rows):  # the row may itself hold group names
            next_cells = classifier.cells[index + 1].tolist()
            cells = classifier.cells[index].tolist()
            if _RowEvidence(classifier, index + 1, cells, next_cells).has_subnames():
                next_row = _resize_row(rows[index + 1], max(len(row), len(rows[index + 1])))
                row = _repeat_group_names(_resize_row(row, len(next_row)), next_row)
        if not (role := _classify_row(classifier, index, band.names, row)):
            break
        band.append_row(row, role, rows[index])
    return band


def find_grouped_band(
    classifier: RowClassifier, rows: Sequence[Sequence[str]], start: int
) -> HeaderBand | None:
    """Return the band from `start` if that row, which resembles a title, holds group names.

    It does if the rows below it do not name all columns uniquely without it, or in a survey.
    """
    cells, row_indices = classifier.cells[start], classifier.row_indices
    is_title = not (cells[1:] != "").any() or cells[0].endswith(":") or cells[0].startswith("# ")
    if is_title or row_indices[start + 1] > row_indices[start] + 1:
        return None
    band = find_band(classifier, rows, start)
    lower_names = find_band(classifier, rows, start + 1).names
    has_more_names = len({*band.names} - {""}) > len({*map(str.strip, lower_names)} - {""})
    is_survey = any(map(_PLACEHOLDER.fullmatch, lower_names)) or any(
        cell.endswith("?") for cell in cells.tolist()
    )
    return band if band.has_groups and (has_more_names or is_survey) else None


def _classify_row(
    classifier: RowClassifier, index: int, names: list[str], row: Sequence[str]
) -> RowRole | None:
    """Return the role of row `index` under the column `names`, or None if it is a data row."""
    cells = _resize_row(row, classifier.cells.shape[1])
    texts = list(filter(None, cells))
    if not texts:
        return None
    if all(map(_IMPORT_METADATA.fullmatch, texts)):
        return RowRole.METADATA
    if all(map(_PLACEHOLDER.fullmatch, texts)) and texts[0] not in classifier.cells[index + 1 :]:
        return RowRole.METADATA
    if index + 1 == len(classifier.cells):
        return None
    if _IMPORT_METADATA.fullmatch(classifier.cells[index + 1, 0]):
        return RowRole.LABELS
    if all(map(_RULE.fullmatch, texts)):
        return RowRole.UNITS if index + 2 < len(classifier.cells) else None
    evidence = _RowEvidence(classifier, index, _resize_row(names, len(cells)), cells)
    if evidence.has_subnames():
        return RowRole.SUBNAMES
    if evidence.is_like_data.any():
        return None
    if any(map(_PLACEHOLDER.fullmatch, texts)):
        return RowRole.SUBNAMES
    if evidence.has_units():
        return RowRole.UNITS
    return RowRole.LABELS if evidence.has_labels() else None


class _RowEvidence:
    """Compares each cell of a row with the name above it and with the cells below it."""

    def __init__(
        self, classifier: RowClassifier, index: int, names: list[str], cells: list[str]
    ) -> None:
        self._row, self._names, self._cells = classifier.cells[index], names, cells
        rows_above, rows_below = classifier.cells[index:-1], classifier.cells[index + 1 :]
        is_pasted_copy = (rows_below == self._row).all(axis=1)
        is_pasted_copy &= (rows_above == classifier.cells[index - 1]).all(axis=1)
        self._rows_below = rows_below[~is_pasted_copy] if not is_pasted_copy.all() else rows_below
        self._is_filled = self._row != ""
        self._is_filled_below = self._rows_below != ""
        self._is_value_column = classifier.find_value_columns(index)
        self._repeats_name = np.array(list(map(_is_same_name, names, cells, strict=True)), bool)
        match_counts = (self._rows_below == self._row).sum(axis=0)
        # Unlike the classifier, include quantities such as <5 and $1.2M.
        is_quantity = np.isfinite(parse_numbers_with_styles(self._row, ParseOptions()).values)
        is_text = classifier.is_text[index] & ~is_quantity
        # A ticked box repeats the option's text, and is the only text in its column.
        self._is_option = (
            is_text & (match_counts > 0) & (match_counts == self._is_filled_below.sum(axis=0))
        )
        self._is_new_text = is_text & (match_counts == 0)
        self._is_text_over_values = self._is_new_text & self._is_value_column
        self._is_value = classifier.is_value[index] | is_quantity
        self._is_repeated_text = is_text & (match_counts > 0) & ~self._repeats_name
        self.is_like_data: BoolArray = self._is_value | self._is_repeated_text

    def has_subnames(self) -> bool:
        """Whether the row divides the names that span several columns."""
        if not (spans := _find_spans(self._names, self._cells)):
            return False
        is_spanned = np.zeros(len(self._names), bool)
        for span in spans:
            is_spanned[span] = True
        is_contrary = self._is_repeated_text & ~(self._is_option & is_spanned)
        is_contrary |= self._is_value & ~is_spanned
        if 4 * is_contrary.sum() > self._is_text_over_values.sum():
            return False
        is_dense_column = self._is_filled_below.mean(axis=0) > 0.9
        is_skipped = ~self._is_filled | self._repeats_name
        skips_other_columns = (is_skipped & is_dense_column)[~is_spanned].any()
        if not self._is_value.any():
            has_header_text = (self._is_text_over_values | self._is_option)[is_spanned].any()
            return bool(has_header_text or skips_other_columns or self._has_parallel_spans(spans))
        # Years or scale points, unless the row has the measurements of a case.
        has_distinct_cells = all(
            len({*self._cells[span]}) == len(self._cells[span]) for span in spans
        )
        is_nested = skips_other_columns and is_skipped[~is_spanned].all()
        return bool(has_distinct_cells and (is_nested or self._has_parallel_spans(spans)))

    def has_units(self) -> bool:
        if not self._is_text_over_values.any():
            return False
        is_unit = np.array([bool(_UNIT.fullmatch(cell)) for cell in self._cells], bool)
        if 2 * (is_unit & self._is_text_over_values).sum() > self._is_text_over_values.sum():
            return True
        return bool(
            self._is_text_over_values.sum() > 1
            and 2 * self._is_text_over_values.sum() > self._is_value_column.sum()
            and not (self._is_new_text & ~self._is_value_column & ~self._repeats_name).any()
            and not self._is_filled[~self._is_value_column].all()
        )

    def has_labels(self) -> bool:
        """Whether the row describes the columns. One odd cell is a typo in a case, not a label."""
        if 2 * self._is_filled.sum() <= self._is_filled_below.any(axis=0).sum():
            return False
        max_lengths = np.strings.str_len(self._rows_below).max(axis=0)
        is_sentence = np.array([_is_sentence(cell) for cell in self._cells], bool)
        is_sentence &= np.strings.str_len(self._row) > 2 * max_lengths
        is_descriptive = (is_sentence | self._repeats_name) & self._is_filled
        if is_descriptive.all() and self._repeats_name.all():
            return False  # a repeated header, which is excluded with the other repeats
        if is_descriptive.sum() > 1 and 2 * is_descriptive.sum() >= self._is_filled.sum():
            return True
        texts_over_values = set(self._row[self._is_text_over_values].tolist())
        if 2 * self._is_text_over_values.sum() <= self._is_value_column.sum():
            return False
        return len(texts_over_values) > 1 or bool(is_descriptive.sum() > 1)

    def _has_parallel_spans(self, spans: list[slice]) -> bool:
        return len(spans) > 1 and len({tuple(self._cells[span]) for span in spans}) == 1


def _find_spans(groups: Sequence[str], subnames: Sequence[str]) -> list[slice]:
    """Return the runs of columns that share a group name, repeated or followed by blanks."""
    starts = [
        index
        for index, group in enumerate(groups)
        if group and (index == 0 or group != groups[index - 1])
    ]
    spans: list[slice] = []
    for start, next_start in pairwise([*starts, len(groups)]):
        stop = next(
            (index for index in range(start, next_start) if not subnames[index]), next_start
        )
        if spans and next_start == len(groups):
            # Nothing marks the end of the last group, so it ends like the one before it.
            previous_subnames = subnames[spans[-1]]
            if subnames[start : start + len(previous_subnames)] == previous_subnames:
                stop = start + len(previous_subnames)
        if stop - start > 1:
            spans.append(slice(start, stop))
    return spans


def _repeat_group_names(names: Sequence[str], subnames: Sequence[str]) -> list[str]:
    groups = [name.strip() for name in names]
    for span in _find_spans(groups, subnames):
        groups[span] = [groups[span.start]] * len(groups[span])
    return groups


def _resize_row(row: Sequence[str], length: int) -> list[str]:
    """Return `length` stripped cells."""
    return [*map(str.strip, row[:length]), *[""] * (length - len(row))]


def _is_same_name(name: str, other_name: str) -> bool:
    return bool(name) and normalize_column_name(name) == normalize_column_name(other_name)


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 2 or text.endswith(("?", "？"))


def _are_codes_of(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether `cells` are variable names under the question texts `names`."""
    has_codes = all(re.fullmatch(r"[\w.]+", cell) for cell in cells)
    return (
        has_codes and len({*cells}) == len(cells) and 2 * sum(map(_is_sentence, names)) > len(names)
    )
