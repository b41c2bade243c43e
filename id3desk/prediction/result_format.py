"""The columns that a prediction adds to a table, and the text of their cells.

A table is for further calculation, so its cells have more digits than a sentence or a card.
"""

from id3desk.table.core.number_format import UNKNOWN_NUMBER_FORMAT
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel

PROBABILITY_COLUMN_NAME = "Probability"
INTERVAL_COLUMN_NAMES = ("80% low", "80% high")
MAX_RESULT_DIGITS = 12  # further digits of a mean are floating-point error


def get_result_column_names(model: TreeModel) -> tuple[str, ...]:
    estimate_names = INTERVAL_COLUMN_NAMES if model.is_regression else (PROBABILITY_COLUMN_NAME,)
    return "Prediction", *estimate_names, "Rule", "Note"


def format_probability(probability: float) -> str:
    """Format a fraction with three decimals, never rounding up to 1."""
    return f"{min(probability, 0.999):.3f}"


def format_result_number(target: Feature, value: float) -> str:
    """Format `value` with the decimals of `target`, or as an estimate if that is more precise."""
    number_format = target.number_format or UNKNOWN_NUMBER_FORMAT
    decimals = number_format.decimals
    if number_format.is_currency and decimals == 1:  # 1200.50 counts as one decimal
        decimals = 2
    rounded = round(float(f"{value:.{MAX_RESULT_DIGITS}g}"), decimals) + 0.0
    text = target.format_value(
        min(rounded, target.round_estimate(value), key=lambda number: abs(number - value))
    )
    # Other programs parse a plain number only without thousands separators.
    return text if number_format.is_currency else text.replace(",", "")
