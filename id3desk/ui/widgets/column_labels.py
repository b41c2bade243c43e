"""Column roles, and the display text for column types and roles."""

from enum import Enum, auto

from id3desk.table.core.column import Column
from id3desk.table.parsing.parse_options import ColumnType


class ColumnRole(Enum):
    INPUT = auto()
    TARGET = auto()
    WEIGHT = auto()
    EXCLUDED = auto()


COLUMN_TYPE_TITLES: dict[ColumnType, str] = {
    "category": "Category",
    "number": "Number",
    "date": "Date",
    "identifier": "Identifier",
}
ORDINAL_TYPE_TITLE = "Ordered category"
ROLE_TITLES = {
    ColumnRole.INPUT: "Input",
    ColumnRole.TARGET: "Target",
    ColumnRole.WEIGHT: "Weight",
    ColumnRole.EXCLUDED: "Left out",
}
ROLE_DESCRIPTIONS = {
    ColumnRole.INPUT: "the tree may ask about it",
    ColumnRole.TARGET: "the answer to predict",
    ColumnRole.WEIGHT: "how much each row counts",
    ColumnRole.EXCLUDED: "the tree ignores it",
}


def get_column_role(column: Column, target_name: str | None) -> ColumnRole:
    if column.name == target_name:
        return ColumnRole.TARGET
    if column.is_weight:
        return ColumnRole.WEIGHT
    return ColumnRole.INPUT if column.is_included else ColumnRole.EXCLUDED


def format_role(role: ColumnRole) -> str:
    """Return the title of `role` followed by its description."""
    return f"{ROLE_TITLES[role]}: {ROLE_DESCRIPTIONS[role]}"


def format_column_type(column: Column) -> str:
    return ORDINAL_TYPE_TITLE if column.is_ordinal else COLUMN_TYPE_TITLES[column.column_type]


def format_type_and_role(column: Column, role: ColumnRole) -> str:
    """Return the subtitle of a column header, which has room for one word each."""
    type_title = "Ordered" if column.is_ordinal else format_column_type(column)
    return f"{type_title} · {ROLE_TITLES[role]}"
