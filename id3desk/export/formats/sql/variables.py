"""Named intermediate values, so that the query parses each cell once however many rules test it."""

from typing import NamedTuple

from sqlglot import exp

from id3desk.export.formats.sql.dialects import Dialect, Scoping
from id3desk.export.formats.sql.expressions import (
    Argument,
    Expression,
    fill_template,
    render_expression,
)

TABLE_ALIAS = "cases"


class Variable(NamedTuple):
    name: str
    expression: Expression
    is_numeric: bool


class Variables:
    """Variables in stages. Each depends only on the input row and on earlier stages."""

    def __init__(self) -> None:
        self.stages: list[list[Variable]] = []
        self._stage_indices: dict[str, int] = {}
        self._last_use_indices: dict[str, int] = {}
        self._min_stage_index = 0

    def start_group(self) -> None:
        """Put later variables into new stages, which limits the width of a stage."""
        self._min_stage_index = len(self.stages)

    def define(self, role: str, expression: Expression, is_numeric: bool = False) -> Expression:
        """Add a variable to the earliest possible stage, and return a reference to it."""
        name = f"id3_{role}_{len(self._stage_indices) + 1}"
        dependencies = self._stage_indices.keys() & {
            column.name for column in expression.find_all(exp.Column) if not column.table
        }
        stage_index = 1 + max((self._stage_indices[x] for x in dependencies), default=-1)
        stage_index = max(stage_index, self._min_stage_index)
        if stage_index == len(self.stages):
            self.stages.append([])
        self.stages[stage_index].append(Variable(name, expression, is_numeric))
        self._stage_indices[name] = stage_index
        for dependency in dependencies:
            last_use_index = self._last_use_indices.get(dependency, 0)
            self._last_use_indices[dependency] = max(last_use_index, stage_index)
        return exp.column(name)

    def define_template(self, role: str, template: str, /, **arguments: Argument) -> Expression:
        return self.define(role, fill_template(template, **arguments))

    def get_live_names(self, stage_index: int) -> list[str]:
        """Return the variables from before `stage_index` that a stage after it reads."""
        return [
            name
            for name, index in self._stage_indices.items()
            if index < stage_index < self._last_use_indices.get(name, 0)
        ]


def render_select(
    table: Expression, variables: Variables, outputs: dict[str, Expression], dialect: Dialect
) -> str:
    """Select the columns of `table`, then `outputs`, which read only the last variable.

    No form joins on a key, so databases return the rows in their usual order.
    """
    table.set("alias", _create_alias(TABLE_ALIAS))
    scoping, star = dialect.scoping, exp.Star()
    if scoping is Scoping.SUBQUERY:
        return _render_subquery_select(table, variables, outputs, dialect)
    select = exp.Select(expressions=[exp.Column(this=star, table=exp.to_identifier(TABLE_ALIAS))])
    result = variables.stages[-1][-1].name
    if scoping is Scoping.STAR_EXCEPT:
        for index, stage in enumerate(variables.stages):
            stage_select = exp.Select(expressions=[exp.Star(), *_alias_variables(stage)])
            _append_cte(select, index, stage_select.from_(table, copy=False))
            table = exp.table_(_get_stage_name(index), alias=TABLE_ALIAS)
        star.set("except_", [exp.column(x.name) for stage in variables.stages for x in stage])
    elif scoping is Scoping.JSON_EACH:
        subquery = _build_subquery(variables, exp.column(result))
        function = exp.Anonymous(this="JSON_EACH", expressions=[subquery])
        joined = exp.Table(this=function, alias=_create_alias(result))
        select.append("joins", exp.Join(this=joined, kind="CROSS"))
        for output in outputs.values():
            for column in list(output.find_all(exp.Column)):
                column.replace(exp.column("value", result))
    else:
        for index, stage in enumerate(variables.stages):
            select.append("joins", _build_lateral_join(stage, _get_stage_name(index), scoping))
    for name, output in outputs.items():
        select.append("expressions", exp.alias_(output, name, copy=False))
    return render_expression(select.from_(table, copy=False), dialect)


def _render_subquery_select(
    table: Expression, variables: Variables, outputs: dict[str, Expression], dialect: Dialect
) -> str:
    """Every output has its own copy of the stages, which are rendered only once."""
    stages = render_expression(_build_subquery(variables, exp.Star()).this.args["with_"], dialect)
    last_stage = _get_stage_name(len(variables.stages) - 1)
    columns = (
        f"(\n{stages}\nSELECT {render_expression(output, dialect)}\nFROM {last_stage}\n) AS {name}"
        for name, output in outputs.items()
    )
    select_list = ",\n".join([f"{TABLE_ALIAS}.*", *columns])
    return f"SELECT {select_list}\nFROM {render_expression(table, dialect)}"


def _build_subquery(variables: Variables, output: Expression) -> Expression:
    select, previous_name = exp.Select(expressions=[output]), None
    for index, stage in enumerate(variables.stages):
        live_columns = map(exp.column, variables.get_live_names(index))
        stage_select = exp.Select(expressions=[*live_columns, *_alias_variables(stage)])
        if previous_name:
            stage_select.from_(previous_name, copy=False)
        _append_cte(select, index, _prevent_inlining(stage_select.limit(1, copy=False)))
        previous_name = _get_stage_name(index)
    return exp.Subquery(this=select.from_(exp.table_(str(previous_name)), copy=False))


def _build_lateral_join(stage: list[Variable], name: str, scoping: Scoping) -> Expression:
    alias = _create_alias(name)
    if scoping is Scoping.JSON_TABLE:
        text_type = "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
        definitions = ", ".join(
            f"{x.name} {'DOUBLE' if x.is_numeric else text_type} PATH '$[{index}]'"
            for index, x in enumerate(stage)
        )
        array = exp.Anonymous(this="JSON_ARRAY", expressions=[x.expression for x in stage])
        arguments = [array, exp.Var(this=f"'$' COLUMNS ({definitions})")]
        function = exp.Anonymous(this="JSON_TABLE", expressions=arguments)
        return exp.Join(this=exp.Table(this=function, alias=alias), kind="CROSS")
    select = exp.Select(expressions=_alias_variables(stage))
    if scoping is Scoping.CROSS_APPLY:
        subquery = exp.Subquery(this=select.limit(1, copy=False))
        return exp.Join(this=exp.Lateral(this=subquery, alias=alias, cross_apply=True))
    subquery = exp.Subquery(this=_prevent_inlining(select))
    return exp.Join(this=exp.Lateral(this=subquery, alias=alias), kind="CROSS")


def _prevent_inlining(select: Expression) -> Expression:
    """Without OFFSET, planners copy each variable into every use, which grows exponentially."""
    return select.offset(0, copy=False)


def _append_cte(select: Expression, index: int, stage_select: Expression) -> None:
    select.with_(_get_stage_name(index), stage_select, copy=False)


def _alias_variables(stage: list[Variable]) -> list[Expression]:
    return [exp.alias_(variable.expression, variable.name, copy=False) for variable in stage]


def _create_alias(name: str) -> Expression:
    return exp.TableAlias(this=exp.to_identifier(name))


def _get_stage_name(index: int) -> str:
    return f"id3_stage_{index + 1}"
