import ast
import json

from id3desk.common.formatting import format_percent
from id3desk.tree.nested_dict import build_nested_dict
from id3desk.tree.presentation.rules import iterate_rules
from tests.support.export_cases import build_export_case


def test_rules_text_has_one_line_per_leaf(export_case, export_to_file):
    lines = export_to_file(export_case.model, ".txt").read_text(encoding="utf-8").splitlines()
    assert sum(line.startswith("Rule ") for line in lines) == export_case.model.leaf_count


def test_nested_dict_parses_as_json_and_python(export_case, export_to_file):
    text = export_to_file(export_case.model, ".dict.json").read_text(encoding="utf-8")
    assert json.loads(text) == ast.literal_eval(text) == build_nested_dict(export_case.model)


def read_rule_lines(model, export_to_file):
    """Return (node index, line) for each rule."""
    lines = export_to_file(model, ".txt").read_text(encoding="utf-8").splitlines()
    node_indices = [rule.node_index for rule in iterate_rules(model)]
    return list(zip(node_indices, lines[-model.leaf_count :], strict=True))


def test_weighted_rules_state_probability_weight_and_order(export_to_file):
    model = build_export_case("survey").model
    rule_lines = read_rule_lines(model, export_to_file)
    for node_index, line in rule_lines:
        probability = format_percent(model.probabilities[node_index])
        assert line.endswith(f"of the total weight), probability {probability})")
    assert any("Agree or higher" in line for _, line in rule_lines)


def test_regression_rules_state_value_and_interval_as_currency(export_to_file):
    model = build_export_case("prices").model
    for node_index, line in read_rule_lines(model, export_to_file):
        assert "then Price is about $" in line
        assert model.format_interval(node_index) in line
