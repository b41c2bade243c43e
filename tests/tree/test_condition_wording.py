import re

import msgspec
import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.table.core.derivation import format_bin_labels
from id3desk.table.editing.binning import bin_column
from id3desk.table.io.reading import read_text
from id3desk.tree.condition import Condition
from id3desk.tree.condition_wording import ComplementWording, select_category_wording
from id3desk.tree.feature import Feature
from id3desk.tree.presentation.rules import iterate_rules

LEVELS = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
REGIONS = ("Central", "East", "Islands", "North", "South", "West")


def train_on_labels(values, labels):
    frame = pd.DataFrame({"X": values, "Y": list(labels)})
    return id3desk.train(pd.concat([frame] * 20, ignore_index=True), "Y", "cart", blanks="learn")


def get_rule_texts(model):
    return {rule.prediction: rule.format_conditions() for rule in iterate_rules(model)}


def test_binary_column_reads_as_equality():
    model = train_on_labels([0, 1], "ab")
    assert get_rule_texts(model) == {"a": "X is 0", "b": "X is 1"}
    assert [model.get_condition(index).format_label() for index in (1, 2)] == ["0", "1"]
    predictor = RowPredictor(model)
    assert predictor.predict_row({"X": "1"}).path_steps == ["X is 1"]
    assert predictor.predict_row({"X": "5"}).path_steps[0].startswith("X is over 0")


def test_column_with_values_between_zero_and_one_keeps_bounds():
    assert get_rule_texts(train_on_labels([0, 0.5, 1], "abb"))["b"].startswith("X is over 0")


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        (REGIONS, "aaabaa", "X is not North"),
        (REGIONS, "aaabba", "X is neither North nor South"),
        (REGIONS, "aaabbb", "X is Central, East or Islands"),
        (REGIONS[:3], "aab", "X is Central or East"),
        ((*REGIONS, None), "aaabaaa", "X is (blank) or not North"),
        ((*REGIONS, None), "aaabaab", "X is neither North nor (blank)"),
        (("A", "B", "C", "A very long category"), "aaab", "X is A, B or C"),
    ],
)
def test_category_list_is_negated_only_if_shorter(values, labels, expected):
    assert get_rule_texts(train_on_labels(values, labels))["a"] == expected


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("bbbaa", "X is Agree or higher"),
        ("aaabb", "X is Neutral or lower"),
        ("bbbba", "X is Strongly agree"),
        ("baaac", "X is Disagree through Agree"),
        ("baacc", "X is Disagree or Neutral"),
    ],
)
def test_ordinal_rule_reads_as_range(labels, expected):
    model = train_on_labels(pd.Categorical(LEVELS, LEVELS, ordered=True), labels)
    assert get_rule_texts(model)["a"] == expected


def test_consecutive_bins_read_as_one_range():
    labels = "a" * 20 + "b" * 20 + "c" * 20
    table = read_text("X,Y\n" + "".join(f"{x},{label}\n" for x, label in enumerate(labels)))
    model = id3desk.train(bin_column(table, 0, [10, 20, 30, 40, 50]), "Y", "cart")
    predicates = [rule.conditions[0].format_predicate() for rule in iterate_rules(model)]
    assert predicates == list(format_bin_labels([20, 40], "number"))


def test_duration_bounds_read_as_durations():
    lines = (f"0:{minutes}:30,{'abc'[minutes // 10 - 1]}\n" for minutes in range(10, 40))
    model = id3desk.train(read_text("Duration,Y\n" + "".join(lines)), "Y", "cart")
    pattern = r"Duration is over 0:[12]\d:\d\d and at most 0:[23]\d:\d\d"
    assert re.fullmatch(pattern, get_rule_texts(model)["b"])


def test_intersection_excludes_exactly_the_unmatched_categories():
    rng, feature = np.random.default_rng(0), Feature("X", "category", tuple("abcdefghijkl"))

    def generate_condition():
        indices = np.flatnonzero(rng.random(len(feature.categories)) < 0.85).tolist()
        categories = tuple(feature.categories[index] for index in indices)
        wording = select_category_wording(feature, indices, excludes_missing_rows=False)
        return Condition("X", "category", categories, wording=wording)

    merged = [generate_condition().intersect_with(generate_condition()) for _ in range(100)]
    negated = [x for x in merged if isinstance(x.wording, ComplementWording)]
    assert len(negated) > 30
    for condition in negated:
        assert sorted(condition.categories + condition.wording.excluded) == [*feature.categories]


def test_wording_is_stored_but_does_not_affect_equality():
    model = train_on_labels(REGIONS, "aaabaa")
    condition = next(x for x in map(model.get_condition, (1, 2)) if x.wording)
    plain = msgspec.structs.replace(condition, wording=None)
    assert condition == plain
    assert hash(condition) == hash(plain)
    decoded = msgspec.json.decode(msgspec.json.encode(condition), type=Condition)
    assert decoded.format_sentence() == "X is not North"
