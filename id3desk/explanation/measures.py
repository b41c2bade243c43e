"""The terms that explanations use for an impurity measure: entropy or variance."""

from dataclasses import dataclass

from id3desk.tree.model import TreeModel


@dataclass(frozen=True, kw_only=True)
class ImpurityMeasure:
    name: str
    gain_name: str
    gain_subject: str  # completes "removes 25% of the …"
    title: str  # of the panel that introduces the measure
    definitions: str


ENTROPY = ImpurityMeasure(
    name="Entropy",
    gain_name="Information gain",
    gain_subject="uncertainty",
    title="How mixed are they?",
    definitions="Entropy measures how mixed the rows are: 0 when they all agree. "
    "Information gain is how much of that entropy a question removes.",
)
VARIANCE = ImpurityMeasure(
    name="Variance",
    gain_name="Variance reduction",
    gain_subject="variance",
    title="How spread out are they?",
    definitions="Variance is the average squared distance of the rows from their mean: 0 when "
    "they all agree. A question’s gain is how much of that variance it removes.",
)


def get_measure(model: TreeModel) -> ImpurityMeasure:
    return VARIANCE if model.is_regression else ENTROPY
