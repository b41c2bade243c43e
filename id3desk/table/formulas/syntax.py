"""Parses formula text into a syntax tree. No part of a formula is executed as Python."""

import math
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from id3desk.common.errors import InputError
from id3desk.common.quoting import quote_text

MAX_FORMULA_LENGTH = 4_000
MAX_FORMULA_DEPTH = 100
LITERAL_TYPES = ("text", "number", "boolean")

_GRAMMAR = r"""
?start: "="? comparison
?comparison: sum | sum COMPARATOR sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product MULTIPLIER signed -> binary
?signed: power | (PLUS | MINUS) signed -> unary
?power: atom | power CARET exponent -> binary
?exponent: atom | (PLUS | MINUS) exponent -> unary
?atom: NUMBER -> number
     | TEXT -> text
     | (REFERENCE | NAME) -> reference
     | NAME OPEN (comparison (SEPARATOR comparison)*)? CLOSE -> call
     | OPEN comparison CLOSE -> group
COMPARATOR: /<=|>=|<>|!=|==|[=<>≤≥≠]/
PLUS: "+"
MINUS: /[-−–]/
MULTIPLIER: /[*\/×÷]/
CARET: "^"
OPEN: "("
CLOSE: ")"
SEPARATOR: /[,;]/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?%?/
TEXT: /"([^"]|"")*"|“[^”]*”|'[^']*'/
REFERENCE: /\[([^\]]|\]\])+\]/
NAME: /[^\W\d][\w.]*/
%ignore /\s+/
"""
_OPERATOR_SYNONYMS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">="}
_OPERATOR_SYNONYMS |= {"−": "-", "–": "-", "×": "*", "÷": "/"}
_UNCLOSED_REASONS = {
    "[": "This column name needs a closing ].",
    '"': "This text needs a closing quotation mark.",
}
_SYNTAX_HINTS = {
    "&": "Texts cannot be joined. To combine conditions, write AND(first, second).",
    ",": "Write decimals with a point, and no thousands separators.",
    "*": "Write a power with ^.",
    "and": "Write AND(first, second).",
    "or": "Write OR(first, second).",
} | dict.fromkeys(("<", "<=", ">", ">="), "For a range, write AND([x] > 1, [x] < 5).")


class FormulaError(InputError):
    """`reason` applies to the characters from index `start` up to `end`."""

    def __init__(self, reason: str, start: int, end: int) -> None:
        super().__init__(f"Formula, character {start + 1}: {reason}")
        self.reason, self.start, self.end = reason, start, end


class Node(NamedTuple):
    """`value` is a literal's text, a column name, an operator or an uppercase function name."""

    node_type: Literal["number", "text", "boolean", "reference", "operator", "call", "group"]
    value: str
    start: int
    end: int
    children: tuple[Node, ...] = ()
    depth: int = 1

    def create_error(self, reason: str) -> FormulaError:
        return FormulaError(reason, self.start, self.end)

    def get_number(self) -> float:
        return float(self.value.removesuffix("%")) / (100 if self.value.endswith("%") else 1)


@lru_cache(maxsize=64)
def parse_formula(text: str) -> Node:
    """Raise FormulaError if `text` is malformed, too long or nested too deeply."""
    from lark import UnexpectedCharacters, UnexpectedToken

    if len(text) > MAX_FORMULA_LENGTH:
        reason = f"A formula can have at most {MAX_FORMULA_LENGTH:,} characters."
        raise FormulaError(reason, MAX_FORMULA_LENGTH, len(text))
    if not text.strip():
        raise FormulaError("The formula is empty.", 0, len(text))
    try:
        return _create_parser().parse(text)
    except UnexpectedCharacters as error:
        start, token = error.pos_in_stream or 0, error.char
        if token in _UNCLOSED_REASONS:
            raise FormulaError(_UNCLOSED_REASONS[token], start, len(text)) from None
    except UnexpectedToken as error:
        start, token = error.token.start_pos or 0, str(error.token)
        if error.token.type == "$END":
            expected = "A closing )" if "CLOSE" in error.expected else "A value"
            raise FormulaError(f"{expected} is missing at the end.", len(text), len(text)) from None
    reason = f"{quote_text(token)} is not expected here. {_SYNTAX_HINTS.get(token.lower(), '')}"
    raise FormulaError(reason.strip(), start, start + len(token))


