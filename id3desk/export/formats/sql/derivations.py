"""Translates the program of a derived feature to SQL, in which every value is a double."""

from collections.abc import Sequence

from sqlglot import exp

from id3desk.export.formats.sql.expressions import (
    Expression,
    create_literal,
    create_lookup,
    fill_template,
)
from id3desk.export.formats.sql.variables import Variables
from id3desk.export.shared.derivations import InputPlan, translate_program
from id3desk.table.formulas.program import Operation, Program, Step
from id3desk.tree.feature import UNSEEN_CODE, Feature

# Each variable can add a stage, and MySQL joins at most 61 tables. SQL Server nests 10 CASEs.
_MAX_INLINE_SIZE = 30
_TEMPLATES = {
    "add": "a + b",
    "subtract": "a - b",
    "multiply": "a * b",
    "divide": "a / b",
    "power": "POWER(a, b)",
    # Spark returns an integer, and MySQL a type whose quotients have 4 decimals.
    "floor": "CAST(FLOOR(a) AS DOUBLE)",
    "abs": "ABS(a)",
    "ln": "LN(a)",
    "exp": "EXP(a)",
    "if_less": "CASE WHEN a < b THEN c WHEN a >= b THEN d END",
    "if_equal": "CASE WHEN a = b THEN c WHEN a <> b THEN d END",
    "if_missing": "CASE WHEN a IS NULL THEN b ELSE c END",
}


def define_derived_features(
    plan: InputPlan, inputs: Sequence[Expression], variables: Variables
) -> list[Expression]:
    """Return a reference to each of `plan.derived`. `inputs` refer to `plan.inputs`."""
    loaded_indices = {
        int(x.argument or 0) for steps in plan.programs for x in steps if x.operation == "load"
    }
    loads = {i: _encode_input(plan.inputs[i], inputs[i], variables) for i in sorted(loaded_indices)}
    return [
        _define_feature(feature, program, loads, variables)
        for feature, program in zip(plan.derived, plan.programs, strict=True)
    ]


def _encode_input(feature: Feature, value: Expression, variables: Variables) -> Expression:
    if feature.column_type == "number":
        return value
    if feature.column_type == "category":
        value = fill_template(
            "CASE WHEN category IS NOT NULL THEN COALESCE(hit, unseen) END",
            category=value,
            hit=create_lookup(value, ((x, index) for index, x in enumerate(feature.categories))),
            unseen=UNSEEN_CODE,
        )
    return variables.define("input", exp.cast(value, "double"), is_numeric=True)


def _define_feature(
    feature: Feature, program: Program, loads: dict[int, Expression], variables: Variables
) -> Expression:
    def translate_step(step: Step, operands: list[Expression]) -> Expression:
        if step.operation == "load":
            return loads[int(step.argument or 0)]
        if step.operation == "constant":
            return exp.cast(create_literal(step.argument), "double")
        if len(operands) in (2, 4) and program[step.operands[1]].operation == "constant":
            operands[1] = operands[1].this  # the first operand determines the type
        expression = fill_template(
            _TEMPLATES[step.operation], **dict(zip("abcd", operands, strict=False))
        )
        if step.operation == "divide":
            expression.set("typed", True)  # or else sqlglot adds a cast to SQLite's REAL
        return expression

    def define_variable(expression: Expression) -> Expression:
        return variables.define("step", expression, is_numeric=True)

    repeated_operands: dict[Operation, tuple[int, int]] = {"if_less": (0, 1), "if_equal": (0, 1)}
    value = translate_program(
        program, translate_step, define_variable, repeated_operands, _MAX_INLINE_SIZE
    )
    if feature.column_type != "category":
        return variables.define("computed", value.copy(), is_numeric=True)
    labels = [*enumerate(feature.categories), (UNSEEN_CODE, "")]  # no category is empty
    return variables.define("computed", create_lookup(value, labels))
