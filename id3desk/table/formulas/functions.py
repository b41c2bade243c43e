"""The functions that a formula can call. docs/formulas.md describes them."""

from collections.abc import Callable, Sequence
from functools import partial
from math import log, nan
from typing import Literal, NamedTuple

from id3desk.table.formulas.arithmetic import (
    compute_exponential,
    compute_logarithm,
    compute_power,
    join_date,
    round_decimals,
    round_significant,
    split_date,
)
from id3desk.table.formulas.operands import (
    Operand,
    combine_operands,
    create_missing_operand,
    unify_types,
)
from id3desk.table.formulas.program import Value
from id3desk.table.formulas.syntax import Node
from id3desk.table.parsing.dates import SECONDS_PER_DAY

_MAX_ARGUMENT_COUNT = 255


class Function(NamedTuple):
    parameters: str  # for display; "?" marks an optional parameter and "…" repetition
    summary: str
    compile_call: Callable[..., Operand]  # receives the call's node, then one Operand per argument

    @property
    def argument_counts(self) -> range:
        names = self.parameters.split(", ")
        required_count = sum(not name.endswith(("?", "…")) for name in names)
        return range(required_count, 1 + (_MAX_ARGUMENT_COUNT if "…" in names else len(names)))


def _reduce_pairwise(function: Callable[[Value, Value], Value], values: Sequence[Value]) -> Value:
    """A balanced reduction, since databases limit the depth of a query."""
    if len(values) == 1:
        return values[0]
    halves = values[: len(values) // 2], values[len(values) // 2 :]
    return function(*(_reduce_pairwise(function, half) for half in halves))


def _compile_if(
    node: Node, test: Operand, then: Operand, otherwise: Operand | None = None
) -> Operand:
    condition = test.get_condition()
    branches = [then, otherwise or create_missing_operand(then)]
    return combine_operands(node, branches, lambda values: condition.if_equal(0, *values[::-1]))


def _compile_ifs(node: Node, *arguments: Operand) -> Operand:
    if len(arguments) % 2:
        raise arguments[-1].node.create_error("IFS needs a condition before each value.")
    result = None
    for index in reversed(range(0, len(arguments), 2)):
        result = _compile_if(node, arguments[index], arguments[index + 1], result)
    return result or arguments[0]


def _compile_logical(decisive: int, node: Node, *arguments: Operand) -> Operand:
    """One `decisive` operand determines the result even if others are missing."""
    conditions = [argument.get_condition() for argument in arguments]
    if not decisive:
        conditions = [condition.if_equal(0, 1, 0) for condition in conditions]
    known_count = _reduce_pairwise(Value.__add__, [x.if_missing(0, x) for x in conditions])
    undecided = _reduce_pairwise(Value.__add__, conditions).if_missing(nan, 1 - decisive)
    return Operand("boolean", known_count.if_equal(0, undecided, decisive), node)


def _compile_not(node: Node, test: Operand) -> Operand:
    return Operand("boolean", test.get_condition().if_equal(0, 1, 0), node)


def _compile_isblank(node: Node, operand: Operand) -> Operand:
    return Operand("boolean", operand.value.if_missing(1, 0), node)


def _compile_iferror(node: Node, *arguments: Operand) -> Operand:
    return combine_operands(node, arguments, lambda pair: pair[0].if_missing(pair[1], pair[0]))


def _compile_numeric(function: Callable[..., Value], node: Node, *arguments: Operand) -> Operand:
    return Operand("number", function(*(x.get_number() for x in arguments)), node, is_exact=False)


def _compile_round(
    mode: Literal["nearest", "up", "down"], node: Node, x: Operand, digits: Operand | None = None
) -> Operand:
    description = "a fixed whole number from -15 to 15"
    decimals = digits.get_integer_constant(range(-15, 16), description) if digits else 0
    return Operand("number", round_decimals(x.get_number(), decimals, mode), node)


def _compile_int(node: Node, x: Operand) -> Operand:
    if x.value_type == "date":
        return Operand("date", x.value // SECONDS_PER_DAY * SECONDS_PER_DAY, node)
    x.require_type("number", "boolean")
    return Operand("number", x.get_rounded() // 1, node)


def _compute_modulo(x: Value, divisor: Value) -> Value:
    quotient = round_significant(x / divisor)
    remainder = x - divisor * (quotient // 1)
    return abs(remainder).if_less(abs(x) * 1e-14, 0, remainder)


def _compute_log(x: Value, base: Value | None = None) -> Value:
    return compute_logarithm(x) / (compute_logarithm(base) if base else log(10))


def _compile_extreme(is_maximum: bool, node: Node, *arguments: Operand) -> Operand:
    def select(x: Value, y: Value) -> Value:
        extreme = x.if_less(y, y, x) if is_maximum else x.if_less(y, x, y)
        return x.if_missing(y, y.if_missing(x, extreme))

    if unify_types(arguments)[0] == "text":
        raise arguments[0].create_type_error("number")
    return combine_operands(node, arguments, partial(_reduce_pairwise, select))


def _compute_total(is_mean: bool, *values: Value) -> Value:
    total = _reduce_pairwise(Value.__add__, [x.if_missing(0, x) for x in values])
    count = _reduce_pairwise(Value.__add__, [x.if_missing(0, 1) for x in values])
    return total / count if is_mean else count.if_equal(0, nan, total)


def _compile_date_part(function: Callable[..., Value], node: Node, *dates: Operand) -> Operand:
    return Operand("number", function(*(date.get_date() for date in dates)), node)


def _compile_weekday(node: Node, date: Operand, numbering: Operand | None = None) -> Operand:
    style = numbering.get_integer_constant((1, 2, 3), "1, 2 or 3") if numbering else 1
    days = date.get_date() // SECONDS_PER_DAY  # day 0 was a Thursday
    return Operand("number", (days + (4 if style == 1 else 3)) % 7 + int(style != 3), node)


def _compile_date(node: Node, *parts: Operand) -> Operand:
    return Operand("date", join_date(*(_compile_int(node, x).get_number() for x in parts)), node)


def _count_days(end: Value, start: Value) -> Value:
    return end // SECONDS_PER_DAY - start // SECONDS_PER_DAY


def _compile_datedif(node: Node, start: Operand, end: Operand, unit: Operand) -> Operand:
    unit_code = unit.node.value.upper()
    if unit.node.node_type != "text" or unit_code not in ("Y", "M", "D"):
        raise unit.node.create_error('The unit must be "Y", "M" or "D".')
    count = days = _count_days(end.get_date(), start.get_date())
    if unit_code != "D":
        first, last = split_date(start.get_date()), split_date(end.get_date())
        months = (last.year - first.year) * 12 + last.month - first.month
        count = (months - last.day.if_less(first.day, 1, 0)) // (12 if unit_code == "Y" else 1)
    return Operand("number", days.if_less(0, nan, count), node)


def _create_numeric(parameters: str, summary: str, function: Callable[..., Value]) -> Function:
    return Function(parameters, summary, partial(_compile_numeric, function))


def _create_date_part(summary: str, function: Callable[[Value], Value]) -> Function:
    return Function("date", summary, partial(_compile_date_part, function))


FUNCTIONS = {
    "IF": Function("condition, value, otherwise?", "One of two values", _compile_if),
    "IFS": Function("condition, value, …", "The value of the first true condition", _compile_ifs),
    "AND": Function("condition, …", "Whether all are true", partial(_compile_logical, 0)),
    "OR": Function("condition, …", "Whether any is true", partial(_compile_logical, 1)),
    "NOT": Function("condition", "The opposite", _compile_not),
    "ISBLANK": Function("value", "Whether the value is missing", _compile_isblank),
    "IFERROR": Function("value, fallback", "The fallback if the value is blank", _compile_iferror),
    "ROUND": Function("number, decimals?", "Rounds", partial(_compile_round, "nearest")),
    "ROUNDUP": Function("number, decimals?", "Rounds away from 0", partial(_compile_round, "up")),
    "ROUNDDOWN": Function("number, decimals?", "Rounds toward 0", partial(_compile_round, "down")),
    "INT": Function("number", "Rounds down to a whole number", _compile_int),
    "ABS": _create_numeric("number", "The absolute value", abs),
    "MOD": _create_numeric("number, divisor", "The remainder", _compute_modulo),
    "SQRT": _create_numeric(
        "number", "The square root", lambda x: x.if_less(0, nan, x).apply("power", 0.5)
    ),
    "POWER": _create_numeric("number, exponent", "The same as number ^ exponent", compute_power),
    "EXP": _create_numeric("number", "e to the power of the number", compute_exponential),
    "LN": _create_numeric("number", "The natural logarithm", compute_logarithm),
    "LOG": _create_numeric("number, base?", "The logarithm, to base 10 by default", _compute_log),
    "LOG10": _create_numeric("number", "The logarithm to base 10", _compute_log),
    "MIN": Function("value, …", "The lowest, skipping blanks", partial(_compile_extreme, False)),
    "MAX": Function("value, …", "The highest, skipping blanks", partial(_compile_extreme, True)),
    "SUM": _create_numeric("number, …", "The sum, skipping blanks", partial(_compute_total, False)),
    "AVERAGE": _create_numeric(
        "number, …", "The mean, skipping blanks", partial(_compute_total, True)
    ),
    "YEAR": _create_date_part("The year", lambda x: split_date(x).year),
    "MONTH": _create_date_part("The month, 1 to 12", lambda x: split_date(x).month),
    "DAY": _create_date_part("The day of the month", lambda x: split_date(x).day),
    "HOUR": _create_date_part("The hour, 0 to 23", lambda x: x // 3600 % 24),
    "WEEKDAY": Function("date, type?", "1 for Sunday; with type 2, 1 for Monday", _compile_weekday),
    "DATE": Function("year, month, day", "The date", _compile_date),
    "DAYS": Function(
        "end, start", "The days between two dates", partial(_compile_date_part, _count_days)
    ),
    "DATEDIF": Function(
        "start, end, unit", 'Completed years ("Y"), months ("M") or days ("D")', _compile_datedif
    ),
}
