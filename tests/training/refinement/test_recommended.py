import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from tests.support.datasets import generate_dataset


@pytest.fixture(scope="module")
def noisy_result():
    return train_from_options(generate_dataset(800, 4, 4, noise=0.4), None, detail=1)


@pytest.mark.parametrize("row_count", [200, 1_000, 5_000, 30_000])
@pytest.mark.parametrize("seed", range(2))
def test_random_target_gives_one_leaf(row_count, seed):
    assert id3desk.train(generate_dataset(row_count, 5, 5, noise=1, seed=seed)).leaf_count == 1


@pytest.mark.parametrize("decoy_count", [0, 6])
def test_xor_is_learned(decoy_count):
    bits = np.random.default_rng(0).integers(2, size=(400, decoy_count + 2))
    frame = pd.DataFrame(bits).rename(columns=str).assign(Y=bits[:, -1] ^ bits[:, -2])
    model = id3desk.train(frame, "Y")
    assert model.predict(frame).tolist() == frame["Y"].astype(str).tolist()
    assert model.leaf_count == 4


def test_many_valued_noise_feature_is_not_used():
    rng = np.random.default_rng(0)
    signal = rng.integers(2, size=400)
    labels = np.where(rng.random(400) < 0.3, 1 - signal, signal)
    frame = pd.DataFrame({"Code": rng.integers(120, size=400), "Sign": signal, "Y": labels})
    frame = frame.astype(str)
    assert id3desk.train(frame, method="id3").get_split_feature(0).name == "Code"
    assert id3desk.train(frame).to_dict() == {"Sign": {"0": "0", "1": "1"}}


def test_threshold_is_exact_between_quantile_bins():
    rng = np.random.default_rng(0)
    incomes = rng.integers(100_000, size=3_000)
    labels = np.where((incomes > 52_345) ^ (rng.random(3_000) < 0.02), "yes", "no")
    model = id3desk.train(pd.DataFrame({"Income": incomes, "Y": labels}))
    assert model.tree.thresholds[0] == pytest.approx(52_345, abs=150)


def test_counts_and_classes_come_from_the_real_rows(noisy_result):
    model, labels = noisy_result.model, noisy_result.dataset.target_values
    for node_index in range(len(model.tree)):
        counts = np.bincount(labels[noisy_result.get_row_indices(node_index)], minlength=2)
        assert model.get_class_counts(node_index).tolist() == counts.tolist()
        assert model.predictions[node_index] == counts.argmax()
    assert model.tree.row_counts.min() >= 3


def test_sibling_leaves_of_one_class_differ_in_risk():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(2_000, 4)).round(1)
    risks = 1 / (1 + np.exp(2 - inputs[:, 0] - 0.7 * inputs[:, 1]))
    frame = pd.DataFrame(inputs, columns=[*"abcd"]).assign(y=rng.random(2_000) < risks)
    model = id3desk.train(frame, "y", detail=2)
    tree = model.tree
    pairs = [
        list(tree.get_children(node_index))
        for node_index in np.flatnonzero(tree.subtree_leaf_counts == 2)
    ]
    pairs = [pair for pair in pairs if np.ptp(model.predictions[pair]) == 0]
    assert pairs
    for pair in pairs:
        correct_counts, sizes = model.correct_counts[pair], tree.row_counts[pair]
        pooled = correct_counts.sum() / sizes.sum()
        standard_error = np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum())
        assert np.ptp(correct_counts / sizes) > 1.96 * standard_error


def test_no_other_feature_would_clearly_lower_the_loss(noisy_result):
    tree = noisy_result.model.tree
    for node_index in np.flatnonzero(tree.is_split):
        changes = noisy_result.compute_loss_changes(node_index)
        assert -0.005 < changes.min() <= changes[tree.feature_indices[node_index]] < 1e-9


def test_probabilities_are_calibrated_on_new_rows():
    frame = generate_dataset(21_000, 4, 4, noise=0.4)
    model, test_rows = id3desk.train(frame[:1_000]), frame[1_000:]
    probabilities = model.predict_proba(test_rows)
    assert probabilities.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (probabilities.idxmax(axis=1) == model.predict(test_rows)).all()
    is_correct = model.predict(test_rows) == test_rows["Outcome"]
    assert probabilities.max(axis=1).mean() == pytest.approx(is_correct.mean(), abs=0.04)


def test_weights_decide_between_conflicting_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 2)), columns=["a", "b"])
    is_heavy = np.arange(600) < 200
    frame["y"] = np.where(is_heavy, frame["a"] > 0, frame["b"] > 0)
    assert (id3desk.train(frame, "y").predict(frame) == (frame["b"] > 0).astype(str)).mean() > 0.9
    weighted = id3desk.train(frame.assign(w=np.where(is_heavy, 20, 1)), "y", weights="w")
    assert (weighted.predict(frame) == (frame["a"] > 0).astype(str)).mean() > 0.9
    assert weighted.tree.row_counts[0] == 600
