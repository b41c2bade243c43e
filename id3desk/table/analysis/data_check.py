"""The data check: finds issues that are likely to degrade a tree, each with a fix."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.common.limits import MAX_CLASSES
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.quoting import quote_text
from id3desk.table.analysis.data_issue import DataIssue
from id3desk.table.analysis.issue_messages import FixCode, IssueCode
from id3desk.table.analysis.parse_checks import (
    check_ambiguous_format,
    check_unit_suffix,
    check_unparsable_cells,
)
from id3desk.table.analysis.target_inference import is_regression_target
from id3desk.table.analysis.target_leakage import (
    count_single_feature_errors,
    is_monotonic_copy,
    is_target_leakage,
)
from id3desk.table.analysis.typos import check_typos
from id3desk.table.analysis.value_checks import check_mixed_currencies, check_suspect_values
from id3desk.table.core.column import Column
from id3desk.table.core.derived_columns import find_leaking_names
from id3desk.table.core.table import Table
from id3desk.table.editing.columns import count_category_rows, rename_categories, set_included
from id3desk.table.editing.structure import delete_rows
from id3desk.table.parsing.string_arrays import combine_hashes, factorize_keys

_MIN_ROWS_FOR_VARIANCE_CHECK = 5
_MIN_ROWS_FOR_TARGET_CHECKS = 20  # in fewer, such as a textbook example, any pattern may be chance
_MAX_SAMPLED_ROWS = 20_000
_MAX_CORRELATED_ROWS = 2_000
_MIN_CLASS_ROWS = 5
_MERGED_CLASS_LABEL = "Other"


def check_table(
    table: Table, target_name: str | None, progress: ProgressCallback = ignore_progress
) -> list[DataIssue]:
    """Return the issues, problems first. Excluded columns other than identifiers are skipped."""
    target_index = table.names.index(target_name) if target_name in table.names else None
    target = None if target_index is None else table.columns[target_index]
    numeric_target = target if target is not None and is_regression_target(target) else None
    labels = _encode_target(target) if target is not None and numeric_target is None else None
    leaking_names = find_untrained_names(table, target_name)
    issues: list[DataIssue] = []
    for index, column in enumerate(table.columns):
        progress(0.7 * index / len(table.columns))
        is_identifier, is_target = column.column_type == "identifier", index == target_index
        if column.name in leaking_names:
            continue
        if column.is_weight and not is_target:
            issues += check_unparsable_cells(column, index)
        elif (column.is_included or is_identifier) and (
            unit_issues := list(check_unit_suffix(column, index))
        ):
            issues += unit_issues
        elif is_identifier and not is_target:
            issues.append(_create_identifier_issue(column, index))
        elif column.is_included or is_target:
            issues += check_unparsable_cells(column, index)
            issues += check_ambiguous_format(column, index)
            issues += check_typos(column, index)
            issues += check_suspect_values(column, index)
            issues += check_mixed_currencies(column, index)
            if not is_target and numeric_target is not None:
                issues += _check_numeric_leakage(column, index, numeric_target)
            if not is_target:
                issues += _check_missing_or_constant(column, index)
            if not is_target and labels is not None:
                issues += _check_target_leakage(column, index, labels, str(target_name))
    if target_index is not None and labels is not None:
        issues += _check_rare_classes(table.columns[target_index], target_index)
        issues += _check_conflicting_labels(
            table, target_index, labels, scale_progress(progress, 0.7, 1)
        )
    return sorted(issues, key=lambda issue: not issue.is_problem)


def find_untrained_names(table: Table, target_name: str | None) -> Collection[str]:
    """Return the columns that training omits because a derivation links them to the target."""
    derivations = {column.name: column.derivation for column in table.columns}
    if target_name is None or target_name not in derivations or not any(derivations.values()):
        return ()
    return find_leaking_names(derivations, target_name)


def _encode_target(target: Column) -> IntArray | None:
    """Return each row's class index (-1 if missing), or None without 2 to MAX_CLASSES classes."""
    if np.count_nonzero(target.value_counts) > 20 * MAX_CLASSES:
        return None
    labels, label_indices = target.categories
    return label_indices[target.codes] if 1 < len(labels) <= MAX_CLASSES else None


def _encode_feature(column: Column) -> FloatArray:
    """Return the number or category index of each raw value; NaN if missing."""
    if column.is_ordered:
        return column.numbers
    label_indices = column.categories.label_indices
    return np.where(label_indices < 0, np.nan, label_indices)


def _create_exclusion_issue(
    code: IssueCode, column: Column, column_index: int, **parameters: str
) -> DataIssue:
    """Return an issue whose fix excludes the column from training."""
    return DataIssue(
        code,
        column_index,
        {"column": quote_text(column.name), **parameters},
        FixCode.EXCLUDE_COLUMN,
        partial(set_included, column_indices=[column_index], is_included=False),
    )


def _create_identifier_issue(column: Column, column_index: int) -> DataIssue:
    if column.is_included:
        return _create_exclusion_issue(IssueCode.INCLUDED_IDENTIFIER, column, column_index)
    return DataIssue(
        IssueCode.EXCLUDED_IDENTIFIER,
        column_index,
        {"column": quote_text(column.name)},
        FixCode.INCLUDE_COLUMN,
        partial(set_included, column_indices=[column_index], is_included=True),
        is_problem=False,
    )


