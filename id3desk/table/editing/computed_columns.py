"""Changes or removes the formula of a computed column."""

from dataclasses import replace

from id3desk.common.errors import InputError
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Formula
from id3desk.table.core.derived_columns import recompute_derived_columns
from id3desk.table.core.derived_formulas import create_formula_column, get_result_type
from id3desk.table.core.table import Table
from id3desk.table.editing.structure import rename_column
from id3desk.table.formulas.syntax import FormulaError


def set_formula(table: Table, column_index: int, name: str, text: str) -> Table:
    """Rename a column and compute it from the formula `text`. Raise InputError if invalid."""
    old_column = table.columns[column_index]
    column = create_formula_column(old_column.name, *table.bind_formula(text, old_column.name))
    old_formula = old_column.derivation
    if isinstance(old_formula, Formula) and get_result_type(old_formula) != column.column_type:
        _validate_dependents(table, column_index, column)
    elif isinstance(old_formula, Formula):
        column = column.replace(column_type=old_column.column_type)
    columns = list(table.columns)
    columns[column_index] = column.replace(
        is_included=old_column.is_included, label=old_column.label, is_weight=old_column.is_weight
    )
    table = replace(table, columns=recompute_derived_columns(tuple(columns)))
    return rename_column(table, column_index, name)


def _validate_dependents(table: Table, column_index: int, column: Column) -> None:
    """Raise InputError if a column that reads `column` cannot use its new type."""
    columns = (*table.columns[:column_index], column, *table.columns[column_index + 1 :])
    for other in table.columns:
        derivation = other.derivation
        if not (derivation and any(source.name == column.name for source in derivation.sources)):
            continue
        prefix = f"This change would break the formula of {quote_text(other.name)}"
        if not isinstance(derivation, Formula):
            raise InputError(f"{prefix}, whose ranges need a {derivation.source_type}.")
        try:
            Table(columns).bind_formula(derivation.text)
        except FormulaError as error:
            raise InputError(f"{prefix}: {error.reason}") from None


def convert_to_values(table: Table, column_index: int) -> Table:
    """Keep the cells of a derived column and discard its definition."""
    column = table.columns[column_index]
    return table.replace_columns({column_index: column.replace(derivation=None)})
