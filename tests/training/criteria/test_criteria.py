"""The criteria against scikit-learn and against repeated rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.training.criteria import class_histogram
from id3desk.training.dataset.folds import route_dataset_rows
from tests.support.datasets import generate_dataset
from tests.support.reference_implementations import generate_random_frame


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_unpruned_cart_partitions_rows_like_scikit_learn(task, is_weighted, seed):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(400, 4)).astype(np.float32).astype(float)
    values = inputs[:, 0] * inputs[:, 1] + inputs[:, 2] + rng.normal(size=400)
    targets = values if task == "regression" else np.digitize(values, [-1, 0, 1])
    weights = rng.uniform(0.1, 5, 400) if is_weighted else np.ones(400)
    frame = pd.DataFrame(inputs, columns=[*"abcd"]).assign(y=targets)
    options = {"method": "cart", "task": task, "max_depth": 3, "min_leaf_rows": 10}
    if is_weighted:
        frame["w"], options["weights"] = weights, "w"
    result = train_from_options(frame, "y", **options)
    tree = result.unpruned.tree
    leaves = route_dataset_rows(tree, result.dataset, np.arange(400))
    peer_class = DecisionTreeRegressor if task == "regression" else DecisionTreeClassifier
    peer = peer_class(max_depth=3, min_samples_leaf=10).fit(inputs, targets, weights)
    assert np.array_equal(pd.factorize(leaves)[0], pd.factorize(peer.apply(inputs))[0])
    if task == "regression":
        assert tree.statistics.means[leaves] == pytest.approx(peer.predict(inputs))
        assert tree.impurities[leaves] == pytest.approx(peer.tree_.impurity[peer.apply(inputs)])


@pytest.mark.parametrize("seed", range(40))
def test_id3_treats_integer_weights_as_repeated_rows(seed):
    frame = generate_random_frame(seed)
    weights = np.random.default_rng(seed).integers(0, 5, len(frame))
    weights[0] = 3
    weighted = id3desk.train(frame.assign(w=weights), "Class", "id3", weights="w")
    repeated = id3desk.train(frame.loc[frame.index.repeat(weights)], "Class", "id3")
    assert weighted.to_dict() == repeated.to_dict()
    assert weighted.tree.statistics.weights.tolist() == repeated.tree.row_counts.tolist()
    assert weighted.tree.gains == pytest.approx(repeated.tree.gains)


@pytest.mark.parametrize(("weight", "shown"), [(-1, "“-1”"), (None, "blank"), ("x", "“x”")])
def test_invalid_weight_is_reported_with_its_row(weight, shown):
    frame = pd.DataFrame(
        {"a": [*"pqpq"], "w": pd.Series([1, 2, weight, 1], dtype=object), "y": [*"nyny"]}
    )
    with pytest.raises(id3desk.InputError, match=f"row 3 of “w” is {shown}"):
        id3desk.train(frame, "y", weights="w")


@pytest.mark.parametrize("seed", range(20))
def test_merging_single_class_runs_does_not_change_the_tree(seed, monkeypatch):
    frame = generate_dataset(300, 0, 4, class_count=2 + seed % 4, noise=0.05, seed=seed)
    frame.iloc[:: 3 + seed, seed % 4] = None
    options = {"method": "c45", "min_leaf_rows": 1 + seed % 7, "max_leaves": 300}
    monkeypatch.setattr(class_histogram, "MIN_ROWS_PER_NODE_TO_MERGE", 0)
    merged = id3desk.train(frame, **options)
    monkeypatch.setattr(class_histogram, "MIN_ROWS_PER_NODE_TO_MERGE", np.inf)
    assert id3desk.train(frame, **options).tree.has_same_splits(merged.tree)
