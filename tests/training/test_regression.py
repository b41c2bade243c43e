import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.prediction.inference import find_terminal_nodes

METHODS = ["recommended", "cart"]


def generate_prices(row_count, seed=0):
    rng = np.random.default_rng(seed)
    areas, zones = rng.uniform(40, 200, row_count).round(), rng.integers(4, size=row_count)
    prices = areas * (1 + 0.3 * zones) * rng.lognormal(0, 0.15, row_count)
    frame = pd.DataFrame({"Area": areas, "Zone": np.array([*"NESW"])[zones]})
    return frame.assign(Noise=rng.normal(size=row_count), Price=prices.round(1))


def compute_r2(model, frame):
    return 1 - np.square(model.predict(frame) - frame["Price"]).mean() / frame["Price"].var()


@pytest.mark.parametrize("method", METHODS)
def test_predictions_and_intervals_hold_on_new_rows(method):
    model, test_rows = (
        id3desk.train(generate_prices(600), "Price", method),
        generate_prices(5_000, 1),
    )
    assert model.task == "regression"
    assert compute_r2(model, test_rows) > 0.8
    lower, upper = model.moments.intervals[find_terminal_nodes(model, test_rows)].T
    assert 0.74 < test_rows["Price"].between(lower, upper).mean() < 0.87
    assert np.array_equal(model.moments.histograms.sum(axis=1), model.tree.row_counts)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "offset"), [(1000, 0), (1e-7, 0), (1, 1e6), (2.54, -300)])
def test_splits_are_independent_of_target_scale_offset_and_row_order(method, scale, offset):
    frame = generate_prices(300)
    changed = frame.assign(Price=frame["Price"] * scale + offset).sample(frac=1, random_state=0)
    expected, actual = (id3desk.train(rows, "Price", method) for rows in (frame, changed))
    assert actual.tree.has_same_splits(expected.tree)


@pytest.mark.parametrize("row_count", [100, 1_000, 20_000])
def test_shuffled_target_gives_one_leaf(row_count):
    frame = generate_prices(row_count)
    frame["Price"] = np.random.default_rng(1).permutation(frame["Price"])
    assert id3desk.train(frame, "Price").leaf_count == 1


def test_one_extreme_value_changes_little():
    frame, test_rows = generate_prices(500), generate_prices(3_000, 1)
    expected = compute_r2(id3desk.train(frame, "Price"), test_rows)
    frame.loc[7, "Price"] = 1e9
    model = id3desk.train(frame, "Price")
    assert compute_r2(model, test_rows) > expected - 0.05
    assert model.moments.means[0] == pytest.approx(frame["Price"].mean())


def test_task_follows_the_number_of_distinct_values():
    frames = [pd.DataFrame({"X": np.arange(44), "Y": np.arange(44) % count}) for count in (10, 11)]
    assert [id3desk.train(x, "Y").task for x in frames] == ["classification", "regression"]
    assert id3desk.train(frames[0], "Y", task="regression").task == "regression"
    assert len(id3desk.train(frames[1], "Y", "id3", task="classification").classes) == 11
    with pytest.raises(id3desk.InputError, match="Textbook ID3 predicts classes"):
        id3desk.train(frames[1], "Y", "id3")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [[5.0], [5.0] * 40, [1.0, 2.0]])
def test_degenerate_target_gives_its_mean(method, values):
    frame = pd.DataFrame({"X": "a", "Y": values})
    predictions = id3desk.train(frame, "Y", method, task="regression").predict(frame)
    assert predictions.tolist() == pytest.approx([np.mean(values)] * len(values))
