"""The training methods. Each is a configuration of the same splitter and builder."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import msgspec

from id3desk.common.errors import InputError
from id3desk.training.criteria.factory import create_criterion
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.greedy import Learner, train_greedy_tree
from id3desk.training.pruning.strategies import (
    CrossValidatedPruner,
    NoPruner,
    PessimisticPruner,
)
from id3desk.training.refinement.recommended import train_recommended_tree
from id3desk.training.splitting.scoring import (
    GainRatioScorer,
    ImpurityScorer,
    OffsetGainRatioScorer,
    Scorer,
    ScoreType,
)
from id3desk.training.splitting.splitter import Splitter
from id3desk.tree.settings import METHOD_TITLES, MethodName, Settings

MAX_ROWS_FOR_DEFAULT_ID3 = 50


@dataclass(frozen=True, kw_only=True)
class Method:
    score_type: ScoreType
    scorer: Scorer
    learner: Learner
    has_subset_splits: bool
    missing_strategy: Literal["learn", "common"] = "learn"
    min_leaf_rows: int = 1
    supports_detail: bool = True
    supports_regression: bool = False

    def create_splitter(self, dataset: Dataset, min_leaf_rows: int | None = None) -> Splitter:
        """An explicit `min_leaf_rows` replaces the method's and applies to every branch."""
        return Splitter(
            features=dataset.features,
            criterion=create_criterion(
                dataset, "gini" if self.score_type is ScoreType.GINI else "entropy"
            ),
            scorer=self.scorer,
            has_subset_splits=self.has_subset_splits,
            min_leaf_rows=min_leaf_rows or self.min_leaf_rows,
            limit_every_branch=min_leaf_rows is not None,
        )


METHODS: dict[MethodName, Method] = {
    "recommended": Method(
        score_type=ScoreType.PENALIZED_GAIN,
        scorer=OffsetGainRatioScorer(),
        learner=train_recommended_tree,
        supports_regression=True,
        has_subset_splits=True,
    ),
    "id3": Method(
        score_type=ScoreType.GAIN,
        scorer=ImpurityScorer(),
        learner=partial(train_greedy_tree, NoPruner()),
        has_subset_splits=False,
        missing_strategy="common",
        supports_detail=False,
    ),
    "c45": Method(
        score_type=ScoreType.GAIN_RATIO,
        scorer=GainRatioScorer(),
        learner=partial(train_greedy_tree, PessimisticPruner()),
        has_subset_splits=False,
        min_leaf_rows=2,
    ),
    "cart": Method(
        score_type=ScoreType.GINI,
        scorer=ImpurityScorer(),
        learner=partial(train_greedy_tree, CrossValidatedPruner()),
        supports_regression=True,
        has_subset_splits=True,
    ),
}


def get_method(settings: Settings) -> Method:
    return METHODS[settings.method or "recommended"]


def resolve_settings(settings: Settings, dataset: Dataset) -> Settings:
    """Return `settings` with an explicit method, and without the values that do not apply."""
    is_textbook_table = len(dataset) + dataset.excluded_row_count <= MAX_ROWS_FOR_DEFAULT_ID3
    is_textbook_table &= not dataset.is_regression and not any(
        feature.is_numeric for feature in dataset.features
    )
    method = settings.method or ("id3" if is_textbook_table else "recommended")
    if dataset.is_regression and not METHODS[method].supports_regression:
        raise InputError(
            f"{METHOD_TITLES[method]} predicts classes, but “{dataset.target_name}” is a number. "
            "Use the Recommended or CART method, group the number into ranges, or treat its "
            'values as classes (task="classification").'
        )
    return msgspec.structs.replace(
        settings,
        method=method,
        detail=settings.detail if METHODS[method].supports_detail else 0,
        costs={label: cost for label, cost in settings.costs.items() if label in dataset.classes},
    )


def apply_missing_strategy(dataset: Dataset, settings: Settings) -> Dataset:
    strategy = settings.missing_strategy or get_method(settings).missing_strategy
    return dataset.impute_missing() if strategy == "common" else dataset
