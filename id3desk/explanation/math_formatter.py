"""Formats numbers and formulas as Unicode text or LaTeX. A rounded result always follows ≈."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import floor, log2, log10

import numpy as np

from id3desk.tree.model import TreeModel

DEFAULT_DECIMALS, MAX_EXTRA_DECIMALS = 3, 4
VARIANCE_DIGITS, WEIGHT_DIGITS = 4, 5  # significant
MIN_UNSCALED_EXPONENT, MAX_UNSCALED_EXPONENT = -2, 5
POWER_NAMES = {0: "squared units", 6: "millions", 9: "billions", 12: "trillions"}
_SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class MathFormatter:
    log_base: int = 2
    decimals: int = DEFAULT_DECIMALS
    is_latex: bool = False
    variance_exponent: int | None = None  # set for regression: variances are in 10 ** this

    @classmethod
    def for_node(cls, model: TreeModel, node_index: int, log_base: int = 2) -> MathFormatter:
        """Variances have one unit throughout a tree, and decimals that suit the node."""
        if not model.is_regression:
            return cls(log_base)
        root_exponent, node_exponent = (
            floor(log10(variance or 1)) for variance in model.tree.impurities[[0, node_index]]
        )
        is_unscaled = MIN_UNSCALED_EXPONENT <= root_exponent <= MAX_UNSCALED_EXPONENT
        exponent = 0 if is_unscaled else root_exponent // 3 * 3
        if node_exponent < exponent - 2 * VARIANCE_DIGITS:  # after an extreme value is split off
            exponent = node_exponent // 3 * 3
        decimals = max(VARIANCE_DIGITS - 1 - (node_exponent - exponent), 0)
        is_pure = model.tree.impurities[node_index] == 0
        return cls(decimals=0 if is_pure else decimals, variance_exponent=exponent)

    @property
    def bits_per_unit(self) -> float:
        return log2(self.log_base)

    @property
    def unit_size(self) -> float:
        """The entropy, in bits, or the variance that is displayed as 1."""
        exponent = self.variance_exponent
        return self.bits_per_unit if exponent is None else 10.0**exponent

    @property
    def unit_name(self) -> str:
        if (exponent := self.variance_exponent) is not None:
            return POWER_NAMES.get(exponent, f"units of 1e{exponent}")
        return "bits" if self.log_base == 2 else f"base-{self.log_base} units"

    @property
    def times_sign(self) -> str:
        return r"\times" if self.is_latex else "×"

    @property
    def minus_sign(self) -> str:
        return "-" if self.is_latex else "−"

    def for_scores(self) -> MathFormatter:
        """Return the formatter of scores, which have no unit even where gains are variances."""
        return self if self.variance_exponent is None else MathFormatter(is_latex=self.is_latex)

    def convert_impurity(self, impurity: float) -> float:
        """Return an entropy in bits, or a variance, in the displayed unit."""
        return float(impurity) / self.unit_size

    def format_impurity(self, impurity: float) -> str:
        return self.format_number(self.convert_impurity(impurity))

    def format_number(self, value: float, extra_decimals: int = 0) -> str:
        text = f"{value:z,.{self.decimals + extra_decimals}f}".replace("-", self.minus_sign)
        return text.replace(",", "{,}") if self.is_latex else text

    def format_difference(self, minuend: float, subtrahend: float) -> str:
        """The operands get an extra decimal, so that they reproduce the rounded result."""
        left, right = self.format_number(minuend, 1), self.format_number(subtrahend, 1)
        return f"{left} {self.minus_sign} {right}"

    def format_result(self, value: float, operands: Sequence[float] = ()) -> str:
        """Return "= 1.000" if `value` and all `operands` are exact as printed, else "≈ 1.000"."""
        is_exact = all(abs(round(x, self.decimals) - x) < 1e-11 for x in (value, *operands))
        sign = "=" if is_exact else r"\approx" if self.is_latex else "≈"
        return f"{sign} {self.format_number(value)}"

    def format_fraction(self, weight: float, total_weight: float) -> str:
        numerator, denominator = format_weight(weight), format_weight(total_weight)
        if self.is_latex:
            return rf"\frac{{{numerator}}}{{{denominator}}}"
        return f"{numerator}/{denominator}"

    def format_entropy_term(self, class_weight: float, total_weight: float) -> str:
        """Return p log p, where p is `class_weight` / `total_weight`."""
        fraction = self.format_fraction(class_weight, total_weight)
        if self.is_latex:
            return rf"{fraction} \log_{{{self.log_base}}} {fraction}"
        return f"({fraction})\u00a0log{str(self.log_base).translate(_SUBSCRIPT_DIGITS)}({fraction})"

    def adjust_precision(self, gains: Sequence[float]) -> MathFormatter:
        """Return a copy whose decimals distinguish `gains[0]` from 0 and `gains[1]`."""
        first, second = map(self.convert_impurity, [*gains[:2], 0.0, 0.0][:2])
        distinct_values = [value for value in (0, second) if abs(first - value) > 1e-9]
        decimals = self.decimals
        while decimals < self.decimals + MAX_EXTRA_DECIMALS and any(
            round(first, decimals) == round(value, decimals) for value in distinct_values
        ):
            decimals += 1
        return replace(self, decimals=decimals)


def format_weight(weight: float) -> str:
    """Return a row count exactly, and a sum of row weights to at least `WEIGHT_DIGITS` digits."""
    if weight >= 10**WEIGHT_DIGITS:
        return f"{weight:.0f}"
    return np.format_float_positional(float(weight), WEIGHT_DIGITS, fractional=False, trim="-")
