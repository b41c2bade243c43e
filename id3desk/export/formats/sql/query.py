"""Assembles the query: the inputs, the rule that they select and that rule's outputs."""

from itertools import batched

import numpy as np
from sqlglot import exp

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.export.formats.sql.categories import define_category
from id3desk.export.formats.sql.cells import create_table, define_cell
from id3desk.export.formats.sql.dates import define_date
from id3desk.export.formats.sql.derivations import define_derived_features
from id3desk.export.formats.sql.dialects import DIALECTS, PORTABLE, Dialect, Scoping
from id3desk.export.formats.sql.expressions import Expression, create_literal, create_lookup
from id3desk.export.formats.sql.numbers import define_number
from id3desk.export.formats.sql.rule_case import build_rule_case
from id3desk.export.formats.sql.table_name import NamePart
from id3desk.export.formats.sql.variables import Variables, render_select
from id3desk.export.shared.category_matching import describe_units
from id3desk.export.shared.derivations import describe_derivations, plan_inputs
from id3desk.export.shared.flat_tree import get_feature_thresholds
from id3desk.export.shared.metadata import describe_estimates, format_header_comment
from id3desk.export.shared.results import build_node_results
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel

# PostgreSQL limits a SELECT to 1,664 columns. A stage defines up to 5 variables per feature; in a
# subquery, it also passes on those of earlier stages.
_FEATURES_PER_GROUP, _FEATURES_PER_SUBQUERY_GROUP = 250, 90
_MAX_MYSQL_STAGES = 60  # each is a join


def render_query(
    model: TreeModel, dialect: Dialect, table: list[NamePart], progress: ProgressCallback
) -> str:
    plan, variables = plan_inputs(model, uses_date_digits=True), Variables()
    values: list[Expression] = []
    is_subquery = dialect.scoping in (Scoping.SUBQUERY, Scoping.JSON_EACH)
    group_size = _FEATURES_PER_SUBQUERY_GROUP if is_subquery else _FEATURES_PER_GROUP
    for features in batched(plan.inputs, group_size, strict=False):
        variables.start_group()
        for feature in features:
            progress(0.3 * len(values) / len(plan.inputs))
            values.append(_define_input(model, feature, dialect, variables))
    values += define_derived_features(plan, values, variables)
    if dialect.scoping is Scoping.JSON_TABLE and len(variables.stages) >= _MAX_MYSQL_STAGES:
        raise InputError(
            f"This tree needs {len(variables.stages) + 1} stages in SQL, and {dialect.title} "
            f"allows {_MAX_MYSQL_STAGES}. Simplify its formulas, or choose another dialect."
        )
    inputs = {x.name: value for x, value in zip(plan.features, values, strict=True)}
    case, node_indices = build_rule_case(model, inputs, scale_progress(progress, 0.3, 0.6))
    outputs = _build_outputs(model, variables.define("rule", case, is_numeric=True), node_indices)
    notes = [
        f"For {dialect.title}." + " Not yet run in that database." * (not dialect.is_tested),
        f"Adds the columns {', '.join(outputs)} to {'.'.join(part.text for part in table)}.",
        describe_estimates(model),
        *describe_units([*plan.inputs, model.target_feature]),
        *describe_derivations(plan),
        "The first stages read each column as a number, date or category; the last has the rules.",
        "Keep the rules in order: each omits the tests that earlier ones have settled.",
    ]
    if dialect in (PORTABLE, DIALECTS["postgres"]):
        notes.append("If it is slow in PostgreSQL, run SET jit = off first.")
    select = render_select(create_table(table, dialect), variables, outputs, dialect)
    return f"{format_header_comment(model, '--', *notes)}{select};\n"


def _define_input(
    model: TreeModel, feature: Feature, dialect: Dialect, variables: Variables
) -> Expression:
    """Return a reference to the value of the input `feature`, which is NULL if missing."""
    cell = define_cell(feature.name, dialect, variables)
    if feature.column_type == "category":
        return define_category(feature, cell, variables)
    if feature.column_type == "date":
        return define_date(feature, cell, variables)
    accepts_booleans = (feature.min_value, feature.max_value) == (0, 1) and all(
        np.isin(get_feature_thresholds(model, index), (0, 0.5)).all()
        for index in model.used_feature_indices
        if model.features[index].name == feature.name
    )
    return define_number(feature, cell, variables, accepts_booleans)


def _build_outputs(
    model: TreeModel, key: Expression, node_indices: dict[int, int]
) -> dict[str, Expression]:
    outputs = {}
    for name, values in build_node_results(model).items():
        lookup = create_lookup(key, ((x, values[index]) for x, index in node_indices.items()))
        is_text = isinstance(values[0], str)
        outputs[name] = lookup if is_text else exp.cast(lookup, "double", copy=False)
    is_rule = exp.GT(this=key.copy(), expression=create_literal(0))
    outputs["rule_number"] = exp.cast(exp.Case(ifs=[exp.If(this=is_rule, true=key.copy())]), "int")
    outputs["prediction"] = outputs.pop("prediction")  # documented as the last column
    return outputs
