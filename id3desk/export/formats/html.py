"""One offline web page with a prediction form, the tree, its rules and its accuracy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.export.formats.html_cards import build_cards, get_class_percentages
from id3desk.export.shared.derivations import describe_derivations, plan_inputs
from id3desk.export.shared.flat_tree import NodeRecord, get_feature_thresholds, iterate_nodes
from id3desk.export.shared.metadata import (
    ACCURACY_NOT_MEASURED,
    build_summary_metrics,
    describe_estimates,
    describe_model,
    format_estimate,
    get_estimate_title,
)
from id3desk.export.shared.patterns import get_javascript_patterns
from id3desk.export.shared.templates import render_template
from id3desk.layout.color_scale import ColorScale
from id3desk.prediction.input_warnings import format_training_range, get_node_note
from id3desk.prediction.row_prediction import MAX_RULE_CATEGORIES
from id3desk.table.parsing.dates import SECONDS_PER_DAY
from id3desk.tree.condition import Condition
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import RuleBuilder, get_rule_number, iterate_rules


def generate_html(model: TreeModel, progress: ProgressCallback) -> Iterator[str]:
    plan = plan_inputs(model)
    fields = [_serialize_field(model, feature) for feature in plan.inputs]
    computed_fields = [
        {**_serialize_field(model, feature), "steps": program}
        for feature, program in zip(plan.derived, plan.programs, strict=True)
    ]
    color_scale = ColorScale(model)
    yield render_template(
        "page.html",
        model=model,
        model_description=describe_model(model),
        metrics=build_summary_metrics(model),
        accuracy_not_measured=ACCURACY_NOT_MEASURED,
        estimate_title=get_estimate_title(model),
        estimate_definition=describe_estimates(model),
        format_estimate=partial(format_estimate, model),
        color_scale=color_scale,
        fields=fields,
        derivation_notes=describe_derivations(plan),
        cards=list(build_cards(model, color_scale, scale_progress(progress, 0, 0.4))),
        rules=iterate_rules(model),
        model_data={
            "classes": model.classes,
            "classColors": color_scale.palette,
            "fields": fields + computed_fields,
            "nodes": list(
                _serialize_nodes(model, plan.features, scale_progress(progress, 0.4, 0.9))
            ),
            "patterns": get_javascript_patterns(),
        },
    )


def _serialize_field(model: TreeModel, feature: Feature) -> dict[str, Any]:
    return {
        "name": feature.name,
        "type": feature.column_type,
        "categories": feature.categories,
        "hasTime": feature.column_type == "date" and _has_time_of_day(model, feature),
        "decimalMark": feature.parse_options.decimal,
        "missingCodes": feature.parse_options.missing_codes,
        "grammarVersion": feature.parse_options.grammar_version,
        "durationFormat": feature.parse_options.duration_format,
        "unit": feature.unit,
        "percentDivisor": feature.percent_divisor,
        "fractionLimit": feature.fraction_limit,
        "minimum": feature.min_value,
        "maximum": feature.max_value,
        "rangeText": format_training_range(feature),
    }


def _has_time_of_day(model: TreeModel, feature: Feature) -> bool:
    """Whether a threshold or a bound of a date feature is not at midnight."""
    seconds = [np.array([feature.min_value or 0, feature.max_value or 0])]
    for index in model.used_feature_indices:
        if model.features[index].name == feature.name:
            seconds.append(get_feature_thresholds(model, index))
    return bool((np.concatenate(seconds) % SECONDS_PER_DAY).any())


def _serialize_nodes(
    model: TreeModel, features: list[Feature], progress: ProgressCallback
) -> Iterator[dict[str, Any]]:
    field_indices = {feature.name: index for index, feature in enumerate(features)}
    category_indices = [
        {category: index for index, category in enumerate(feature.categories)}
        for feature in features
    ]
    rule_builder = RuleBuilder(model)
    for node in iterate_nodes(model, progress):
        serialized: dict[str, Any] = {}
        if feature := node.split_feature:
            field_index = field_indices[feature.name]
            serialized["split"] = _serialize_split(node, field_index, category_indices[field_index])
        can_be_terminal = feature is None or feature.column_type == "category"
        if can_be_terminal:
            serialized["result"] = _serialize_result(model, node.node_index)
            serialized["conditions"] = [
                _serialize_condition(condition, field_indices[condition.feature_name])
                for condition in rule_builder.build_rule(node.node_index).conditions
            ]
        yield serialized


def _serialize_split(
    node: NodeRecord, field_index: int, category_indices: dict[str, int]
) -> dict[str, Any]:
    split = {"fieldIndex": field_index, "missingChild": node.missing_child}
    if node.split_feature and node.split_feature.column_type == "category":
        children = {
            category_indices[category]: child
            for category, child in node.children_by_category.items()
        }
        return {**split, "children": children}
    return {**split, "threshold": node.threshold, "firstChild": next(iter(node.branches))}


def _serialize_condition(condition: Condition, field_index: int) -> dict[str, Any]:
    sentence = condition.omit_missing_label().format_sentence(MAX_RULE_CATEGORIES)
    return {
        "fieldIndex": field_index,
        "text": sentence.removeprefix(f"{condition.feature_name} is "),
        "isMissingOnly": condition.categories == (),
    }


def _serialize_result(model: TreeModel, node_index: int) -> dict[str, Any]:
    estimate_text = f"{get_estimate_title(model)} {format_estimate(model, node_index)}"
    is_leaf = model.tree.is_leaf[node_index]
    return {
        "prediction": model.get_prediction_text(node_index),
        "ruleNumber": get_rule_number(model, node_index) if is_leaf else None,
        "support": f"{estimate_text}, from {model.format_support(node_index)}.",
        "note": get_node_note(model, node_index),
        "classPercentages": get_class_percentages(model, node_index),
    }
