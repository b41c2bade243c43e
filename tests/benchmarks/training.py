"""Training time from a DataFrame, including encoding, compared with scikit-learn and YDF.

python -m tests.benchmarks.training [ROW_COUNT]

Each time is the minimum of three runs.
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
import ydf
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import id3desk
from tests.benchmarks.timing import measure_time
from tests.support.datasets import generate_dataset

TEST_ROW_COUNT = 50_000


def train_id3desk(frame, method):
    """Return (predict function, node count), as do the other `train_*` functions."""
    model = id3desk.train(frame, "Outcome", method)
    return model.predict, len(model.tree)


def train_scikit_learn(frame):
    categorical_names = [name for name in frame if name.startswith("Category")]
    encoder = make_column_transformer(
        (OrdinalEncoder(), categorical_names), remainder="passthrough"
    )
    tree = DecisionTreeClassifier(criterion="entropy")
    pipeline = make_pipeline(encoder, tree).fit(frame.drop(columns="Outcome"), frame["Outcome"])
    return lambda rows: pipeline.predict(rows.drop(columns="Outcome")), tree.tree_.node_count


def train_ydf(frame):
    model = ydf.CartLearner(label="Outcome").train(frame, verbose=0)
    return model.predict_class, model.num_nodes()


def compare_learners(title, frame, method):
    test_frame, train_frame = frame[:TEST_ROW_COUNT], frame[TEST_ROW_COUNT:]
    learners = {
        f"ID3 Desk, {method}": partial(train_id3desk, method=method),
        "scikit-learn": train_scikit_learn,
        "YDF": train_ydf,
    }
    print(title)
    reference_seconds = None
    for name, train in learners.items():
        seconds, (predict, node_count) = measure_time(partial(train, train_frame), 3)
        accuracy = np.mean(np.asarray(predict(test_frame)) == test_frame["Outcome"].to_numpy())
        reference_seconds = reference_seconds or seconds
        print(
            f"  {name:24}{seconds:7.2f} s{seconds / reference_seconds:6.1f}x"
            f"{node_count:>10,} nodes{accuracy:8.1%}"
        )


def benchmark_high_cardinality(row_count):
    towns = np.random.default_rng(0).integers(10_000, size=row_count).astype(str)
    frames = {
        "2 classes": generate_dataset(row_count),
        "500 classes": generate_dataset(row_count, class_count=500),
        "10,000 categories": generate_dataset(row_count).assign(Town=towns),
    }
    for name, frame in frames.items():
        for method in "recommended", "id3", "c45", "cart":
            seconds, _ = measure_time(partial(train_id3desk, frame, method))
            tracemalloc.start()
            train_id3desk(frame, method)
            peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{row_count:,} rows, {name:20}{method:12}{seconds:6.2f} s{peak_mb:6.0f} MB")


def main(row_count=1_000_000):
    total_count = row_count + TEST_ROW_COUNT
    compare_learners("20 noisy categories", generate_dataset(total_count, 20, 0, noise=0.3), "id3")
    compare_learners("10 categories and 10 numbers", generate_dataset(total_count), "recommended")
    benchmark_high_cardinality(row_count // 10)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
