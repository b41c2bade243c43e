"""The values and number formats of the cells that show a prediction and its uncertainty."""

from id3desk.table.core.number_format import count_decimals
from id3desk.tree.model import TreeModel

PERCENT_FORMAT = '[<0.005]"<1%";[>=0.995]">99%";0%'  # equivalent to `format_percent`
FRACTION_FORMAT = "0.000"  # equivalent to `format_probability`
_MAX_PROBABILITY = 0.999  # so that FRACTION_FORMAT never shows 1.000


def get_prediction_value(model: TreeModel, node_index: int) -> str | float:
    if model.is_regression:
        return float(model.predictions[node_index])
    return model.get_prediction_text(node_index)


def get_estimate_value(model: TreeModel, node_index: int) -> str | float:
    """Return the node's probability, or the text of its prediction interval."""
    if model.is_regression:
        return model.format_interval(node_index)
    return min(float(model.probabilities[node_index]), _MAX_PROBABILITY)


def build_prediction_format(model: TreeModel) -> str:
    """Return the number format that shows a numeric prediction with the app's unit and decimals."""
    target = model.numeric_target
    if target is None or target.number_format is None:
        return "General"
    if target.parse_options.duration_format:
        return '0" s"'
    number_format, largest = target.number_format, float(abs(model.predictions).max())
    decimals = count_decimals([target.round_estimate(x) for x in model.predictions.tolist()])
    decimals = max(decimals, 2) if decimals and number_format.is_currency else decimals
    is_grouped = "," in number_format.format_number(round(largest))
    digits = ("#,##0" if is_grouped else "0") + ("." + "0" * decimals if decimals else "")
    prefix, suffix = (
        "".join(f"\\{x}" for x in text)
        for text in (number_format.prefix, number_format.suffix + target.unit)
    )
    return prefix + digits + suffix
