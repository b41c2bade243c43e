"""The tree as one flat CASE, since databases limit how deeply CASEs may nest.

The first WHEN that matches wins, so the largest branch of each split comes last and needs no test.
Every other branch has at most half of the split's rules, so no WHEN has more than log2(rules) + 1
tests, however deep the tree is.
"""

from collections.abc import Iterator
from functools import reduce

from sqlglot import exp

from id3desk.common.progress import ProgressCallback
from id3desk.export.formats.sql.expressions import Expression, create_literal
from id3desk.export.shared.category_matching import format_date_digits
from id3desk.export.shared.metadata import replace_unprintable
from id3desk.tree.condition import Condition
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import RuleBuilder, get_rule_number

_MAX_COMMENT_CONDITIONS = 12
_MAX_COMMENT_CATEGORIES = 8


def build_rule_case(
    model: TreeModel, inputs: dict[str, Expression], progress: ProgressCallback
) -> tuple[Expression, dict[int, int]]:
    """Return the CASE over the feature values `inputs`, and the node index for each of its results.

    The result is the rule number for a leaf, and minus the node index for a split that has no
    branch for the row's value.
    """
    rule_builder, node_indices = RuleBuilder(model), {}
    branches: list[Expression] = []
    for node_index, predicates in _iterate_terminal_nodes(model, inputs):
        progress(len(branches) / len(model.tree))
        key = get_rule_number(model, node_index) if model.tree.is_leaf[node_index] else -node_index
        node_indices[key] = node_index
        rule = rule_builder.build_rule(node_index)
        shown_rule = rule._replace(conditions=rule.conditions[-_MAX_COMMENT_CONDITIONS:])
        title = f"Rule {key}" if key > 0 else "No branch for the next value"
        ellipsis = "… " * (len(rule.conditions) > _MAX_COMMENT_CONDITIONS)
        comment = f"{title}: {ellipsis}{shown_rule.format_conditions(_MAX_COMMENT_CATEGORIES)}"
        result = create_literal(key)
        result.add_comments([replace_unprintable(comment)])
        if predicates:
            condition = _join_predicates([predicate.copy() for predicate in predicates])
            branches.append(exp.If(this=condition, true=result))
    return exp.Case(ifs=branches, default=result) if branches else result, node_indices


def _iterate_terminal_nodes(
    model: TreeModel, inputs: dict[str, Expression]
) -> Iterator[tuple[int, list[Expression]]]:
    """Yield each node at which a row can end, with tests that suffice if no earlier node matched.

    Only the last node has no tests.
    """
    tree = model.tree
    stack: list[tuple[int, list[Expression], bool]] = [(0, [], bool(tree.is_leaf[0]))]
    while stack:
        node_index, predicates, is_terminal = stack.pop()
        if is_terminal:
            yield node_index, predicates
            continue
        children = list(tree.get_children(node_index))
        conditions = {child: model.get_condition(child) for child in children}
        largest_child = max(reversed(children), key=tree.subtree_leaf_counts.__getitem__)
        value = inputs[conditions[largest_child].feature_name]
        stack.append((largest_child, predicates, bool(tree.is_leaf[largest_child])))
        has_missing_branch = bool(tree.is_missing_branch[children].any())
        no_branch = _build_no_branch_predicate(conditions[largest_child], value, has_missing_branch)
        if no_branch is not None:
            stack.append((node_index, [*predicates, no_branch], True))
        for child in reversed(children):
            if child != largest_child:
                predicate = _build_predicate(conditions[child], value)
                stack.append((child, [*predicates, predicate], bool(tree.is_leaf[child])))


def _build_no_branch_predicate(
    last_condition: Condition, value: Expression, has_missing_branch: bool
) -> Expression | None:
    """Test for a value that no branch takes, given that only the last branch remains."""
    predicates = [] if has_missing_branch else [_build_null_test(value)]
    if last_condition.column_type == "category":
        is_taken = _build_value_test(last_condition, value)
        is_present = exp.Not(this=_build_null_test(value))
        predicates.append(is_present if is_taken is None else exp.Not(this=is_taken))
    return _join_alternatives(predicates) if predicates else None


def _build_predicate(condition: Condition, value: Expression) -> Expression:
    value_test = _build_value_test(condition, value)
    predicates = [] if value_test is None else [value_test]
    if condition.matches_missing:
        predicates.append(_build_null_test(value))
    # SQL Server has no FALSE.
    return _join_alternatives(
        predicates or [exp.EQ(this=create_literal(1), expression=create_literal(0))]
    )


def _build_value_test(condition: Condition, value: Expression) -> Expression | None:
    """Return the test of a value that is not missing, or None if `condition` takes none."""
    if condition.categories == ():
        return None
    if condition.categories is not None:
        return exp.In(this=value.copy(), expressions=[*map(create_literal, condition.categories)])
    is_date = condition.column_type == "date"
    comparisons: list[Expression] = [
        operator(
            this=value.copy(),
            expression=create_literal(int(format_date_digits(bound)) if is_date else bound),
        )
        for operator, bound in ((exp.GT, condition.lower_bound), (exp.LTE, condition.upper_bound))
        if bound is not None
    ]
    return _join_predicates(comparisons or [exp.Not(this=_build_null_test(value))])


def _build_null_test(value: Expression) -> Expression:
    return exp.Is(this=value.copy(), expression=exp.Null())


def _join_predicates(predicates: list[Expression]) -> Expression:
    return reduce(lambda x, y: exp.And(this=x, expression=y), predicates)


def _join_alternatives(predicates: list[Expression]) -> Expression:
    disjunction = reduce(lambda x, y: exp.Or(this=x, expression=y), predicates)
    return exp.Paren(this=disjunction) if len(predicates) > 1 else disjunction
