"""Tests the metrics against scikit-learn, and their interval coverage, on synthetic data."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import astuple
from sklearn import metrics as reference

import id3desk
from id3desk.evaluation.metrics import compute_metrics
from id3desk.evaluation.predictions import ClassPredictions, NumericPredictions
from id3desk.evaluation.tables import build_metric_rows
from tests.evaluation.datasets import generate_prices
from tests.support.datasets import generate_dataset


def add_weights(frame):
    return frame.assign(Weight=np.random.default_rng(1).lognormal(size=len(frame)))


def evaluate(frame, target, weights, **options):
    frame = add_weights(frame) if weights else frame
    return id3desk.evaluate(frame, target, weights=weights, **options)


@pytest.mark.parametrize("weights", [None, "Weight"])
@pytest.mark.parametrize("class_count", [2, 5])
def test_class_metrics_match_scikit_learn(class_count, weights):
    frame = generate_dataset(500, 3, 3, class_count=class_count)
    frame = frame[(frame["Outcome"] != "Class 1") | (frame.index % 2 == 0)]
    quality = evaluate(frame, "Outcome", weights, method="c45")
    predictions = quality.result.predictions
    observed, predicted = predictions.observed, predictions.predicted
    probabilities = predictions.node_probabilities[predictions.node_indices]
    row_weights = add_weights(frame)["Weight"].to_numpy()[predictions.table_row_indices]
    options = {"sample_weight": row_weights if weights else None}
    precision, recall, _, _ = reference.precision_recall_fscore_support(
        observed, predicted, average=None, **options
    )
    scores = probabilities[:, 1] if class_count == 2 else probabilities
    expected = {
        "accuracy": reference.accuracy_score(observed, predicted, **options),
        "balanced_accuracy": reference.balanced_accuracy_score(observed, predicted, **options),
        "auc": reference.roc_auc_score(observed, scores, multi_class="ovr", **options),
        "brier": reference.brier_score_loss(observed, scores, **options),
    }
    if class_count == 2:  # the first class is the rarer one
        expected.update(
            sensitivity=recall[0], specificity=recall[1], ppv=precision[0], npv=precision[1]
        )
    assert {name: x.value for name, x in quality.metrics.items()} == pytest.approx(expected)
    assert all(x.low < x.value < x.high for x in quality.metrics.values())
    assert (predictions.precision, predictions.recall) == (
        pytest.approx(precision),
        pytest.approx(recall),
    )
    assert np.array_equal(
        predictions.confusion_matrix, reference.confusion_matrix(observed, predicted)
    )
    for label in range(class_count):
        area = reference.roc_auc_score(observed == label, probabilities[:, label], **options)
        assert predictions.compute_roc_curve(label).auc == pytest.approx(area)
    guesses = np.full(len(observed), np.bincount(observed, options["sample_weight"]).argmax())
    assert quality.accuracy.guessing == pytest.approx(
        reference.accuracy_score(observed, guesses, **options)
    )


@pytest.mark.parametrize("weights", [None, "Weight"])
def test_regression_metrics_match_scikit_learn(weights):
    frame = generate_prices(300)
    quality = evaluate(frame, "Price", weights, method="cart", max_depth=3)
    predictions, estimate = quality.result.predictions, quality.result.accuracy
    rows = add_weights(frame).iloc[predictions.table_row_indices]
    row_weights = rows["Weight"] if weights else None

    def compute_reference(predicted):
        arguments, options = (rows["Price"], predicted), {"sample_weight": row_weights}
        return {
            "mae": reference.mean_absolute_error(*arguments, **options),
            "rmse": reference.root_mean_squared_error(*arguments, **options),
            "r2": reference.r2_score(*arguments, **options),
        }

    values = {name: metric.value for name, metric in quality.metrics.items()}
    assert values == pytest.approx(compute_reference(predictions.predicted))
    baselines = compute_reference(np.full(300, np.average(rows["Price"], weights=row_weights)))
    assert (estimate.baseline_mae, estimate.baseline_rmse) == pytest.approx(
        (baselines["mae"], baselines["rmse"])
    )


def test_test_set_metrics_use_the_probabilities_of_the_model():
    frame = generate_dataset(600, 2, 2)
    training, test = frame[:300], frame[300:]
    probabilities = id3desk.train(training, "Outcome", "c45").predict_proba(test)["Class 2"]
    metrics = id3desk.evaluate(training, "Outcome", "c45", test=test).metrics
    is_positive = test["Outcome"] == "Class 2"
    assert (metrics["auc"].value, metrics["brier"].value) == pytest.approx(
        (
            reference.roc_auc_score(is_positive, probabilities),
            reference.brier_score_loss(is_positive, probabilities),
        )
    )


def simulate_predictions(rng, task, unit_count):
    """Return weighted predictions whose outcomes and errors are correlated within each unit."""
    unit_codes = np.repeat(np.arange(unit_count), rng.integers(1, 8, unit_count))
    signal, noise = rng.normal(size=(2, unit_count))[:, unit_codes]
    observed = signal + noise + 0.3 * rng.normal(size=len(unit_codes))
    arrays = {
        "table_row_indices": np.arange(len(unit_codes)),
        "unit_codes": unit_codes,
        "weights": rng.uniform(0.2, 2, unit_count)[unit_codes],
    }
    if task == "regression":
        return NumericPredictions(
            observed=observed, predicted=signal, is_covered=np.abs(noise) < 1.28, **arrays
        )
    probabilities = 1 / (1 + np.exp(-signal.round()))
    return ClassPredictions(
        classes=("a", "b"),
        observed=(observed > 0.3).astype(int),
        predicted=(signal > 0.3).astype(int),
        node_indices=np.arange(len(signal)),
        node_probabilities=np.column_stack([1 - probabilities, probabilities]),
        **arrays,
    )


@pytest.fixture(scope="module")
def two_class_model():
    return id3desk.train(generate_dataset(40, 1, 1), "Outcome", "id3")


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_intervals_keep_their_level_for_weighted_groups(task, two_class_model):
    rng = np.random.default_rng(0)
    population_metrics = compute_metrics(two_class_model, simulate_predictions(rng, task, 100_000))
    samples = [
        compute_metrics(two_class_model, simulate_predictions(rng, task, 150)) for _ in range(400)
    ]
    for name, metric in population_metrics.items():
        coverage = np.mean([x[name].low <= metric.value <= x[name].high for x in samples])
        assert 0.915 <= coverage <= 0.985, name


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_metrics_ignore_the_scale_of_the_weights(task, two_class_model):
    predictions = simulate_predictions(np.random.default_rng(0), task, 50)
    scaled = replace(predictions, weights=predictions.weights * 1e6)
    expected = compute_metrics(two_class_model, predictions)
    for name, metric in compute_metrics(two_class_model, scaled).items():
        assert astuple(metric) == pytest.approx(astuple(expected[name]))


def test_metric_table_shows_a_dash_for_an_undefined_metric():
    frame = generate_dataset(200, 1, 1)
    frame["Outcome"] = np.where(frame.index % 4 == 0, "Rare {0}", "Common")
    result = id3desk.evaluate(frame, "Outcome", "c45", max_depth=0).result
    rows = {row.title: row for row in build_metric_rows(result)}
    assert (rows["PPV"].value, rows["PPV"].interval) == ("–", "–")
    assert "Rare {0}" in rows["Sensitivity"].explanation
    assert (rows["Accuracy"].baseline, rows["Brier score"].baseline) == ("75.0%", "0.188")
