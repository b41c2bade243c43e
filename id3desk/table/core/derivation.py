"""The definition of a derived column, stored on the column and in the model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import msgspec
import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.table.formulas.compiler import CompiledFormula, InputType, compile_formula
from id3desk.table.formulas.syntax import FormulaError, iterate_references, parse_formula
from id3desk.table.parsing.dates import format_date, parse_dates
from id3desk.table.parsing.numbers import format_exact_number, parse_numbers
from id3desk.table.parsing.parse_options import PERCENT_SIGN, STRING_DTYPE, ParseOptions
from id3desk.table.parsing.string_arrays import get_code_dtype

type OrderedColumnType = Literal["number", "date"]

BINNED_NAME_SUFFIX = " (ranges)"
# The labels of the first bin, an inner bin and the last bin.
_NUMBER_LABEL_TEMPLATES = ("under {upper}", "{lower} to under {upper}", "{lower} or more")
_DATE_LABEL_TEMPLATES = ("before {upper}", "{lower} to before {upper}", "{lower} or later")
_VERSION_1_LABEL_PATTERN = re.compile(r"(?:(.+?) to )?(?:under|before) (.+)|(.+) or (?:more|later)")


class Source(msgspec.Struct, frozen=True, omit_defaults=True):
    """Describes a column that a derivation reads, so that new rows are parsed as in training."""

    name: str
    column_type: Literal["category", "number", "date"] = msgspec.field(name="kind")
    categories: tuple[str, ...] = msgspec.field(default=(), name="values")
    min_value: float | None = msgspec.field(default=None, name="low")
    max_value: float | None = msgspec.field(default=None, name="high")
    parse_options: ParseOptions = msgspec.field(default=ParseOptions(), name="notation")
    derivation: Binning | Formula | None = None


class Binning(msgspec.Struct, frozen=True, tag="binning", tag_field="type"):
    """Maps the numbers or dates of the column `source_name` to `labels`.

    `edges` ascend, and an edge belongs to the bin above it. `parse_options`, `min_value` and
    `max_value` describe the source; the range is None if migrated from format version 1.
    """

    source_name: str = msgspec.field(name="source")
    source_type: OrderedColumnType = msgspec.field(name="source_kind")
    edges: tuple[float, ...]
    labels: tuple[str, ...]
    parse_options: ParseOptions = msgspec.field(default=ParseOptions(), name="notation")
    min_value: float | None = msgspec.field(default=None, name="low")
    max_value: float | None = msgspec.field(default=None, name="high")
    source_derivation: Binning | Formula | None = None

    def __post_init__(self) -> None:
        is_ascending = all(lower < upper for lower, upper in pairwise(self.edges))
        if not is_ascending or len(self.labels) != len(self.edges) + 1:
            raise ValueError("a binning requires ascending edges and one more label than edges")

    @property
    def sources(self) -> tuple[Source]:
        source = Source(
            self.source_name,
            self.source_type,
            min_value=self.min_value,
            max_value=self.max_value,
            parse_options=self.parse_options,
            derivation=self.source_derivation,
        )
        return (source,)

    def find_bin_indices(self, numbers: FloatArray) -> IntArray:
        """Return an index into `labels` for each number, or `len(labels)` for NaN."""
        indices = np.searchsorted(self.edges, numbers, "right")
        indices[np.isnan(numbers)] = len(self.labels)
        return indices.astype(get_code_dtype(len(self.labels) + 1))


class Formula(msgspec.Struct, frozen=True, tag="formula", tag_field="type"):
    """Computes a value from `sources`, which are the columns that `text` refers to."""

    text: str
    sources: tuple[Source, ...]

    def __post_init__(self) -> None:
        try:
            names = {node.value for node in iterate_references(parse_formula(self.text))}
            if sorted(names) != sorted(source.name for source in self.sources):
                raise ValueError("a formula requires one source for each column that it names")
            _compile_cached(self)
        except FormulaError as error:
            raise ValueError(str(error)) from error

    @property
    def compiled(self) -> CompiledFormula:
        """The program's inputs are `sources`, encoded as by `Feature.encode_column`."""
        return _compile_cached(self)


Derivation = Binning | Formula


def create_input_type(input_index: int, source: Source) -> InputType:
    if source.column_type == "category":
        return InputType(input_index, "text", source.categories)
    is_percent = source.column_type == "number" and source.parse_options.unit == PERCENT_SIGN
    return InputType(input_index, source.column_type, is_percent=is_percent)


@lru_cache(maxsize=64)
def _compile_cached(formula: Formula) -> CompiledFormula:
    sources = enumerate(formula.sources)
    return compile_formula(formula.text, {x.name: create_input_type(i, x) for i, x in sources})


def iterate_sources(derivation: Derivation | None) -> Iterator[Source]:
    """Yield the direct and indirect sources, depth first. A shared source is repeated."""
    for source in derivation.sources if derivation else ():
        yield source
        yield from iterate_sources(source.derivation)


def format_bin_labels(edges: Sequence[float], column_type: str, unit: str = "") -> tuple[str, ...]:
    """Return `len(edges) + 1` labels for one or more ascending `edges`."""
    is_date = column_type == "date"
    bounds = [format_date(edge) if is_date else format_exact_number(edge) + unit for edge in edges]
    first, inner, last = _DATE_LABEL_TEMPLATES if is_date else _NUMBER_LABEL_TEMPLATES
    inner_labels = [inner.format(lower=lower, upper=upper) for lower, upper in pairwise(bounds)]
    return first.format(upper=bounds[0]), *inner_labels, last.format(lower=bounds[-1])


def infer_version_1_binning(name: str, labels: Iterable[str]) -> Binning | None:
    """Recover the definition that format version 1 implied by a column's name and labels."""
    if not name.endswith(BINNED_NAME_SUFFIX):
        return None
    matches = list(filter(None, map(_VERSION_1_LABEL_PATTERN.fullmatch, labels)))
    bounds = np.array(
        [bound for match in matches for bound in match.groups() if bound], STRING_DTYPE
    )
    if not len(bounds):
        return None
    is_date = any("before " in match[0] or match[0].endswith("later") for match in matches)
    source_type: OrderedColumnType = "date" if is_date else "number"
    numbers = parse_dates(bounds, day_first=True) if is_date else parse_numbers(bounds, ".")
    edges = tuple(np.unique(numbers[~np.isnan(numbers)]).tolist())
    if not edges:
        return None
    source_name = name.removesuffix(BINNED_NAME_SUFFIX)
    return Binning(source_name, source_type, edges, format_bin_labels(edges, source_type))
