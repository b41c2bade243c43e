"""The typed values that operators and functions receive, and their conversions."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from math import nan
from typing import Literal, NamedTuple

from id3desk.table.formulas.arithmetic import round_significant
from id3desk.table.formulas.program import Value
from id3desk.table.formulas.syntax import FormulaError, Node, format_reference

# A boolean is 1 or 0, a date is Unix seconds, and a text is an index into a list of labels.
type ValueType = Literal["number", "boolean", "date", "text", "blank"]

_TYPE_DESCRIPTIONS = {
    "number": "a number",
    "boolean": "a condition",
    "date": "a date",
    "text": "text",
    "blank": "blank",
}


class Operand(NamedTuple):
    value_type: ValueType
    value: Value
    node: Node
    is_exact: bool = True  # False if `value` may have a floating-point rounding error

    def get_number(self) -> Value:
        self.require_type("number", "boolean")
        return self.value

    def get_date(self) -> Value:
        if self.node.node_type == "text" and self.node.value:
            return self.value.builder.create_constant(_parse_date_literal(self.node))
        self.require_type("date")
        return self.value

    def get_condition(self) -> Value:
        self.require_type("boolean", "number")
        return self.value if self.value_type == "boolean" else self.get_rounded().if_equal(0, 0, 1)

    def get_rounded(self) -> Value:
        return self.value if self.is_exact else round_significant(self.value)

    def get_integer_constant(self, allowed: Sequence[int], description: str) -> int:
        constant = self.get_number().constant
        if constant is None or constant not in allowed:
            raise self.node.create_error(f"This must be {description}.")
        return int(constant)

    def require_type(self, *value_types: ValueType) -> None:
        if self.value_type not in (*value_types, "blank"):
            raise self.create_type_error(value_types[0])

    def create_type_error(self, expected_type: ValueType) -> FormulaError:
        is_column = self.node.node_type == "reference"
        subject = format_reference(self.node.value) if is_column else "This"
        actual, expected = _TYPE_DESCRIPTIONS[self.value_type], _TYPE_DESCRIPTIONS[expected_type]
        reason = f"{subject} is {actual}, but {expected} is needed here."
        if expected_type == "boolean":
            reason += " Compare it with a value, using = or <>."
        elif is_column:
            reason += " If its type is wrong, change the type of the column."
        return self.node.create_error(reason)


def unify_types(operands: Sequence[Operand]) -> tuple[ValueType, list[Operand]]:
    """Return the common type, and `operands` converted to it. Raise FormulaError if none exists."""
    value_types = [operand.value_type for operand in operands if operand.value_type != "blank"]
    if "date" in value_types:
        return "date", [x._replace(value_type="date", value=x.get_date()) for x in operands]
    common_type = value_types[0] if value_types else "blank"
    if common_type == "boolean" and "number" in value_types:
        common_type = "number"
    for operand in operands:
        operand.require_type(common_type, "boolean" if common_type == "number" else common_type)
    return common_type, list(operands)


def combine_operands(
    node: Node, operands: Sequence[Operand], combine: Callable[[list[Value]], Value]
) -> Operand:
    """Return a result that `combine` selects from the values of `operands`."""
    value_type, operands = unify_types(operands)
    value = combine([operand.value for operand in operands])
    return Operand(value_type, value, node, all(operand.is_exact for operand in operands))


def create_missing_operand(like: Operand) -> Operand:
    return Operand("blank", like.value.builder.create_constant(nan), like.node._replace(value=""))


def _parse_date_literal(node: Node) -> float:
    """Only ISO 8601 is accepted, because 3/4/2024 is ambiguous."""
    try:
        return datetime.fromisoformat(node.value).replace(tzinfo=UTC, microsecond=0).timestamp()
    except ValueError:
        raise node.create_error('A date is needed here, written as "2024-12-31".') from None
