"""The public result types. docs/programming.md documents their names, which must not change."""

from dataclasses import dataclass, fields
from typing import Any, Self

import pandas as pd

from id3desk.common.overwrite import check_replaceable
from id3desk.common.storage import PathLike
from id3desk.evaluation.result import EvaluationResult
from id3desk.prediction.inference import predict_intervals, predict_labels, predict_probabilities
from id3desk.table.core.dataframes import TableLike
from id3desk.tree.accuracy import Metric
from id3desk.tree.io.serialization import save_model
from id3desk.tree.model import AccuracyEstimate, CostEstimate, TreeModel
from id3desk.tree.nested_dict import build_nested_dict


class Model(TreeModel):
    """A trained decision tree that can predict and be saved."""

    @classmethod
    def from_tree_model(cls, model: TreeModel) -> Self:
        return cls(**{field.name: getattr(model, field.name) for field in fields(TreeModel)})

    def predict(self, rows: TableLike) -> pd.Series:
        """Return the class label as text, or the number, for each row of a Table or DataFrame.

        Columns are matched by name. Raises InputError if one that the tree uses is missing.
        """
        return predict_labels(self, rows)

    def predict_proba(self, rows: TableLike) -> pd.DataFrame:
        """Return one column of probabilities per class label. Each row sums to 1.

        Raises InputError for a regression tree, and as `predict` does.
        """
        return predict_probabilities(self, rows)

    def predict_interval(self, rows: TableLike) -> pd.DataFrame:
        """Return each row's 80% prediction interval, in the columns "low" and "high".

        Raises InputError for a classification tree, and as `predict` does.
        """
        return predict_intervals(self, rows)

    def to_dict(self) -> dict[str, Any] | str | float:
        """Return `{column: {branch label: subtree}}`, in which a leaf is its prediction."""
        return build_nested_dict(self)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Write the model as JSON.

        Raises InputError if writing fails, or if `path` has content other than a model and
        `force` is false.
        """
        if not force:
            check_replaceable(path, "model")
        save_model(self, path)


@dataclass(frozen=True)
class Cost:
    """Misclassification cost per held-out row, in units of the lowest class cost."""

    mean: float
    low: float  # `low` to `high` is the 95% confidence interval
    high: float
    baseline: float  # of the constant prediction with the lowest cost

    @classmethod
    def from_estimate(cls, estimate: CostEstimate) -> Self:
        return cls(
            mean=estimate.mean,
            low=estimate.interval_lower,
            high=estimate.interval_upper,
            baseline=estimate.baseline,
        )


@dataclass(frozen=True)
class Accuracy:
    """Accuracy on held-out rows. The numbers are fractions from 0 to 1."""

    right: float  # the fraction of correct predictions
    low: float  # `low` to `high` is the 95% confidence interval
    high: float
    guessing: float  # the accuracy of always predicting the majority class
    caveats: tuple[str, ...]
    cost: Cost | None  # None unless the class costs are unequal

    @classmethod
    def from_estimate(cls, estimate: AccuracyEstimate) -> Self:
        return cls(
            right=estimate.accuracy,
            low=estimate.interval_lower,
            high=estimate.interval_upper,
            guessing=estimate.baseline_accuracy,
            caveats=estimate.caveats,
            cost=None if estimate.cost is None else Cost.from_estimate(estimate.cost),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Quality:
    """The return value of `id3desk.evaluate`."""

    result: EvaluationResult  # internal; its attributes can change between releases

    def __repr__(self) -> str:
        return f"<Quality: {self.headline}>"

    @property
    def headline(self) -> str:
        return self.result.headline

    @property
    def accuracy(self) -> Accuracy | None:
        """None for regression, and if the table has too few rows or groups to hold any out."""
        estimate = self.result.accuracy
        return Accuracy.from_estimate(estimate) if isinstance(estimate, AccuracyEstimate) else None

    @property
    def metrics(self) -> dict[str, Metric]:
        """Each metric's `value` and 95% interval, `low` to `high`, by name."""
        return dict(self.result.metrics)

    @property
    def caveats(self) -> tuple[str, ...]:
        estimate = self.result.accuracy
        return estimate.caveats if estimate else ()

    @property
    def overlap_count(self) -> int:
        """The number of `test` rows excluded because they overlap the training rows."""
        return self.result.overlap_count
