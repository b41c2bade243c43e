"""Builds sqlglot expressions from templates, and renders them in a dialect."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from id3desk.export.formats.sql.dialects import PORTABLE, Dialect
from id3desk.table.parsing.numbers import MAX_EXACT_DIGITS, format_exact_number

type Expression = Any  # sqlglot's node classes have no common base with every builder method
type Argument = Expression | str | float | list[str]

# SQLite's own REAL and INTEGER have only 32 bits in PostgreSQL and DuckDB.
_PORTABLE_TYPES = {exp.DataType.Type.DOUBLE: "DOUBLE PRECISION", exp.DataType.Type.BIGINT: "BIGINT"}


def fill_template(template: str, syntax: str | None = None, /, **arguments: Argument) -> Expression:
    """Parse `template` and replace each column that is named in `arguments`.

    Strings and numbers become literals, so user data never passes through the parser.
    """

    def substitute(node: Expression) -> Expression:
        if not (isinstance(node, exp.Column) and node.name in arguments):
            return node
        argument = arguments[node.name]
        if isinstance(argument, list):
            return [create_literal(item) for item in argument]
        if isinstance(argument, str | int | float):
            return create_literal(argument)
        is_operation = isinstance(argument, exp.Binary | exp.Not | exp.Predicate)
        return exp.paren(argument) if is_operation else argument.copy()

    expression = _parse_template(template, syntax).copy()
    for column in list(expression.find_all(exp.Column)):
        if (replacement := substitute(column)) is not column:
            column.replace(replacement)
    return expression


@lru_cache(maxsize=256)
def _parse_template(template: str, syntax: str | None) -> Expression:
    return sqlglot.parse_one(template, read=syntax)


def create_literal(value: str | float | None) -> Expression:
    if value is None:
        return exp.Null()
    if isinstance(value, str):
        return exp.Literal.string(value)
    if isinstance(value, int):
        return exp.Literal.number(value)
    text = format_exact_number(value)
    # An exponent makes the literal a double; a long DECIMAL may convert to the adjacent double.
    needs_exponent = len(text) > MAX_EXACT_DIGITS and "e" not in text
    return exp.Literal(this=text + "e0" * needs_exponent, is_string=False)


def create_lookup(key: Expression, pairs: Iterable[tuple[Any, str | float | None]]) -> Expression:
    """Return a CASE that maps `key` through `pairs`, and any other key to NULL."""
    branches = [exp.If(this=create_literal(x), true=create_literal(y)) for x, y in pairs]
    return exp.Case(this=key.copy(), ifs=branches) if branches else exp.Null()


def replace_all(text: Expression, replacements: dict[str, str]) -> Expression:
    for old, new in replacements.items():
        text = fill_template("REPLACE(subject, old, new)", subject=text, old=old, new=new)
    return text


def render_expression(expression: Expression, dialect: Dialect) -> str:
    """Return the SQL text of `expression`, which is modified in place."""
    # Children come first, so a rewritten node takes over children that are already rewritten.
    for node in reversed(list(expression.walk())):
        if (replacement := _adapt_node(node, dialect)) is not None:
            node.replace(replacement)
    return expression.sql(dialect.sqlglot_name, pretty=True, max_text_width=240, copy=False)


def _adapt_node(node: Expression, dialect: Dialect) -> Expression | None:
    """Return a replacement for a node that sqlglot does not translate to the same meaning."""
    name = dialect.sqlglot_name
    if name == "sqlite" and isinstance(node, exp.Substring):  # SUBSTRING needs SQLite 3.34
        arguments = [node.this, node.args["start"], node.args["length"]]
        return exp.Anonymous(this="SUBSTR", expressions=arguments)
    if dialect is PORTABLE and isinstance(node, exp.DataType) and node.this in _PORTABLE_TYPES:
        return exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=_PORTABLE_TYPES[node.this])
    if name == "tsql" and isinstance(node, exp.Literal) and node.is_string:
        return exp.National(this=node.this)
    if name == "mysql" and isinstance(node, exp.Trim):  # its TRIM removes a string, not a set
        character_class = "[" + re.sub(r"[\\\]\[^&-]", r"\\\g<0>", node.expression.this) + "]+"
        patterns = {"LEADING": f"^{character_class}", "TRAILING": rf"{character_class}\z"}
        pattern = patterns.get(node.args.get("position", ""), "|".join(patterns.values()))
        arguments = [node.this, create_literal(pattern), create_literal("")]
        return exp.Anonymous(this="REGEXP_REPLACE", expressions=arguments)
    return None
