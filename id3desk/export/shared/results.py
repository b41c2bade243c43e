"""What an export returns for a case that ends at a node."""

from id3desk.prediction.batch import format_probability
from id3desk.tree.model import TreeModel


def build_node_results(model: TreeModel) -> dict[str, list[str] | list[float]]:
    """Return each output's value at every node.

    The outputs are `prediction` and `probability`, or for a numeric target `prediction`,
    `interval_lower` and `interval_upper`.
    """
    if model.is_regression:
        return {
            "prediction": model.predictions.tolist(),
            "interval_lower": model.intervals[:, 0].tolist(),
            "interval_upper": model.intervals[:, 1].tolist(),
        }
    return {
        "prediction": [model.classes[index] for index in model.predictions.tolist()],
        "probability": [float(format_probability(x)) for x in model.probabilities.tolist()],
    }
