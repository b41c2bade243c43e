"""Checks the types of a formula and compiles it to a `Program`."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from math import nan
from typing import NamedTuple

from id3desk.common.quoting import quote_text
from id3desk.table.formulas.arithmetic import compute_power, join_date
from id3desk.table.formulas.functions import FUNCTIONS
from id3desk.table.formulas.operands import Operand, ValueType, unify_types
from id3desk.table.formulas.program import Program, ProgramBuilder, Value
from id3desk.table.formulas.syntax import LITERAL_TYPES, Node, format_reference, parse_formula
from id3desk.table.parsing.categories import normalize_category, normalize_numeric_category
from id3desk.table.parsing.dates import SECONDS_PER_DAY

BOOLEAN_LABELS = ("FALSE", "TRUE")
MAX_STEP_COUNT = 2_000


class InputType(NamedTuple):
    """Describes a referenced column. A text input is an index into `categories`, or -1."""

    input_index: int
    value_type: ValueType
    categories: tuple[str, ...] = ()
    is_percent: bool = False


class CompiledFormula(NamedTuple):
    program: Program
    result_type: ValueType
    labels: tuple[str, ...]  # indexed by a text or boolean result
    # By input index, the literals that a text input is compared with but has no category for.
    unmatched_texts: dict[int, list[str]]
    # The text inputs that are compared with each other or returned. These need equal categories.
    shared_input_indices: frozenset[int]


def compile_formula(text: str, input_types: Mapping[str, InputType]) -> CompiledFormula:
    """`input_types` has an entry for each referenced name. Raise FormulaError if invalid."""
    root, compiler = parse_formula(text), _Compiler(input_types)
    result = compiler.compile_node(root)
    if shared_indices := compiler.shared_input_indices:
        # The labels must start with the shared categories, which the first pass has identified.
        shared = next(x for x in input_types.values() if x.input_index in shared_indices)
        compiler = _Compiler(input_types, shared.categories)
        result = compiler.compile_node(root)
    builder, value = compiler.builder, result.get_rounded()
    if result.value_type == "text":
        value = value.if_less(0, nan, value)  # an unseen category has no label
    elif result.value_type == "date":
        one = builder.create_constant(1)
        first, end = (join_date(one * year, one, one) for year in (1000, 10_000))
        value = value.if_less(first, nan, value.if_less(end, value, nan))
    program = builder.build_program(value)
    if len(program) > MAX_STEP_COUNT:
        raise root.create_error("This formula has too many operations. Simplify it.")
    return CompiledFormula(
        program,
        "number" if result.value_type == "blank" else result.value_type,
        BOOLEAN_LABELS if result.value_type == "boolean" else tuple(compiler.labels),
        compiler.unmatched_texts,
        frozenset(compiler.shared_input_indices),
    )


def find_category_index(categories: Sequence[str], text: str) -> int | None:
    """Return the index of the category that the literal `text` denotes, by the strictest match."""
    for normalize in (str, normalize_category, str.casefold, normalize_numeric_category):
        if (key := normalize(text)) is not None:
            for index, category in enumerate(categories):
                if normalize(category) == key:
                    return index
    return None


class _Compiler:
    def __init__(self, input_types: Mapping[str, InputType], labels: Sequence[str] = ()) -> None:
        self._input_types = input_types
        self.builder = ProgramBuilder()
        self.unmatched_texts: dict[int, list[str]] = {}
        self.shared_input_indices: set[int] = set()
        self.labels = list(labels)
        self._label_indices = {normalize_category(x): index for index, x in enumerate(labels)}

    def compile_node(self, node: Node) -> Operand:
        match node.node_type:
            case "group":
                return self.compile_node(node.children[0])
            case "number":
                value = self.builder.create_constant(node.get_number())
                return Operand("number", value, node, is_exact="%" not in node.value)
            case "boolean":
                return Operand("boolean", self.builder.create_constant(node.value == "TRUE"), node)
            case "text" if not node.value:
                return Operand("blank", self.builder.create_constant(nan), node)
            case "text":
                return Operand("text", self.builder.create_constant(self._intern(node.value)), node)
            case "reference":
                return self._compile_shared_reference(node)
            case "call":
                return self._compile_call(node)
        if node.value in ("+", "-", "*", "/", "^"):
            return _compile_arithmetic(node, *map(self.compile_node, node.children))
        return Operand("boolean", self._compile_comparison(node), node)

    def _intern(self, text: str) -> int:
        index = self._label_indices.setdefault(normalize_category(text), len(self.labels))
        if index == len(self.labels):
            self.labels.append(text)
        return index

    def _compile_reference(self, node: Node) -> Operand:
        input_type = self._input_types[node.value]
        value = self.builder.load_input(input_type.input_index)
        if input_type.is_percent:
            return Operand("number", value / 100, node, is_exact=False)
        return Operand(input_type.value_type, value, node)

    def _compile_shared_reference(self, node: Node) -> Operand:
        """A text input becomes an index into `labels`, like a text literal."""
        operand, input_type = self._compile_reference(node), self._input_types[node.value]
        if operand.value_type != "text":
            return operand
        if {category.upper() for category in input_type.categories} <= set(BOOLEAN_LABELS):
            is_true, is_false = (self._match_text(node, text) for text in BOOLEAN_LABELS[::-1])
            return Operand("boolean", is_true.if_equal(0, is_false.if_equal(0, nan, 0), 1), node)
        self.shared_input_indices.add(input_type.input_index)
        return operand

    def _match_text(self, reference: Node, text: str) -> Value:
        input_type = self._input_types[reference.value]
        index = find_category_index(input_type.categories, text)
        if index is None:
            self.unmatched_texts.setdefault(input_type.input_index, []).append(text)
            index = len(input_type.categories)
        return self.builder.load_input(input_type.input_index).if_equal(index, 1, 0)

    def _compile_call(self, node: Node) -> Operand:
        if node.value in BOOLEAN_LABELS and not node.children:
            return self.compile_node(node._replace(node_type="boolean"))
        function = FUNCTIONS.get(node.value)
        if function is None:
            reason = f"There is no function called {quote_text(node.value)}."
            if node.value in ("TODAY", "NOW"):
                reason += " A result must not change from day to day; use DATE(year, month, day)."
            elif matches := get_close_matches(node.value, FUNCTIONS, 1):
                reason += f" Did you mean {matches[0]}?"
            raise node._replace(end=node.start + len(node.value)).create_error(reason)
        if len(node.children) not in function.argument_counts:
            raise node.create_error(f"Write {node.value}({function.parameters}).")
        if node.value == "ISBLANK":
            return function.compile_call(node, self._compile_unshared(node.children[0]))
        return function.compile_call(node, *map(self.compile_node, node.children))

    def _compile_unshared(self, node: Node) -> Operand:
        is_reference = node.node_type == "reference"
        return self._compile_reference(node) if is_reference else self.compile_node(node)

    def _compile_comparison(self, node: Node) -> Value:
        operator, is_equality = node.value, node.value in ("=", "<>")
        for subject, literal in (node.children, node.children[::-1]):
            if literal.node_type not in LITERAL_TYPES:
                continue
            input_type = (
                self._input_types[subject.value] if subject.node_type == "reference" else None
            )
            if is_equality and not literal.value:
                is_missing = self._compile_unshared(subject).value.if_missing(1, 0)
                return is_missing.if_equal(0, *(0, 1) if operator == "=" else (1, 0))
            if is_equality and input_type and input_type.value_type == "text":
                is_match = self._match_text(subject, literal.value)
                return is_match.if_equal(0, *(0, 1) if operator == "=" else (1, 0))
            is_plain_number = literal.node_type == "number" and "%" not in literal.value
            if (
                input_type
                and input_type.is_percent
                and is_plain_number
                and literal.get_number() > 1
            ):
                reason = f"{format_reference(subject.value)} holds percentages."
                raise literal.create_error(f"{reason} Write {literal.value}%.")
        value_type, operands = unify_types([*map(self.compile_node, node.children)])
        left, right = (operand.get_rounded() for operand in operands)
        if value_type == "text":
            if not is_equality:
                raise node.create_error("Text can be compared only with = and <>.")
            left = (left + right).if_equal(-2, nan, left)  # two unseen texts may or may not differ
        if operator in (">", "<="):
            left, right = right, left
        outcomes = (1, 0) if operator in ("=", "<", ">") else (0, 1)
        return left.apply("if_equal" if is_equality else "if_less", right, *outcomes)


def _compile_arithmetic(node: Node, left: Operand, right: Operand | None = None) -> Operand:
    operator = node.value
    if right is None:
        value = left.get_number() * (-1 if operator == "-" else 1)
        return Operand("number", value, node, left.is_exact)
    if operator == "+" and right.value_type == "date":
        left, right = right, left
    if operator in "+-" and "date" in (left.value_type, right.value_type):
        if operator == "-" and right.value_type in ("date", "text"):
            days = (left.get_date() - right.get_date()) / SECONDS_PER_DAY
            return Operand("number", days, node, is_exact=False)
        seconds = (right.get_number() * SECONDS_PER_DAY + 0.5) // 1
        date = left.get_date()
        return Operand("date", date + seconds if operator == "+" else date - seconds, node)
    x, y = left.get_number(), right.get_number()
    if operator in "+-":
        value = x + y if operator == "+" else x - y
        if operator == "-" and not (left.is_exact and right.is_exact):
            value = abs(value).if_less(abs(x) * 1e-14, 0, value)  # 0.1 + 0.2 - 0.3 is 0
    else:
        value = x * y if operator == "*" else x / y if operator == "/" else compute_power(x, y)
    return Operand("number", value, node, is_exact=False)
