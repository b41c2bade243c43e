"""Matches the columns of new rows to a model's features, for every prediction path."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from msgspec import structs

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import (
    ColumnLike,
    TableLike,
    as_column,
    get_column_type,
    get_columns_by_name,
)
from id3desk.table.core.derivation import Binning, Formula, Source
from id3desk.table.core.derived_formulas import format_results
from id3desk.table.core.table import find_name_index
from id3desk.table.formulas.program import run_program
from id3desk.table.parsing.parse_options import STRING_DTYPE
from id3desk.table.parsing.string_arrays import concatenate_with_capacity
from id3desk.tree.feature import UNSEEN_CODE, Feature, create_category_matcher


def get_source_features(feature: Feature) -> list[Feature]:
    """Return a feature that parses each direct source of a derived feature."""
    if isinstance(feature.derivation, Binning):
        return [create_source_feature(feature.derivation)]
    return list(map(_convert_source, feature.derivation.sources if feature.derivation else ()))


def is_computed(feature: Feature) -> bool:
    """Whether a formula gives the feature or, for a binning, its source."""
    derivation = feature.derivation
    return isinstance(derivation, Formula) or bool(derivation and derivation.source_derivation)


def get_input_features(
    features: Sequence[Feature], accepts_bin_labels: bool = True
) -> list[Feature]:
    """Return what a form asks for: `features`, with derived ones replaced by their raw sources.

    With `accepts_bin_labels`, a binning stays, unless its source is an input anyway.
    A column occurs once. Its own categories precede those that only formulas name.
    """
    inputs: dict[str, Feature] = {}
    features_by_name = {feature.name: feature for feature in features}
    source_names = {
        source.name
        for feature in features
        if is_computed(feature) or not feature.derivation
        for source in iterate_raw_features(feature)
    }
    for feature in features:
        items = list(iterate_raw_features(feature))
        if accepts_bin_labels and items[0].name not in source_names:
            items = [feature]
        for item in items:
            merged = inputs.setdefault(item.name, features_by_name.get(item.name, item))
            if item.categories != merged.categories:
                match_category = create_category_matcher(merged.categories)
                unseen = tuple(x for x in item.categories if match_category(x) == UNSEEN_CODE)
                inputs[item.name] = structs.replace(merged, categories=merged.categories + unseen)
    return list(inputs.values())


def iterate_raw_features(feature: Feature) -> Iterator[Feature]:
    """Yield the underived features from which `feature` results, or else `feature` itself."""
    if feature.derivation is None:
        yield feature
    for source_feature in get_source_features(feature):
        yield from iterate_raw_features(source_feature)


def find_missing_inputs(features: Iterable[Feature], column_names: list[str]) -> list[str]:
    """Return the names that match none of `column_names`: raw sources for a computed feature."""
    missing_names: list[str] = []
    for feature in features:
        if _find_own_index(feature, column_names) is None:
            source_names = find_missing_inputs(get_source_features(feature), column_names)
            if is_computed(feature) or (feature.derivation and not source_names):
                missing_names += source_names
            else:
                missing_names.append(feature.name)
    return list(dict.fromkeys(missing_names))


def find_input(
    feature: Feature, rows: TableLike, substitutes: Mapping[str, str | None] | None = None
) -> ColumnLike | None:
    """Return the input for `feature.encode_column`, or None if `rows` has no matching column."""
    return _resolve_input(feature, _substitute_columns(rows, substitutes))


def match_inputs(
    features: Sequence[Feature],
    rows: TableLike,
    substitutes: Mapping[str, str | None] | None = None,
) -> list[ColumnLike]:
    """Return the input for each feature's `encode_column`. Raises InputError if one is missing.

    `substitutes` maps a name from `find_missing_inputs` to a column name, or to None for an
    all-missing input.
    """
    columns = _substitute_columns(rows, substitutes)
    if missing_names := find_missing_inputs(features, list(columns)):
        missing_text = format_list(list(map(quote_text, missing_names)), max_items=8)
        names_text = format_list(list(get_columns_by_name(rows)), max_items=12)
        raise InputError(
            f"The tree asks about {missing_text}, but these cases have no column of that name. "
            f"They have {names_text}. Rename or add the column."
        )
    inputs = (_resolve_input(feature, columns) for feature in features)
    return [column for column in inputs if column is not None]


def _find_own_index(feature: Feature, column_names: list[str]) -> int | None:
    """A source such as weight must not be mistaken for the computed column Weight."""
    if feature.name not in column_names and is_computed(feature):
        source_names = [source.name for source in iterate_raw_features(feature)]
        if find_name_index(source_names, feature.name) is not None:
            return None
    return find_name_index(column_names, feature.name)


def _substitute_columns(
    rows: TableLike, substitutes: Mapping[str, str | None] | None
) -> dict[str, ColumnLike]:
    columns = get_columns_by_name(rows)
    return columns | {
        name: Column.from_constant(name, "", len(rows)) if other is None else columns[other]
        for name, other in (substitutes or {}).items()
    }


def _resolve_input(feature: Feature, columns: Mapping[str, ColumnLike]) -> ColumnLike | None:
    """A formula prefers its sources to a column of its own name, whose values may be stale."""
    derivation, names = feature.derivation, list(columns)
    index = _find_own_index(feature, names)
    if derivation and (index is None or is_computed(feature)):
        source_features = get_source_features(feature)
        inputs = [_resolve_input(source_feature, columns) for source_feature in source_features]
        sources = [column for column in inputs if column is not None]
        if len(sources) == len(inputs):
            if isinstance(derivation, Binning):
                return derive_input(feature, sources[0])
            values = list(map(Feature.encode_column, source_features, sources, strict=True))
            results = run_program(derivation.compiled.program, values, len(values[0]))
            if feature.column_type == "number" == derivation.compiled.result_type:
                return pd.Series(results, name=feature.name, copy=False)  # avoids formatting
            return format_results(feature.name, derivation, results)
    return None if index is None else derive_input(feature, columns[names[index]])


def derive_input(feature: Feature, source: ColumnLike) -> ColumnLike:
    """Replace raw numbers or dates by a derived feature's bin labels. Other cells are unchanged."""
    binning = feature.derivation
    if not isinstance(binning, Binning):
        return source
    name, labels = str(source.name), np.array([*binning.labels, ""], STRING_DTYPE)
    source_feature = create_source_feature(binning)
    # A renamed label can itself be a number, so the column's name decides which is meant.
    has_feature_name = find_name_index([name], feature.name) is not None
    is_typed_series = not isinstance(source, Column) and get_column_type(source) != "category"
    if is_typed_series and not has_feature_name:
        return Column(name, labels, binning.find_bin_indices(source_feature.encode_column(source)))
    column = as_column(source)
    parsed = source_feature.parse_scaled_column(column)
    is_retained = parsed.is_unparsable.take(column.codes)
    if has_feature_name or not column.is_ordered:
        label_feature = structs.replace(feature, categories=binning.labels)
        is_retained |= label_feature.encode_column(column) >= 0
    codes = binning.find_bin_indices(parsed.numbers).take(column.codes)
    if not is_retained.any():
        return Column(name, labels, codes)
    retained = column.take_rows(np.flatnonzero(is_retained))
    codes = codes.astype(np.int32)
    codes[is_retained] = len(labels) + retained.codes
    return Column(name, concatenate_with_capacity([labels, retained.raw_values]), codes)


def create_source_feature(binning: Binning) -> Feature:
    """Return a feature that parses the column from which `binning` derives its labels."""
    is_version_1 = binning.min_value is None
    return structs.replace(
        _convert_source(binning.sources[0]), percent_cells_are_fractions=is_version_1
    )


def _convert_source(source: Source) -> Feature:
    return Feature(**structs.asdict(source))
