"""The name and the derivation, in explanations, of the score that ranks split candidates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.records import CalculationStep, SplitCandidate
from id3desk.training.splitting.scoring import SPLIT_INFORMATION_OFFSET, ScoreType
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.captions import get_class_weights

type ScoreStepBuilder = Callable[[SplitCandidate, TreeModel, MathFormatter], CalculationStep]


@dataclass(frozen=True, kw_only=True)
class ScoreDescription:
    """The defaults describe a score that equals the information gain."""

    name: str = "gain"
    column_title: str = ""  # of the score in the table of candidates
    lower_score_reason: str = ""  # why a candidate with a higher gain was not selected
    build_step: ScoreStepBuilder | None = None  # derives the score of a candidate from its stump
    is_gain_based: bool = True  # the splitter's impurity decrease is the gain


def _build_gini_step(
    candidate: SplitCandidate, stump: TreeModel, formatter: MathFormatter
) -> CalculationStep:
    class_fractions = get_class_weights(stump, 0) / stump.tree.statistics.weights[0]
    node_impurity = 1 - float(np.square(class_fractions).sum())
    child_impurity = node_impurity - candidate.impurity_decrease
    return CalculationStep(
        "Fall in Gini impurity, which decides",
        formatter.format_difference(node_impurity, child_impurity),
        formatter.format_result(candidate.impurity_decrease, (node_impurity, child_impurity)),
        note="Gini impurity is the chance that two rows picked at random differ in class.",
    )


def _build_gain_ratio_step(
    candidate: SplitCandidate,
    stump: TreeModel,
    formatter: MathFormatter,
    *,
    title: str,
    denominator_note: str,
    denominator_offset: float = 0.0,
) -> CalculationStep:
    """Derive (gain - MDL penalty) / (split information + `denominator_offset`, in bits)."""
    gain_bits, notes = candidate.gain, []
    if stump.is_regression:
        gain_bits /= 2 * np.log(2) * stump.tree.impurities[0]
        formatter = formatter.for_scores()
        notes.append("The gain is put in bits: its share of the variance, divided by 2 ln 2.")
    gain = formatter.convert_impurity(gain_bits)
    penalty = formatter.convert_impurity(candidate.mdl_penalty)
    denominator = formatter.convert_impurity(candidate.split_information + denominator_offset)
    numerator_text = formatter.format_number(gain, extra_decimals=1)
    if penalty:
        numerator_text = f"({formatter.format_difference(gain, penalty)})"
        notes.append(
            f"{formatter.format_number(penalty, extra_decimals=1)} is taken off for luck: with "
            "many ways to cut a column, one looks good by chance."
        )
    notes.append(denominator_note)
    return CalculationStep(
        title,
        f"{numerator_text} / {formatter.format_number(denominator, extra_decimals=1)}",
        formatter.format_result((gain - penalty) / denominator, (gain, penalty, denominator)),
        note=" ".join(notes),
    )


def format_loss_change(loss_change: float) -> str:
    return f"{loss_change:+z.2%}".replace("-", "−") if loss_change else "0"


def _build_loss_step(
    candidate: SplitCandidate, stump: TreeModel, formatter: MathFormatter
) -> CalculationStep:
    assert candidate.loss_change is not None
    loss = "squared error" if stump.is_regression else "wrong answers plus errors in probability"
    return CalculationStep(
        "Extra loss of the whole tree, which decides",
        result=format_loss_change(candidate.loss_change),
        note="Each other column is tried here with its most useful question, and the rest of the "
        f"tree unchanged. Loss is {loss}, on your rows and on similar made-up rows that a random "
        "forest has answered. A tree with no questions has a loss of 100%.",
    )


LOSS_DESCRIPTION = ScoreDescription(
    name="extra loss", column_title="loss", build_step=_build_loss_step
)
SCORE_DESCRIPTIONS = {
    ScoreType.GAIN: ScoreDescription(),
    ScoreType.PENALIZED_GAIN: ScoreDescription(
        name="score",
        column_title="score",
        lower_score_reason="a lower score once luck and the sizes of its branches are allowed for",
        build_step=partial(
            _build_gain_ratio_step,
            title="Score, which ranks the columns",
            denominator_note="The divisor grows with the entropy of the branch sizes, so a "
            "question that cleanly sets a few rows apart is not overlooked.",
            denominator_offset=SPLIT_INFORMATION_OFFSET,
        ),
    ),
    ScoreType.GAIN_RATIO: ScoreDescription(
        name="gain ratio",
        column_title="ratio",
        lower_score_reason="a lower gain ratio, which is what C4.5 goes by",
        build_step=partial(
            _build_gain_ratio_step,
            title="Gain ratio, which decides",
            denominator_note="The divisor is the entropy of the branch sizes, which holds back "
            "columns with many values.",
        ),
    ),
    ScoreType.GINI: ScoreDescription(
        name="fall in Gini impurity",
        column_title="Gini",
        lower_score_reason="a smaller fall in Gini impurity, which is what CART goes by",
        build_step=_build_gini_step,
        is_gain_based=False,
    ),
}
