import json

import pandas as pd
import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.explanation.split_analysis import analyze_node
from id3desk.tree.nodes import StopReason
from tests.support import reference_implementations as reference

WEKA_DATASETS = "car contact-lenses kr-vs-kp monks-3 nursery splice tic-tac-toe weather.nominal"


def compute_root_gains(path):
    result = train_from_options(id3desk.read_table(path), None)
    return id3desk.Model.from_tree_model(result.model), {
        candidate.feature_name: round(candidate.gain, 4)
        for candidate in analyze_node(result, 0).candidates
    }


def test_id3_reproduces_play_tennis_example(get_sample_path):
    model, gains = compute_root_gains(get_sample_path("Play tennis"))
    assert round(model.tree.impurities[0], 4) == 0.9403
    assert gains == {"Outlook": 0.2467, "Humidity": 0.1518, "Wind": 0.0481, "Temperature": 0.0292}
    assert model.to_dict() == {
        "Outlook": {
            "Overcast": "Yes",
            "Rain": {"Wind": {"Strong": "No", "Weak": "Yes"}},
            "Sunny": {"Humidity": {"High": "No", "Normal": "Yes"}},
        }
    }


def test_id3_breaks_tie_by_first_feature(get_sample_path):
    model, _ = compute_root_gains(get_sample_path("Fruit"))
    assert model.to_dict() == {"Color": {"Red": "Not Banana", "Yellow": "Banana"}}
    cases = pd.DataFrame(
        {"Color": ["Yellow", "Red"] * 2, "Size": ["Large", "Small", "Small", "Large"]}
    )
    assert model.predict(cases).tolist() == ["Banana", "Not Banana"] * 2


def test_id3_reproduces_tutor_example(get_sample_path):
    model, gains = compute_root_gains(get_sample_path("Needs a tutor"))
    assert round(model.tree.impurities[0], 4) == 0.9183
    assert gains == {"Regular": 0.0102, "Pass": 0}
    assert model.get_split_feature(0).name == "Regular"


@pytest.mark.parametrize("name", WEKA_DATASETS.split())
def test_id3_matches_weka(data_directory, name):
    expected = json.loads((data_directory / "weka-id3" / f"{name}.json").read_text())
    frame = pd.read_csv(data_directory / f"{name}.csv", dtype=str, keep_default_na=False)
    assert id3desk.train(frame, frame.columns[-1], "id3").to_dict() == expected


@pytest.mark.parametrize("seed", range(120))
def test_id3_matches_reference(seed):
    frame, depth = reference.generate_random_frame(seed), (None, None, 2)[seed % 3]
    result = train_from_options(frame, "Class", method="id3", max_depth=depth)

    def describe_subtree(node):
        if feature := result.model.get_split_feature(node):
            children = result.model.tree.get_children(node)
            return feature.name, [
                (result.get_row_indices(x).tolist(), describe_subtree(x)) for x in children
            ]
        return result.model.get_prediction_text(node)

    assert describe_subtree(0) == reference.train_id3(
        frame.apply(reference.impute_missing), "Class", max_depth=depth
    )


def test_id3_splits_at_zero_gain():
    frame = pd.DataFrame({"A": list("aabb"), "B": list("abab"), "Odd": ["no", "yes", "yes", "no"]})
    model = id3desk.train(frame)
    assert model.tree.gains[0] == 0
    assert model.predict(frame).tolist() == frame["Odd"].tolist()


@pytest.mark.parametrize("method", ["id3", "recommended", "c45", "cart"])
@pytest.mark.parametrize(
    ("columns", "expected_class"),
    [
        ({"A": ["a", "b", "c"], "Y": ["y"] * 3}, "y"),
        ({"A": [1.0], "Y": ["y"]}, "y"),
        ({"Y": ["y", "n", "y"]}, "y"),
        ({"A": ["a"] * 4, "Y": ["y", "n"] * 2}, "n"),
        ({"A": [float("nan")] * 3, "Y": ["y", "y", "n"]}, "y"),
    ],
)
def test_train_returns_one_leaf_for_degenerate_table(method, columns, expected_class):
    model = id3desk.train(pd.DataFrame(columns), "Y", method)
    assert model.to_dict() == expected_class
    assert model.tree.stop_reasons[0] != StopReason.NONE


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"A": [], "Y": []}, {}, "no rows"),
        ({"A": ["a"], "Y": [None]}, {"target": "Y"}, "blank in every row"),
        ({"A": ["a"], "Y": ["y"]}, {"target": "Z"}, "no column called “Z”"),
        ({"A": ["a"], "Y": ["y"]}, {"method": "j48"}, "no method “j48”"),
        ({"A": ["a"], "Y": ["y"]}, {"max_depth": -1}, "max_depth"),
        ({"A": ["a"], "Y": ["y"]}, {"costs": {"z": 2}}, "cost is given for “z”"),
        ({"Y": [f"c{x}" for x in range(501)]}, {"target": "Y"}, "at most 500 classes"),
    ],
)
def test_train_rejects_invalid_input(columns, options, message):
    with pytest.raises(id3desk.InputError, match=message):
        id3desk.train(pd.DataFrame(columns), **options)


def test_default_method_is_id3_only_for_small_categorical_table():
    frame = pd.DataFrame({"A": list("ab") * 26, "Y": ["y", "n"] * 26})
    methods = [id3desk.train(x).settings.method for x in (frame[:50], frame, frame[:9].assign(N=1))]
    assert methods == ["id3", "recommended", "recommended"]


def test_train_excludes_and_counts_rows_with_missing_target():
    model = id3desk.train(pd.DataFrame({"A": list("abab"), "Y": ["y", "n", None, "n"]}))
    assert (model.tree.row_counts[0], model.excluded_row_count) == (3, 1)


def test_train_handles_edge_case_files(files_directory):
    def train_file(name, **options):
        table = id3desk.read_table(files_directory / f"tree_{name}.csv")
        return table, id3desk.train(table, **options)

    for method in "id3", "recommended", "c45", "cart":
        assert train_file("id_column", method=method)[1].used_feature_indices in ([], [0])
        table, model = train_file("adjacent_floats", method=method)
        assert model.leaf_count == 2
        assert model.predict(table).tolist() == table.frame["Class"].tolist()
        assert train_file("numeric_target", method=method)[1].classes == ("0", "1")
    assert train_file("id_column")[1].get_split_feature(0).name == "Queue"
    table, model = train_file("conflicts_ties")
    assert set(model.predict(table)) == {"no"}
    assert "<18" in train_file("markup_labels")[1].to_dict()["Age band"]
    table, model = train_file("deep", method="id3")
    assert model.tree.depths.max() == 1499
    assert model.predict(table).tolist() == table.frame["Class"].tolist()
