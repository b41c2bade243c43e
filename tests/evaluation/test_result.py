import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.evaluation import cross_validation
from id3desk.evaluation.cross_validation import TopSplits
from id3desk.evaluation.result import compare_methods, evaluate_model
from id3desk.evaluation.scores import describe_forest, evaluate_forest
from id3desk.evaluation.summary import (
    compute_training_accuracy,
    describe_stability,
    describe_target_leakage,
    format_frequency,
    select_frequency_scale,
)
from id3desk.training.dataset.folds import assign_folds
from id3desk.tree.settings import NodeOverride
from tests.support.datasets import generate_dataset


# The other methods prune by inner folds, whose assignment changes when a subset is re-encoded.
@pytest.mark.parametrize("method", ["id3", "c45"])
def test_cross_validate_matches_retraining_on_each_fold(method):
    frame = generate_dataset(300, 3, 3)
    frame = frame.mask(
        (np.random.default_rng(0).random(frame.shape) < 0.1) & (frame.columns != "Outcome")
    )
    folds = assign_folds(train_from_options(frame, "Outcome").source_dataset, 10, 0)

    def compute_reference_accuracy(**options):
        correct_count = 0
        for fold in range(10):
            model = id3desk.train(frame[folds != fold], method=method, **options)
            correct_count += (
                model.predict(frame[folds == fold]) == frame["Outcome"][folds == fold]
            ).sum()
        return correct_count / len(frame)

    result = id3desk.evaluate(frame, method=method).result
    assert result.accuracy.accuracy == pytest.approx(compute_reference_accuracy())
    leaf_count, training_score, validation_score = (
        values[len(values) // 3] for values in result.size_curve
    )
    limited_model = id3desk.train(frame, method=method, max_leaves=leaf_count)
    assert (limited_model.leaf_count, compute_training_accuracy(limited_model)) == (
        leaf_count,
        pytest.approx(training_score),
    )
    assert validation_score == pytest.approx(compute_reference_accuracy(max_leaves=leaf_count))


def test_cross_validate_uses_holdout_for_large_table(monkeypatch):
    monkeypatch.setattr(cross_validation, "HOLDOUT_ROW_THRESHOLD", 1_000)
    estimate = id3desk.evaluate(generate_dataset(2_000, 3, 3), method="c45").result.accuracy
    assert estimate.row_count == 200
    assert "hold-out" in estimate.method_description
    assert estimate.interval_lower < estimate.accuracy < estimate.interval_upper


def test_headline_states_accuracy_and_baseline(files_directory):
    estimate = id3desk.evaluate(id3desk.read_table(files_directory / "churn.csv")).result.accuracy
    assert (
        estimate.headline
        == f"Right {estimate.accuracy * 100:.0f} times in 100 on new rows; guessing gets 66"
    )
    assert estimate.accuracy > 0.76
    assert not any("memorised" in caveat for caveat in estimate.caveats)


@pytest.mark.parametrize("seed", range(2))
def test_headline_reports_no_lead_for_shuffled_target(seed):
    frame = generate_dataset(400, 4, 4)
    frame["Outcome"] = np.random.default_rng(seed).permutation(frame["Outcome"].to_numpy())
    result = id3desk.evaluate(frame).result
    assert result.model.leaf_count <= 3
    assert result.headline.startswith("No better than guessing")


@pytest.mark.parametrize(
    ("row_count", "options", "expected_text"),
    [
        (1, {}, "Only 1 row: too few"),
        (14, {}, "Only 14 rows: too few"),
        (400, {"method": "id3"}, "memorised"),
        (400, {"max_depth": 0}, "never answers Class"),
        (400, {"max_leaves": 4}, "flatters the tree"),
        (400, {"choices": (NodeOverride((), "ask", "Number 2"),)}, "steered by hand"),
        (400, {"costs": {"Class 1": 3}}, "cost more"),
    ],
)
def test_evaluate_reports_each_caveat(row_count, options, expected_text):
    result = id3desk.evaluate(
        generate_dataset(400, 3, 3, noise=0.4)[:row_count],
        "Outcome",
        **{"method": "c45", **options},
    ).result
    assert expected_text in " ".join(
        [result.headline, *(result.accuracy.caveats if row_count > 1 else ())]
    )


def test_frequencies_never_round_to_perfect_or_hide_a_lead():
    assert list(map(format_frequency, (0.999, 1.0, 0.804))) == ["99", "100", "80"]
    pairs = (0.8, 0.66), (0.994, 0.99), (1, 0.5)
    assert [select_frequency_scale(*pair, 50_000) for pair in pairs] == [100, 1000, 100]


def test_predict_test_set_matches_spellings_and_appends_unseen_classes():
    frame = pd.DataFrame({"A": list("ab") * 30, "Y": ["Yes", "No"] * 30})
    test = pd.DataFrame({"y": ["YES", "No", "Maybe", None], "a": list("abab")})
    predictions = id3desk.evaluate(frame, test=test).result.predictions
    assert predictions.classes == ("No", "Yes", "Maybe")
    assert predictions.confusion_matrix.tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert predictions.get_table_row_indices(2, 1).tolist() == [2]
    with pytest.raises(id3desk.InputError, match="no column “Y”"):
        id3desk.evaluate(frame, test=test[["a"]])
    with pytest.raises(id3desk.InputError, match="does not hold the classes"):
        id3desk.evaluate(frame, test=test.assign(y="1"))


def test_compare_methods_matches_separate_evaluations():
    frame = generate_dataset(28, 2, 2)
    training_result = train_from_options(frame, None)
    for method, score, leaf_count in compare_methods(
        training_result, evaluate_model(training_result)
    ):
        expected = id3desk.evaluate(frame, method=method).result
        assert (score, leaf_count) == (expected.score, expected.model.leaf_count)


def test_leaking_feature_name_identifies_copy_of_target():
    frame = generate_dataset(300, 2, 2, noise=0.4)
    assert id3desk.evaluate(frame, "Outcome", "c45").result.leaking_feature_name is None
    result = id3desk.evaluate(frame.assign(Refund=frame["Outcome"]), "Outcome").result
    assert result.leaking_feature_name == "Refund"
    assert describe_target_leakage("Refund") in result.accuracy.caveats


def test_provisional_headlines_follow_the_finished_folds():
    training_result = train_from_options(generate_dataset(200, 2, 2), "Outcome", method="c45")
    headlines = []
    result = evaluate_model(training_result, on_provisional_headline=headlines.append)
    is_correct = result.predictions.predicted == result.predictions.observed
    assert (
        headlines
        == [  # the first fold has fewer than 30 rows
            f"Provisional: right {format_frequency(is_correct[: 20 * count].mean())} times in 100 "
            f"({count} of 10 folds)"
            for count in range(2, 10)
        ]
    )


def test_forest_scores_and_ranks_a_column_that_the_tree_skips():
    frame = generate_dataset(400, 0, 2).assign(Noise=np.arange(400) % 2)
    result = id3desk.evaluate(frame, "Outcome", "c45", max_depth=1).result
    forest = evaluate_forest(result.training_result)
    assert forest.score.low > result.score.value
    assert (len(forest.importances), forest.importances[-1][0]) == (3, "Noise")
    assert describe_forest(result.model, result.score, forest) == (
        f"A forest of 100 trees gets {format_frequency(forest.score.value)} in 100; this tree "
        f"gets {format_frequency(result.score.value)} with 2 rules."
    )


def test_stability_note_counts_recurring_splits():
    frame = pd.DataFrame({"A": list("aabb") * 9, "B": list("abab") * 9, "Y": list("nnny") * 9})
    model = id3desk.train(frame, "Y", "id3")
    fold_splits = [TopSplits("A", ("B",)), TopSplits("B", ("A",)), TopSplits(None, ())]
    assert describe_stability(model, fold_splits).startswith(
        "Of 3 trees regrown without a tenth of the rows, 1 also starts with A. In their first "
        "two levels, 2 use B. Other columns"
    )


def test_confusion_matrix_follows_the_order_of_an_ordinal_target():
    levels = ["Low", "Medium", "High"]
    frame = generate_dataset(150, 1, 1, class_count=3)
    labels = frame["Outcome"].map({f"Class {i + 1}": level for i, level in enumerate(levels)})
    frame["Outcome"] = pd.Categorical(labels, levels, ordered=True)
    predictions = id3desk.evaluate(frame, "Outcome", "c45").result.predictions
    assert list(predictions.classes) == levels
    assert (
        predictions.confusion_matrix.sum(axis=1).tolist() == labels.value_counts()[levels].tolist()
    )
