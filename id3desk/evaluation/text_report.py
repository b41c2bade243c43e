"""Formats an evaluation result as plain text, for the command line."""

from collections.abc import Sequence
from math import isnan

from id3desk.common.formatting import format_count
from id3desk.evaluation.predictions import ClassPredictions, NumericPredictions
from id3desk.evaluation.result import EvaluationResult, MethodResult, compute_tree_importances
from id3desk.evaluation.scores import (
    ForestResult,
    describe_forest,
    evaluate_forest,
    format_score,
    format_score_with_margin,
    get_score_title,
)
from id3desk.evaluation.summary import compute_training_accuracy, describe_uncertainty
from id3desk.evaluation.tables import (
    HEADERS,
    MISSED_ROW_HEADERS,
    NO_VALUE,
    build_metric_rows,
    list_missed_rows,
)
from id3desk.tree.model import AccuracyEstimate, TreeModel
from id3desk.tree.settings import METHOD_TITLES

MAX_IMPORTANCE_ROWS = 20  # beyond these, only the columns that the tree uses are listed
MAX_MISSED_ROWS = 10

type _TextTable = Sequence[Sequence[str]]


def format_text_report(
    result: EvaluationResult, method_results: Sequence[MethodResult] = ()
) -> str:
    """Return the headline, caveats and metric tables, then the comparison of `method_results`.

    Grows a forest, for the column importances.
    """
    model, estimate, predictions = result.model, result.accuracy, result.predictions
    forest = evaluate_forest(result.training_result)
    lines = [result.headline]
    if estimate:
        lines += [describe_uncertainty(estimate), *estimate.caveats]
    leaves = format_count(model.leaf_count, "leaf", "leaves")
    lines += ["", f"{model.target_name} by {model.settings.method_title}: {leaves}"]
    if isinstance(estimate, AccuracyEstimate):
        lines += _align_table(_build_overview_table(model, estimate))
    if forest and result.score and result.size_curve:
        lines.append(describe_forest(model, result.score, forest))
    if result.stability_note:
        lines.append(result.stability_note)
    if estimate:
        lines += ["", *_format_metric_table(result)]
    tables: list[_TextTable] = []
    if isinstance(predictions, ClassPredictions):
        tables += _build_confusion_table(predictions), _build_class_table(predictions)
    elif isinstance(predictions, NumericPredictions):
        tables.append(_build_missed_rows_table(model, predictions))
    if forest:
        tables.append(_build_importance_table(model, forest))
    if result.size_curve and len(result.size_curve.leaf_counts) > 1:
        size_rows = [
            (f"{leaf_count:,}", *(format_score(model, score) for score in scores))
            for leaf_count, *scores in zip(*result.size_curve, strict=True)
        ]
        titles = get_score_title(model, "own rows"), get_score_title(model)
        tables.append([("Leaves", *titles), *size_rows])
    if method_results:
        tables.append(_build_method_table(model, method_results, forest))
    for table in tables:
        if len(table) > 1:
            lines += ["", *_align_table(table)]
    return "\n".join(lines)


def _build_overview_table(model: TreeModel, estimate: AccuracyEstimate) -> _TextTable:
    rows = []
    if cost := estimate.cost:
        rows += [
            ("Cost per 100 new rows", f"{100 * cost.mean:,.2f}"),
            (f"Cost of always {model.get_prediction_text(0)}", f"{100 * cost.baseline:,.2f}"),
        ]
    return [
        *rows,
        (f"Accuracy on new {estimate.unit_noun}", _format_rate(estimate.accuracy)),
        ("Accuracy on its own rows", _format_rate(compute_training_accuracy(model))),
        ("Always the most common class", _format_rate(estimate.baseline_accuracy)),
    ]


def _format_metric_table(result: EvaluationResult) -> list[str]:
    rows = [HEADERS, *build_metric_rows(result)]
    aligned = _align_table([row[:-1] for row in rows])
    return [f"{line}  {row[-1]}" for line, row in zip(aligned, rows, strict=True)]


def _build_confusion_table(predictions: ClassPredictions) -> _TextTable:
    labels = range(len(predictions.classes))
    return [
        ("True class \\ answer", *predictions.classes),
        *(
            (class_name, *(predictions.format_cell(label, other) for other in labels))
            for label, class_name in enumerate(predictions.classes)
        ),
    ]


def _build_class_table(predictions: ClassPredictions) -> _TextTable:
    precision, recall = predictions.precision, predictions.recall
    rows = [("Class", "Precision", "Recall", "ROC area")]
    for label, class_name in enumerate(predictions.classes):
        curve = predictions.compute_roc_curve(label)
        auc = f"{curve.auc:.3f}" if curve else NO_VALUE
        rows.append((class_name, _format_rate(precision[label]), _format_rate(recall[label]), auc))
    return rows


def _build_missed_rows_table(model: TreeModel, predictions: NumericPredictions) -> _TextTable:
    rows = list_missed_rows(model, predictions, MAX_MISSED_ROWS)
    return [("Row missed most", *MISSED_ROW_HEADERS), *((f"{i + 1:,}", *x) for i, x in rows)]


def _build_importance_table(model: TreeModel, forest: ForestResult) -> _TextTable:
    tree_fractions = dict(compute_tree_importances(model))
    rows = [
        (name, f"{fraction:.1%}", f"{tree_fractions.get(name, 0):.1%}")
        for rank, (name, fraction) in enumerate(forest.importances)
        if rank < MAX_IMPORTANCE_ROWS or name in tree_fractions
    ]
    return [("Column", "Share in the forest", "Share in this tree"), *rows]


def _build_method_table(
    model: TreeModel, method_results: Sequence[MethodResult], forest: ForestResult | None
) -> _TextTable:
    rows = [
        (METHOD_TITLES[method], format_score_with_margin(model, score), f"{leaf_count:,}")
        for method, score, leaf_count in method_results
    ]
    if forest:
        score_text = format_score_with_margin(model, forest.score)
        rows.append((f"Forest of {forest.tree_count} trees", score_text, NO_VALUE))
    return [("Method", get_score_title(model), "Leaves"), *rows]


def _format_rate(fraction: float) -> str:
    return NO_VALUE if isnan(fraction) else f"{fraction:.2%}"


def _align_table(rows: _TextTable) -> list[str]:
    """Return one line per row, with the first column aligned left and the others right."""
    first_width, *widths = (max(map(len, cells)) for cells in zip(*rows, strict=True))
    return [
        "  ".join([row[0].ljust(first_width), *map(str.rjust, row[1:], widths, strict=True)])
        for row in rows
    ]
