"""Infers which columns identify a unit, such as a patient, and which of them groups the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3desk.common.arrays import Array
from id3desk.training.dataset import unit_names
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature
from id3desk.training.dataset.hashing import hash_rows
from id3desk.training.dataset.unit_names import TitleType
from id3desk.training.dataset.unit_structure import RowSample, UnitEvidence

MIN_PERSON_COUNT, MIN_UNIT_COUNT = 5, 10
MANY_UNITS, MAX_ROWS_PER_SMALL_UNIT = 20, 15
MAX_DISTINCT_FRACTION = 0.97  # fewer repeats are namesakes or typos
MAX_SIZE_VARIATION = 1.5  # standard deviation over mean; natural categories are more skewed
MAX_STRUCTURE_CANDIDATES = 24
MIN_SCORE = 3


@dataclass(frozen=True, eq=False)
class UnitCandidate:
    """A text or integer column with enough distinct values to identify units."""

    column: EncodedFeature
    is_declared: bool  # its column type is "identifier"

    @property
    def name(self) -> str:
        return self.column.feature.name

    @cached_property
    def title_type(self) -> TitleType:
        return unit_names.classify_title(self.name)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.column.codes)[1:]

    @property
    def size_variation(self) -> float:
        return float(self.sizes.std() / self.sizes.mean())

    @property
    def can_group(self) -> bool:
        filled_count = self.sizes.sum()
        has_repeats = len(self.sizes) <= MAX_DISTINCT_FRACTION * filled_count
        is_spread = 2 * self.sizes.max() <= filled_count
        return bool(has_repeats and is_spread and 2 * filled_count >= len(self.column.codes))

    @property
    def has_small_units(self) -> bool:
        return bool(len(self.sizes) >= MANY_UNITS and self.sizes.mean() <= MAX_ROWS_PER_SMALL_UNIT)

    @cached_property
    def is_serial(self) -> bool:
        if self.column.is_numeric:
            return unit_names.is_numbering(self.column.values[1:])
        return unit_names.has_serial_values(self.column.feature.categories)

    @cached_property
    def is_personal(self) -> bool:
        """Whether the title or the texts alone show that the values identify people."""
        labels, title_type = self.column.feature.categories, self.title_type
        is_text, has_many_values = not self.column.is_numeric, len(self.sizes) >= MIN_UNIT_COUNT
        if title_type is TitleType.PERSON_ID or (is_text and title_type is TitleType.PERSONAL_TEXT):
            # "Child number" over a few skewed values is a rank, not an identifier.
            is_rank = not is_text and len(self.sizes) < MANY_UNITS and self.size_variation > 1
            if not is_rank and (has_many_values or self.sizes.mean() <= MAX_ROWS_PER_SMALL_UNIT):
                return True
        elif title_type is TitleType.PERSON and has_many_values:
            # The title may also stand over a count, or over school subjects.
            is_numbered = self.is_serial if is_text else self.size_variation <= 1
            if is_numbered or self.has_small_units:
                return True
        return is_text and (
            unit_names.has_contact_values(labels)
            or (title_type is not TitleType.ATTRIBUTE and unit_names.has_person_names(labels))
        )

    @property
    def needs_evidence(self) -> bool:
        """Whether the other columns decide if this one identifies units."""
        if self.title_type is TitleType.ATTRIBUTE or len(self.sizes) < MIN_UNIT_COUNT:
            return False
        if not self.can_group:
            return False
        if self.is_declared or self.title_type is TitleType.OTHER_ID:
            return True
        return self.size_variation <= MAX_SIZE_VARIATION and (
            not self.column.is_numeric
            or self.is_serial
            or unit_names.is_account_number(self.column.values[1:])
        )

    def compute_score(self, evidence: UnitEvidence) -> int:
        """Return the points listed in docs/methods.md."""
        is_text, unit_count = not self.column.is_numeric, len(self.sizes)
        has_equal_sizes = self.sizes.var() <= 0.2 * self.sizes.mean()
        is_calendar = not is_text and self.column.values[-1] <= 31  # days of a month, or hours
        return int(
            MIN_SCORE * self.is_declared
            + 2 * (self.title_type is TitleType.OTHER_ID)
            + self.is_serial
            + self.has_small_units
            + min(evidence.attribute_count, MIN_SCORE)
            + evidence.has_constant_target * (2 if unit_count >= MANY_UNITS else 1)
            + (evidence.has_occasion and not (is_calendar and not evidence.attribute_count))
            + (self.is_serial and evidence.has_clustering and not evidence.attribute_count)
            + (self.is_serial and is_text and has_equal_sizes and self.has_small_units)
        )


def find_candidates(
    columns: Sequence[EncodedFeature], declared_names: set[str]
) -> list[UnitCandidate]:
    return [
        UnitCandidate(column, column.feature.name in declared_names)
        for column in columns
        if len(column.values) > MIN_PERSON_COUNT
        and column.feature.column_type != "date"
        and _is_integral(column.values[1:100])  # rejects most measurements at once
        and _is_integral(column.values[1:])
    ]


def _is_integral(values: Array) -> bool:
    return np.array_equal(values, np.floor(values))


def infer_group(
    candidates: Sequence[UnitCandidate], columns: Sequence[EncodedFeature], labels: Array
) -> EncodedFeature | None:
    """Return the column that identifies the unit with several rows, if there is one."""
    people = [x for x in candidates if x.is_personal and x.can_group]
    # The finest partition is the person, rather than a surname or the person's doctor.
    finest = max(people, key=lambda x: (len(x.sizes), x.is_serial), default=None)
    if finest and finest.title_type in (TitleType.PERSON_ID, TitleType.PERSON):
        return finest.column
    undecided = [
        x
        for x in candidates
        if (not finest or len(x.sizes) > len(finest.sizes)) and x.needs_evidence
    ]
    undecided.sort(key=lambda x: (not x.is_declared, x.size_variation))
    best, best_rank = finest, (MIN_SCORE, 0)
    if undecided:
        # A row number would make copies look like distinct rows that agree in every column.
        row_numbers = {x.column for x in candidates if len(x.sizes) == len(labels)}
        compared = [column for column in columns if column not in row_numbers]
        codes = [labels + 1, *(column.codes for column in compared)]
        sample = RowSample(codes, hash_rows(codes))
        for candidate in undecided[:MAX_STRUCTURE_CANDIDATES]:
            column = candidate.column
            evidence = sample.collect_evidence(compared.index(column) + 1, column.is_numeric)
            if finest and not _is_nested(finest.column, column):
                continue
            rank = candidate.compute_score(evidence), len(candidate.sizes)
            if rank > best_rank:
                best, best_rank = candidate, rank
    return best.column if best else None


def find_aliases(candidates: Sequence[UnitCandidate], group: EncodedFeature) -> list[UnitCandidate]:
    """Return the text columns that have one value per group and tell most groups apart."""
    return [
        candidate
        for candidate in candidates
        if not candidate.column.is_numeric
        and len(candidate.sizes) >= max(0.8 * (len(group.values) - 1), MIN_UNIT_COUNT)
        and _is_nested(candidate.column, group)
    ]


def _is_nested(column: EncodedFeature, group: EncodedFeature) -> bool:
    """Whether `column` is constant within nearly every value of `group`."""
    is_filled = (column.codes != MISSING_CODE) & (group.codes != MISSING_CODE)
    group_codes, codes = group.codes[is_filled], column.codes[is_filled]
    highest = np.zeros(len(group.values), codes.dtype)
    np.maximum.at(highest, group_codes, codes)
    return bool(np.count_nonzero(highest[group_codes] != codes) <= 0.05 * len(codes))
