"""Parses a table name as it is written in SQL: `cases`, `sales.leads`, `"New Cases"`."""

import re
from typing import NamedTuple

from id3desk.common.errors import InputError

DEFAULT_TABLE = "cases"

_PART = r'\s*(?:"((?:[^"]|"")+)"|`([^`]+)`|\[([^\]]+)\]|([^\s."`\[][^."`\[]*?))\s*'
_QUALIFIED_NAME = re.compile(rf"{_PART}(?:\.{_PART}){{0,2}}")


class NamePart(NamedTuple):
    text: str
    is_quoted: bool


def parse_table_name(name: str) -> list[NamePart]:
    """Return the catalog, schema and table parts of `name`, as far as it has them."""
    if not (name.isprintable() and _QUALIFIED_NAME.fullmatch(name)):
        raise InputError(
            "The table name must be table, schema.table or database.schema.table, where each "
            f"part may be in double quotes; got “{name}”."
        )
    return [
        NamePart(double_quoted.replace('""', '"') or backquoted or bracketed or bare, not bare)
        for double_quoted, backquoted, bracketed, bare in re.findall(rf"{_PART}(?:\.|$)", name)
    ]
