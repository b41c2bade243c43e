"""Binds a formula to the columns of a table, and computes its cells."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice

import numpy as np
import pandas as pd
from msgspec import structs

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.errors import InputError
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column, mask_missing_codes
from id3desk.table.core.derivation import Formula, Source, create_input_type, iterate_sources
from id3desk.table.formulas.compiler import compile_formula, find_category_index
from id3desk.table.formulas.program import run_program
from id3desk.table.formulas.syntax import (
    LITERAL_TYPES,
    FormulaError,
    format_reference,
    iterate_nodes,
    iterate_references,
    parse_formula,
    rename_references,
)
from id3desk.table.parsing.categories import normalize_category
from id3desk.table.parsing.dates import format_date
from id3desk.table.parsing.numbers import format_localized_number
from id3desk.table.parsing.parse_options import STRING_DTYPE, ColumnType, ParseOptions, StringArray
from id3desk.table.parsing.string_arrays import get_code_dtype, iterate_slices

MAX_SOURCE_CATEGORIES = 2_000  # of a column with more, only the compared texts are stored
MAX_NESTED_SOURCES = 500  # a model stores a shared computed source once for each use
MAX_NESTING_DEPTH = 20
_MAX_PATCHED_FRACTION = 0.1  # if more rows change, the column is rebuilt without its unused values


def bind_formula(
    text: str,
    columns: Sequence[Column],
    find_index: Callable[[str], int | None],
    column_name: str = "",
) -> tuple[Formula, list[Column]]:
    """Return the definition of the column `column_name`, and its sources, or raise FormulaError."""
    root = parse_formula(text)
    referenced: dict[str, Column] = {}
    for node in iterate_references(root):
        if (index := find_index(node.value)) is None:
            matches = get_close_matches(node.value, [column.name for column in columns], 1)
            hint = (
                f"Did you mean {format_reference(matches[0])}?"
                if matches
                else 'Write a column as [name] and a text as "text".'
            )
            raise node.create_error(f"There is no column called {quote_text(node.value)}. {hint}")
        column = referenced[node.value] = columns[index]
        if column_name in (column.name, *(x.name for x in iterate_sources(column.derivation))):
            raise node.create_error("A column cannot be computed from itself, even indirectly.")
    source_columns = list(dict.fromkeys(referenced.values()))
    indices = {name: source_columns.index(column) for name, column in referenced.items()}
    formula = _create_formula(text, indices, list(map(_describe_source, source_columns)))
    nested_sources = islice(iterate_sources(formula), MAX_NESTED_SOURCES, None)
    if next(nested_sources, None) or _get_depth(formula.sources) > MAX_NESTING_DEPTH:
        raise root.create_error("This formula depends on too many other computed columns.")
    return formula, source_columns


def require_condition(formula: Formula, text: str) -> None:
    """Raise FormulaError unless `formula`, which was bound from `text`, gives TRUE or FALSE."""
    if formula.compiled.result_type != "boolean":
        raise FormulaError("A condition is needed here, such as [age] >= 18.", 0, len(text))


def rename_sources(formula: Formula, new_names: Mapping[str, str]) -> Formula:
    sources = (structs.replace(x, name=new_names.get(x.name, x.name)) for x in formula.sources)
    return Formula(rename_references(formula.text, new_names), tuple(sources))


def evaluate_formula(formula: Formula, columns: Sequence[Column]) -> FloatArray:
    """Return each row's number, Unix seconds or label index. `columns` match `formula.sources`."""
    inputs = list(map(_encode_source, formula.sources, columns, strict=True))
    return run_program(formula.compiled.program, inputs, len(columns[0]))


def create_formula_column(name: str, formula: Formula, columns: Sequence[Column]) -> Column:
    column = format_results(name, formula, evaluate_formula(formula, columns))
    return column.replace(derivation=formula)


def format_results(name: str, formula: Formula, results: FloatArray) -> Column:
    """Return the results of `formula` as a column, with the decimal mark of its sources."""
    decimals = [x.parse_options.decimal for x in formula.sources if x.column_type == "number"]
    options = ParseOptions(decimal=decimals[0] if decimals else ".")
    codes, values = pd.factorize(results, use_na_sentinel=False)
    column = Column(
        name,
        _format_values(formula, values, options),
        codes.astype(get_code_dtype(len(values))),
        get_result_type(formula),
        parse_options=options,
        is_type_fixed=True,
        is_decimal_fixed=True,
    )
    return column.with_cached(numbers=values) if column.is_ordered else column


def get_result_type(formula: Formula) -> ColumnType:
    result_type = formula.compiled.result_type
    return result_type if result_type in ("number", "date") else "category"


def recompute_formula_column(column: Column, formula: Formula, columns: Sequence[Column]) -> Column:
    """Return `column` after an edit of its sources. `columns` match `formula.sources`."""
    old_type = get_result_type(formula)
    formula = _rebind_formula(column.name, formula, columns)
    results = evaluate_formula(formula, columns)
    column = column.replace(derivation=formula)
    if (
        column.is_ordered
        and column.column_type == old_type == get_result_type(formula)
        and len(column) == len(results)
    ):
        numbers, old_numbers = (
            mask_missing_codes(results, column.parse_options),
            column.numbers[column.codes],
        )
        is_changed = (numbers != old_numbers) & ~(
            np.isnan(numbers) & column.is_missing[column.codes]
        )
        if np.count_nonzero(is_changed) <= _MAX_PATCHED_FRACTION * len(results):
            row_indices = np.flatnonzero(is_changed)
            texts = _format_values(formula, results[row_indices], column.parse_options)
            return _patch_cells(column, row_indices, texts)
    computed = format_results(column.name, formula, results)
    return column.replace(
        raw_values=computed.raw_values,
        codes=computed.codes,
        column_type=column.column_type
        if computed.column_type == old_type
        else computed.column_type,
        parse_options=structs.replace(column.parse_options, decimal=computed.parse_options.decimal),
    )


