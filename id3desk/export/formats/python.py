"""A Python module that stores the tree as a table, since Python limits nesting to 100 levels."""

from collections.abc import Iterator

from id3desk.common.progress import ProgressCallback
from id3desk.export.shared.derivations import InputPlan, describe_derivations, plan_inputs
from id3desk.export.shared.flat_tree import NodeRecord, iterate_nodes
from id3desk.export.shared.metadata import describe_estimates, format_header_comment
from id3desk.export.shared.patterns import get_parsing_patterns
from id3desk.export.shared.results import build_node_results
from id3desk.export.shared.templates import render_template
from id3desk.prediction.inputs import create_source_feature
from id3desk.table.core.derivation import Binning
from id3desk.table.formulas.program import Step
from id3desk.table.parsing.dates import format_date
from id3desk.tree.feature import index_numeric_categories
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import get_rule_number


def generate_python(model: TreeModel, progress: ProgressCallback) -> Iterator[str]:
    plan = plan_inputs(model, accepts_bin_labels=True)
    features = plan.features
    source_features = {
        feature.name: create_source_feature(feature.derivation)
        for feature in plan.inputs
        if isinstance(feature.derivation, Binning)
    }
    results = build_node_results(model)
    yield render_template(
        "classify.py.txt",
        header_comment=format_header_comment(
            model, "#", describe_estimates(model), *describe_derivations(plan)
        ),
        is_regression=model.is_regression,
        result_names=list(results),
        features=features,
        source_features=source_features,
        computed_steps={
            feature.name: [_serialize_step(step, plan) for step in program]
            for feature, program in zip(plan.derived, plan.programs, strict=True)
        },
        column_types={feature.column_type for feature in (*features, *source_features.values())},
        nodes=(
            {
                **_serialize_node(model, node),
                "result": {name: values[node.node_index] for name, values in results.items()},
            }
            for node in iterate_nodes(model, progress)
        ),
        patterns=get_parsing_patterns(),
        index_numeric_categories=index_numeric_categories,
        format_date=format_date,
    )


def _serialize_step(step: Step, plan: InputPlan) -> tuple[object, ...]:
    if step.operation == "load":
        return step.operation, plan.inputs[int(step.argument or 0)].name
    return step.operation, *(step.operands or [step.argument])


def _serialize_node(model: TreeModel, node: NodeRecord) -> dict[str, object]:
    """Return the node's entry in the module's TREE, apart from its result."""
    feature = node.split_feature
    if feature is None:
        return {"rule_number": get_rule_number(model, node.node_index)}
    split: dict[str, object] = {"feature": feature.name}
    if feature.column_type == "category":
        split["children"] = node.children_by_category
    else:
        threshold, is_date = node.threshold, feature.column_type == "date"
        split["threshold"] = (
            format_date(threshold) if is_date and threshold is not None else threshold
        )
        split["left"], split["right"] = node.branches
    return {**split, "missing": node.missing_child}
