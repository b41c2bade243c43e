"""Lists the columns that do not compete for a node's split, each with the reason."""

from collections import defaultdict

from id3desk.common.formatting import format_list
from id3desk.explanation.records import ExclusionReason
from id3desk.explanation.split_analysis import SplitAnalysis
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table

MAX_LISTED_COLUMNS = 12
REASON_TEXTS = {
    ExclusionReason.BELOW_AVERAGE_GAIN: "Below-average gain, which C4.5 rules out",
    ExclusionReason.TOO_FEW_ROWS: "Would leave too few rows in a branch",
    ExclusionReason.CONSTANT: "The same in all these rows",
    ExclusionReason.IDENTIFIER: "Identifier, which says nothing about new cases",
    ExclusionReason.GROUP: "Groups the rows",
    ExclusionReason.WEIGHT: "Weights the rows",
    ExclusionReason.LEFT_OUT: "Left out",
}


def find_excluded_columns(
    analysis: SplitAnalysis, table: Table
) -> dict[ExclusionReason, list[str]]:
    """Return column names by reason. A pure node has none, since no column is tried there."""
    if analysis.model.tree.statistics.is_pure[analysis.node_index]:
        return {}
    dataset = analysis.training_result.dataset
    reasons: dict[str, ExclusionReason | None] = {
        encoded.feature.name: ExclusionReason.CONSTANT for encoded in dataset.features
    }
    reasons |= {x.feature_name: x.exclusion_reason for x in analysis.candidates}
    reasons[dataset.target_name] = None
    names_by_reason = defaultdict(list)
    for column in table.columns:
        is_known = column.name in reasons
        reason = reasons[column.name] if is_known else _find_column_role(analysis, column)
        if reason:
            names_by_reason[reason].append(column.name)
    return {x: names_by_reason[x] for x in ExclusionReason if x in names_by_reason}


def describe_excluded_columns(
    analysis: SplitAnalysis, table: Table, max_names: int | None = MAX_LISTED_COLUMNS
) -> list[str]:
    """Return one sentence per reason."""
    return [
        f"{REASON_TEXTS[reason]}: {format_list(names, max_items=max_names)}."
        for reason, names in find_excluded_columns(analysis, table).items()
    ]


def _find_column_role(analysis: SplitAnalysis, column: Column) -> ExclusionReason:
    """Return why a column of the table is not a feature."""
    dataset, weights_name = analysis.training_result.dataset, analysis.model.settings.weights
    if column.name == dataset.group_name:
        return ExclusionReason.GROUP
    if column.name == weights_name or (weights_name is None and column.is_weight):
        return ExclusionReason.WEIGHT
    if column.name in dataset.identifier_names or column.column_type == "identifier":
        return ExclusionReason.IDENTIFIER
    return ExclusionReason.LEFT_OUT