def _check_missing_or_constant(column: Column, column_index: int) -> Iterator[DataIssue]:
    if len(column) < _MIN_ROWS_FOR_VARIANCE_CHECK:
        return
    values = _encode_feature(column)
    missing_count = int(column.value_counts @ np.isnan(values))
    used_values = values[(column.value_counts > 0) & ~np.isnan(values)]
    if missing_count == len(column):
        yield _create_exclusion_issue(IssueCode.EMPTY_COLUMN, column, column_index)
    elif 2 * missing_count > len(column):
        percent = format_percent(missing_count / len(column))
        yield _create_exclusion_issue(
            IssueCode.MOSTLY_MISSING, column, column_index, percent=percent
        )
    elif not missing_count and used_values.min() == used_values.max():
        value = quote_text(column.get_cell_text(0))
        yield _create_exclusion_issue(IssueCode.CONSTANT_COLUMN, column, column_index, value=value)


def _check_target_leakage(
    column: Column, column_index: int, labels: IntArray, target_name: str
) -> Iterator[DataIssue]:
    row_indices = np.arange(0, len(labels), len(labels) // _MAX_SAMPLED_ROWS + 1)
    row_indices = row_indices[labels[row_indices] >= 0]
    if len(row_indices) < _MIN_ROWS_FOR_TARGET_CHECKS:
        return
    values, labels = _encode_feature(column)[column.codes[row_indices]], labels[row_indices]
    error_count = count_single_feature_errors(values, labels, column.is_ordered)
    baseline_error_count = len(labels) - int(np.bincount(labels).max())
    if baseline_error_count >= _MIN_CLASS_ROWS and is_target_leakage(
        error_count, baseline_error_count
    ):
        yield _create_exclusion_issue(
            IssueCode.TARGET_LEAKAGE,
            column,
            column_index,
            target=quote_text(target_name),
            percent=format_percent(1 - error_count / len(labels)),
        )


def _check_numeric_leakage(
    column: Column, column_index: int, target: Column
) -> Iterator[DataIssue]:
    if not column.is_ordered or len(column) < _MIN_ROWS_FOR_TARGET_CHECKS:
        return
    rows = slice(None, None, len(column) // _MAX_CORRELATED_ROWS + 1)
    if is_monotonic_copy(column.numbers[column.codes[rows]], target.numbers[target.codes[rows]]):
        yield _create_exclusion_issue(
            IssueCode.NUMERIC_TARGET_LEAKAGE, column, column_index, target=quote_text(target.name)
        )


def _check_rare_classes(target: Column, target_index: int) -> Iterator[DataIssue]:
    labels, label_indices = target.categories
    class_counts = count_category_rows(target)
    is_rare = (class_counts < _MIN_CLASS_ROWS) & (10 * class_counts <= class_counts.max())
    rare_indices = np.flatnonzero(is_rare)
    if not len(rare_indices) or class_counts.sum() < _MIN_ROWS_FOR_TARGET_CHECKS:
        return
    rare_labels = [labels[index] for index in rare_indices]
    row_indices = target.find_rows(np.isin(label_indices, rare_indices))
    parameters = {
        "column": quote_text(target.name),
        "labels": format_list([quote_text(label) for label in rare_labels], max_items=2),
        "rows": format_count(len(row_indices), "row"),
        "merged_label": quote_text(_MERGED_CLASS_LABEL),
    }
    if len(rare_labels) > 1 and len(row_indices) >= _MIN_CLASS_ROWS:
        new_labels = dict.fromkeys(rare_labels, _MERGED_CLASS_LABEL)
        fix_code = FixCode.MERGE_CLASSES
        fix = partial(rename_categories, column_index=target_index, new_labels=new_labels)
    else:
        fix_code, fix = FixCode.DELETE_ROWS, partial(delete_rows, row_indices=row_indices)
    code = IssueCode.RARE_CLASS if len(rare_labels) == 1 else IssueCode.RARE_CLASSES
    yield DataIssue(code, target_index, parameters, fix_code, fix, row_indices)


def _check_conflicting_labels(
    table: Table, target_index: int, labels: IntArray, progress: ProgressCallback
) -> Iterator[DataIssue]:
    """Report rows that have equal features but different labels."""
    features = [
        column
        for index, column in enumerate(table.columns)
        if column.is_included and index != target_index
    ]
    if not features:
        return
    # Columns of high cardinality come first, so that unique rows are discarded early.
    features.sort(key=lambda column: -len(column.raw_values))
    row_indices = np.flatnonzero(labels >= 0)
    row_hashes = np.zeros(len(row_indices), np.uint64)
    for step, column in enumerate(features):
        progress(step / len(features))
        # Every NaN, and both 0.0 and -0.0, must hash equally.
        values = np.nan_to_num(_encode_feature(column)[column.codes[row_indices]], nan=np.inf) + 0.0
        row_hashes = combine_hashes(row_hashes, pd.util.hash_array(values))
        if step % 3 == 2:
            group_codes, _ = factorize_keys(row_hashes)
            has_duplicate = np.bincount(group_codes)[group_codes] > 1
            row_indices, row_hashes = row_indices[has_duplicate], row_hashes[has_duplicate]
        if not len(row_indices):
            return
    group_codes, _ = factorize_keys(row_hashes)
    group_labels = np.empty(group_codes.max() + 1, labels.dtype)
    group_labels[group_codes] = labels[row_indices]
    has_other_label = labels[row_indices] != group_labels[group_codes]
    if has_other_label.any():
        conflicting_rows = row_indices[np.isin(group_codes, group_codes[has_other_label])]
        yield DataIssue(
            IssueCode.CONFLICTING_LABELS,
            target_index,
            {"column": quote_text(table.names[target_index]), "row_count": len(conflicting_rows)},
            row_indices=conflicting_rows,
            is_problem=False,
        )
