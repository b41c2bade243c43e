"""The records that the explanation modules exchange."""

from enum import Enum, auto
from typing import NamedTuple


class ExclusionReason(Enum):
    """Why a column does not compete for a node's split."""

    BELOW_AVERAGE_GAIN = auto()
    TOO_FEW_ROWS = auto()
    CONSTANT = auto()
    IDENTIFIER = auto()
    GROUP = auto()
    WEIGHT = auto()
    LEFT_OUT = auto()


class SplitCandidate(NamedTuple):
    """One feature's split of a node's rows: the node's own split, or else the feature's best."""

    feature_index: int
    feature_name: str
    gain: float  # the decrease in entropy (bits) or variance, whatever the method
    # The next five describe the feature's best split, which a node's own split need not be.
    best_gain: float
    impurity_decrease: float  # in the method's impurity: entropy, Gini or variance
    mdl_penalty: float
    split_information: float
    score: float  # ranks the candidates of a greedy tree; -inf with an `exclusion_reason`
    loss_change: float | None = None  # ranks those of a refined tree; 0 for the node's own split
    exclusion_reason: ExclusionReason | None = None


class CalculationStep(NamedTuple):
    """One step of a derivation: a table, a formula and its result, or a result in plain text."""

    title: str
    formula: str = ""
    result: str = ""
    table: list[list[str]] | None = None  # the first row is the header
    note: str = ""
