"""Strategies that turn impurity decreases into the scores by which features are compared."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.criteria.base import SCORE_TOLERANCE

SPLIT_INFORMATION_OFFSET = 0.1  # keeps a split that isolates two rows from always winning


class ScoreType(Enum):
    """The score that selects a split, for explanations."""

    GAIN = auto()
    PENALIZED_GAIN = auto()
    GAIN_RATIO = auto()
    GINI = auto()


class SplitScores(NamedTuple):
    """Arrays of shape (features, nodes)."""

    impurity_decreases: FloatArray  # -inf where the feature cannot split the node
    mdl_penalties: FloatArray  # correction for selecting the best of many splits
    split_information: FloatArray
    scores: FloatArray  # -inf where the feature is not eligible
    net_gains: FloatArray  # the impurity decrease in bits, less the MDL penalty

    def select_best_features(self) -> IntArray:
        """Return each node's best feature. The first feature takes a tie."""
        return (self.scores >= self.scores.max(axis=0) - SCORE_TOLERANCE).argmax(axis=0)


class Scorer(Protocol):
    @property
    def mdl_weight(self) -> float:
        """The MDL penalty, as a fraction of the bits that identify a split among its rivals."""

    def compute_scores(self, net_gains: FloatArray, split_information: FloatArray) -> FloatArray:
        """`net_gains`, shape (features, nodes), are impurity decreases less the MDL penalty."""


@dataclass(frozen=True)
class ImpurityScorer:
    """Scores a split by its impurity decrease, as ID3 and CART do."""

    mdl_weight: float = 0.0

    def compute_scores(self, net_gains: FloatArray, split_information: FloatArray) -> FloatArray:
        return net_gains


@dataclass(frozen=True)
class GainRatioScorer:
    """C4.5's gain ratio. Only splits with at least average gain are eligible."""

    mdl_weight: float = 1.0

    def compute_scores(self, net_gains: FloatArray, split_information: FloatArray) -> FloatArray:
        is_useful = net_gains > SCORE_TOLERANCE
        useful_counts = is_useful.sum(axis=0)
        mean_gains = np.where(is_useful, net_gains, 0).sum(axis=0) / np.maximum(useful_counts, 1)
        is_eligible = np.where(
            useful_counts > 0, net_gains >= mean_gains - SCORE_TOLERANCE, np.isfinite(net_gains)
        )
        ratios = net_gains / np.maximum(split_information, SCORE_TOLERANCE)
        return np.where(is_eligible, ratios, -np.inf)


@dataclass(frozen=True)
class OffsetGainRatioScorer:
    """A gain ratio with an offset in the denominator instead of an eligibility rule."""

    mdl_weight: float = 0.5

    def compute_scores(self, net_gains: FloatArray, split_information: FloatArray) -> FloatArray:
        return net_gains / (split_information + SPLIT_INFORMATION_OFFSET)
