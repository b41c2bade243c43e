import dataclasses
import itertools
import random
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import sqlglot

import id3desk
from id3desk.common.progress import ignore_progress
from id3desk.export.formats.sql import DIALECTS, generate_sql
from id3desk.export.formats.sql import query as query_module
from id3desk.export.formats.sql.categories import define_category
from id3desk.export.formats.sql.cells import create_table, define_cell
from id3desk.export.formats.sql.dates import define_date
from id3desk.export.formats.sql.dialects import Scoping, get_dialect
from id3desk.export.formats.sql.numbers import UNITS, define_number
from id3desk.export.formats.sql.rule_case import build_rule_case
from id3desk.export.formats.sql.table_name import parse_table_name
from id3desk.export.formats.sql.variables import Variables, render_select
from id3desk.export.registry import get_export_format
from id3desk.export.shared.category_matching import format_date_digits
from id3desk.table.parsing.parse_options import ParseOptions
from id3desk.tree.feature import Feature, create_category_matcher
from tests.support import databases, export_cases

ENGINES = ("sqlite", "duckdb", "postgres", "mysql")


class QueryRunner(NamedTuple):
    database: databases.Database
    dialect: str | None

    def score_rows(self, model, types, rows, table="cases", is_quoted=True):
        """Return the added columns of each row, in the database's order."""
        self.database.create_table(types, rows, table, is_quoted)
        results = self.database.fetch_rows(generate_query(model, self.dialect, table))
        return [result[1 + len(types) :] for result in results]

    def parse_cells(self, define_value, cells, sql_type="TEXT"):
        """Return the value that `define_value(cell, variables)` gives each of `cells`."""
        dialect, variables = get_dialect(self.dialect), Variables()
        outputs = {"result": define_value(define_cell("x", dialect, variables), variables)}
        table = create_table(parse_table_name("cases"), dialect)
        # json_each would parse the value as JSON, which suits only rule numbers.
        if self.dialect == "sqlite":
            dialect = dataclasses.replace(dialect, scoping=Scoping.SUBQUERY)
        query = render_select(table, variables, outputs, dialect)
        self.database.create_table({"x": sql_type}, [(cell,) for cell in cells])
        return {cells[row[0]]: row[-1] for row in self.database.fetch_rows(query)}


@pytest.fixture(scope="module")
def get_database():
    with ExitStack() as stack:
        yield cache(lambda engine: stack.enter_context(getattr(databases, f"open_{engine}")()))


@pytest.fixture(params=ENGINES)
def database(request, get_database):
    return get_database(request.param)


@pytest.fixture(params=[*ENGINES, "sqlite-default", "duckdb-default", "postgres-default"])
def runner(request, get_database):
    engine, _, default_suffix = request.param.partition("-")
    return QueryRunner(get_database(engine), None if default_suffix else engine)


@cache
def generate_query(model, dialect=None, table="cases"):
    return "".join(generate_sql(model, ignore_progress, dialect, table))


def compute_expected_results(model, cases):
    results = export_cases.compute_expected_results(model, cases)
    return [tuple(result.values()) for result in results]


def train_on_column(values, name="Input"):
    """Return a tree that gives each of `values` its own class: c0, c1 and so on."""
    frame = pd.DataFrame({name: values, "Class": [f"c{x}" for x in range(len(values))]})
    return id3desk.train(pd.concat([frame] * 3, ignore_index=True), "Class", "id3")


def test_default_query_matches_app_in_sqlite(get_database, export_case):
    for is_typed in True, False:
        assert_matches_app(QueryRunner(get_database("sqlite"), None), export_case, is_typed)


@pytest.mark.parametrize(
    "name", ["churn", "tree_adjacent_floats", *export_cases.SYNTHETIC_DATASETS]
)
def test_query_matches_app(runner, name):
    for is_typed in True, False:
        assert_matches_app(runner, export_cases.build_export_case(name), is_typed)


def assert_matches_app(runner, export_case, is_typed):
    sql_types = {"number": "DOUBLE PRECISION", "date": "TIMESTAMP"} if is_typed else {}
    types = {
        name: sql_types.get(column_type, "TEXT")
        for name, column_type in export_case.column_types.items()
    }
    rows = [
        tuple(case.values())
        for case in (export_case.get_typed_rows() if is_typed else export_case.rows)
    ]
    expected = compute_expected_results(export_case.model, export_case.rows)
    assert runner.score_rows(export_case.model, types, rows) == expected


