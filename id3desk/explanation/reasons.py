"""Sentences that explain why a node has its split, or why it is a leaf."""

from math import isclose, sqrt

import numpy as np

from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.explanation.measures import get_measure
from id3desk.explanation.records import ExclusionReason, SplitCandidate
from id3desk.explanation.split_analysis import RELATIVE_GAIN_TOLERANCE, SplitAnalysis
from id3desk.training.criteria.base import SCORE_TOLERANCE
from id3desk.training.dataset.feature import MISSING_CODE
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import StopReason
from id3desk.tree.presentation.captions import format_distribution, format_mean, get_class_weights

MIN_VISIBLE_LOSS_CHANGE = 5e-5  # a smaller one is displayed as 0.00%
STOP_DESCRIPTIONS = {
    StopReason.PURE: "There is nothing left to ask.",
    StopReason.NO_CANDIDATE: "No column tells these rows apart, so no question can help.",
    StopReason.MAX_DEPTH: (
        "The tree stops here because of the limit on questions in a row (Options)."
    ),
    StopReason.TOO_FEW_ROWS: "Any further question would leave too few rows in a branch (Options).",
    StopReason.NO_GAIN: "No question gains more here than luck would.",
    StopReason.PRUNED: (
        "The tree is pruned here: a further question might fit these rows, but is not expected to "
        "help enough on new ones."
    ),
    StopReason.MAX_LEAVES: "The tree stops here to keep to the number of leaves that you chose.",
    StopReason.OVERRIDE: "You chose to stop here.",
    StopReason.UNDECIDED: "Nothing is decided here yet: ask a question, or let the tree grow.",
}


def format_heading(model: TreeModel, node_index: int) -> str:
    if feature := model.get_split_feature(node_index):
        return f"Why ask about {feature.name.rstrip('?')}?"
    if model.tree.stop_reasons[node_index] == StopReason.UNDECIDED:
        return "What should be asked here?"
    return f"Why answer {model.get_prediction_text(node_index)}?"


def describe_rows(model: TreeModel, node_index: int) -> str:
    """Describe the target values of the node's rows."""
    tree = model.tree
    row_count = tree.row_counts[node_index]
    if tree.statistics.is_pure[node_index]:
        get_text = format_mean if model.is_regression else TreeModel.get_prediction_text
        subject = "The one row here is" if row_count == 1 else f"All {row_count:,} rows here are"
        return f"{subject} {get_text(model, node_index)}."
    if not model.is_regression:
        return f"These {row_count:,} rows are mixed: {format_distribution(model, node_index)}."
    deviation = model.format_target_value(sqrt(tree.impurities[node_index]))
    return (
        f"These {row_count:,} rows have a {format_distribution(model, node_index)} and a standard "
        f"deviation of {deviation}."
    )


def explain_node(model: TreeModel, node_index: int, analysis: SplitAnalysis | None = None) -> str:
    """Explain a leaf or a split. With `analysis`, compare the split with the other candidates."""
    tree, feature = model.tree, model.get_split_feature(node_index)
    if feature is None:
        explain_prediction = _explain_value if model.is_regression else _explain_class
        stop_description = _explain_stop(model, node_index, analysis)
        return f"{explain_prediction(model, node_index)} {stop_description}"
    gain, impurity = tree.gains[node_index], tree.impurities[node_index]
    subject = get_measure(model).gain_subject
    gain_clause = f"Asking about {feature.name} removes "
    if gain <= RELATIVE_GAIN_TOLERANCE * impurity:
        gain_clause += f"no {subject} by itself"
    else:
        gain_clause += f"{format_relative_gain(gain, impurity)} of the {subject}"
    if analysis is None or (selected := analysis.selected_candidate) is None:
        return f"{gain_clause}."
    if tree.is_overridden[node_index]:
        return f"You chose this question. {gain_clause}.{_describe_higher_gain(analysis)}"
    if analysis.is_refined:
        return f"{gain_clause}.{_describe_higher_gain(analysis)} {_compare_losses(analysis)}"
    best_score = max(candidate.score for candidate in analysis.candidates)
    is_best_split = abs(selected.gain - selected.best_gain) <= analysis.gain_tolerance
    if is_best_split and selected.score >= best_score - SCORE_TOLERANCE:
        return gain_clause + _compare_scores(analysis, selected)
    return (
        f"{gain_clause}.{_describe_higher_gain(analysis)} The score on these rows alone did not "
        "decide. That happens in a saved or refined tree, when extreme values are limited, and on "
        "a large table, where the search is approximate."
    )


