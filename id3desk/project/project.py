"""The user's work as one immutable value. Undo restores an earlier value."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.quoting import quote_text
from id3desk.project.source import DataSource
from id3desk.table.analysis.target_inference import infer_target, is_regression_target
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.structure import select_rows
from id3desk.table.formulas.syntax import rename_references
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.encoding import encode_dataset
from id3desk.training.dataset.target_encoding import encode_weights
from id3desk.training.methods import METHODS
from id3desk.training.restoration import restore_stored_model
from id3desk.training.trainer import TrainingResult, train_tree
from id3desk.tree.model import TreeModel
from id3desk.tree.settings import MethodName, NodeOverride, Settings


class SavedCase(msgspec.Struct, frozen=True):
    """A row entered in the prediction form, with the prediction that it received at that time."""

    values: dict[str, str]  # as text, by column name; "" is missing
    prediction: str
    probability: float | None = msgspec.field(name="confidence")  # None for regression
    rule: str
    note: str = ""
    true_class: str = ""
    interval: tuple[str, str] | None = None  # the formatted bounds of a numeric prediction


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    selected_target: str | None = None  # None until the user selects one
    settings: Settings = field(default_factory=Settings)
    cases: tuple[SavedCase, ...] = ()
    pinned_target: str | None = None  # inferred before an edit; takes precedence over inference
    row_filter: str = ""  # a formula that is TRUE for the rows to train on; "" selects all
    source: DataSource | None = None  # None unless the table was read from a file

    @cached_property
    def target_name(self) -> str | None:
        return self.selected_target or self.pinned_target or infer_target(self.table)

    @property
    def target_column(self) -> Column | None:
        names = self.table.names
        return self.table.column(self.target_name) if self.target_name in names else None

    @cached_property
    def is_regression(self) -> bool:
        if self.settings.task:
            return self.settings.task == "regression"
        column = self.target_column
        return column is not None and is_regression_target(column)

    def supports_method(self, method: MethodName | None) -> bool:
        return method is None or METHODS[method].supports_regression or not self.is_regression

    @property
    def training_settings(self) -> Settings:
        """`settings`, with Recommended in place of a method that cannot predict the target."""
        if self.supports_method(self.settings.method):
            return self.settings
        return msgspec.structs.replace(self.settings, method="recommended")

    @cached_property
    def filtered_row_indices(self) -> IntArray:
        """The rows that `row_filter` selects. Raises InputError if it is invalid or has none."""
        if not self.row_filter:
            return np.arange(len(self.table))
        description = f"The row filter {quote_text(self.row_filter)}"
        try:
            row_indices = np.flatnonzero(self.table.evaluate_condition(self.row_filter))
        except InputError as error:
            raise InputError(f"{description} cannot be applied. {error}") from error
        if not len(row_indices):
            raise InputError(f"{description} matches no row. Edit the filter, or use all rows.")
        return row_indices

    def select_training_rows(self) -> Table:
        """Return the rows that `row_filter` selects, or raise InputError."""
        if not self.row_filter:
            return self.table
        return select_rows(self.table, self.filtered_row_indices, ignore_progress)

    def with_table(self, table: Table) -> Project:
        """Return the project with the edited `table`.

        References to a renamed column are updated. A deleted target or group is inferred again.
        """
        renames = _find_column_renames(self.table, table)
        project = replace(
            self,
            table=table,
            selected_target=_resolve_column_name(self.selected_target, renames, table),
            pinned_target=None,
            source=self.source and self.source.record_edit(self.table, table, renames),
        )
        if isinstance(group := self.settings.group, str):
            project = project.with_settings(group=_resolve_column_name(group, renames, table))
        if weights := self.settings.weights:
            project = project.with_settings(weights=_resolve_column_name(weights, renames, table))
        if self.settings.task and not _resolve_column_name(self.target_name, renames, table):
            project = project.with_settings(task=None)
        if not renames:
            return project
        overrides = tuple(
            _rename_override(override, renames) for override in self.settings.overrides
        )
        cases = tuple(_rename_case(case, renames) for case in self.cases)
        row_filter = self.row_filter and rename_references(self.row_filter, renames)
        return replace(
            project.with_settings(overrides=overrides), cases=cases, row_filter=row_filter
        )

    def pin_target(self, previous: Project) -> Project:
        """Keep the inferred target of `previous`, the project before an edit, if it exists."""
        if self.selected_target or previous.target_name is None:
            return self
        renames = _find_column_renames(previous.table, self.table)
        target_name = _resolve_column_name(previous.target_name, renames, self.table)
        return replace(self, pinned_target=target_name)

    def with_target(self, name: str) -> Project:
        """Select the target column `name`, and reset the settings specific to the old target."""
        if name == self.target_name:
            return replace(self, selected_target=name)
        project = self.with_settings(
            costs={}, overrides=(), is_manual=False, max_leaves=None, task=None
        )
        if name == self.settings.weights:
            project = project.with_settings(weights=None)
        if name == self.settings.group:
            project = project.with_settings(group=None)
        return replace(project, selected_target=name)

    def with_settings(self, **changes: Any) -> Project:
        """`changes` are fields of `Settings`. They are not validated."""
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))

    def has_same_training_inputs(self, other: Project) -> bool:
        """Whether both projects train the same model, so that retraining is unnecessary."""
        return (
            self.table.columns == other.table.columns
            and self.settings == other.settings
            and self.row_filter == other.row_filter
            and self.target_name == other.target_name
        )

    def train_model(
        self, progress: ProgressCallback = ignore_progress, stored_model: TreeModel | None = None
    ) -> TrainingResult:
        """Train on the table. `stored_model`, saved with this project, replaces the new model."""
        required_names = [feature.name for feature in stored_model.features] if stored_model else []
        dataset = self._encode_dataset(required_names, scale_progress(progress, 0, 0.15))
        result = train_tree(dataset, self.training_settings, scale_progress(progress, 0.15, 1))
        return restore_stored_model(stored_model, result) if stored_model else result

    def _encode_dataset(self, required_names: list[str], progress: ProgressCallback) -> Dataset:
        if self.row_filter:
            self._validate_weights()
        dataset = encode_dataset(
            self.select_training_rows(),
            self.target_name,
            progress,
            self.settings.group,
            required_names,
            task="regression" if self.is_regression else "classification",
            weights=self.settings.weights,
        )
        if not self.row_filter:
            return dataset
        row_indices = self.filtered_row_indices[dataset.table_row_indices]
        return replace(dataset, table_row_indices=row_indices)

    def _validate_weights(self) -> None:
        """Raise InputError with a row number of the whole table, not of the filtered rows."""
        role_names = (column.name for column in self.table.columns if column.is_weight)
        name, target = self.settings.weights or next(role_names, None), self.target_column
        if name and target is not None and name != target.name:
            is_used = np.zeros(len(self.table), bool)
            is_used[self.filtered_row_indices] = True
            is_used &= ~(target.is_missing | target.is_unparsable)[target.codes]
            if is_used.any():
                encode_weights(name, self.table.column(name), is_used)


def _find_column_renames(old_table: Table, new_table: Table) -> dict[str, str]:
    """Map each removed column name to the added name at the same index."""
    if len(old_table.columns) != len(new_table.columns):
        return {}
    old_names, new_names = set(old_table.names), set(new_table.names)
    return {
        old_name: new_name
        for old_name, new_name in zip(old_table.names, new_table.names, strict=True)
        if old_name not in new_names and new_name not in old_names
    }


def _resolve_column_name(name: str | None, renames: dict[str, str], table: Table) -> str | None:
    """Return `name` after `renames`, or None if `table` has no such column."""
    new_name = name and renames.get(name, name)
    return new_name if new_name in table.names else None


def _rename_override(override: NodeOverride, renames: dict[str, str]) -> NodeOverride:
    path = tuple(
        msgspec.structs.replace(
            condition, feature_name=renames.get(condition.feature_name, condition.feature_name)
        )
        for condition in override.path
    )
    name = override.feature_name
    return msgspec.structs.replace(
        override, path=path, feature_name=name and renames.get(name, name)
    )


def _rename_case(case: SavedCase, renames: dict[str, str]) -> SavedCase:
    values = {renames.get(name, name): value for name, value in case.values.items()}
    return msgspec.structs.replace(case, values=values)
