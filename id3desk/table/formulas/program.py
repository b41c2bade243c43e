"""A compiled formula: a sequence of steps on doubles, in which NaN is a missing value.

The app and every export run the same steps. Domain checks, rounding and calendar arithmetic are
expressed in `Operation`s, so a target language implements only those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite, nan
from typing import Literal, NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray

# Any missing operand gives a missing result, except for the unselected branch of a conditional
# and the first operand of if_missing. Operands are within the operation's domain.
type Operation = Literal[
    "constant", "load", "add", "subtract", "multiply", "divide", "power", "floor", "abs", "ln",
    "exp", "if_less", "if_equal", "if_missing",
]  # fmt: skip

_ROWS_PER_BATCH = 16_384  # keeps the intermediate arrays in the CPU cache
_FUNCTIONS: dict[str, Callable[..., FloatArray]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": lambda x, y: np.where(np.isnan(x + y), nan, np.power(x, y)),
    "floor": np.floor,
    "abs": np.abs,
    "ln": np.log,
    "exp": np.exp,
    "if_less": lambda a, b, x, y: np.where(a < b, x, np.where(a >= b, y, nan)),
    "if_equal": lambda a, b, x, y: np.where(a == b, x, np.where(np.isnan(a - b), nan, y)),
    "if_missing": lambda a, x, y: np.where(np.isnan(a), x, y),
}


class Step(NamedTuple):
    operation: Operation
    operands: tuple[int, ...] = ()  # indices of earlier steps
    argument: float | None = None  # a constant (None if missing), or the input index of a load


type Program = tuple[Step, ...]  # the last step is the result


def run_program(program: Program, inputs: Sequence[FloatArray], row_count: int) -> FloatArray:
    """Return the result for each row; NaN if it is missing or has overflowed."""
    results = np.empty(row_count)
    with np.errstate(all="ignore"):
        for start in range(0, row_count, _ROWS_PER_BATCH):
            batch = slice(start, start + _ROWS_PER_BATCH)
            values: list[FloatArray | float] = []
            for operation, operands, argument in program:
                if operation == "constant":
                    values.append(nan if argument is None else argument)
                elif operation == "load":
                    values.append(inputs[int(argument or 0)][batch])
                else:
                    values.append(_FUNCTIONS[operation](*(values[index] for index in operands)))
            results[batch] = values[-1]
    results[np.isinf(results)] = nan
    return results + 0.0  # turns -0.0 into 0.0


class ProgramBuilder:
    """Collects steps, sharing equal ones and folding constants."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._step_indices: dict[Step, int] = {}

    def create_constant(self, number: float) -> Value:
        return self._add_step(Step("constant", (), number + 0.0 if isfinite(number) else None))

    def load_input(self, input_index: int) -> Value:
        return self._add_step(Step("load", (), input_index))

    def apply(self, operation: Operation, *arguments: Value | float) -> Value:
        values = [x if isinstance(x, Value) else self.create_constant(x) for x in arguments]
        branches = values[-2:] if operation.startswith("if_") else []
        constants = [value.constant for value in values[: len(values) - len(branches)]]
        if None not in constants:
            with np.errstate(all="ignore"):
                result = float(_FUNCTIONS[operation](*constants, *range(len(branches))))
            is_branch = branches and isfinite(result)
            return branches[int(result)] if is_branch else self.create_constant(result)
        if any(constant != constant for constant in constants):
            return self.create_constant(nan)
        if operation in ("multiply", "divide") and constants[1] == 1:
            return values[0]
        if operation == "if_equal" and constants[1] == 0:
            # A test of a comparison's result becomes that comparison.
            test = self.steps[values[0].index]
            operands = [Value(self, index) for index in test.operands]
            outcomes = [operand.constant for operand in operands[-2:]]
            if test.operation.startswith("if_") and outcomes in ([0, 1], [1, 0]):
                ordered = branches if outcomes == [0, 1] else branches[::-1]
                return self.apply(test.operation, *operands[:-2], *ordered)
        return self._add_step(Step(operation, tuple(value.index for value in values)))

    def inline_program(self, program: Program, inputs: Callable[[int], Value]) -> Value:
        """Add the steps of `program`, with `inputs(i)` in place of its input `i`."""
        values: list[Value] = []
        for step in program:
            if step.operation == "load":
                values.append(inputs(int(step.argument or 0)))
            elif step.operation == "constant":
                values.append(self._add_step(step))
            else:
                values.append(self.apply(step.operation, *(values[x] for x in step.operands)))
        return values[-1]

    def build_program(self, result: Value) -> Program:
        """Return the steps on which `result` depends."""
        live_indices = {result.index}
        for index in reversed(range(result.index + 1)):
            if index in live_indices:
                live_indices.update(self.steps[index].operands)
        new_indices = {old: new for new, old in enumerate(sorted(live_indices))}
        return tuple(
            step._replace(operands=tuple(new_indices[x] for x in step.operands))
            for step in (self.steps[index] for index in new_indices)
        )

    def _add_step(self, step: Step) -> Value:
        index = self._step_indices.setdefault(step, len(self.steps))
        if index == len(self.steps):
            self.steps.append(step)
        return Value(self, index)


@dataclass(frozen=True)
class Value:
    """The result of a step. Its operators and methods add further steps."""

    builder: ProgramBuilder
    index: int

    @property
    def constant(self) -> float | None:
        """The value, which may be NaN, if it is the same in every row."""
        operation, _, argument = self.builder.steps[self.index]
        if operation != "constant":
            return None
        return nan if argument is None else argument

    def apply(self, operation: Operation, *arguments: Value | float) -> Value:
        return self.builder.apply(operation, self, *arguments)

    def __add__(self, other: Value | float) -> Value:
        return self.apply("add", other)

    def __sub__(self, other: Value | float) -> Value:
        return self.apply("subtract", other)

    def __mul__(self, other: Value | float) -> Value:
        return self.apply("multiply", other)

    def __truediv__(self, other: Value | float) -> Value:
        divisor = other.if_equal(0, nan, other) if isinstance(other, Value) else other
        return self.apply("divide", divisor)

    def __floordiv__(self, other: Value | float) -> Value:
        return (self / other).apply("floor")

    def __mod__(self, other: float) -> Value:
        return self - self // other * other

    def __abs__(self) -> Value:
        return self.apply("abs")

    def if_less(self, other: Value | float, then: Value | float, otherwise: Value | float) -> Value:
        return self.apply("if_less", other, then, otherwise)

    def if_equal(
        self, other: Value | float, then: Value | float, otherwise: Value | float
    ) -> Value:
        return self.apply("if_equal", other, then, otherwise)

    def if_missing(self, then: Value | float, otherwise: Value | float) -> Value:
        return self.apply("if_missing", then, otherwise)
