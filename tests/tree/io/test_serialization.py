import json
import random
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.layout.expansion import ExpansionState
from id3desk.layout.tree_layout import compute_layout
from id3desk.prediction.inference import predict_labels
from id3desk.table.core.column import Column
from id3desk.tree.io import serialization
from id3desk.tree.io.schema import STORED_STOP_REASONS, build_json_schema
from id3desk.tree.io.serialization import decode_model
from id3desk.tree.nodes import StopReason
from id3desk.tree.presentation.rules import build_rule, iterate_rules
from id3desk.tree.settings import METHOD_TITLES
from tests.support.datasets import generate_dataset
from tests.support.reference_implementations import generate_random_frame

REPOSITORY_DIRECTORY = Path(__file__).parents[3]
SCHEMA_PATH = REPOSITORY_DIRECTORY / "docs" / "model.schema.json"
VERSION_2_MODEL_PATH = REPOSITORY_DIRECTORY / "tests" / "formats" / "model-2.json"


def save_and_reload(model, directory):
    model.save(directory / "model.json")
    return id3desk.load_model(directory / "model.json")


def select_stored_keys(actual, expected):
    """Return `actual` without the dictionary keys that `expected` lacks, at any depth."""
    if isinstance(expected, dict):
        return {key: select_stored_keys(actual[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return list(map(select_stored_keys, actual, expected, strict=True))
    return actual


def generate_weighted_frame(task):
    frame, rng = generate_dataset(300, 3, 3), np.random.default_rng(0)
    if task == "regression":
        frame["Outcome"] = frame["Number 1"] * 3 + rng.normal(size=len(frame))
    return frame.assign(Weight=rng.lognormal(size=len(frame)))


@pytest.fixture
def model_bytes(files_directory, tmp_path):
    table = id3desk.read_table(files_directory / "churn.csv")
    id3desk.train(table, accuracy=True).save(tmp_path / "model.json")
    return (tmp_path / "model.json").read_bytes()


@pytest.mark.parametrize("method", METHOD_TITLES)
@pytest.mark.parametrize("seed", range(10))
def test_round_trip_preserves_model(method, seed, tmp_path):
    model = id3desk.train(generate_random_frame(seed, 100), "Class", method, detail=3)
    reloaded = save_and_reload(model, tmp_path)
    assert reloaded.tree.has_same_splits(model.tree)
    assert (reloaded.features, reloaded.settings) == (model.features, model.settings)
    expected_rules = [build_rule(model, rule.node_index) for rule in iterate_rules(model)]
    assert list(iterate_rules(reloaded)) == expected_rules


@pytest.mark.parametrize("weights", [None, "Weight"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_round_trip_preserves_statistics(task, weights, tmp_path, monkeypatch):
    monkeypatch.setattr(serialization, "NODES_PER_BATCH", 4)
    frame = generate_weighted_frame(task)
    model = id3desk.train(frame, "Outcome", "cart", weights=weights, max_leaves=9)
    reloaded = save_and_reload(model, tmp_path)
    assert (reloaded.task, reloaded.is_weighted) == (task, weights is not None)
    assert reloaded.numeric_target == model.numeric_target
    assert reloaded.predict(frame).equals(model.predict(frame))
    method_name = "predict_interval" if task == "regression" else "predict_proba"
    assert getattr(reloaded, method_name)(frame).equals(getattr(model, method_name)(frame))
    assert np.array_equal(reloaded.weight_fractions, model.weight_fractions)
    node_indices = range(len(model.tree))
    assert [*map(reloaded.summarize_node, node_indices)] == [
        *map(model.summarize_node, node_indices)
    ]
    jsonschema.validate(json.loads((tmp_path / "model.json").read_bytes()), build_json_schema())


def test_round_trip_preserves_class_order_and_ordinal_feature(tmp_path):
    levels = ["Low", "Medium", "High"]
    column = pd.Categorical(levels * 30, levels, ordered=True)
    model = id3desk.train(pd.DataFrame({"Input": column, "Output": column}), "Output", "cart")
    reloaded = save_and_reload(model, tmp_path)
    assert reloaded.classes == reloaded.features[0].categories == tuple(levels)
    assert reloaded.features[0].is_ordinal


@pytest.mark.parametrize(
    ("task", "changes", "expected_cause"),
    [
        ("regression", {"answer": 1e9}, "outside its interval"),
        ("regression", {"histogram": [1]}, "histograms differ"),
        ("regression", {"histogram": [0] * 12}, "histogram does not add up"),
        ("regression", {"variance": -1}, "variance"),
        ("regression", {"weight": 1e6}, "weights do not add up"),
        ("classification", {"weights": {}}, "weights do not match"),
        ("classification", {"weights": {"Class 1": 0, "Class 2": 1}}, "weights"),
    ],
)
def test_decode_model_rejects_inconsistent_node(task, changes, expected_cause, tmp_path):
    model = id3desk.train(generate_weighted_frame(task), "Outcome", "cart", 2, weights="Weight")
    model.save(tmp_path / "model.json")
    content = json.loads((tmp_path / "model.json").read_bytes())
    content["nodes"][1] |= changes
    with pytest.raises(id3desk.InputError, match=expected_cause):
        decode_model(json.dumps(content).encode(), "model.json")


def test_round_trip_preserves_predictions_for_public_datasets(data_directory, tmp_path):
    paths = sorted(data_directory.glob("*.csv"))
    assert len(paths) == 30
    for path in paths:
        table = id3desk.read_table(path)
        for method in None, "id3":
            model = id3desk.train(table, method=method)
            assert model.target_name == table.names[-1]
            state = ExpansionState.expand_to_depth(model.tree, 99)
            assert len(compute_layout(model.tree, state.visible_nodes)) == len(model.tree)
            assert save_and_reload(model, tmp_path).predict(table).equals(model.predict(table))


def test_round_trip_preserves_deep_tree(files_directory, tmp_path):
    model = id3desk.train(id3desk.read_table(files_directory / "tree_deep.csv"), method="id3")
    reloaded = save_and_reload(model, tmp_path)
    assert reloaded.tree.has_same_splits(model.tree)
    rule = build_rule(reloaded, len(reloaded.tree) - 2)
    assert rule.format_conditions() == "X is over 1497 and at most 1498"


def test_round_trip_preserves_stored_keys_and_values(tmp_path):
    id3desk.load_model(VERSION_2_MODEL_PATH).save(tmp_path / "model.json")
    expected, actual = (
        json.loads(path.read_bytes(), parse_float=lambda text: round(float(text), 12))
        for path in (VERSION_2_MODEL_PATH, tmp_path / "model.json")
    )
    assert select_stored_keys(actual, expected) == expected


def test_version_1_model_keeps_its_value_grammar_after_saving_again(tmp_path):
    model = id3desk.load_model(VERSION_2_MODEL_PATH.with_name("model-1.json"))
    column = Column.from_cells("MonthlyFee", ["1.5k", "<5", "80"])
    for version in model, save_and_reload(model, tmp_path):
        (feature,) = (x for x in version.features if x.name == column.name)
        assert np.isnan(feature.encode_column(column)).tolist() == [True, True, False]


def test_stop_reasons_keep_their_stored_names():
    assert [STORED_STOP_REASONS[reason] for reason in StopReason] == [
        *(None, "pure", "no_candidate", "max_depth", "too_few_rows"),
        *("no_gain", "pruned", "max_leaves", "by_hand", "undecided"),
    ]


def test_model_file_matches_published_schema_and_omits_rows(model_bytes):
    assert json.loads(SCHEMA_PATH.read_bytes()) == json.loads(json.dumps(build_json_schema()))
    content = json.loads(model_bytes)
    jsonschema.validate(content, build_json_schema())
    assert {"counts", "entropy", "gain"} <= content["nodes"][0].keys()
    assert b"C1000" not in model_bytes


def test_model_file_omits_categories_of_unused_feature(tmp_path):
    frame = generate_dataset(20, 0, 2).assign(Name=[f"person {index}" for index in range(20)])
    id3desk.train(frame, "Outcome", max_depth=0).save(tmp_path / "model.json")
    assert "person" not in (tmp_path / "model.json").read_text()


def test_decode_model_rejects_newer_version_and_other_format(model_bytes):
    with pytest.raises(id3desk.InputError, match="newer ID3 Desk"):
        decode_model(model_bytes.replace(b'"version": 2', b'"version": 3'), "model.json")
    with pytest.raises(id3desk.InputError, match="not an ID3 Desk model"):
        decode_model(b'{"a": 1}', "model.json")


def test_decode_model_rejects_corruption_or_returns_usable_model(model_bytes, files_directory):
    rng, table = random.Random(0), id3desk.read_table(files_directory / "churn.csv")
    attempt_count, rejected_count = 400, 0
    for _ in range(attempt_count):
        start = rng.randrange(len(model_bytes))
        replacement = rng.choice([b"", b"7", b"-", b"null", b'"', b"[]", b"e99"])
        stop = start + rng.choice([0, 1, 40])
        try:
            model = decode_model(model_bytes[:start] + replacement + model_bytes[stop:], "m.json")
            assert len(predict_labels(model, table)) == len(table)
        except id3desk.InputError:
            rejected_count += 1
    assert 250 < rejected_count < attempt_count