def describe_missing_values(analysis: SplitAnalysis, stump: TreeModel) -> str:
    """Describe how `stump` handles the missing values at the node; "" if there are none."""
    encoded = analysis.training_result.dataset.features[stump.tree.feature_indices[0]]
    feature, row_indices = encoded.feature, analysis.row_indices
    imputed_count = 0 if encoded.is_imputed is None else int(encoded.is_imputed[row_indices].sum())
    if imputed_count:
        value = encoded.values[encoded.imputed_code]
        text = feature.format_value(value) if encoded.is_numeric else feature.categories[int(value)]
        statistic = "median" if encoded.is_ordered else "most common value"
        count_text = format_count(imputed_count, "row")
        return f"{feature.name} is blank in {count_text}, counted as its {statistic}, {text}."
    if missing_count := int((encoded.codes[row_indices] == MISSING_CODE).sum()):
        condition = stump.get_condition(int(stump.tree.is_missing_branch.argmax()))
        count_text, label = format_count(missing_count, "row"), condition.format_label(3)
        return f"{feature.name} is blank in {count_text}, sent down the branch “{label}”."
    return ""


def format_relative_gain(gain: float, impurity: float) -> str:
    return format_percent(min(gain / impurity, 1) if impurity else 0)


def _describe_higher_gain(analysis: SplitAnalysis) -> str:
    """Return a sentence, after a space, on the highest gain if it exceeds the node's; else ""."""
    selected = analysis.selected_candidate
    assert selected
    highest = max(analysis.candidates, key=lambda candidate: candidate.best_gain)
    if highest.best_gain <= selected.gain + analysis.gain_tolerance:
        return ""
    alternative = "Another question on" if highest is selected else "Asking about"
    amount, own_amount = (
        format_relative_gain(gain, analysis.impurity) for gain in (highest.best_gain, selected.gain)
    )
    amount = "slightly more" if amount == own_amount else amount
    return f" {alternative} {highest.feature_name} would remove {amount}."


def _compare_losses(analysis: SplitAnalysis) -> str:
    others = [
        x
        for x in analysis.candidates
        if x is not analysis.selected_candidate and x.exclusion_reason is None
    ]
    introduction = "The question was chosen for the whole tree"
    if not others:
        return f"{introduction}, and no other column can split these rows."
    name, change = others[0].feature_name, others[0].loss_change or 0.0
    if abs(change) < MIN_VISIBLE_LOSS_CHANGE:
        return f"{introduction}, which would do as well with {name} here."
    amount = f"{100 * abs(change):.2f} percentage points"
    if change > 0:
        return f"{introduction}: swapping in the next best, {name}, would add {amount} to its loss."
    return (
        f"{introduction}, by a search that is not exhaustive: swapping in {name} would take "
        f"{amount} off its loss."
    )


def _compare_scores(analysis: SplitAnalysis, selected: SplitCandidate) -> str:
    """Complete the sentence on the gain of `selected`, which has the best score."""
    others = [other for other in analysis.candidates if other is not selected]
    if not others:
        return ", and it is the only column that can split these rows."
    if tied := [other for other in others if other.score >= selected.score - SCORE_TOLERANCE]:
        names = format_list([other.feature_name for other in tied], max_items=3)
        is_leftmost = selected is analysis.candidates[0]
        return f". It ties with {names}{', and the leftmost column takes a tie' * is_leftmost}."
    highest = max(others, key=lambda candidate: candidate.gain)
    if highest.gain > selected.gain + analysis.gain_tolerance:
        reason = f"has {analysis.score_description.lower_score_reason}"
        if highest.exclusion_reason is ExclusionReason.TOO_FEW_ROWS:
            reason = "would leave too few rows in a branch"
        elif highest.exclusion_reason is ExclusionReason.BELOW_AVERAGE_GAIN:
            reason = "falls below the average gain once luck is allowed for"
        return f". {highest.feature_name} gains more, but {reason}."
    if highest.gain >= selected.gain - analysis.gain_tolerance:
        return ". No column gains more, and this one has the best score."
    return ", more than any other column that the tree may use."


def _explain_stop(model: TreeModel, node_index: int, analysis: SplitAnalysis | None) -> str:
    reason = StopReason(model.tree.stop_reasons[node_index])
    if reason == StopReason.PRUNED and analysis and not analysis.candidates:
        reason = StopReason.NO_CANDIDATE
    return STOP_DESCRIPTIONS[reason]


def _explain_class(model: TreeModel, node_index: int) -> str:
    prediction, weights = (
        model.get_prediction_text(node_index),
        get_class_weights(model, node_index),
    )
    is_largest = np.isclose(weights, weights.max(), rtol=SCORE_TOLERANCE, atol=0)
    probability = format_percent(model.probabilities[node_index])
    text = f"For a new case, the probability of {prediction} is {probability}."
    if not is_largest[model.predictions[node_index]]:
        return f"{prediction} is the answer because missing it costs more. {text}"
    if is_largest.sum() > 1:
        return f"It is a tie, which goes to {prediction}. {text}"
    if model.tree.statistics.is_pure[node_index]:
        return text
    reason = "has the most weight" if model.is_weighted else "is the most common"
    return f"{prediction} {reason}. {text}"


def _explain_value(model: TreeModel, node_index: int) -> str:
    text = "The answer is their mean"
    if not isclose(model.predictions[node_index], model.moments.means[node_index]):
        text += ", adjusted so that a few rows or extreme values do not sway it"
    return f"{text}. Expect 80% of new cases to lie from {model.format_interval(node_index)}."