def _rebind_formula(name: str, formula: Formula, columns: Sequence[Column]) -> Formula:
    """If a source has changed to a type that the formula cannot use, it is parsed as before."""
    indices = {source.name: index for index, source in enumerate(formula.sources)}
    try:
        return _create_formula(formula.text, indices, list(map(_describe_source, columns)))
    except FormulaError:
        sources = [
            _describe_source(column.replace(column_type=source.column_type), source.categories)
            for column, source in zip(columns, formula.sources, strict=True)
        ]
    try:
        return _create_formula(formula.text, indices, sources)
    except FormulaError as error:
        reason = f"This change would break the formula of {quote_text(name)}: {error.reason}"
        raise InputError(reason) from None


def _create_formula(text: str, source_indices: Mapping[str, int], sources: list[Source]) -> Formula:
    """Complete the categories of `sources`, and write their exact names into `text`."""
    input_types = {name: create_input_type(i, sources[i]) for name, i in source_indices.items()}
    compiled, root = compile_formula(text, input_types), parse_formula(text)
    if not sources:
        raise root.create_error("A formula must use at least one column, written as [name].")
    shared_categories: list[str] = []
    for index, source in enumerate(sources):
        is_shared = index in compiled.shared_input_indices
        categories = source.categories
        if len(categories) > MAX_SOURCE_CATEGORIES:
            if is_shared:
                raise root.create_error(
                    f"{format_reference(source.name)} has more than {MAX_SOURCE_CATEGORIES:,} "
                    "different values, so it can only be compared with a fixed text."
                )
            literals = [
                x.value for x in iterate_nodes(root) if x.node_type in LITERAL_TYPES and x.value
            ]
            indices = {find_category_index(categories, literal) for literal in literals}
            categories = tuple(categories[i] for i in sorted(x for x in indices if x is not None))
        categories += tuple(dict.fromkeys(compiled.unmatched_texts.get(index, ())))
        sources[index] = structs.replace(source, categories=categories)
        shared_categories += categories * is_shared
    categories = tuple({normalize_category(x): x for x in shared_categories[::-1]}.values())[::-1]
    for index in compiled.shared_input_indices:
        sources[index] = structs.replace(sources[index], categories=categories)
    text = rename_references(text, {name: sources[i].name for name, i in source_indices.items()})
    compile_formula(text, {x.name: create_input_type(i, x) for i, x in enumerate(sources)})
    return Formula(text, tuple(sources))


def _describe_source(column: Column, default_categories: tuple[str, ...] = ()) -> Source:
    source = Source(
        column.name, "category", parse_options=column.parse_options, derivation=column.derivation
    )
    if not column.is_ordered:
        labels = column.categories.labels
        labels = labels if column.is_ordinal else sorted(labels)
        return structs.replace(source, categories=tuple(labels) or default_categories)
    numbers = column.numbers[(column.value_counts > 0) & ~np.isnan(column.numbers)]
    source = structs.replace(source, column_type=column.column_type)
    if not len(numbers):
        return source
    return structs.replace(source, min_value=float(numbers.min()), max_value=float(numbers.max()))


def _get_depth(sources: Sequence[Source]) -> int:
    return 1 + max((_get_depth(x.derivation.sources) for x in sources if x.derivation), default=0)


def _encode_source(source: Source, column: Column) -> FloatArray:
    if column.column_type != source.column_type and (
        column.is_ordered or source.column_type != "category"
    ):
        column = column.replace(column_type=source.column_type)
    if column.is_ordered:
        return column.numbers.take(column.codes)
    exact = {category: index for index, category in enumerate(source.categories)}
    normalized = {normalize_category(category): index for category, index in exact.items()}
    labels, label_indices = column.categories
    indices = [
        exact[x] if x in exact else normalized.get(normalize_category(x), -1) for x in labels
    ]
    return np.array([*indices, np.nan])[label_indices].take(column.codes)


def _format_values(formula: Formula, values: FloatArray, options: ParseOptions) -> StringArray:
    labels, result_type = formula.compiled.labels, get_result_type(formula)

    def format_result(value: float) -> str:
        if result_type == "number":
            return format_localized_number(value, options.decimal)
        return format_date(value) if result_type == "date" else labels[int(value)]

    texts = np.empty(len(values), STRING_DTYPE)
    for chunk in iterate_slices(len(values)):
        texts[chunk] = [format_result(x) if x == x else "" for x in values[chunk].tolist()]
    return texts


def _patch_cells(column: Column, row_indices: IntArray, texts: StringArray) -> Column:
    if not len(row_indices):
        return column
    extended = column.append_raw_values(texts)
    codes = column.codes.astype(get_code_dtype(len(extended.raw_values)))
    codes[row_indices] = len(column.raw_values) + np.arange(len(row_indices))
    return extended.replace(codes=codes)
