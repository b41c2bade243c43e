"""Training from a DataFrame, encoding included, against one LightGBM tree with as many leaves.

python -m tests.benchmarks.lightgbm_comparison [ROWS]
"""

import sys

import lightgbm
import numpy as np

import id3desk
from tests.benchmarks.timing import measure_time
from tests.support.datasets import generate_dataset, generate_regression_dataset

TEST_ROW_COUNT = 100_000
REPEAT_COUNT = 3


def train_lightgbm(frame, leaf_count, is_regression):
    inputs, target = frame.drop(columns="Outcome"), frame["Outcome"]
    inputs = inputs.astype({name: "category" for name in inputs if name.startswith("Category")})
    parameters = {
        "objective": "regression" if is_regression else "binary",
        "num_leaves": leaf_count,
        "learning_rate": 1,
        "verbose": -1,
    }
    dataset = lightgbm.Dataset(inputs, target if is_regression else target == "Class 2")
    return lightgbm.train(parameters, dataset, num_boost_round=1), inputs.dtypes


def compute_score(predictions, observed, is_regression):
    """Return R² or the accuracy."""
    if is_regression:
        return 1 - np.mean((predictions - observed) ** 2) / observed.var()
    return np.mean(predictions == observed)


def compare(frame, is_regression):
    test_frame, frame = frame[:TEST_ROW_COUNT], frame[TEST_ROW_COUNT:]
    seconds, model = measure_time(lambda: id3desk.train(frame, "Outcome"), REPEAT_COUNT)
    peer_seconds, (booster, dtypes) = measure_time(
        lambda: train_lightgbm(frame, model.leaf_count, is_regression), REPEAT_COUNT
    )
    peer_predictions = booster.predict(test_frame.drop(columns="Outcome").astype(dtypes))
    if not is_regression:
        peer_predictions = np.where(peer_predictions > 0.5, "Class 2", "Class 1")
    score, peer_score = (
        compute_score(np.asarray(predictions), test_frame["Outcome"].to_numpy(), is_regression)
        for predictions in (model.predict(test_frame), peer_predictions)
    )
    print(
        f"{model.task}, {model.leaf_count} leaves: {seconds:.2f} s, score {score:.4f}; "
        f"LightGBM {peer_seconds:.2f} s, score {peer_score:.4f}; {peer_seconds / seconds:.2f}x"
    )


def main(row_count=1_000_000):
    compare(generate_dataset(row_count + TEST_ROW_COUNT), is_regression=False)
    compare(generate_regression_dataset(row_count + TEST_ROW_COUNT), is_regression=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
