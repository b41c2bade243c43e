"""Keeps derived columns consistent with their source columns through every edit."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

import numpy as np
from msgspec import structs

from id3desk.common.arrays import FloatArray
from id3desk.common.errors import InputError
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Binning, Derivation, Formula, iterate_sources
from id3desk.table.core.derived_formulas import recompute_formula_column, rename_sources
from id3desk.table.parsing.parse_options import STRING_DTYPE
from id3desk.table.parsing.string_arrays import concatenate_with_capacity


def compute_binned_column(name: str, binning: Binning, source: Column) -> Column:
    """Return the bin label of each row of `source`; empty where the row has no number."""
    numbers = _get_source_numbers(binning, source)
    used_numbers = numbers[(source.value_counts > 0) & ~np.isnan(numbers)]
    binning = structs.replace(
        binning,
        source_name=source.name,
        parse_options=source.parse_options,
        source_derivation=source.derivation,
    )
    if len(used_numbers):
        binning = structs.replace(
            binning, min_value=float(used_numbers.min()), max_value=float(used_numbers.max())
        )
    codes = binning.find_bin_indices(numbers).take(source.codes)
    labels = np.array([*binning.labels, ""], STRING_DTYPE)
    return Column(
        name, labels, codes, is_type_fixed=True, derivation=binning, levels=_get_levels(binning)
    )


def update_derived_columns(
    old_columns: tuple[Column, ...], new_columns: tuple[Column, ...]
) -> tuple[Column, ...]:
    """Return `new_columns` with the derived ones updated. `old_columns` precede the edit.

    A column with a deleted source keeps its definition, for prediction, and can be edited.
    Raise InputError if an edit of a derived column contradicts its sources.
    """
    if not any(column.derivation for column in new_columns):
        return new_columns
    columns = list(new_columns)
    old_indices = {column.name: index for index, column in enumerate(old_columns)}
    new_names = {column.name for column in new_columns}
    for index, derivation in _sort_derivations(new_columns, old_indices):
        column = columns[index]
        if deleted_names := {source.name for source in derivation.sources} - old_indices.keys():
            if deleted_names & new_names:  # an unrelated column has taken a deleted source's name
                columns[index] = column.replace(derivation=None)
            elif isinstance(derivation, Formula):
                names = {name: columns[i].name for name, i in old_indices.items()}
                columns[index] = column.replace(derivation=rename_sources(derivation, names))
            continue
        source_indices = [old_indices[source.name] for source in derivation.sources]
        old_sources = [old_columns[source_index] for source_index in source_indices]
        sources = [columns[source_index] for source_index in source_indices]
        is_edited = column.codes is not old_columns[index].codes
        is_stale = any(map(_has_changed_values, old_sources, sources, strict=True))
        if not (
            is_edited
            or is_stale
            or any(map(_has_changed_definition, old_sources, sources, strict=True))
        ):
            continue
        if isinstance(derivation, Binning):
            if is_edited and not is_stale:
                column = _relabel_bins(old_columns[index], column, derivation, sources[0])
            else:
                column = _recompute_bins(column, derivation, old_sources[0], sources[0])
        elif is_edited and not is_stale:
            raise InputError(
                f"{quote_text(column.name)} is computed by a formula. Change the columns that it "
                "uses or the formula, or convert the column to values."
            )
        else:
            column = recompute_formula_column(column, derivation, sources)
        columns[index] = column
    return tuple(columns)


def recompute_derived_columns(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """Compute every derived column from its sources. Its old cells may have another length."""
    results = list(columns)
    indices = {column.name: index for index, column in enumerate(columns)}
    for index, derivation in _sort_derivations(columns, indices):
        if all(source.name in indices for source in derivation.sources):
            column, sources = results[index], [results[indices[x.name]] for x in derivation.sources]
            if isinstance(derivation, Formula):
                results[index] = recompute_formula_column(column, derivation, sources)
            else:
                results[index] = _recompute_bins(column, derivation, sources[0], sources[0])
    return tuple(results)


def find_leaking_names(derivations: Mapping[str, Derivation | None], target_name: str) -> set[str]:
    """Return the columns that would reveal the target, of those that are keys of `derivations`.

    These are the target's sources, and whatever is derived from the target or from its sources.
    """
    names = {target_name, *(source.name for source in iterate_sources(derivations[target_name]))}
    return {
        name
        for name, derivation in derivations.items()
        if name != target_name
        and (name in names or any(source.name in names for source in iterate_sources(derivation)))
    }


def _sort_derivations(
    columns: tuple[Column, ...], indices: Mapping[str, int]
) -> list[tuple[int, Derivation]]:
    """Return the index and definition of each derived column, after those of its sources."""
    derivations = {index: x.derivation for index, x in enumerate(columns) if x.derivation}
    graph = {
        index: [indices[source.name] for source in derivation.sources if source.name in indices]
        for index, derivation in derivations.items()
    }
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        name = quote_text(columns[error.args[1][0]].name)
        raise InputError(f"{name} is computed from itself. Change its formula.") from None
    return [(index, derivations[index]) for index in order if index in derivations]


def _has_changed_values(old_column: Column, column: Column) -> bool:
    return (
        column.codes is not old_column.codes
        or column.parse_options != old_column.parse_options
        or column.column_type != old_column.column_type
    )


def _has_changed_definition(old_column: Column, column: Column) -> bool:
    return column.name != old_column.name or column.derivation is not old_column.derivation


def _get_levels(binning: Binning) -> tuple[str, ...]:
    return tuple(dict.fromkeys(binning.labels))  # merged bins share a label


def _get_source_numbers(binning: Binning, source: Column) -> FloatArray:
    if source.column_type == binning.source_type:
        return source.numbers  # cached on the column, so an edit parses only its new raw values
    return source.replace(column_type=binning.source_type).numbers


def _recompute_bins(column: Column, binning: Binning, old_source: Column, source: Column) -> Column:
    computed = compute_binned_column(column.name, binning, source)
    raw_values, codes = computed.raw_values, computed.codes
    if len(column) != len(source):
        return column.replace(raw_values=raw_values, codes=codes, derivation=computed.derivation)
    # A label entered in a row that has no number is user data, and must be preserved.
    row_indices = np.flatnonzero(codes == len(binning.labels))
    had_no_number = np.isnan(
        _get_source_numbers(binning, old_source)[old_source.codes[row_indices]]
    )
    row_indices = row_indices[had_no_number & ~column.is_missing[column.codes[row_indices]]]
    if len(row_indices):
        entered_cells = column.take_rows(row_indices)
        codes = codes.astype(np.int32)
        codes[row_indices] = len(raw_values) + entered_cells.codes
        raw_values = concatenate_with_capacity([raw_values, entered_cells.raw_values])
    return column.replace(raw_values=raw_values, codes=codes, derivation=computed.derivation)


def _relabel_bins(old_column: Column, column: Column, binning: Binning, source: Column) -> Column:
    """Accept an edit that renames whole bins. Raise InputError if it contradicts `source`."""
    bin_indices = binning.find_bin_indices(_get_source_numbers(binning, source)).take(source.codes)
    is_edited = (column.codes != old_column.codes) & (bin_indices < len(binning.labels))
    labels = list(binning.labels)
    for bin_index in np.unique(bin_indices[is_edited]).tolist():
        bin_cells = column.take_rows(np.flatnonzero(bin_indices == bin_index))
        label, *other_labels = set(bin_cells.raw_values.tolist())
        if other_labels or not label.strip():
            source_name = quote_text(source.name)
            raise InputError(
                f"{quote_text(column.name)} is computed from {source_name}. Change the value "
                f"in {source_name}, or rename a range with “Merge or rename values”."
            )
        labels[bin_index] = label.strip()
    binning = structs.replace(binning, source_name=source.name, labels=tuple(labels))
    return column.replace(
        derivation=binning, levels=_get_levels(binning) if column.levels else None
    )
