"""Assembles the PMML document."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from id3desk import __version__
from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback
from id3desk.export.formats.pmml.elements import add_field
from id3desk.export.formats.pmml.inputs import DerivedFeatureEncoder, FeatureEncoder
from id3desk.export.formats.pmml.results import add_node_result, add_output_fields, add_target_field
from id3desk.export.shared.category_matching import describe_units
from id3desk.export.shared.derivations import describe_derivations, plan_inputs
from id3desk.export.shared.metadata import (
    describe_accuracy,
    describe_estimates,
    describe_model,
    replace_unprintable,
)
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel

_MISSING_NUMBER_MARKERS = ("", "?", "-", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN")
_INVALID_XML_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def generate_pmml(model: TreeModel, progress: ProgressCallback) -> Iterator[str]:
    """Raise InputError if a name or category contains a character that XML forbids."""
    plan = plan_inputs(model, uses_date_digits=True)
    features = plan.inputs
    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=replace_unprintable(describe_model(model)))
    SubElement(header, "Application", name="ID3 Desk", version=__version__)
    notes = [
        *describe_accuracy(model),
        describe_estimates(model),
        *describe_units([*features, model.target_feature]),
        *describe_derivations(plan),
    ]
    SubElement(header, "Annotation").text = replace_unprintable(" ".join(notes))
    data_dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(features) + 1))
    add_target_field(model, data_dictionary)
    transformations = SubElement(root, "TransformationDictionary")
    tree_element = SubElement(
        root,
        "TreeModel",
        functionName=model.task,
        missingValueStrategy="none",
        noTrueChildStrategy="returnLastPrediction",
        splitCharacteristic="multiSplit",
    )
    schema = SubElement(tree_element, "MiningSchema")
    SubElement(schema, "MiningField", name=model.target_name, usageType="target")
    field_names = {model.target_name, *(feature.name for feature in features)}
    encoders = {}
    for feature in features:
        _add_input_field(feature, data_dictionary, schema)
        encoders[feature.name] = FeatureEncoder(feature, transformations, field_names)
    input_encoders = list(encoders.values())
    for feature, program in zip(plan.derived, plan.programs, strict=True):
        encoders[feature.name] = DerivedFeatureEncoder(
            feature, transformations, field_names, program, input_encoders
        )
    add_output_fields(model, tree_element, field_names)
    _add_nodes(model, tree_element, encoders, progress)
    indent(root, " ")
    text = tostring(root, "unicode")
    if match := _INVALID_XML_CHARACTER.search(text):
        raise InputError(
            f"A name or value holds the control character U+{ord(match[0]):04X}, which PMML "
            "cannot store. Remove it from the table, or choose another format."
        )
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _add_input_field(feature: Feature, data_dictionary: Element, schema: Element) -> None:
    """A text such as <5 in a number field is an error, since it is not missing in the app."""
    is_numeric = feature.column_type == "number"
    field = add_field(data_dictionary, "DataField", feature.name, is_numeric)
    for marker in _MISSING_NUMBER_MARKERS if is_numeric else ():
        SubElement(field, "Value", value=marker, property="missing")
    treatment = "returnInvalid" if is_numeric else "asMissing"
    SubElement(schema, "MiningField", name=feature.name, invalidValueTreatment=treatment)


def _add_nodes(
    model: TreeModel,
    tree_element: Element,
    encoders: dict[str, FeatureEncoder],
    progress: ProgressCallback,
) -> None:
    tree = model.tree
    elements: list[Element] = []
    probabilities = np.empty((len(tree), 0))
    if not model.is_regression:
        probabilities = model.compute_probabilities(np.arange(len(tree)))
    for node_index in range(len(tree)):
        progress(node_index / len(tree))
        if node_index:
            condition = model.get_condition(node_index)
            element = SubElement(elements[tree.parent_indices[node_index]], "Node")
            element.append(encoders[condition.feature_name].build_predicate(condition))
        else:
            element = SubElement(tree_element, "Node")
            SubElement(element, "True")
        element.set("id", str(node_index))
        add_node_result(model, node_index, element, probabilities[node_index].tolist())
        elements.append(element)
