import pytest

import id3desk
from id3desk.prediction.counterfactuals import find_counterfactuals
from id3desk.prediction.row_prediction import RowPredictor
from id3desk.table.io.reading import read_text
from id3desk.tree.presentation.rules import iterate_rules
from tests.support.export_cases import build_export_case


def test_counterfactuals_match_exhaustive_search_over_rules(export_case):
    predictor, rules = RowPredictor(export_case.model), list(iterate_rules(export_case.model))
    for texts in export_case.rows[:: len(export_case.rows) // 25 + 1]:
        row = predictor.predict_row(texts)
        values, expected_distances = row.decoded_values, {}
        for rule in rules:
            distance = sum(
                not condition.matches_value(values[condition.feature_name])
                for condition in rule.conditions
            )
            previous_distance = expected_distances.get(rule.prediction, distance)
            expected_distances[rule.prediction] = min(distance, previous_distance)
        expected_distances.pop(row.prediction, None)
        distances = [(item.prediction, len(item.conditions)) for item in find_counterfactuals(row)]
        assert dict(distances) == expected_distances
        assert [distance for _, distance in distances] == sorted(expected_distances.values())


def test_predict_row_distinguishes_unanswered_from_missing():
    predictor = RowPredictor(build_export_case("genotypes").model)
    assert predictor.predict_row({}).unanswered_features == (0,)
    row = predictor.predict_row({"Genotype": ""})
    assert row.unanswered_features == ()
    assert "Genotype is blank." in row.format_warnings()


def test_predict_row_reports_reduced_probability_for_small_leaf():
    row = RowPredictor(build_export_case("genotypes").model).predict_row({"Genotype": " aa"})
    assert (row.prediction, row.probability) == ("white", pytest.approx(11 / 14))
    assert row.path_steps == ["Genotype is aa"]
    assert row.format_warnings() == ["Rests on only 2 rows."]
    assert find_counterfactuals(row)[0].format_conditions() in ("Genotype is AA", "Genotype is Aa")


def test_path_steps_name_branch_taken_by_missing_value():
    table = read_text("Age,Class\n" + "1,a\n2,a\n8,b\n9,b\n,b\n" * 4)
    row = RowPredictor(id3desk.train(table, "Class", "cart", blanks="learn")).predict_row({})
    assert row.path_steps == ["Age is not known, and goes with “over 5”"]
