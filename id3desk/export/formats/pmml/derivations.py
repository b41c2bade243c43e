"""Translates the program of a derived feature to a PMML expression."""

from collections.abc import Callable
from copy import deepcopy
from xml.etree.ElementTree import Element

from id3desk.export.formats.pmml.elements import create_apply, create_reference
from id3desk.export.shared.derivations import translate_program
from id3desk.table.formulas.program import Operation, Program, Step

_MAX_INLINE_SIZE = 8
_FUNCTION_NAMES = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "pow"}
_REPEATED_OPERANDS: dict[Operation, tuple[int, ...]] = {
    "if_less": (0, 1),
    "if_equal": (0, 1),
    "power": (0, 1),
    "abs": (0,),
    "ln": (0,),
    "exp": (0,),
    "floor": (0, 0),
}


def translate_to_pmml(
    program: Program, get_input_field: Callable[[int], str], add_field: Callable[[Element], str]
) -> Element:
    """`add_field` adds a derived field for an intermediate value, and returns its name."""

    def translate_step(step: Step, operands: list[Element]) -> Element:
        if step.operation == "load":
            return create_reference(get_input_field(int(step.argument or 0)))
        if step.operation != "constant":
            return deepcopy(_build_operation(step.operation, operands))
        if step.argument is None:  # evaluators disagree on a missing Constant
            return create_apply("if", create_apply("lessThan", 1.0, 0.0), 0.0)
        return create_apply("", step.argument)[0]

    def define_variable(expression: Element) -> Element:
        return create_reference(add_field(expression))

    return translate_program(
        program, translate_step, define_variable, _REPEATED_OPERANDS, _MAX_INLINE_SIZE
    )


def convert_predicate(predicate: Element) -> Element:
    """Return the equivalent Apply of a predicate on texts that are not missing."""
    if predicate.tag == "CompoundPredicate":
        return create_apply(predicate.attrib["booleanOperator"], *map(convert_predicate, predicate))
    field, operator, value = (predicate.attrib[name] for name in ("field", "operator", "value"))
    return create_apply(operator, create_reference(field), value)


def _build_operation(operation: Operation, operands: list[Element]) -> Element:
    if operation == "if_missing":
        return create_apply("if", create_apply("isMissing", operands[0]), *operands[1:])
    if operation in ("if_less", "if_equal"):
        test = create_apply("lessThan" if operation == "if_less" else "equal", *operands[:2])
        expression = create_apply("if", test, *operands[2:])
    elif operation == "floor":  # PMML's floor returns a 32-bit integer
        expression = create_apply("-", operands[0], create_apply("modulo", operands[0], 1.0))
    else:
        expression = create_apply(_FUNCTION_NAMES.get(operation, operation), *operands)
    if operation not in _REPEATED_OPERANDS:
        return expression
    # Evaluators agree on a missing operand only for the arithmetic operators.
    tests = [create_apply("isNotMissing", x) for x in operands[:2] if x.tag != "Constant"]
    is_known = tests[0] if len(tests) == 1 else create_apply("and", *tests)
    return create_apply("if", is_known, expression)
