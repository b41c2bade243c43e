"""References to the input table and its columns."""

import re
from typing import NamedTuple

from sqlglot import exp

from id3desk.export.formats.sql.dialects import DIALECTS, Dialect
from id3desk.export.formats.sql.expressions import Expression, fill_template
from id3desk.export.formats.sql.table_name import NamePart
from id3desk.export.formats.sql.variables import TABLE_ALIAS, Variables

_WHITESPACE = " \t\r\n\u00a0\u202f\u3000"
_UNQUOTED_NAME = re.compile(r"[^\W\d][\w$]*")


class Cell(NamedTuple):
    """One column of the input row, whatever its SQL type."""

    value: Expression
    text: Expression  # trimmed; NULL if empty
    is_typed: Expression | None  # None if the dialect cannot test the type
    is_float: Expression | None


def define_cell(column_name: str, dialect: Dialect, variables: Variables) -> Cell:
    if dialect is DIALECTS["postgres"] and _fold_name(column_name, dialect) != column_name:
        value = variables.define("cell", _resolve_either_case(column_name, dialect))
    else:
        if dialect is DIALECTS["snowflake"]:
            column_name = _fold_name(column_name, dialect)
        # Unqualified, SQLite would take the name of an absent column for a string.
        value = exp.column(_quote_name(column_name), exp.to_identifier(TABLE_ALIAS))
    text, is_typed, is_float = (
        fill_template(template, dialect.sqlglot_name, cell=value) if template else None
        for template in (
            dialect.text_template,
            dialect.is_typed_template,
            dialect.is_float_template,
        )
    )
    trimmed = variables.define_template(
        "text", "NULLIF(TRIM(raw, whitespace), '')", raw=text, whitespace=_WHITESPACE
    )
    return Cell(value, trimmed, is_typed, is_float)


def create_table(parts: list[NamePart], dialect: Dialect) -> Expression:
    """Every part is quoted, so reserved words work and no name is executed as SQL."""
    names = [x.text if x.is_quoted else _fold_name(x.text, dialect) for x in reversed(parts)]
    return exp.table_(*map(_quote_name, names))  # type: ignore[arg-type]


def _resolve_either_case(column_name: str, dialect: Dialect) -> Expression:
    """Read "Outlook", or else outlook, which is what PostgreSQL makes of the unquoted name.

    A name that the inner scope lacks resolves in the outer scope. The outermost is an invalid
    cast, which PostgreSQL evaluates and reports only if the table has neither column.
    """
    exact, folded = _quote_name(column_name), _quote_name(_fold_name(column_name, dialect))
    value = fill_template(
        "CAST(CAST(message AS TEXT) AS INT)", message=f"column {column_name} does not exist"
    )
    for name in folded, exact:
        value = fill_template(
            f"(SELECT (SELECT cell FROM (SELECT {TABLE_ALIAS}.*) AS input_row) "
            "FROM (SELECT fallback) AS outer_scope)",
            cell=exp.column(name),
            fallback=exp.alias_(value, name),
        )
    return value


def _fold_name(name: str, dialect: Dialect) -> str:
    """Return the stored spelling of `name` if it was created without quotes, where it can be."""
    if not _UNQUOTED_NAME.fullmatch(name):
        return name
    return "".join(dialect.fold_identifier(x) if x.isascii() else x for x in name)


def _quote_name(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=True)
