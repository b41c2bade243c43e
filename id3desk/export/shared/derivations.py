"""Expresses each derived feature as a `Program` on the raw input columns, for every export."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from id3desk.prediction.inputs import get_input_features, get_source_features
from id3desk.table.core.column import Column
from id3desk.table.core.derivation import Binning, Formula, Source, iterate_sources
from id3desk.table.formulas.arithmetic import join_date, select_by_edges, split_date
from id3desk.table.formulas.program import Operation, Program, ProgramBuilder, Step, Value
from id3desk.table.parsing.dates import SECONDS_PER_DAY
from id3desk.tree.feature import UNSEEN_CODE, Feature
from id3desk.tree.model import TreeModel


class InputPlan(NamedTuple):
    """A program reads `inputs` and gives its feature, all encoded as by `Feature.encode_column`."""

    inputs: list[Feature]  # the columns that an export reads
    derived: list[Feature]  # the used features that it computes
    programs: list[Program]  # one for each of `derived`

    @property
    def features(self) -> list[Feature]:
        return [*self.inputs, *self.derived]


def plan_inputs(
    model: TreeModel, accepts_bin_labels: bool = False, uses_date_digits: bool = False
) -> InputPlan:
    """With `accepts_bin_labels`, the export itself handles a binning of a raw column.

    With `uses_date_digits`, a date input or result is the number YYYYMMDDhhmmss.
    """
    inputs = get_input_features(model.used_features, accepts_bin_labels)
    input_names = {feature.name for feature in inputs}
    derived = [feature for feature in model.used_features if feature.name not in input_names]
    programs = [_FeatureCompiler(inputs, uses_date_digits).build_program(x) for x in derived]
    return InputPlan(inputs, derived, programs)


def describe_derivations(plan: InputPlan) -> list[str]:
    """Return a sentence for each derived feature and derived source."""
    derivations = {
        item.name: item.derivation
        for feature in plan.derived
        for item in (feature, *iterate_sources(feature.derivation))
        if isinstance(item, Feature | Source) and item.derivation
    }
    return [
        f"{name} is computed as {' '.join(derivation.text.split())}."
        if isinstance(derivation, Formula)
        else f"{name} is computed from {derivation.source_name}."
        for name, derivation in derivations.items()
    ]


def translate_program[Code](
    program: Program,
    translate_step: Callable[[Step, list[Code]], Code],
    define_variable: Callable[[Code], Code],
    repeated_operands: Mapping[Operation, Sequence[int]],
    max_inline_size: int,
) -> Code:
    """Return the result as an expression, in which large or shared parts are variables.

    `repeated_operands` are the positions that `translate_step` writes twice. A step becomes a
    variable if all its copies would have more than `max_inline_size` nodes.
    """

    def list_operand_uses(step: Step) -> list[int]:
        repeated = repeated_operands.get(step.operation, ())
        return [*step.operands, *(step.operands[position] for position in repeated)]

    use_counts = Counter(index for step in program for index in list_operand_uses(step))
    codes: list[Code] = []
    sizes: list[int] = []
    for index, step in enumerate(program):
        code = translate_step(step, [codes[operand] for operand in step.operands])
        size = 1 + sum(sizes[operand] for operand in list_operand_uses(step))
        if step.operands and size * use_counts[index] > max_inline_size:
            code, size = define_variable(code), 1
        codes.append(code)
        sizes.append(size)
    return codes[-1]


class _FeatureCompiler:
    def __init__(self, inputs: list[Feature], uses_date_digits: bool) -> None:
        self._inputs, self._uses_date_digits = inputs, uses_date_digits
        self._input_indices = {feature.name: index for index, feature in enumerate(inputs)}
        self._builder = ProgramBuilder()

    def build_program(self, feature: Feature) -> Program:
        value = self._compile_feature(feature)
        if feature.column_type == "date" and self._uses_date_digits:
            value = _convert_seconds_to_digits(value)
        return self._builder.build_program(value)

    def _compile_feature(self, feature: Feature) -> Value:
        derivation = feature.derivation
        if derivation is None:
            return self._load_input(feature)
        sources = list(map(self._compile_feature, get_source_features(feature)))
        if isinstance(derivation, Binning):
            return select_by_edges(
                sources[0], derivation.edges, _encode(feature, derivation.labels)
            )
        compiled = derivation.compiled
        value = self._builder.inline_program(compiled.program, sources.__getitem__)
        if compiled.result_type in ("text", "boolean"):
            return _map_indices(value, _encode(feature, compiled.labels))
        if feature.column_type == "category":
            return _match_values(value, feature, compiled.result_type)
        for code in feature.parse_options.missing_codes:
            value = value.if_equal(code, nan, value)
        return value

    def _load_input(self, feature: Feature) -> Value:
        index = self._input_indices[feature.name]
        value, categories = self._builder.load_input(index), self._inputs[index].categories
        if feature.column_type == "date" and self._uses_date_digits:
            return _convert_digits_to_seconds(value)
        return _map_indices(value, _encode(feature, categories)) if categories else value


def _encode(feature: Feature, texts: Sequence[str]) -> list[float]:
    return feature.encode_column(Column.from_cells(feature.name, texts)).tolist()


def _map_indices(index: Value, values: Sequence[float]) -> Value:
    """Return `values[index]`; an unseen index stays unseen. A run of values is one addition."""
    values = [UNSEEN_CODE, *values]
    edges: list[float] = []
    results: list[Value | float] = [index]
    run_offset = 0.0
    for position, value in enumerate(values[1:]):
        if (offset := value - position) != run_offset:
            edges.append(position)
            results.append(index + offset if offset else index)
            run_offset = offset
    return select_by_edges(index, edges, results) if edges else index


def _match_values(value: Value, feature: Feature, result_type: str) -> Value:
    """Return the category index of a number or date whose column was changed to categories."""
    column = Column.from_cells(
        feature.name, feature.categories, "date" if result_type == "date" else "number"
    )
    numbers = column.replace(parse_options=feature.parse_options).numbers
    order = [index for index in np.argsort(numbers).tolist() if np.isfinite(numbers[index])]
    edges = [float(numbers[index]) for index in order]
    matches = [value.if_equal(x, index, UNSEEN_CODE) for x, index in zip(edges, order, strict=True)]
    return select_by_edges(value, edges, [UNSEEN_CODE, *matches])


def _convert_digits_to_seconds(digits: Value) -> Value:
    month, day, hour, minute, second = (digits // 100**power % 100 for power in range(4, -1, -1))
    return join_date(digits // 100**5, month, day) + hour * 3600 + minute * 60 + second


def _convert_seconds_to_digits(seconds: Value) -> Value:
    year, month, day = split_date(seconds)
    time = seconds % SECONDS_PER_DAY
    date_digits = year * 10_000 + month * 100 + day
    return date_digits * 1_000_000 + time // 3600 * 10_000 + time // 60 % 60 * 100 + time % 60
