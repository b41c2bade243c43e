"""The public functions, documented in docs/programming.md."""

import logging
from typing import Any

import msgspec

from id3desk.api.facades import Model, Quality
from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.storage import PathLike
from id3desk.evaluation.result import evaluate_model, evaluate_on_test_set
from id3desk.table.core.dataframes import TableLike
from id3desk.table.core.table import Table, find_name_index
from id3desk.table.io.reading import read_table
from id3desk.training.dataset.encoding import encode_dataset
from id3desk.training.trainer import TrainingResult, train_tree
from id3desk.tree.io import serialization
from id3desk.tree.settings import validate_settings

__all__ = ["Model", "Table", "evaluate", "load_model", "read_table", "train"]


def train(
    rows: TableLike,
    target: str | None = None,
    method: str | None = None,
    max_depth: int | None = None,
    *,
    accuracy: bool = False,
    **settings: Any,
) -> Model:
    """Train a tree on a Table or DataFrame to predict the column `target`, inferred if None.

    With `accuracy`, the model also stores its cross-validated accuracy, which exports display.
    Raises InputError for invalid data or `settings`.
    """
    training = train_from_options(rows, target, method=method, max_depth=max_depth, **settings)
    _log_guessed_target(training, target)
    model = Model.from_tree_model(training.model)
    return model.with_accuracy(evaluate_model(training).accuracy) if accuracy else model


def evaluate(
    rows: TableLike,
    target: str | None = None,
    method: str | None = None,
    test: TableLike | None = None,
    **settings: Any,
) -> Quality:
    """Evaluate the tree that `train` returns, on the rows of `test` or else by cross-validation.

    Raises InputError for invalid data or `settings`.
    """
    training = train_from_options(rows, target, method=method, **settings)
    _log_guessed_target(training, target)
    if test is None:
        return Quality(evaluate_model(training))
    return Quality(evaluate_on_test_set(training, rows, test))


def load_model(path: PathLike) -> Model:
    """Read a file written by `Model.save`. Raises InputError if it is unreadable or invalid."""
    return Model.from_tree_model(serialization.load_model(path))


def train_from_options(rows: TableLike, target: str | None, **options: Any) -> TrainingResult:
    """Validate `options`, which use the documented setting names, and train a tree."""
    settings = validate_settings(**options)
    dataset = encode_dataset(
        rows, target, group=settings.group, task=settings.task, weights=settings.weights
    )
    if dataset.is_regression and settings.costs:
        raise InputError(
            f"Costs apply to classes, but “{dataset.target_name}” is predicted as a number. "
            'Leave out the costs, or set task="classification" (--task classification).'
        )
    costs = {}
    for label, cost in settings.costs.items():
        class_index = find_name_index(list(dataset.classes), label)
        if class_index is None:
            raise InputError(
                f"A cost is given for “{label}”, but the classes of “{dataset.target_name}” are "
                f"{format_list(dataset.classes, max_items=12)}."
            )
        costs[dataset.classes[class_index]] = cost
    return train_tree(dataset, msgspec.structs.replace(settings, costs=costs))


def describe_guessed_target(training: TrainingResult, option_name: str) -> str:
    return (
        f"The column to predict was guessed: “{training.model.target_name}”. "
        f"Set {option_name} to choose another."
    )


def _log_guessed_target(training: TrainingResult, requested_target: str | None) -> None:
    # `warnings.warn` would raise in programs that turn warnings into errors.
    if requested_target is None:
        logging.getLogger("id3desk").warning(describe_guessed_target(training, "target="))
