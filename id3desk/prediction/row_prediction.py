"""The prediction for a single row, with its decision path and warnings."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
from msgspec import structs

from id3desk.prediction.input_warnings import (
    InputWarning,
    apply_path_rules,
    encode_with_warnings,
    format_warning,
    get_node_note,
)
from id3desk.prediction.inputs import get_input_features, iterate_raw_features, match_inputs
from id3desk.prediction.result_format import format_result_number
from id3desk.table.core.column import Column
from id3desk.table.core.dataframes import as_column
from id3desk.table.core.table import Table
from id3desk.table.parsing.dates import format_date
from id3desk.table.parsing.durations import format_duration
from id3desk.table.parsing.numbers import format_localized_number
from id3desk.tree.condition import Condition
from id3desk.tree.condition_wording import BinaryWording
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import build_rule, get_rule_number
from id3desk.tree.routing import BranchSelector

MAX_RULE_CATEGORIES = 8
_SOURCE_WARNINGS = InputWarning.UNPARSABLE, InputWarning.UNSEEN, InputWarning.NO_PERCENT_SIGN


class EncodedInput(NamedTuple):
    feature: Feature
    text: str
    value: float
    warning: InputWarning  # regardless of the decision path

    @property
    def normalized_text(self) -> str:
        """`text` in the notation of the training table, or unchanged if it is invalid."""
        is_invalid = isnan(self.value) or self.warning == InputWarning.UNSEEN
        return self.text if is_invalid else format_cell_text(self.feature, self.value)


@dataclass(frozen=True, eq=False)
class RowPrediction:
    model: TreeModel
    branch_selector: BranchSelector
    node_index: int  # the terminal node
    feature_values: dict[int, float]  # encoded value of each used feature, by feature index
    warnings: dict[int, InputWarning]  # by feature index; never NONE
    unanswered_features: tuple[int, ...]  # tested on the path but absent from the input
    sources: dict[str, EncodedInput]  # the inputs that only formulas read, by name
    path_input_names: tuple[str, ...]  # the inputs on which the path depends, in its order
    unanswered_names: tuple[str, ...]  # those of them that are absent from the input

    @property
    def prediction(self) -> str:
        return self.model.get_prediction_text(self.node_index)

    @property
    def probability(self) -> float | None:
        """The probability of the predicted class; None for regression."""
        model = self.model
        return None if model.is_regression else float(model.probabilities[self.node_index])

    @property
    def prediction_cell(self) -> str:
        """The prediction as a table of results has it."""
        if (target := self.model.numeric_target) is None:
            return self.prediction
        return format_result_number(target, float(self.model.predictions[self.node_index]))

    @property
    def interval_cells(self) -> tuple[str, str] | None:
        """The bounds of the prediction interval, likewise; None for classification."""
        if (target := self.model.numeric_target) is None:
            return None
        lower, upper = self.model.intervals[self.node_index].tolist()
        return format_result_number(target, lower), format_result_number(target, upper)

    @property
    def rule_text(self) -> str:
        return format_rule_reference(self.model, self.node_index)

    @property
    def decoded_values(self) -> dict[str, str | float | None]:
        """The argument for `Condition.matches_value`, by feature name."""
        features = self.model.features
        return {
            features[index].name: features[index].decode_value(value)
            for index, value in self.feature_values.items()
        }

    @property
    def path_steps(self) -> list[str]:
        """One sentence per feature tested on the decision path."""
        values = self.decoded_values
        results = {
            feature.name: f" (computed as {feature.format_value(value)})"
            for feature in self.model.used_features
            if feature.derivation and isinstance(value := values[feature.name], float)
        }
        return [
            _format_path_step(condition, values[condition.feature_name])
            + results.get(condition.feature_name, "")
            for condition in build_rule(self.model, self.node_index).conditions
        ]

    def format_warnings(self, include_unanswered: bool = True) -> list[str]:
        """Return one sentence per input warning, followed by the node's note if it has one."""
        sentences = [
            format_warning(self.model.features[index], warning)
            for index, warning in self.warnings.items()
            if include_unanswered or index not in self.unanswered_features
        ]
        source_sentences = [
            format_warning(source.feature, source.warning)
            for source in self.sources.values()
            if source.warning in _SOURCE_WARNINGS
        ]
        note = get_node_note(self.model, self.node_index)
        return [*source_sentences, *sentences, *filter(None, [note])]

    def normalize_inputs(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Return `texts` in the notation of the training table. Invalid texts are unchanged."""
        normalized = {name: source.normalized_text for name, source in self.sources.items()}
        for index, value in self.feature_values.items():
            feature = self.model.features[index]
            if isnan(value) or self.warnings.get(index) == InputWarning.UNSEEN:
                text = texts.get(feature.name, "")
            else:
                text = format_cell_text(feature, value)
            normalized[feature.name] = text
        return normalized


class RowPredictor:
    """Predicts one row at a time, encoding only the texts that changed since the last call."""

    def __init__(self, model: TreeModel) -> None:
        self.model = model
        self._branch_selector = BranchSelector(model.tree)
        self.input_features = get_input_features(model.used_features)
        self._inputs: dict[str, EncodedInput] = {}
        input_names = {feature.name for feature in self.input_features}
        # For each used feature, the inputs that determine it.
        self._input_names = {
            index: [feature.name]
            if feature.name in input_names
            else list(dict.fromkeys(x.name for x in iterate_raw_features(feature)))
            for index, feature in zip(model.used_feature_indices, model.used_features, strict=True)
        }
        self._encoded: dict[int, EncodedInput] = {}  # by feature index

    def predict_row(self, texts: Mapping[str, str]) -> RowPrediction:
        """`texts` is keyed by input name. An empty text is missing; an absent one, unanswered."""
        model = self.model
        self._encode_changes(texts)
        feature_values = {index: encoded.value for index, encoded in self._encoded.items()}
        path = np.array(self._find_path(feature_values))
        tested_features = model.tree.feature_indices[path[model.tree.is_split[path]]]
        used_features = np.array(list(self._encoded), int)
        warnings = apply_path_rules(
            np.array([encoded.warning for encoded in self._encoded.values()], np.uint8),
            is_tested=np.isin(used_features, tested_features),
            is_stopped=used_features == model.tree.feature_indices[path[-1]],
        )
        path_inputs = {index: self._input_names[index] for index in tested_features.tolist()}
        path_names = tuple(dict.fromkeys(name for names in path_inputs.values() for name in names))
        used_names = {feature.name for feature in model.used_features}
        return RowPrediction(
            model=model,
            branch_selector=self._branch_selector,
            node_index=int(path[-1]),
            feature_values=feature_values,
            warnings={
                index: InputWarning(warning)
                for index, warning in zip(self._encoded, warnings.tolist(), strict=True)
                if warning != InputWarning.NONE
            },
            unanswered_features=tuple(
                index for index, names in path_inputs.items() if any(x not in texts for x in names)
            ),
            sources={name: x for name, x in self._inputs.items() if name not in used_names},
            path_input_names=path_names,
            unanswered_names=tuple(name for name in path_names if name not in texts),
        )

    def _encode_changes(self, texts: Mapping[str, str]) -> None:
        changed_names = set()
        for feature in self.input_features:
            name, text = feature.name, texts.get(feature.name, "")
            if name not in self._inputs or self._inputs[name].text != text:
                self._inputs[name] = _encode_cell(feature, Column.from_cells(name, [text]))
                changed_names.add(name)
        for index, names in self._input_names.items():
            if changed_names.isdisjoint(names):
                continue
            feature = self.model.features[index]
            if (encoded := self._inputs.get(feature.name)) and encoded.feature is feature:
                self._encoded[index] = encoded
            else:  # it is computed, or a formula has extended its categories
                cells = (Column.from_cells(x, [self._inputs[x].normalized_text]) for x in names)
                (column,) = match_inputs([feature], Table(tuple(cells)))
                self._encoded[index] = _encode_cell(feature, as_column(column))

    def _find_path(self, feature_values: dict[int, float]) -> list[int]:
        tree, path = self.model.tree, [0]
        while tree.is_split[node_index := path[-1]]:
            value = feature_values[tree.feature_indices[node_index]]
            (child_index,) = self._branch_selector.select_children(
                np.array([node_index]), np.array([value]), may_have_missing=isnan(value)
            ).tolist()
            if child_index == node_index:
                break
            path.append(child_index)
        return path


def format_cell_text(feature: Feature, encoded_value: float) -> str:
    """Return a valid encoded value in the notation of the training table."""
    if feature.column_type == "category":
        return feature.categories[int(encoded_value)]
    if feature.column_type == "date":
        return format_date(encoded_value)
    if feature.parse_options.duration_format:
        return format_duration(encoded_value)
    return format_localized_number(encoded_value, feature.parse_options.decimal) + feature.unit


def format_rule_reference(model: TreeModel, node_index: int, conditions_text: str = "") -> str:
    """Return text such as 'Rule 3: Outlook is Sunny'. Only a leaf has a rule number.

    `conditions_text` avoids formatting the node's conditions again.
    """
    if not conditions_text:
        conditions_text = build_rule(model, node_index).format_conditions(MAX_RULE_CATEGORIES)
    if model.tree.is_leaf[node_index]:
        return f"Rule {get_rule_number(model, node_index)}: {conditions_text}"
    statistic = "Average" if model.is_regression else "Most common answer"
    return f"{statistic} where {conditions_text}" if node_index else f"{statistic} of all rows"


def _format_path_step(condition: Condition, value: str | float | None) -> str:
    condition = condition.omit_missing_label()
    if value is not None:
        if isinstance(condition.wording, BinaryWording) and value not in (0, 1):
            condition = structs.replace(condition, wording=None)  # "is 1" would be false
        return condition.format_sentence(MAX_RULE_CATEGORIES)
    if condition.categories == ():
        return f"{condition.feature_name} is not known"
    predicate = condition.format_predicate(MAX_RULE_CATEGORIES)
    return f"{condition.feature_name} is not known, and goes with “{predicate}”"


def _encode_cell(feature: Feature, column: Column) -> EncodedInput:
    values, warnings = encode_with_warnings(feature, column, detect_fractions=False)
    return EncodedInput(
        feature, column.get_cell_text(0), float(values[0]), InputWarning(warnings[0])
    )
