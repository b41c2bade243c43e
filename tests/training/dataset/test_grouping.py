"""Units, copies, identifiers and row order. All generated data is made up."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import astuple, replace

import id3desk
from id3desk.common.errors import InputError
from id3desk.prediction.inference import predict_labels
from id3desk.table.io.reading import read_text
from id3desk.training.dataset import feature_encoding
from id3desk.training.dataset.encoding import encode_dataset
from id3desk.training.dataset.folds import assign_folds
from id3desk.training.methods import METHODS
from id3desk.training.pruning.strategies import CrossValidatedPruner
from id3desk.training.restoration import restore_stored_model
from id3desk.training.trainer import train_tree
from id3desk.tree.nested_dict import build_nested_dict
from id3desk.tree.settings import Settings


def generate_visits(unit_count=59, visit_count=4, seed=0):
    """Noise in which two inputs and the target are constant within a unit."""
    rng = np.random.default_rng(seed)
    units = pd.DataFrame(
        {
            "unit": np.arange(unit_count) + 1,
            "base": rng.integers(6, 150, unit_count),
            "age": rng.integers(18, 43, unit_count),
            "y": rng.choice(["no", "yes"], unit_count),
        }
    )
    frame = units.loc[units.index.repeat(visit_count)].reset_index(drop=True)
    frame.insert(3, "period", np.tile(np.arange(visit_count) + 1, unit_count))
    return frame


def generate_noise(row_count, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(row_count, 3)).round(2), columns=["a", "b", "c"])
    return frame.assign(y=rng.choice(["no", "yes"], row_count, p=[0.7, 0.3]))


def convert_to_table(frame):
    return read_text(frame.to_csv(index=False, sep="\t"))


def shuffle_rows(frame, seed=1):
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def count_folds_per_key(dataset, keys):
    return pd.Series(assign_folds(dataset, 10, seed=0)).groupby(np.asarray(keys)).nunique().max()


@pytest.mark.parametrize("convert", [shuffle_rows, convert_to_table])
@pytest.mark.parametrize("title", ["subject", "Proband", "x7"])
@pytest.mark.parametrize(
    "format_unit",
    [int, "P{:03}".format, lambda x: 100_003 + x * 7919 % 800_000, lambda x: f"{x * 7919:x}q"],
)
def test_unit_is_inferred_under_any_title(convert, title, format_unit):
    frame = generate_visits()
    frame = frame.assign(unit=frame["unit"].map(format_unit)).rename(columns={"unit": title})
    dataset = encode_dataset(convert(frame), "y")
    assert (dataset.group_name, dataset.unit_count) == (title, 59)
    assert [column.feature.name for column in dataset.features] == ["base", "age", "period"]


@pytest.mark.parametrize("seed", range(5))
def test_unit_is_inferred_when_the_target_varies_within_it(seed):
    frame = generate_visits(seed=seed).assign(y=generate_noise(236, seed)["y"])
    assert encode_dataset(frame.sample(frac=0.8, random_state=seed), "y").group_name == "unit"


@pytest.mark.parametrize("has_titles", [True, False])
@pytest.mark.parametrize("row_count", [200, 600, 3000])
def test_attributes_are_not_units(has_titles, row_count):
    rng = np.random.default_rng(row_count)
    age, country = rng.integers(1, 80, row_count), rng.integers(0, 30, row_count)
    frame = pd.DataFrame(
        {
            "age": age,
            "age group": age // 20,
            "age in months": age * 12,
            "country": [f"{chr(65 + x % 26)}land{'ia' * (x // 26)}" for x in country],
            "continent": country * 7 % 5,
            "zip": rng.choice(rng.integers(10_000, 99_999, 40), row_count),
            "price": rng.choice(rng.integers(1, 200, 40) * 50, row_count),
            "year": rng.integers(1960, 2020, row_count),
            "y": age > 40,
        }
    )
    if not has_titles:
        frame.columns = [*"abcdefgh", "y"]
    dataset = encode_dataset(frame, "y")
    assert (dataset.group_name, dataset.identifier_names) == (None, ())


def test_public_tables_have_no_unit(data_directory):
    for path in [*data_directory.glob("*.csv"), *data_directory.glob("regression/*.csv")]:
        frame = pd.read_csv(path, nrows=5000)
        if path.parent.name == "regression":
            frame = frame.iloc[:, :-1].assign(y=frame.iloc[:, -1] > frame.iloc[:, -1].median())
        encoded = encode_dataset(frame, frame.columns[-1])
        assert (encoded.group_name, encoded.identifier_names) == (None, ()), path.name


def test_real_patients_are_inferred_without_their_title(data_directory):
    frame = pd.read_csv(data_directory / "repeated" / "pbcseq.csv").rename(
        columns={"patient_id": "x"}
    )
    assert encode_dataset(frame, "died").group_name == "x"


def test_unit_stays_in_one_fold_in_evaluation_and_pruning():
    frame = shuffle_rows(generate_visits())
    dataset, units = encode_dataset(frame, "y"), frame["unit"].to_numpy()
    assert count_folds_per_key(dataset, units) == 1
    folds = CrossValidatedPruner().create_folds(dataset)
    assert len(folds) == 10
    assert not any(set(units[x.train_indices]) & set(units[x.validation_indices]) for x in folds)
    assert id3desk.evaluate(frame, "y").accuracy.right < 0.7


def test_group_setting_overrides_inference():
    frame = generate_visits()
    assert encode_dataset(frame, "y", group=False).group_name is None
    assert encode_dataset(frame, "y", group="PERIOD").unit_count == 4
    assert id3desk.train(frame.assign(site="A"), "y", group="site").leaf_count >= 1
    for name, message in ("ward", "no column called “ward”"), ("y", "column to predict"):
        with pytest.raises(InputError, match=message):
            encode_dataset(frame, "y", group=name)


def test_row_with_missing_group_is_its_own_unit():
    frame = generate_visits()
    frame["unit"] = frame["unit"].where(frame["unit"] > 2)
    assert encode_dataset(frame, "y", group="unit").unit_count == 57 + 8


@pytest.mark.parametrize("convert", [shuffle_rows, convert_to_table])
@pytest.mark.parametrize("titles", [("Name", "Email"), ("Wer", "Kontakt")])
@pytest.mark.parametrize(("unit_count", "visit_count"), [(25, 4), (100, 5)])
def test_model_file_has_no_personal_values(convert, titles, unit_count, visit_count, tmp_path):
    frame = generate_visits(unit_count, visit_count)
    words = frame.pop("unit").map(lambda x: f"Zq{chr(97 + x % 26)}{chr(97 + x // 26)}")
    frame = frame.assign(**{titles[0]: words + " Made-up", titles[1]: words + "@example.org"})
    model = id3desk.train(convert(frame), "y", method="id3")
    model.save(tmp_path / "model.json")
    assert "Zq" not in (tmp_path / "model.json").read_text(encoding="utf-8")


def test_unused_column_stores_no_values():
    frame = pd.DataFrame({"a": ["p", "q"] * 20, "b": ["r"] * 20 + ["s"] * 20, "y": [0, 1] * 20})
    assert [x.categories for x in id3desk.train(frame, "y").features] == [("p", "q"), ()]


def test_stored_tree_that_splits_on_an_identifier_is_kept():
    frame = generate_visits()[["unit", "y"]].assign(unit=lambda x: "P" + x["unit"].astype(str))
    stored = train_tree(encode_dataset(frame, "y", group=False), Settings(method="id3")).model
    fresh = train_tree(encode_dataset(frame, "y", required_names=["unit"]), Settings())
    assert (
        predict_labels(restore_stored_model(stored, fresh).model, frame).tolist()
        == frame["y"].tolist()
    )


def test_copied_and_oversampled_rows_stay_in_one_fold():
    frame = generate_noise(100)
    extra = frame[frame["y"] == "yes"].sample(40, replace=True, random_state=0)
    for copied in pd.concat([frame] * 4), pd.concat([frame, extra]):
        dataset = encode_dataset(copied, "y")
        assert (dataset.group_name, dataset.copied_row_count) == (None, len(copied) - 100)
        assert count_folds_per_key(dataset, copied.index) == 1


def test_copies_are_found_among_many_categorical_inputs():
    frame = pd.DataFrame(product("pqr", repeat=5), columns=[*"abcde"])
    frame["y"] = generate_noise(len(frame))["y"]
    for extra in frame, frame[frame["y"] == "yes"]:
        assert encode_dataset(pd.concat([frame, extra]), "y").copied_row_count == len(extra)


@pytest.mark.parametrize("row_count", [40, 150, 2000])
@pytest.mark.parametrize("has_relabeled_columns", [False, True])
def test_natural_repeats_are_not_copies(row_count, has_relabeled_columns):
    codes = np.random.default_rng(0).integers(0, 3, (row_count, 3))
    frame = pd.DataFrame(codes, columns=["a", "b", "c"])
    if has_relabeled_columns:
        frame = frame.join(frame.map("xyz".__getitem__).add_suffix(" label"))
    dataset = encode_dataset(frame.assign(y=codes.sum(axis=1) % 3 == 0), "y")
    assert (dataset.copied_row_count, dataset.unit_count) == (0, row_count)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("row_structure", ["plain", "grouped", "copied", "repeating"])
def test_tree_and_accuracy_are_independent_of_row_order(method, row_structure):
    frame = generate_noise(150)
    frame["y"] = frame["y"].where(frame["a"] < 0.3, "yes")
    frame = {
        "plain": frame,
        "grouped": generate_visits(30),
        "copied": pd.concat([frame, frame[:50]]),
        "repeating": frame.round(),
    }[row_structure]
    first, second = (
        id3desk.evaluate(convert_to_table(rows), "y", method, costs={"yes": 3}).result
        for rows in (frame, shuffle_rows(frame))
    )
    assert build_nested_dict(first.model) == build_nested_dict(second.model)
    assert replace(first.accuracy, cost=None) == replace(second.accuracy, cost=None)
    assert astuple(first.accuracy.cost) == pytest.approx(astuple(second.accuracy.cost), rel=1e-12)


def test_long_category_list_is_independent_of_row_order(monkeypatch):
    monkeypatch.setattr(feature_encoding, "MAX_SORTED_CATEGORIES", 2)
    frame = pd.DataFrame({"a": [*"pqrs"] * 5, "y": [0, 1] * 10})
    first, second = (encode_dataset(x, "y").features[0].feature for x in (frame, frame[::-1]))
    assert first == second