@pytest.mark.parametrize("options", export_cases.NUMBER_OPTIONS)
def test_number_parser_matches_app(runner, options):
    rng = random.Random(0)
    fragments = ("1", "20", "345", "345", "0", *",.,. '-e%()<k$:")
    texts = [
        *export_cases.NUMBER_TEXTS,
        *export_cases.EXTENDED_NUMBER_TEXTS,
        *("45%", "12 kg", "1e-999", "5e-324", "1e-324", "2.5e300", "9e308", "12,34,567.5"),
        *("Fr. 12", "-$5", "$-5", "--5", "(5", "%5", "."),
        *("NaN", "Infinity", "9" * 400, "1_000", "1e", "5#", "1’234.50", "\t7\n", "", "1e+20"),
        *(f"12 {unit}" for unit in UNITS),
        *("".join(rng.choices(fragments, k=rng.randint(1, 5))) for _ in range(300)),
    ]
    if (
        options.decimal == "," and runner.dialect is None
    ):  # without a type test, 1.200 may be a double
        texts = [text for text in texts if text.count(".") != 1 or "," in text]
    feature = Feature("x", "number", parse_options=options)
    actual = runner.parse_cells(lambda *x: define_number(feature, *x, False), texts)
    assert actual == dict(
        zip(texts, export_cases.parse_texts(texts, "number", options), strict=True)
    )


def test_typed_number_ignores_decimal_comma(runner):
    feature, cells = (
        Feature("x", "number", parse_options=ParseOptions(decimal=",")),
        [1.125, -1.125, 1e-7],
    )
    actual = runner.parse_cells(lambda *x: define_number(feature, *x, False), cells, "FLOAT8")
    assert actual == {cell: cell for cell in cells}


def test_percent_sign_follows_training_scale(runner):
    for feature, expected in (
        (Feature("x", "number", min_value=0.1, max_value=0.9), 0.45),
        (
            Feature(
                "x", "number", min_value=10, max_value=90, parse_options=ParseOptions(unit="%")
            ),
            45,
        ),
    ):
        actual = runner.parse_cells(lambda *x, f=feature: define_number(f, *x, False), ["45%"])
        assert actual == {"45%": expected}


@pytest.mark.parametrize("day_first", [True, False])
def test_date_parser_matches_app(runner, day_first):
    dates = ("2024-03-04", "2024/3/4", "4/3/2024", "04.03.2024", "3/4/38", "3/4/68", "2024-02-29")
    times = ("", " 10:30", "T10:30:15", " 1:05 PM", " 12:00:01 am", " 10:30:15.75+02", " 25:00")
    texts = [
        *map("".join, itertools.product(dates, times)),
        *("2023-02-29", "2024-13-01", "N/A", "", "12", "99999999999-01-01", "2024-03-04 x"),
        *(
            "2024-03-04 14:30 Europe/Amsterdam",
            "2024-03-04 2:30 p.m. EST",
            "45355.5",
            "45355,99999",
        ),
        *map(
            str, [9_999, 10_000, 73_050, 73_051, *range(36_500, 38_000, 7), *range(45_285, 45_355)]
        ),
    ]
    feature = Feature("x", "date", parse_options=ParseOptions(day_first=day_first))
    seconds = export_cases.parse_texts(texts, "date", feature.parse_options)
    expected = [None if x is None else int(format_date_digits(x)) for x in seconds]
    actual = runner.parse_cells(lambda *x: define_date(feature, *x), texts)
    assert actual == dict(zip(texts, expected, strict=True))


def test_numeric_categories_match_app(runner):
    feature = Feature("x", "category", ("01020", "2", "0", "-3.5", "0.5", "07", "007", "100"))
    texts = ["1020", "2.0", "2,00", "2.000", "00", "0.0", "-03.50", ".5", "0,50", "7", "07", "1"]
    texts += ["100.0", "2.", "-", "x"]
    indices = map(int, map(create_category_matcher(feature.categories), texts))
    expected = {
        x: feature.categories[y] if y >= 0 else x for x, y in zip(texts, indices, strict=True)
    }
    assert runner.parse_cells(lambda *x: define_category(feature, *x), texts) == expected


@pytest.mark.parametrize("values", [("Yes", "No"), ("t", "f"), (True, False), (1, 0)], ids=str)
def test_boolean_column_matches_training_values(runner, values):
    results = runner.score_rows(train_on_column(values), {"Input": "BOOLEAN"}, [(True,), (False,)])
    assert [result[-1] for result in results] == ["c0", "c1"]


def test_text_column_is_not_read_as_boolean(database):
    model, cases = train_on_column(["No", "Yes"]), [{"Input": "true"}, {"Input": "1"}]
    rows = [tuple(case.values()) for case in cases]
    actual = QueryRunner(database, database.dialect).score_rows(model, {"Input": "TEXT"}, rows)
    assert actual == compute_expected_results(model, cases)


def test_time_column_matches_training_values(runner):
    if runner.database.dialect == "sqlite":
        pytest.skip("SQLite has no time type")
    model = train_on_column(["8:30", "1:15 PM", "00:00"])
    results = runner.score_rows(model, {"Input": "TIME"}, [("08:30",), ("13:15",), ("00:00",)])
    assert [result[-1] for result in results] == ["c0", "c1", "c2"]


