"""Warnings about a row's input values, and notes about the node that predicts it."""

from enum import IntEnum

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.formatting import format_count
from id3desk.table.core.column import Column
from id3desk.table.parsing.parse_options import PERCENT_SIGN
from id3desk.tree.feature import UNSEEN_CODE, Feature, get_percent_mask
from id3desk.tree.model import TreeModel

MIN_SUPPORT_ROW_COUNT = 10  # a node with fewer training rows gets a note
COST_OVERRIDE_NOTE = "Another class is more common here, but missing this one costs more."
_SUPPORT_NOTES = (
    *(f"Rests on only {format_count(count, 'row')}." for count in range(MIN_SUPPORT_ROW_COUNT)),
    "",
)
NODE_NOTES = (
    *_SUPPORT_NOTES,
    *(f"{COST_OVERRIDE_NOTE} {note}".rstrip() for note in _SUPPORT_NOTES),
)


class InputWarning(IntEnum):
    NONE = 0
    MISSING = 1
    OUT_OF_RANGE = 2
    NO_BRANCH = 3  # a known category that no training row had at this split
    UNSEEN = 4
    UNPARSABLE = 5
    FRACTION = 6  # the whole column has 0.45 where training had 45%
    NO_PERCENT_SIGN = 7  # a single value such as 0.45, which is parsed as 0.45%


_WARNING_TEMPLATES = {
    InputWarning.MISSING: "{name} is blank.",
    InputWarning.OUT_OF_RANGE: "{name} is outside what the tree learned from ({training_range}).",
    InputWarning.NO_BRANCH: "No similar row had this {name}, so the tree stopped at that question.",
    InputWarning.UNSEEN: "{name} has a value that the tree has never seen.",
    InputWarning.UNPARSABLE: "{name} is not a {column_type}, so it counts as blank.",
    InputWarning.NO_PERCENT_SIGN: "{name} has no percent sign, so 1 counts as 1%, not as 100%.",
}


def encode_with_warnings(
    feature: Feature, column: Column, detect_fractions: bool = True
) -> tuple[FloatArray, IntArray]:
    """Return the encoded value and the path-independent `InputWarning` of each row.

    The prediction form disables `detect_fractions`, since it displays the unit beside the field.
    """
    if feature.column_type == "category":
        values = feature.encode_column(column)
        row_warnings = np.isnan(values) * np.uint8(InputWarning.MISSING)
        row_warnings[values == UNSEEN_CODE] = InputWarning.UNSEEN
        return values, row_warnings
    parsed = feature.parse_column(column)
    has_fractions = detect_fractions and feature.has_fractions(parsed)
    if has_fractions:
        parsed = feature.parse_scaled_column(column)
    value_warnings = parsed.is_missing * np.uint8(InputWarning.MISSING)
    value_warnings[feature.get_out_of_range_mask(parsed.numbers)] = InputWarning.OUT_OF_RANGE
    if has_fractions:
        value_warnings[np.isfinite(parsed.numbers)] = InputWarning.FRACTION
    elif feature.unit == PERCENT_SIGN:
        value_warnings[_find_possible_fractions(feature, parsed)] = InputWarning.NO_PERCENT_SIGN
    value_warnings[parsed.is_unparsable] = InputWarning.UNPARSABLE
    return parsed.numbers.take(parsed.codes), value_warnings.take(parsed.codes)


def _find_possible_fractions(feature: Feature, column: Column) -> BoolArray:
    """Return a mask of the raw values that lack a percent sign and could be fractions.

    The mask is empty if any number without the sign is too large to be a fraction.
    """
    magnitudes = np.abs(column.numbers)
    is_unsigned = ~get_percent_mask(column) & (column.value_counts > 0) & (magnitudes > 0)
    return is_unsigned & (magnitudes[is_unsigned] <= feature.fraction_limit).all()


def apply_path_rules(warnings: IntArray, is_tested: BoolArray, is_stopped: BoolArray) -> IntArray:
    """Return `warnings` adjusted to the paths taken. All arguments have the same shape.

    `is_tested` marks values that a split on the path tested, and `is_stopped` those for which the
    split had no branch. A missing or out-of-range value matters only if it was tested. An unseen
    or unparsable value is always reported, since it is probably a typo.
    """
    adjusted = warnings.copy()
    adjusted[is_stopped & (warnings == InputWarning.NONE)] = InputWarning.NO_BRANCH
    adjusted[_is_path_dependent(warnings) & ~is_tested] = InputWarning.NONE
    return adjusted


def _is_path_dependent(warnings: IntArray) -> BoolArray:
    return (warnings == InputWarning.MISSING) | (warnings == InputWarning.OUT_OF_RANGE)


def filter_warnings_by_path(
    model: TreeModel, feature_index: int, warnings: IntArray, terminal_nodes: IntArray
) -> IntArray:
    """Apply `apply_path_rules` to one feature's warnings. The arrays have shape (rows,)."""
    tree = model.tree
    node_mask = tree.feature_indices == feature_index
    is_tested = is_stopped = node_mask.take(terminal_nodes)
    if _is_path_dependent(warnings).any():
        for level in tree.levels[1:]:
            node_mask[level] |= node_mask[tree.parent_indices[level]]
        is_tested = node_mask.take(terminal_nodes)
    return apply_path_rules(warnings, is_tested, is_stopped)


def format_warning(feature: Feature, warning: InputWarning) -> str:
    """Return one sentence for any `warning` but NONE."""
    if warning == InputWarning.FRACTION:
        return feature.describe_fractions()
    return _WARNING_TEMPLATES[warning].format(
        name=feature.name,
        column_type=feature.column_type,
        training_range=format_training_range(feature),
    )


def format_training_range(feature: Feature) -> str:
    """Return text such as '18 to 90', or '' for a feature without a range."""
    bounds = feature.min_value, feature.max_value
    return " to ".join(feature.format_value(bound) for bound in bounds if bound is not None)


def get_node_note_indices(model: TreeModel, node_indices: IntArray | int) -> IntArray:
    """Return the index into `NODE_NOTES` for each node."""
    support_indices = np.minimum(model.tree.row_counts[node_indices], MIN_SUPPORT_ROW_COUNT)
    return support_indices + len(_SUPPORT_NOTES) * model.is_cost_overridden[node_indices]


def get_node_note(model: TreeModel, node_index: int) -> str:
    """Return the note on low support or a cost override, or '' if neither applies."""
    return NODE_NOTES[int(get_node_note_indices(model, node_index))]
