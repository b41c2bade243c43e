"""Translates the programs of derived features to cell formulas, in which #N/A is missing."""

from collections.abc import Callable

from id3desk.export.shared.derivations import InputPlan, translate_program
from id3desk.table.formulas.program import Step

_MAX_INLINE_SIZE = 20  # keeps a formula far below Excel's 64 levels and 8,192 characters
_TEMPLATES = {
    "add": "({}+{})",
    "subtract": "({}-{})",
    "multiply": "({}*{})",
    "divide": "({}/{})",
    "power": "POWER({},{})",
    "floor": "INT({})",
    "abs": "ABS({})",
    "ln": "LN({})",
    "exp": "EXP({})",
    "if_less": "IF({}<{},{},{})",
    "if_equal": "IF({}={},{},{})",
    "if_missing": "IF(ISERROR({}),{},{})",
}


def build_derived_formulas(
    plan: InputPlan, get_input_cell: Callable[[int], str], get_step_cell: Callable[[int], str]
) -> tuple[list[str], list[str]]:
    """Return the encoded value of each of `plan.derived`, and the formulas of the step cells.

    Inputs and results are encoded as by `build_encode_formula`.
    """
    step_formulas: list[str] = []

    def translate_step(step: Step, operands: list[str]) -> str:
        if step.operation == "constant":
            return "NA()" if step.argument is None else f"({step.argument!r})"
        if step.operation != "load":
            return _TEMPLATES[step.operation].format(*operands)
        index = int(step.argument or 0)
        cell, offset = get_input_cell(index), "-1" * (plan.inputs[index].column_type == "category")
        return f'IF({cell}="",NA(),{cell}{offset})'

    def define_variable(formula: str) -> str:
        step_formulas.append(formula)
        return get_step_cell(len(step_formulas) - 1)

    results = []
    for feature, program in zip(plan.derived, plan.programs, strict=True):
        value = translate_program(program, translate_step, define_variable, {}, _MAX_INLINE_SIZE)
        results.append(f'IFERROR({value}{"+1" * (feature.column_type == "category")},"")')
    return results, step_formulas
