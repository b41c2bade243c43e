"""What differs between databases, beyond the syntax that sqlglot translates."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list


class Scoping(Enum):
    """How a query names intermediate values without adding them to its result."""

    SUBQUERY = auto()  # a scalar subquery for each output column
    JSON_EACH = auto()  # one scalar subquery, joined laterally through json_each
    LATERAL = auto()
    CROSS_APPLY = auto()
    JSON_TABLE = auto()  # MariaDB's only lateral join
    STAR_EXCEPT = auto()


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The templates are in the dialect's own syntax, with `cell` standing for the input column."""

    title: str
    sqlglot_name: str
    scoping: Scoping
    text_template: str = "CAST(cell AS TEXT)"
    # True for a boolean, number or time cell. None if the database cannot tell these from text.
    is_typed_template: str | None = None
    # True if the cell must be read directly, because its conversion to text may drop digits.
    is_float_template: str | None = None
    fold_identifier: Callable[[str], str] = str  # the stored spelling of an unquoted name
    is_tested: bool = True


PORTABLE = Dialect(
    title="SQLite, PostgreSQL or DuckDB",
    sqlglot_name="sqlite",
    scoping=Scoping.SUBQUERY,
    # Only SQLite truncates 1.5, so the other databases never reach the cast, which could fail.
    is_float_template="CASE WHEN CAST(1.5 AS INTEGER) = 1 "
    "THEN CAST(cell AS TEXT) = CAST(CAST(cell AS DOUBLE) AS TEXT) END",
    fold_identifier=str.lower,
)

DIALECTS = {
    "sqlite": Dialect(
        title="SQLite",
        sqlglot_name="sqlite",
        scoping=Scoping.JSON_EACH,
        is_typed_template="TYPEOF(cell) <> 'text'",
        is_float_template="TYPEOF(cell) = 'real' AND ABS(cell) < 9e999",
    ),
    "postgres": Dialect(
        title="PostgreSQL",
        sqlglot_name="postgres",
        scoping=Scoping.LATERAL,
        is_typed_template="CAST(PG_TYPEOF(cell) AS TEXT) "
        "NOT IN ('text', 'character varying', 'character')",
        fold_identifier=str.lower,
    ),
    "mysql": Dialect(
        title="MySQL or MariaDB",
        sqlglot_name="mysql",
        scoping=Scoping.JSON_TABLE,
        text_template="CAST(cell AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        is_typed_template="COERCIBILITY(cell) = 5 OR CHARSET(cell) = 'binary'",
    ),
    "sqlserver": Dialect(
        title="SQL Server",
        sqlglot_name="tsql",
        scoping=Scoping.CROSS_APPLY,
        # Style 126 writes dates in ISO 8601, and floats with 16 digits instead of 6.
        text_template="CONVERT(NVARCHAR(4000), cell, 126) COLLATE Latin1_General_100_BIN2",
        is_tested=False,
    ),
    "duckdb": Dialect(
        title="DuckDB",
        sqlglot_name="duckdb",
        scoping=Scoping.STAR_EXCEPT,
        is_typed_template="TYPEOF(cell) <> 'VARCHAR'",
    ),
    "spark": Dialect(
        title="Spark",
        sqlglot_name="spark",
        scoping=Scoping.STAR_EXCEPT,
        is_typed_template="TYPEOF(cell) <> 'string'",
    ),
    "bigquery": Dialect(
        title="BigQuery", sqlglot_name="bigquery", scoping=Scoping.STAR_EXCEPT, is_tested=False
    ),
    "snowflake": Dialect(
        title="Snowflake",
        sqlglot_name="snowflake",
        scoping=Scoping.STAR_EXCEPT,
        fold_identifier=str.upper,
        is_tested=False,
    ),
}
_SYNONYMS = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "tsql": "sqlserver",
    "mssql": "sqlserver",
}


def get_dialect(name: str | None) -> Dialect:
    if name is None:
        return PORTABLE
    key = name.lower().replace(" ", "")
    if dialect := DIALECTS.get(_SYNONYMS.get(key, key)):
        return dialect
    raise InputError(f"The SQL dialect must be {format_list(list(DIALECTS), 'or')}; got “{name}”.")
