"""Recognizes the label of a summary row, such as Total or SD, and verifies its values."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray
from id3desk.table.core.column import Column
from id3desk.table.core.type_inference import infer_parse_options

_RELATIVE_TOLERANCE = 0.005
_MAX_VERIFIED_COLUMN_COUNT = 10


class Statistic(NamedTuple):
    label_pattern: str
    compute_values: Callable[[FloatArray], list[float]]  # each value that the label may denote
    is_ambiguous: bool = False  # the label is also a name or a code: Max, SD, N


def _compute_deviations(numbers: FloatArray) -> list[float]:
    return [numbers.std(), numbers.std(ddof=min(1, len(numbers) - 1))]


TOTAL = Statistic(
    r"((grand|sub|overall)[- ]?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt\w*|insgesamt"
    r"|合計|合计|总计|итого|всего)",
    lambda numbers: [numbers.sum(), numbers.mean()],
)
_STATISTICS = (
    TOTAL,
    Statistic(
        r"((grand|overall) )?(averages?|avg|means?|mittelwert|durchschnitt|moyenne|promedio"
        r"|gemiddelde|平均|среднее)",
        lambda numbers: [numbers.mean()],
    ),
    Statistic(r"median[ae]?|médiane", lambda numbers: [np.median(numbers)]),
    Statistic(
        r"(standard|std?)[. _]*dev(iation)?(\.[sp])?|std|standardabweichung|écart[- ]type",
        _compute_deviations,
    ),
    Statistic(r"s\.?d", _compute_deviations, is_ambiguous=True),
    Statistic(
        r"s\.?e\.?m?|(standard|std)[. _]*err(or)?",
        lambda numbers: [value / len(numbers) ** 0.5 for value in _compute_deviations(numbers)],
        is_ambiguous=True,
    ),
    Statistic(
        r"var(iance)?",
        lambda numbers: [value**2 for value in _compute_deviations(numbers)],
        is_ambiguous=True,
    ),
    Statistic(r"count|anzahl", lambda numbers: [len(numbers)]),
    Statistic(r"n", lambda numbers: [len(numbers)], is_ambiguous=True),
    Statistic(r"min(imum)?", lambda numbers: [numbers.min()], is_ambiguous=True),
    Statistic(r"max(imum)?", lambda numbers: [numbers.max()], is_ambiguous=True),
    Statistic(
        r"%? ?(cv|rsd)|range|mode|iqr|q[13]|(25|50|75)%|95% ci", lambda _: [], is_ambiguous=True
    ),
)
_LABEL_SUFFIX = r"\W*| ?\(.*\)| ?(±|\+/-) ?\w+| (général|general|of .*|all .*|\d+ \w+)"
_LABEL_PATTERNS = [
    re.compile(f"({statistic.label_pattern})({_LABEL_SUFFIX})", re.IGNORECASE)
    for statistic in _STATISTICS
]


def find_statistic(label: str) -> Statistic | None:
    pairs = zip(_STATISTICS, _LABEL_PATTERNS, strict=True)
    return next((statistic for statistic, pattern in pairs if pattern.fullmatch(label)), None)


def verify_summary_values(
    statistic: Statistic, columns: list[Column], row_index: int, data_mask: BoolArray
) -> list[bool]:
    """Return, for each number in the row, whether it is `statistic` of the rows in `data_mask`."""
    results = []
    for column in columns[:_MAX_VERIFIED_COLUMN_COUNT]:
        numbers = infer_parse_options(column, "number", column.parse_options).column.numbers
        cell_value, values = numbers[column.codes[row_index]], numbers[column.codes[data_mask]]
        values = values[np.isfinite(values)]
        if np.isnan(cell_value) or not len(values):
            continue
        decimals = re.search(r"[.,](\d+)\D*$", column.get_cell_text(row_index))
        rounding_error = 0.5 * 10.0 ** -len(decimals[1]) if decimals else 0.5
        with np.errstate(over="ignore", invalid="ignore"):
            expected = np.array(statistic.compute_values(values))
            is_close = np.isclose(cell_value, expected, _RELATIVE_TOLERANCE, rounding_error)
            if statistic is TOTAL:
                # A total may include rows that are not listed, and a case may equal the mean.
                is_close[0] |= cell_value > expected[0] > values.max()
                is_close &= [cell_value != 0, bool(decimals)]
        results.append(bool(is_close.any()))
    return results