def test_single_precision_value_on_threshold_matches_app(runner):
    model = train_on_column([0.06, 0.14])
    threshold = float(model.tree.thresholds[0])
    assert float(np.float32(threshold)) > threshold
    assert runner.score_rows(model, {"Input": "FLOAT4"}, [(threshold,)])[0][-1] == "c0"


def test_unquoted_table_and_column_names_resolve(database):
    model = train_on_column(["a", "b"], "Outlook")
    results = QueryRunner(database, database.dialect).score_rows(
        model, {"Outlook": "TEXT"}, [("b",)], "NewCases", is_quoted=False
    )
    assert results[0][-1] == "c1"


def test_missing_column_raises_error(runner):
    with pytest.raises(Exception, match="Outlook"):
        runner.score_rows(train_on_column(["a", "b"], "Outlook"), {"Other": "TEXT"}, [("a",)])


def test_comment_markers_in_values_stay_text(runner):
    values = ["*/ x /*", "/*! y", "a\\", "'; --"]
    model = train_on_column(values, "a */ b")
    results = runner.score_rows(model, {"a */ b": "TEXT"}, [(value,) for value in values])
    assert [result[-1] for result in results] == ["c0", "c1", "c2", "c3"]


def train_chain(column_count):
    """Return a tree with one split on each column, each below the last, and its training rows."""
    frame = pd.DataFrame(np.eye(column_count + 1, column_count) * 2.5).add_prefix("x")
    labels = [f"c{index}" for index in range(len(frame))]
    return id3desk.train(frame.assign(Class=labels), "Class", "id3"), frame


def test_rule_tests_grow_linearly_with_depth():
    model, _ = train_chain(30)
    inputs = {feature.name: sqlglot.exp.column(feature.name) for feature in model.features}
    case, _ = build_rule_case(model, inputs, ignore_progress)
    assert len(list(case.find_all(sqlglot.exp.Column))) <= 2 * 30


@pytest.mark.parametrize("column_type", ["number", "date"])
def test_maximum_feature_count_fits_database_limits(column_type):
    options = ParseOptions(missing_codes=(-99.0,), duration_format="m:ss")
    feature, variables = Feature("x", column_type, parse_options=options), Variables()
    cell = define_cell("x", get_dialect(None), variables)
    if column_type == "number":
        define_number(feature, cell, variables, False)
    else:
        define_date(feature, cell, variables)
    feature_count, stages = get_export_format("tree.sql").max_features, variables.stages
    width = max(len(x) + len(variables.get_live_names(index)) for index, x in enumerate(stages))
    assert width * query_module._FEATURES_PER_SUBQUERY_GROUP + feature_count <= 1_664
    assert max(map(len, stages)) * query_module._FEATURES_PER_GROUP <= 1_664
    group_count = -(-feature_count // query_module._FEATURES_PER_GROUP)
    assert group_count * len(stages) < query_module._MAX_MYSQL_STAGES


def test_features_in_several_groups_match_app(runner, monkeypatch):
    for name in "_FEATURES_PER_GROUP", "_FEATURES_PER_SUBQUERY_GROUP":
        monkeypatch.setattr(query_module, name, 2)
    model, frame = train_chain(3)
    results = runner.score_rows(
        model, dict.fromkeys(frame, "TEXT"), frame.astype(str).to_numpy().tolist()
    )
    assert [result[-1] for result in results] == ["c0", "c1", "c2", "c3"]


def test_deep_tree_matches_app(get_database):
    model, cases, *_ = export_cases.build_export_case("tree_deep")
    rows = [tuple(case.values()) for case in cases]
    actual = QueryRunner(get_database("sqlite"), None).score_rows(model, {"X": "REAL"}, rows)
    assert actual == compute_expected_results(model, cases)


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {*ENGINES}))
@pytest.mark.parametrize("name", ["special_characters", "dates"])
def test_query_parses_in_other_dialects(dialect, name):
    query = generate_query(export_cases.build_export_case(name).model, dialect, 'sales."New Cases"')
    select = sqlglot.parse_one(query, DIALECTS[dialect].sqlglot_name)
    assert select.named_selects[-3:] == ["probability", "rule_number", "prediction"]
    assert "New Cases" in {table.name for table in select.find_all(sqlglot.exp.Table)}


@pytest.mark.parametrize("table", ["", "a..b", 'a"b', "a.b.c.d", "a\nb"])
def test_invalid_table_name_raises_error(table):
    with pytest.raises(id3desk.InputError, match="table name must be"):
        generate_query(train_on_column(["a", "b"]), table=table)


def test_unknown_dialect_raises_error():
    with pytest.raises(id3desk.InputError, match=r"sqlite, postgres.*got “oracle”"):
        generate_query(train_on_column(["a", "b"]), "oracle")
