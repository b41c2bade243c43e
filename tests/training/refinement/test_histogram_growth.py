"""Growth from binned histograms against exact search."""

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.training.criteria.node_statistics import compute_node_statistics
from id3desk.training.dataset.feature_encoding import _rank_by_sorting, _rank_decimals
from id3desk.training.methods import METHODS
from id3desk.training.refinement import recommended
from tests.support.datasets import generate_dataset, generate_regression_dataset

ROW_COUNT = recommended.MAX_ROWS + 1_000


@pytest.fixture(autouse=True)
def use_histograms(monkeypatch):
    monkeypatch.setattr(recommended, "MAX_EXACT_SEARCH_ROWS", 0)


def generate_frame(task):
    if task == "regression":
        frame = generate_regression_dataset(ROW_COUNT, 4, 4)
    else:
        frame = generate_dataset(ROW_COUNT, 4, 4, class_count=3)
    frame.iloc[::9, :2] = None
    return frame


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_statistics_are_those_of_the_routed_rows(task, is_weighted):
    frame, options = generate_frame(task), {}
    if is_weighted:
        frame["w"], options["weights"] = np.random.default_rng(0).uniform(0.2, 3, len(frame)), "w"
    result = train_from_options(frame, "Outcome", min_leaf_rows=20, **options)
    tree = result.model.tree
    assert result.unpruned.leaves is not None
    assert tree.row_counts.min() >= 20
    criterion = METHODS["recommended"].create_splitter(result.dataset).criterion
    expected = compute_node_statistics(tree, result.terminal_nodes, criterion)
    assert np.array_equal(tree.row_counts, expected.row_counts)
    assert tree.impurities == pytest.approx(expected.impurities)
    shuffled = id3desk.train(
        frame.sample(frac=1, random_state=0), "Outcome", min_leaf_rows=20, **options
    )
    assert shuffled.tree.has_same_splits(tree)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_root_split_equals_that_of_exact_search(task):
    frame = generate_frame(task)
    result = train_from_options(frame, "Outcome")
    splitter = METHODS["recommended"].create_splitter(result.dataset)
    decreases = splitter.score_node(np.arange(ROW_COUNT)).impurity_decreases
    assert result.model.tree.gains[0] == pytest.approx(decreases.max(), rel=0.005)


def test_threshold_is_refined_within_its_bin():
    values = np.random.default_rng(0).permutation(ROW_COUNT) / 10
    model = id3desk.train(pd.DataFrame({"X": values, "Y": np.where(values > 777.7, "b", "a")}), "Y")
    assert model.to_dict() == {"X": {"≤ 777.7": "a", "> 777.7": "b"}}


@pytest.mark.parametrize("decimal_count", [0, 1, 2])
def test_counting_sort_ranks_like_sorting(decimal_count):
    values = np.random.default_rng(0).normal(0, 30, 20_000).round(decimal_count)
    values[::50] = np.nan
    for actual, expected in zip(_rank_decimals(values), _rank_by_sorting(values), strict=True):
        assert np.array_equal(actual, expected, equal_nan=True)
    values[12_345] += 1e-7
    assert _rank_decimals(values) is None
