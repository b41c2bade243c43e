"""Prediction time compared with scikit-learn, and batch prediction of a file in the window.

python -m tests.benchmarks.predicting [ROW_COUNT]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import id3desk
from id3desk.table.io.raw.read_options import ReadOptions
from tests.benchmarks.common import measure_action, open_window
from tests.benchmarks.timing import measure_time
from tests.support.datasets import generate_dataset

TRAINING_ROW_COUNT = 100_000
# (categorical, numeric)
FEATURE_COUNTS = {"20 categories": (20, 0), "10 + 10": (10, 10), "10 numbers": (0, 10)}


def compare_with_scikit_learn(row_count):
    """Both predict from the same DataFrame, with trees of equal leaf count."""
    print(f"{'Columns':<15}{'Method':<13}  Leaves  ID3 Desk  scikit-learn  Ratio")
    for title, feature_counts in FEATURE_COUNTS.items():
        frame = generate_dataset(row_count, *feature_counts)
        features, train_frame = frame.drop(columns="Outcome"), frame[:TRAINING_ROW_COUNT]
        categorical_names = [name for name in features if name.startswith("Category")]
        for method in "recommended", "id3":
            model = id3desk.train(train_frame, "Outcome", method)
            encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
            pipeline = make_pipeline(
                make_column_transformer((encoder, categorical_names), remainder="passthrough"),
                DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=model.leaf_count),
            ).fit(train_frame[features.columns], train_frame["Outcome"])
            seconds, _ = measure_time(partial(model.predict, features), 3)
            sklearn_seconds, _ = measure_time(partial(pipeline.predict, features), 3)
            print(
                f"{title:<15}{method:<13}{model.leaf_count:>8,}{seconds:>9.3f}s"
                f"{sklearn_seconds:>13.3f}s{sklearn_seconds / seconds:>6.1f}x"
            )


def benchmark_batch_view(row_count):
    frame = generate_dataset(row_count)
    with tempfile.TemporaryDirectory() as directory, open_window() as window:
        model_path, input_path = Path(directory, "model.json"), Path(directory, "cases.csv")
        id3desk.train(frame[:TRAINING_ROW_COUNT], "Outcome").save(model_path)
        frame.drop(columns="Outcome").to_csv(input_path, index=False)
        del frame
        measure_action(window, partial(window.file_controller.open_file, model_path))
        page = window.workspace.current_page
        page.view_switcher.set_current_view(page.batch_view)
        predict_file = partial(page.batch_view.read_cases, input_path, ReadOptions())
        seconds, stall_seconds = measure_action(window, predict_file)
        assert len(page.batch_view.result.table) == row_count
        print(
            f"A file read and classified in {seconds:.1f} s; "
            f"longest stall {stall_seconds * 1000:.0f} ms"
        )


def main(row_count=1_000_000):
    compare_with_scikit_learn(row_count)
    benchmark_batch_view(row_count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
