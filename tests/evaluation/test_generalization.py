"""Estimates hold for unseen units despite groups, copies and overlap. All data is made up."""

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.prediction.inference import predict_labels
from tests.support.datasets import generate_dataset


def generate_categories(row_count, level_count, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(level_count, size=(row_count, 3))
    frame = pd.DataFrame(codes, columns=["A", "B", "C"]).map("level {}".format)
    return frame.assign(
        Y=np.where((codes[:, 0] % 2 == 0) ^ (rng.random(row_count) < 0.2), "a", "b")
    )


def count_overlap(training, test, **options):
    return id3desk.evaluate(
        rows=training, target=training.columns[-1], method="c45", test=test, **options
    ).overlap_count


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("repeat_visits.csv", "on new patients (grouped by Patient ID)"),
        ("copied_rows.csv", "on new rows"),
    ],
)
def test_evaluate_reports_no_lead_for_noise_with_repeated_rows(name, expected, files_directory):
    result = id3desk.evaluate(
        id3desk.read_table(files_directory.parent / "hard_files" / name)
    ).result
    assert result.headline.startswith("No better than guessing")
    assert expected in result.headline
    assert result.accuracy.interval_upper - result.accuracy.interval_lower > 0.18


def test_evaluate_reports_no_score_for_too_few_groups():
    for group_count in 1, 3:
        frame = generate_dataset(90, 1, 2).assign(site=np.arange(90) % group_count)
        assert (
            "of site: too few" in id3desk.evaluate(frame, "Outcome", "c45", group="site").headline
        )


@pytest.mark.parametrize("overlap_count", [0, 1, 150])
def test_evaluate_excludes_and_counts_overlap(overlap_count):
    frame = generate_dataset(500, 2, 3)
    training, unseen = frame[:300], frame[300:]
    result = id3desk.evaluate(training, "Outcome", "c45", test=frame[300 - overlap_count :]).result
    assert (result.overlap_count, result.accuracy.row_count) == (overlap_count, 200)
    expected = id3desk.evaluate(training, "Outcome", "c45", test=unseen).result
    assert result.accuracy.accuracy == expected.accuracy.accuracy


@pytest.mark.parametrize("level_count", [2, 3, 10])
@pytest.mark.parametrize(("training_count", "test_count"), [(60, 400), (400, 400), (900, 100)])
def test_find_overlap_ignores_natural_repeats(level_count, training_count, test_count):
    training = generate_categories(training_count, level_count, seed=0)
    assert count_overlap(training, generate_categories(test_count, level_count, seed=1)) == 0
    with pytest.raises(id3desk.InputError, match="No row of the test table is new"):
        count_overlap(training, training[::-1])


def test_find_overlap_uses_identifiers_but_not_row_numbers(tmp_path):
    def read_numbered(frame, first_number):
        numbers = [f"C{first_number + index}" for index in range(len(frame))]
        frame.assign(Code=numbers).to_csv(tmp_path / "table.csv", index=False)
        return id3desk.read_table(tmp_path / "table.csv")

    frame = generate_categories(600, 3, seed=0)
    training = read_numbered(frame[:400], 0)
    for test, expected in (read_numbered(frame[350:], 350), 50), (read_numbered(frame[400:], 0), 0):
        assert id3desk.evaluate(training, "Y", "c45", test=test).overlap_count == expected


def test_find_overlap_marks_rows_of_training_groups():
    frame = generate_dataset(400, 2, 3).assign(patient_id=np.arange(400) // 4)
    training, test = frame[:200:2], frame[101::2]
    result = id3desk.evaluate(training, "Outcome", "c45", test=test, group="patient_id").result
    assert (result.overlap_count, result.accuracy.row_count) == (50, 100)
    assert "on new patients (grouped by patient_id)" in result.headline
    assert "50 rows whose patient_id is in the training table" in result.accuracy.caveats[0]


def test_evaluate_scores_by_cost_for_unequal_costs(files_directory):
    table, costs = id3desk.read_table(files_directory / "churn.csv"), {"Yes": 10, "No": 2}
    result = id3desk.evaluate(table, "Churn", "c45", costs=costs).result
    (_, false_positives), (false_negatives, _) = result.predictions.confusion_matrix
    cost, expected = result.accuracy.cost, (false_positives + 5 * false_negatives) / 600
    assert cost.interval_lower < cost.mean == pytest.approx(expected)
    assert cost.mean < cost.interval_upper
    assert (
        result.headline == f"Mistakes cost {expected * 100:.0f} per 100 new rows; guessing costs 66"
    )
    leaf_count, training_cost, validation_cost = (values[3] for values in result.size_curve)
    limited_result = id3desk.evaluate(
        table, "Churn", "c45", costs=costs, max_leaves=leaf_count
    ).result
    true_classes = table.frame["Churn"].astype(str)
    losses = (predict_labels(limited_result.model, table) != true_classes) * np.where(
        true_classes == "Yes", 5, 1
    )
    assert (training_cost, validation_cost) == pytest.approx(
        (losses.mean(), limited_result.accuracy.cost.mean)
    )
