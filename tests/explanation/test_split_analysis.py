import pytest

from id3desk.explanation.score_descriptions import SCORE_DESCRIPTIONS
from id3desk.training.splitting.scoring import SPLIT_INFORMATION_OFFSET, ScoreType
from id3desk.tree.settings import METHOD_TITLES
from tests.support import reference_implementations as reference


def approx(expected):
    return pytest.approx(expected, abs=1e-8)


def find_child(stump, value):
    children = stump.tree.get_children(0)
    (child,) = (index for index in children if stump.get_condition(index).matches_value(value))
    return child


def assert_candidate_matches_reference(analysis, candidate, rows, method):
    impurity = reference.compute_gini if method == "cart" else reference.compute_entropy
    labels, column = rows["Class"].tolist(), rows[candidate.feature_name]
    values, stump = reference.list_values(column), analysis.build_stump(candidate.feature_index)
    children = [find_child(stump, value) for value in values]
    assert candidate.best_gain == approx(reference.compute_impurity_decrease(labels, children))
    assert candidate.impurity_decrease == approx(
        reference.compute_impurity_decrease(labels, children, impurity)
    )
    assert candidate.split_information == approx(reference.compute_entropy(children))
    if method == "recommended":
        denominator = candidate.split_information + SPLIT_INFORMATION_OFFSET
        assert candidate.score == approx(
            (candidate.best_gain - candidate.mdl_penalty) / denominator
        )
    is_numeric = column.dtype.kind == "f"
    if is_numeric or (analysis.method.has_subset_splits and len(set(labels)) == 2):
        masks = reference.list_binary_splits(values, is_numeric)
        best_mask = max(
            masks, key=lambda mask: reference.compute_impurity_decrease(labels, mask, impurity)
        )
        left_count = sum(best_mask)
        if min(left_count, len(best_mask) - left_count) >= analysis.splitter.min_leaf_rows:
            expected = reference.compute_impurity_decrease(labels, best_mask, impurity)
            assert candidate.impurity_decrease == approx(expected)


@pytest.mark.parametrize("method", METHOD_TITLES)
@pytest.mark.parametrize("seed", range(16))
def test_analyze_node_matches_reference_at_every_node(method, seed, analyze_random_tree):
    frame, analyses = analyze_random_tree(seed, method)
    if method == "id3":
        frame = frame.apply(reference.impute_missing)
    for analysis in analyses:
        tree, node_index = analysis.model.tree, analysis.node_index
        rows = frame.iloc[analysis.row_indices]
        expected_entropy = reference.compute_entropy(rows["Class"].tolist())
        assert tree.impurities[node_index] == pytest.approx(expected_entropy)
        for candidate in analysis.candidates:
            assert_candidate_matches_reference(analysis, candidate, rows, method)
        if tree.is_split[node_index]:
            assert analysis.is_refined or analysis.selected_candidate is analysis.candidates[0]
            assert analysis.selected_candidate.gain == approx(tree.gains[node_index])


def test_score_descriptions_cover_every_score_type():
    assert SCORE_DESCRIPTIONS.keys() == set(ScoreType)