def iterate_nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from iterate_nodes(child)


def iterate_references(root: Node) -> Iterator[Node]:
    """Yield the column references in text order."""
    return (node for node in iterate_nodes(root) if node.node_type == "reference")


def format_reference(column_name: str) -> str:
    return f"[{column_name.replace(']', ']]')}]"


def rename_references(text: str, new_names: Mapping[str, str]) -> str:
    """Return the formula `text` with each column name replaced through `new_names`."""
    for node in reversed(list(iterate_references(parse_formula(text)))):
        if (name := new_names.get(node.value, node.value)) != node.value:
            text = text[: node.start] + format_reference(name) + text[node.end :]
    return text


@cache
def _create_parser() -> Any:
    from lark import Lark  # deferred, so that it does not slow down start-up

    return Lark(_GRAMMAR, parser="lalr", transformer=_NodeFactory())


def _create_parent(node_type: Any, value: str, start: int, end: int, *children: Node) -> Node:
    depth = 1 + max((child.depth for child in children), default=0)
    if depth > MAX_FORMULA_DEPTH:
        reason = f"A formula can nest at most {MAX_FORMULA_DEPTH} operations."
        raise FormulaError(reason, start, end)
    return Node(node_type, value, start, end, children, depth)


class _NodeFactory:
    """Lark calls the method that is named after each grammar rule, with its tokens and nodes."""

    def number(self, items: list[Any]) -> Node:
        node = Node("number", str(items[0]), items[0].start_pos, items[0].end_pos)
        if math.isinf(node.get_number()):
            raise node.create_error("This number is too large.")
        return node

    def text(self, items: list[Any]) -> Node:
        (token,) = items
        return Node("text", token[1:-1].replace('""', '"').strip(), token.start_pos, token.end_pos)

    def reference(self, items: list[Any]) -> Node:
        (token,) = items
        if token.upper() in ("TRUE", "FALSE"):
            return Node("boolean", token.upper(), token.start_pos, token.end_pos)
        name = token[1:-1].replace("]]", "]") if token.type == "REFERENCE" else str(token)
        return Node("reference", name, token.start_pos, token.end_pos)

    def group(self, items: list[Any]) -> Node:
        return _create_parent("group", "", items[0].start_pos, items[2].end_pos, items[1])

    def unary(self, items: list[Any]) -> Node:
        sign, operand = items
        if sign != "+" and (operand.node_type, operand.value) == ("operator", "^"):
            # Spreadsheets evaluate -2^2 as 4; mathematics and other languages, as -4.
            reason = "A minus sign before a power is ambiguous. Write -(x^2) or (-x)^2."
            raise FormulaError(reason, sign.start_pos, operand.end)
        operator = _OPERATOR_SYNONYMS.get(sign, str(sign))
        return _create_parent("operator", operator, sign.start_pos, operand.end, operand)

    def binary(self, items: list[Any]) -> Node:
        left, token, right = items
        operator = _OPERATOR_SYNONYMS.get(token, str(token))
        return _create_parent("operator", operator, left.start, right.end, left, right)

    def call(self, items: list[Any]) -> Node:
        name, _, *contents, close = items
        separators = contents[1::2]
        if len(set(separators)) > 1:  # as in IF([x] > 1,5; 1; 0)
            comma = separators[separators.index(",")]
            reason = "Separate arguments with either , or ; and write decimals with a point."
            raise FormulaError(reason, comma.start_pos, comma.end_pos)
        return _create_parent("call", name.upper(), name.start_pos, close.end_pos, *contents[::2])
