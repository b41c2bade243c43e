import numpy as np
import pytest
from msgspec.structs import replace

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.explanation.reasons import explain_node
from id3desk.explanation.split_analysis import analyze_node
from id3desk.training.trainer import train_tree
from id3desk.tree.settings import NodeOverride


def test_explain_node_justifies_split_without_highest_gain(analyze_random_tree):
    explanations = [
        explain_node(analysis.model, analysis.node_index, analysis)
        for seed in range(30)
        for analysis in analyze_random_tree(seed, "c45")[1]
        if (selected := analysis.selected_candidate)
        and selected.gain < max(candidate.gain for candidate in analysis.candidates) - 1e-6
    ]
    assert explanations
    assert all("gains more, but" in text or "ties with" in text for text in explanations)


@pytest.mark.parametrize("has_override", [False, True])
def test_refined_tree_is_explained_by_its_own_splits(files_directory, has_override):
    result = train_from_options(id3desk.read_table(files_directory / "churn.csv"), "Churn")
    if has_override:
        path = result.model.get_path_conditions(len(result.model.tree) - 1)
        settings = replace(result.model.settings, overrides=(NodeOverride(path, "stop"),))
        result = train_tree(result.source_dataset, settings)
    model, lower_gain_count = result.model, 0
    for node_index in np.flatnonzero(model.tree.is_split).tolist():
        analysis = analyze_node(result, node_index)
        selected, text = analysis.selected_candidate, explain_node(model, node_index, analysis)
        stump = analysis.build_display_stump(selected.feature_index)
        first_child = model.tree.child_offsets[node_index]
        assert stump.get_condition(1) == model.get_condition(first_child)
        assert selected.gain == stump.tree.gains[0] == pytest.approx(model.tree.gains[node_index])
        if max(candidate.best_gain for candidate in analysis.candidates) > selected.gain + 1e-6:
            lower_gain_count += 1
            assert "would remove" in text or "gains more, but" in text
            assert "more than any" not in text
        if not has_override:
            loss_changes = [candidate.loss_change for candidate in analysis.candidates]
            assert loss_changes == pytest.approx(sorted(loss_changes), abs=1e-8)
            assert "chosen for the whole tree" in text
    assert lower_gain_count > 0
