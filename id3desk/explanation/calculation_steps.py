"""The step-by-step derivation of a split's gain, from entropy or variance, and of its score.

A *stump* is a model with one split. `max_terms` limits the terms of a sum and the rows of a table.
"""

import numpy as np

from id3desk.explanation.math_formatter import MathFormatter, format_weight
from id3desk.explanation.measures import get_measure
from id3desk.explanation.records import CalculationStep, SplitCandidate
from id3desk.explanation.split_analysis import SplitAnalysis
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import format_mean, get_class_weights

ROUNDING_NOTE = "≈ marks a rounded figure. The sums use all their digits."
WEIGHTS_NOTE = "Each row counts by its weight, so these are sums of weights."
MAX_CLASS_COLUMNS = 3


def build_impurity_step(
    model: TreeModel, node_index: int, formatter: MathFormatter, max_terms: int
) -> CalculationStep:
    """Return the derivation of the entropy or variance at `node_index`."""
    title = f"{get_measure(model).name} before the question"
    impurity = formatter.convert_impurity(model.tree.impurities[node_index])
    weight = float(model.tree.statistics.weights[node_index])
    if model.is_regression:
        square_sum = impurity * weight
        # Weights may sum to less than 1, which would round the numerator away.
        sum_text = formatter.format_number(square_sum, max(-int(np.floor(np.log10(weight))), 0))
        divisor = "their total weight" if model.is_weighted else "the number of rows"
        return CalculationStep(
            title,
            f"{sum_text} / {format_weight(weight)}",
            formatter.format_result(impurity, [square_sum]),
            note=f"The rows’ squared distances from their mean, {format_mean(model, node_index)}, "
            f"are {'weighted, ' * model.is_weighted}added up and divided by {divisor}.",
        )
    class_weights = [x for x in get_class_weights(model, node_index).tolist() if x]
    if len(class_weights) > MAX_CLASS_COLUMNS:  # otherwise they follow the branch table's columns
        class_weights.sort(reverse=True)
    terms = [formatter.format_entropy_term(x, weight) for x in class_weights[: max_terms + 2]]
    minus_sign = formatter.minus_sign
    return CalculationStep(
        title,
        minus_sign + f" {minus_sign} ".join(_truncate_terms(terms, max_terms)),
        formatter.format_result(impurity),
        note=WEIGHTS_NOTE if model.is_weighted else "",
    )


def build_gain_steps(
    stump: TreeModel, formatter: MathFormatter, max_terms: int
) -> list[CalculationStep]:
    """Return four steps: node impurity, impurity per branch, their weighted mean, and the gain."""
    tree, measure = stump.tree, get_measure(stump)
    impurities, weights = tree.impurities / formatter.unit_size, tree.statistics.weights
    node_impurity, gain = float(impurities[0]), formatter.convert_impurity(tree.gains[0])
    child_impurity = node_impurity - gain
    children = tree.get_children(0)[: max_terms + 2]
    terms = [
        f"{formatter.format_fraction(weights[child], weights[0])} "
        f"{formatter.times_sign} {formatter.format_number(impurities[child])}"
        for child in children
    ]
    return [
        build_impurity_step(stump, 0, formatter, max_terms),
        CalculationStep(
            f"{measure.name} of each branch", table=_build_branch_table(stump, formatter, max_terms)
        ),
        CalculationStep(
            f"{measure.name} left, on average",
            " + ".join(_truncate_terms(terms, max_terms)),
            formatter.format_result(child_impurity, impurities[children].tolist()),
        ),
        CalculationStep(
            measure.gain_name,
            formatter.format_difference(node_impurity, child_impurity),
            formatter.format_result(gain, (node_impurity, child_impurity)),
        ),
    ]


def build_candidate_steps(
    analysis: SplitAnalysis,
    candidate: SplitCandidate,
    stump: TreeModel,
    formatter: MathFormatter,
    max_terms: int,
) -> list[CalculationStep]:
    """Return the gain steps of `stump`, followed by a step for the ranking score if there is one.

    A score belongs to the feature's best split, so it is omitted for a `stump` with another gain.
    """
    steps = build_gain_steps(stump, formatter, max_terms)
    build_score_step = analysis.score_description.build_step
    is_best_split = abs(stump.tree.gains[0] - candidate.best_gain) <= analysis.gain_tolerance
    if build_score_step and (analysis.is_refined or is_best_split):
        steps.append(build_score_step(candidate, stump, formatter))
    return steps


def _build_branch_table(
    stump: TreeModel, formatter: MathFormatter, max_terms: int
) -> list[list[str]]:
    tree, feature = stump.tree, stump.get_split_feature(0)
    assert feature
    children, weights = tree.get_children(0), tree.statistics.weights
    if len(children) > max_terms + 1:
        children = children[:max_terms]
    headers, target_cells = _describe_branch_targets(stump, children, max_terms)
    row_headers = ["Rows"] if stump.is_weighted else []
    table = [[feature.name, *row_headers, *headers, "Share", get_measure(stump).name]]
    for child, cells in zip(children, target_cells, strict=True):
        impurity = formatter.convert_impurity(tree.impurities[child])
        table.append(
            [
                stump.get_condition(child).format_label(max_terms),
                *(str(tree.row_counts[child]) for _ in row_headers),
                *cells,
                formatter.format_fraction(weights[child], weights[0]),
                formatter.format_result(impurity).removeprefix("= "),
            ]
        )
    if omitted_count := len(tree) - len(table):
        table.append([f"{omitted_count:,} more", *[""] * (len(table[0]) - 1)])
    return table


def _describe_branch_targets(
    stump: TreeModel, children: range, max_terms: int
) -> tuple[list[str], list[list[str]]]:
    """Return column headers and each child's cells: its mean, or its weight of each class."""
    if stump.is_regression:
        return ["Mean"], [[format_mean(stump, child)] for child in children]
    class_indices = np.flatnonzero(get_class_weights(stump, 0))
    rows = [get_class_weights(stump, child)[class_indices].tolist() for child in children]
    if len(class_indices) <= max(MAX_CLASS_COLUMNS, max_terms // 8):
        headers = [stump.classes[index] for index in class_indices]
        return headers, [list(map(format_weight, row)) for row in rows]
    terms = ([format_weight(weight) for weight in row if weight] for row in rows)
    header = "Weight of each class" if stump.is_weighted else "Rows of each class"
    return [header], [[", ".join(_truncate_terms(row, max_terms))] for row in terms]


def _truncate_terms(terms: list[str], max_terms: int) -> list[str]:
    """The ellipsis replaces at least two terms."""
    return terms if len(terms) <= max_terms + 1 else [*terms[:max_terms], "…"]
