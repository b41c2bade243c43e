"""Invariants of every method."""

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.common import concurrency
from id3desk.common.errors import Cancelled
from id3desk.training import builder
from id3desk.training.dataset.encoding import encode_dataset
from id3desk.training.pruning import cost_complexity
from id3desk.training.splitting import splitter
from id3desk.training.trainer import train_tree
from id3desk.tree.settings import METHOD_TITLES, Settings
from tests.support import reference_implementations as reference
from tests.support.datasets import generate_dataset


def assert_rows_follow_conditions(frame, result):
    model = result.model
    for row_index, leaf in enumerate(result.terminal_nodes):
        node_index = 0
        while feature := model.get_split_feature(node_index):
            (value,) = reference.list_values(frame.loc[[row_index], feature.name])
            children = model.tree.get_children(node_index)
            (node_index,) = (x for x in children if model.get_condition(x).matches_value(value))
        assert node_index == leaf
    row_counts = np.bincount(result.terminal_nodes, minlength=len(model.tree))
    assert np.array_equal(row_counts, model.tree.row_counts * model.tree.is_leaf)


@pytest.mark.parametrize("method", METHOD_TITLES)
@pytest.mark.parametrize("seed", range(25))
def test_each_row_takes_the_one_path_that_its_conditions_describe(method, seed):
    frame = reference.generate_random_frame(seed, 120)
    missing_strategy = "common" if seed % 5 == 0 else None
    result = train_from_options(frame, "Class", method=method, detail=3, blanks=missing_strategy)
    assert_rows_follow_conditions(frame, result)
    predictions = id3desk.Model.from_tree_model(result.model).predict(frame)
    assert predictions.tolist() == list(
        map(result.model.get_prediction_text, result.terminal_nodes)
    )


@pytest.mark.parametrize("method", METHOD_TITLES)
def test_tree_is_independent_of_threads_and_batch_sizes(method, monkeypatch):
    frame = generate_dataset(1_500, 3, 3, class_count=4)
    frame.iloc[::7, :2] = None
    monkeypatch.setattr(concurrency, "THREAD_COUNT", 1)
    expected = id3desk.train(frame, method=method)
    monkeypatch.setattr(concurrency, "THREAD_COUNT", 4)
    monkeypatch.setattr(builder, "MIN_ROWS_TO_REORDER", 0)
    monkeypatch.setattr(cost_complexity, "MAX_COSTS_PER_BATCH", 5_000)
    for module in builder, splitter:
        monkeypatch.setattr(module, "CELLS_PER_BLOCK", 500)
    assert id3desk.train(frame, method=method).tree.has_same_splits(expected.tree)


def test_id3_ignores_detail():
    frame = generate_dataset(300, 3, 0)
    expected = id3desk.train(frame, method="id3")
    assert id3desk.train(frame, method="id3", detail=-2).tree.has_same_splits(expected.tree)


def test_missing_values_take_the_branch_with_the_higher_gain():
    frame = pd.DataFrame({"X": [1, 3, 3, 7, 8, None] * 12, "Y": (["lo"] * 3 + ["hi"] * 3) * 12})
    assert id3desk.train(frame).to_dict() == {"X": {"≤ 5": "lo", "> 5 or (blank)": "hi"}}
    assert id3desk.train(frame, blanks="common").predict(frame[5:6]).tolist() == ["lo"]


@pytest.mark.parametrize("method", ["recommended", "cart"])
def test_costs_make_a_leaf_predict_a_rare_class(method):
    frame = pd.DataFrame({"X": ["a"] * 100 + ["b"] * 400, "Y": ["fraud"] * 30 + ["ok"] * 470})
    assert set(id3desk.train(frame, method=method).predict(frame)) == {"ok"}
    model = id3desk.train(frame, method=method, costs={"Fraud": 5})
    assert model.to_dict() == {"X": {"a": "fraud", "b": "ok"}}


@pytest.mark.parametrize("method", METHOD_TITLES)
def test_size_limits_hold(method):
    frame = generate_dataset(2_000, 3, 3)
    assert id3desk.train(frame, method=method, max_depth=2).tree.depths.max() == 2
    assert id3desk.train(frame, method=method, min_leaf_rows=60).tree.row_counts.min() >= 60
    assert 1 < id3desk.train(frame, method=method, max_leaves=9).leaf_count <= 9


@pytest.mark.parametrize("method", ["recommended", "c45", "cart"])
def test_leaf_count_increases_with_detail(method):
    frame = generate_dataset(2_000, 3, 3)
    leaf_counts = [id3desk.train(frame, method=method, detail=x).leaf_count for x in range(-3, 4)]
    assert leaf_counts == sorted(leaf_counts)
    assert leaf_counts[0] < leaf_counts[3] < leaf_counts[-1]


def test_date_threshold_is_a_whole_day():
    days = pd.date_range("2024-01-01", periods=60)
    model = id3desk.train(pd.DataFrame({"Day": days, "Y": ["early"] * 31 + ["late"] * 29}))
    assert model.to_dict() == {"Day": {"≤ 2024-01-31": "early", "> 2024-01-31": "late"}}


def test_training_stops_when_progress_raises():
    def cancel_halfway(fraction):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        train_tree(encode_dataset(generate_dataset(2_000), None), Settings(), cancel_halfway)
