"""The workbook's hidden lookup tables: nodes, branches and category keys.

Node, feature and category numbers in these tables are 1-based, as INDEX requires.
"""

from collections.abc import Iterable
from typing import Any

from xlsxwriter.utility import xl_range_abs

from id3desk.common.progress import ProgressCallback
from id3desk.export.formats.workbook.category_keys import index_numeric_texts, index_serial_numbers
from id3desk.export.formats.workbook.cell_formulas import KEY_STRIDE, normalize_spaces
from id3desk.export.formats.workbook.result_cells import get_estimate_value, get_prediction_value
from id3desk.export.shared.category_matching import build_category_lookup, build_missing_label_lists
from id3desk.export.shared.derivations import InputPlan
from id3desk.export.shared.flat_tree import iterate_nodes
from id3desk.prediction.input_warnings import get_node_note
from id3desk.prediction.inputs import iterate_raw_features
from id3desk.prediction.row_prediction import format_rule_reference
from id3desk.table.core.derivation import Binning
from id3desk.table.io.writers.workbook import ExactFloat
from id3desk.tree.feature import Feature, match_categories
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import SplitType

MAX_NUMBER = 9.99e307  # Excel has no infinity


class _LookupSheet:
    """A hidden sheet on which each column is a named range."""

    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._sheet = workbook.add_worksheet("Tree")
        self._sheet.hide()
        self._column_count = 0

    def add_column(self, range_name: str, values: Iterable[str | float | None]) -> None:
        row, column = 1, self._column_count
        self._sheet.write_string(0, column, range_name)
        for row, value in enumerate(values, 1):
            write_value(self._sheet, row, column, value)
        self._workbook.define_name(range_name, f"=Tree!{xl_range_abs(1, column, row, column)}")
        self._column_count += 1


def write_value(
    sheet: Any, row: int, column: int, value: str | float | None, cell_format: Any = None
) -> None:
    """Write a text, never as a formula, or a number at full precision. Indices are zero-based."""
    if isinstance(value, str):
        sheet.write_string(row, column, value, cell_format)
    elif value is not None:
        sheet.write_number(row, column, ExactFloat(value), cell_format)


def write_lookup_tables(
    workbook: Any, model: TreeModel, plan: InputPlan, progress: ProgressCallback
) -> None:
    sheet = _LookupSheet(workbook)
    _add_tree_columns(sheet, model, plan.features, progress)
    for index, feature in enumerate(plan.inputs):
        if feature.column_type == "category":
            _add_category_columns(sheet, index, feature)


def _add_tree_columns(
    sheet: _LookupSheet, model: TreeModel, features: list[Feature], progress: ProgressCallback
) -> None:
    tree = model.tree
    number_by_name = {feature.name: number for number, feature in enumerate(features, 1)}
    number_by_feature = {
        x: number_by_name[model.features[x].name] for x in model.used_feature_indices
    }
    feature_numbers = [number_by_feature.get(index, 0) for index in tree.feature_indices.tolist()]
    codes = {feature.name: _number_categories(feature) for feature in model.used_features}
    missing_children, notes, children_by_key = [], [], {}
    path_features = [""]  # by node number: a token "|n|" for each feature on the node's path
    for node in iterate_nodes(model, progress):
        node_index, feature = node.node_index, node.split_feature
        missing_children.append(1 + (node.missing_child or node_index))
        no_branch_note = "The tree has no branch for one of the values. " if feature else ""
        notes.append(no_branch_note + get_node_note(model, node_index))
        parent_tokens = path_features[tree.parent_indices[node_index] + 1]
        raw_names = [x.name for x in iterate_raw_features(feature)] if feature else []
        numbers = {feature_numbers[node_index], *(number_by_name.get(x, 0) for x in raw_names)}
        tokens = (f"|{number}|" for number in sorted(numbers))
        path_features.append(parent_tokens + "".join(x for x in tokens if x not in parent_tokens))
        for category, child in node.children_by_category.items():
            assert feature
            key = (node_index + 1) * KEY_STRIDE + codes[feature.name][category]
            children_by_key[key] = child + 1
    thresholds = (
        min(threshold, MAX_NUMBER)
        if split_type in (SplitType.THRESHOLD, SplitType.MISSING)
        else None
        for threshold, split_type in zip(tree.thresholds, tree.split_types.tolist(), strict=True)
    )
    node_indices = range(len(tree))
    sheet.add_column("Tree_column", feature_numbers)
    sheet.add_column("Tree_bound", thresholds)
    sheet.add_column("Tree_first", (tree.child_offsets[:-1] + 1).tolist())
    sheet.add_column("Tree_blank", missing_children)
    sheet.add_column("Tree_answer", (get_prediction_value(model, index) for index in node_indices))
    sheet.add_column("Tree_estimate", (get_estimate_value(model, index) for index in node_indices))
    sheet.add_column("Tree_rule", (format_rule_reference(model, index) for index in node_indices))
    sheet.add_column("Tree_note", notes)
    sheet.add_column("Tree_asked", path_features[1:])
    sheet.add_column("Branch_key", children_by_key)
    sheet.add_column("Branch_child", children_by_key.values())


def _add_category_columns(sheet: _LookupSheet, index: int, feature: Feature) -> None:
    """A table's codes are offset by its precedence times KEY_STRIDE; the highest match is used."""
    lookup, codes = build_category_lookup(feature), _number_categories(feature)
    sheet.add_column(f"Choices_{index}", feature.categories)
    for name, table, precedence in ("Exact", lookup.exact, 3), ("Lower", lookup.lowercase, 2):
        sheet.add_column(f"{name}_{index}_text", map(normalize_spaces, table))
        offset_codes = (precedence * KEY_STRIDE + codes[category] for category in table.values())
        sheet.add_column(f"{name}_{index}_index", offset_codes)
    missing_labels = build_missing_label_lists(feature)
    for name, labels in (
        ("MissingExact", missing_labels.exact),
        ("MissingLower", missing_labels.lowercase),
    ):
        if labels:
            sheet.add_column(f"{name}_{index}_text", map(normalize_spaces, labels))
    if texts := index_numeric_texts(feature):
        signs = ("-" if text.startswith("-") else None for text in texts)
        sheet.add_column(f"Numeric_{index}_sign", signs)
        sheet.add_column(f"Numeric_{index}_digits", (text.removeprefix("-") for text in texts))
        sheet.add_column(f"Numeric_{index}_index", (KEY_STRIDE + code for code in texts.values()))
    if serial_numbers := index_serial_numbers(feature):
        sheet.add_column(f"Serial_{index}_key", serial_numbers)
        sheet.add_column(f"Serial_{index}_index", serial_numbers.values())
    if isinstance(binning := feature.derivation, Binning):
        sheet.add_column(f"Source_{index}", [binning.source_name])
        sheet.add_column(f"Bin_{index}_edge", (-MAX_NUMBER, *binning.edges))
        label_indices = match_categories(list(binning.labels), feature.categories)
        sheet.add_column(f"Bin_{index}_index", label_indices + 1)


def _number_categories(feature: Feature) -> dict[str, int]:
    return {category: code for code, category in enumerate(feature.categories, 1)}
