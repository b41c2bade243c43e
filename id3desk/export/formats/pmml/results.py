"""The target's field, each node's result and the output fields."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

from id3desk.export.formats.pmml.elements import add_field, claim_field_name
from id3desk.export.shared.results import build_node_results
from id3desk.table.parsing.numbers import format_exact_number
from id3desk.tree.model import TreeModel


def add_target_field(model: TreeModel, data_dictionary: Element) -> None:
    target_field = add_field(data_dictionary, "DataField", model.target_name, model.is_regression)
    for class_name in model.classes:
        SubElement(target_field, "Value", value=class_name)


def add_node_result(
    model: TreeModel, node_index: int, element: Element, probabilities: Iterable[float]
) -> None:
    """`probabilities` has one item per class. They are not rounded, since their sum must be 1."""
    element.set("recordCount", str(model.tree.row_counts[node_index]))
    if model.is_regression:
        element.set("score", format_exact_number(model.predictions[node_index]))
        return
    element.set("score", model.get_prediction_text(node_index))
    row_counts = model.get_class_counts(node_index).tolist()
    for class_name, row_count, probability in zip(
        model.classes, row_counts, probabilities, strict=True
    ):
        SubElement(
            element,
            "ScoreDistribution",
            value=class_name,
            recordCount=str(row_count),
            probability=format_exact_number(probability),
        )


def add_output_fields(model: TreeModel, tree_element: Element, field_names: set[str]) -> None:
    """The name of each field is made unique in `field_names` and added to it."""
    output = SubElement(tree_element, "Output")

    def add_output(name: str, feature: str, is_numeric: bool = True) -> Element:
        field = add_field(output, "OutputField", claim_field_name(name, field_names), is_numeric)
        field.set("feature", feature)
        return field

    add_output(f"predicted_{model.target_name}", "predictedValue", model.is_regression)
    node_field = add_output("node_id", "entityId", is_numeric=False).attrib["name"]
    for name, values in build_node_results(model).items():
        if name != "prediction":
            add_output(name, "transformedValue").append(_create_node_lookup(node_field, values))
    for class_name in model.classes:
        add_output(f"probability_{class_name}", "probability").set("value", class_name)


def _create_node_lookup(node_field: str, values: Iterable[str | float]) -> Element:
    """A Node has no attribute for an interval, so a table maps its id to the value."""
    lookup = Element("MapValues", outputColumn="value", dataType="double")
    SubElement(lookup, "FieldColumnPair", field=node_field, column="node")
    table = SubElement(lookup, "InlineTable")
    for node_index, value in enumerate(values):
        row = SubElement(table, "row")
        SubElement(row, "node").text = str(node_index)
        SubElement(row, "value").text = str(value)
    return lookup
