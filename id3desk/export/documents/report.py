"""The content of the PDF report. `id3desk.ui.printing.report` paginates it with Qt."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.colors import get_class_color
from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.evaluation.predictions import ClassPredictions, NumericPredictions
from id3desk.evaluation.result import EvaluationResult, compute_tree_importances
from id3desk.evaluation.scores import describe_forest, evaluate_forest
from id3desk.evaluation.summary import compute_training_accuracy, describe_class_metrics
from id3desk.evaluation.tables import (
    HEADERS,
    build_metric_rows,
    list_missed_rows,
)
from id3desk.export.shared.metadata import ACCURACY_NOT_MEASURED, build_summary_metrics
from id3desk.export.shared.templates import render_template
from id3desk.prediction.input_warnings import MIN_SUPPORT_ROW_COUNT
from id3desk.table.core.table import Table
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.definitions import INTERVAL_DEFINITION, PROBABILITY_DEFINITION
from id3desk.tree.presentation.rules import build_rule, get_rule_number
from id3desk.tree.settings import METHOD_TITLES

MAX_RULE_COUNT = 10
MAX_BAR_COUNT = 7
MAX_CLASS_COUNT = 6
MAX_MISSED_ROW_COUNT = 5
BINS_PER_BAR = 2
MAX_LISTED_COLUMNS = 6
_BAR_COLOR = "#8fa3e8"
_METHOD_DESCRIPTIONS = {
    "recommended": "looks for the small tree that is likely to do best on new rows",
    "id3": "always asks the question with the highest information gain, and removes none",
    "c45": "picks questions by gain ratio, and removes those that are likely to add errors",
    "cart": "asks questions with two answers, and weighs each against the size of the tree",
}


class ChartBar(NamedTuple):
    label: str
    fraction: float
    value_text: str
    color: str


def render_report_sections(
    model: TreeModel,
    document_name: str,
    table: Table | None,
    evaluation: EvaluationResult | None,
    row_filter: str = "",
    progress: ProgressCallback = ignore_progress,
) -> list[str]:
    """Return two Qt rich texts: the one before the tree diagram and the one after it.

    `table` is the training table. It and `evaluation` are None for a model loaded on its own.
    """
    tree = model.tree
    leaves = np.flatnonzero(tree.is_leaf)
    largest_leaves = leaves[_argsort_descending(tree.row_counts[leaves])[:MAX_RULE_COUNT]].tolist()
    forest = evaluate_forest(evaluation.training_result, progress) if evaluation else None
    importances = forest.importances if forest else compute_tree_importances(model)
    context = {
        "model": model,
        "document_name": document_name,
        "today": f"{date.today():%d %B %Y}".lstrip("0"),
        "metrics": build_summary_metrics(model),
        "accuracy_not_measured": ACCURACY_NOT_MEASURED,
        "definition": INTERVAL_DEFINITION if model.is_regression else PROBABILITY_DEFINITION,
        "forest": forest,
        "forest_description": (
            describe_forest(model, evaluation.score, forest)
            if forest and evaluation and evaluation.score
            else ""
        ),
        "stability_note": evaluation.stability_note if evaluation else "",
        "importance_bars": [
            ChartBar(feature_name, fraction, format_percent(fraction), _BAR_COLOR)
            for feature_name, fraction in importances[:MAX_BAR_COUNT]
        ],
        "data_description": " ".join(_describe_data(model, table, row_filter)),
        "method_description": " ".join(_describe_method(model)),
        "coverage_description": _describe_coverage(model, largest_leaves),
        "rules": [
            (get_rule_number(model, leaf), build_rule(model, leaf)) for leaf in largest_leaves
        ],
        "metric_headers": HEADERS,
        "metric_rows": build_metric_rows(evaluation) if evaluation else [],
        "caveats": list(_iterate_caveats(model, leaves)),
    }
    build_context = _build_regression_context if model.is_regression else _build_class_context
    context |= build_context(model, evaluation)
    return [
        render_template("report.html", section=section, **context)
        for section in ("summary", "detail")
    ]


def _argsort_descending(counts: IntArray) -> IntArray:
    return np.argsort(-counts, kind="stable")


def _build_class_context(model: TreeModel, evaluation: EvaluationResult | None) -> dict[str, Any]:
    class_counts = model.get_class_counts(0)
    labels_by_frequency = _argsort_descending(class_counts).tolist()
    confusion_rows, class_descriptions = [], []
    if evaluation and isinstance(predictions := evaluation.predictions, ClassPredictions):
        labels = range(len(predictions.classes))
        if len(labels) <= MAX_CLASS_COUNT:
            confusion_rows = [
                (class_name, [predictions.format_cell(label, other) for other in labels])
                for label, class_name in enumerate(predictions.classes)
            ]
        class_descriptions = [
            describe_class_metrics(predictions, label)
            for label in sorted(labels_by_frequency[:MAX_CLASS_COUNT])
            if len(labels) > 2  # with two classes, the metrics table says the same
        ]
    return {
        "target_bars": [
            _build_bar(model, model.classes[label], class_counts[label], get_class_color(label))
            for label in sorted(labels_by_frequency[:MAX_BAR_COUNT])
        ],
        "training_accuracy": compute_training_accuracy(model),
        "confusion_rows": confusion_rows,
        "class_descriptions": class_descriptions,
    }


def _build_regression_context(
    model: TreeModel, evaluation: EvaluationResult | None
) -> dict[str, Any]:
    feature = model.target_feature
    counts = np.reshape(model.summarize_node(0).histogram or [], (-1, BINS_PER_BAR)).sum(axis=1)
    edges = np.linspace(feature.min_value or 0, feature.max_value or 0, len(counts) + 1)
    edge_texts = list(map(model.format_target_value, edges[1:-1].tolist()))
    labels = [
        f"below {edge_texts[0]}",
        *(f"{lower} to {upper}" for lower, upper in pairwise(edge_texts)),
        f"{edge_texts[-1]} or more",
    ]
    missed_rows = []
    if evaluation and isinstance(evaluation.predictions, NumericPredictions):
        missed_rows = list_missed_rows(model, evaluation.predictions, MAX_MISSED_ROW_COUNT)
    return {
        "target_bars": [
            _build_bar(model, label, count, _BAR_COLOR)
            for label, count in zip(labels, counts, strict=True)
            if edges[0] < edges[-1]
        ],
        # Without their cells, since no export holds training rows.
        "missed_rows": format_list(
            [f"row {row_index + 1:,} (off by {cells[-1]})" for row_index, cells in missed_rows]
        ),
    }


def _build_bar(model: TreeModel, label: str, row_count: int, color: str) -> ChartBar:
    fraction = row_count / model.tree.row_counts[0]
    return ChartBar(label, fraction, f"{row_count:,} ({format_percent(fraction)})", color)


def _describe_data(model: TreeModel, table: Table | None, row_filter: str) -> Iterator[str]:
    feature_names = [feature.name for feature in model.features]
    used_names = {feature.name for feature in model.used_features}
    yield (
        f"The tree learned from {format_count(int(model.tree.row_counts[0]), 'row')}. It could ask "
        f"about {format_count(len(feature_names), 'column')}, and uses {len(used_names):,}."
    )
    if row_filter:
        yield f"Only the rows where {row_filter} were used."
    if unused_names := [name for name in feature_names if name not in used_names]:
        names_text = format_list(unused_names, "or", max_items=MAX_LISTED_COLUMNS)
        yield f"It found no use for {names_text}."
    if table:
        included_names = {*feature_names, model.target_name}
        if excluded_names := [name for name in table.names if name not in included_names]:
            yield f"Not offered to it: {format_list(excluded_names, max_items=MAX_LISTED_COLUMNS)}."
        used_columns = [column for column in table.columns if column.name in used_names]
        missing_count = sum(
            int(column.value_counts @ (column.is_missing | column.is_unparsable))
            for column in used_columns
        )
        if missing_count:
            percentage = format_percent(missing_count / len(used_columns) / len(table))
            yield (
                f"In the columns that it uses, {percentage} of the cells are blank "
                f"({missing_count:,})."
            )
    if model.is_weighted:
        yield "The rows have weights, which the tree and every measure of its quality use."
    if len(model.classes) > MAX_BAR_COUNT:
        yield f"These are the commonest of its {len(model.classes):,} classes."


def _describe_method(model: TreeModel) -> Iterator[str]:
    method = model.settings.method or "recommended"
    title, description = METHOD_TITLES[method], _METHOD_DESCRIPTIONS[method]
    yield f"This one was grown by the {title} method, which {description}."
    if model.settings.max_leaves is not None:
        yield "Its size was then set by hand."
    depth_text = format_count(len(model.tree.levels) - 1, "question")
    yield f"It has {format_count(model.leaf_count, 'rule')}, and asks a case at most {depth_text}."


def _describe_coverage(model: TreeModel, leaves: list[int]) -> str:
    if len(leaves) == model.leaf_count:
        return "These are all of the tree’s rules, the most used first."
    percentage = format_percent(model.tree.row_counts[leaves].sum() / model.tree.row_counts[0])
    return f"These {len(leaves)} of the {model.leaf_count:,} rules cover {percentage} of the rows."


def _iterate_caveats(model: TreeModel, leaves: IntArray) -> Iterator[str]:
    yield from model.accuracy.caveats if model.accuracy else ()
    if small_leaf_count := np.count_nonzero(model.tree.row_counts[leaves] < MIN_SUPPORT_ROW_COUNT):
        yield (
            f"Fewer than {MIN_SUPPORT_ROW_COUNT} rows stand behind {small_leaf_count:,} of the "
            f"{format_count(len(leaves), 'rule')}. Such a rule may be chance."
        )
    yield "A rule shows what went together in the past. It does not show what causes what."
    yield "The tree holds only for cases like those that it learned from, and repeats their biases."
