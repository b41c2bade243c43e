"""The derivation of a whole tree as a worked solution, or as a worksheet with an answer key."""

from typing import NamedTuple

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.explanation import reasons
from id3desk.explanation.calculation_steps import (
    ROUNDING_NOTE,
    build_candidate_steps,
    build_impurity_step,
)
from id3desk.explanation.exclusions import describe_excluded_columns
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.measures import get_measure
from id3desk.explanation.records import CalculationStep, SplitCandidate
from id3desk.explanation.split_analysis import SplitAnalysis, analyze_node
from id3desk.explanation.walkthrough import Walkthrough
from id3desk.export.shared.templates import render_template
from id3desk.table.core.table import Table
from id3desk.training.trainer import TrainingResult
from id3desk.tree.presentation.rules import build_rule

MAX_SPLIT_COUNT = 40
MAX_NODE_COUNT = 200
MAX_CANDIDATE_COUNT = 10  # per node
MAX_TERM_COUNT = 24  # per formula
MAX_TABLE_ROW_COUNT = 60  # a larger training table is not printed


class CandidateSection(NamedTuple):
    feature_index: int
    feature_name: str
    steps: list[CalculationStep]  # without the node's impurity, which all candidates share
    missing_values_note: str


class NodeSection(NamedTuple):
    title: str
    rows_description: str
    unit_name: str
    impurity_step: CalculationStep
    candidates: list[CandidateSection]  # empty at a leaf
    omitted_candidate_count: int
    exclusions: list[str]
    outcome: str
    explanation: str


def render_worked_solution(
    training_result: TrainingResult,
    table: Table,
    document_name: str,
    tree_image: tuple[str, int],
    log_base: int = 2,
    is_worksheet: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> str:
    """Return self-contained HTML. `tree_image` is the diagram's (URL, width in pixels)."""
    model = training_result.model
    sections: list[NodeSection] = []
    for node_index in Walkthrough(model.tree).node_order.tolist():
        progress(len(sections) / len(model.tree))
        sections.append(
            _build_node_section(analyze_node(training_result, node_index), table, log_base)
        )
    return render_template(
        "worked.html",
        document_name=document_name,
        model=model,
        data_table=_build_data_table(training_result, table),
        sections=sections,
        image_url=tree_image[0],
        image_width=tree_image[1],
        is_worksheet=is_worksheet,
        measure=get_measure(model),
        rounding_note=ROUNDING_NOTE,
    )


def validate_tree_size(training_result: TrainingResult) -> None:
    """Raise InputError if the tree exceeds `MAX_SPLIT_COUNT` or `MAX_NODE_COUNT`."""
    node_count = len(training_result.model.tree)
    split_count = node_count - training_result.model.leaf_count
    if split_count > MAX_SPLIT_COUNT or node_count > MAX_NODE_COUNT:
        raise InputError(
            f"A worked solution can hold {MAX_SPLIT_COUNT} questions and {MAX_NODE_COUNT} nodes, "
            f"and this tree has {split_count:,} and {node_count:,}. Make the tree smaller under "
            "Options."
        )


def _build_data_table(training_result: TrainingResult, table: Table) -> list[list[str]]:
    """Return a header and the training rows, or no rows if they are too many to print."""
    model, dataset = training_result.model, training_result.dataset
    if len(dataset) > MAX_TABLE_ROW_COUNT or len(model.features) > MAX_CANDIDATE_COUNT:
        return []
    names = [*(feature.name for feature in model.features), model.target_name]
    if model.is_weighted:
        weight_columns = (column.name for column in table.columns if column.is_weight)
        names.append(model.settings.weights or next(weight_columns))
    columns = [table.column(name) for name in names]
    rows = [
        [str(row_index + 1), *(column.get_cell_text(row_index) for column in columns)]
        for row_index in dataset.table_row_indices.tolist()
    ]
    return [["Row", *(column.name for column in columns)], *rows]


def _build_node_section(analysis: SplitAnalysis, table: Table, log_base: int) -> NodeSection:
    model, node_index = analysis.model, analysis.node_index
    feature = model.get_split_feature(node_index)
    formatter = analysis.create_formatter(log_base)
    candidates = [
        candidate
        for rank, candidate in enumerate(analysis.candidates if feature else [])
        if rank < MAX_CANDIDATE_COUNT or candidate is analysis.selected_candidate
    ]
    # Column order does not reveal which candidate is selected.
    candidates.sort(key=lambda candidate: candidate.feature_index)
    title = "All rows"
    if node_index:
        title = f"Rows where {build_rule(model, node_index).format_conditions(MAX_TERM_COUNT)}"
    prediction = model.get_prediction_text(node_index)
    return NodeSection(
        title=title,
        rows_description=reasons.describe_rows(model, node_index),
        unit_name=formatter.unit_name,
        impurity_step=build_impurity_step(model, node_index, formatter, MAX_TERM_COUNT),
        candidates=[_build_candidate_section(analysis, x, formatter) for x in candidates],
        omitted_candidate_count=len(analysis.candidates) - len(candidates),
        exclusions=describe_excluded_columns(analysis, table),
        outcome=f"Ask about {feature.name}." if feature else f"Answer {prediction}.",
        explanation=reasons.explain_node(model, node_index, analysis),
    )


def _build_candidate_section(
    analysis: SplitAnalysis, candidate: SplitCandidate, formatter: MathFormatter
) -> CandidateSection:
    stump = analysis.build_display_stump(candidate.feature_index)
    return CandidateSection(
        candidate.feature_index,
        candidate.feature_name,
        build_candidate_steps(analysis, candidate, stump, formatter, MAX_TERM_COUNT)[1:],
        reasons.describe_missing_values(analysis, stump),
    )
