"""Every export must compute derived columns from the raw columns exactly as the app does."""

import random
import runpy
from datetime import datetime
from functools import cache

import pytest
import sqlglot

import id3desk
from id3desk.common.progress import ignore_progress
from id3desk.export.formats.sql import DIALECTS, generate_sql
from id3desk.export.formats.workbook.formula_sheet import HEADER_ROW
from id3desk.prediction.inputs import get_input_features
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.binning import bin_column
from id3desk.table.editing.columns import set_column_type, set_included
from id3desk.tree.feature import create_category_matcher
from tests.export.formats import test_html, test_pmml, test_sql, test_workbook
from tests.support import export_cases
from tests.support.formula_cases import generate_formula, generate_table

chromium = test_html.chromium
predict_with_jpmml, predict_with_pmml4s = (
    test_pmml.predict_with_jpmml,
    test_pmml.predict_with_pmml4s,
)
predict_cases = test_pmml.predict_cases
get_database, runner = test_sql.get_database, test_sql.runner
recalculate_workbook = test_workbook.recalculate_workbook

FORMULAS = {
    "arithmetic": [
        "[x] / ([y] / 100)^2",
        "ROUND([x] * [y], 1) + ROUNDDOWN([x] / 0.1) - MOD([x], [y])",
        "IFERROR(LN([x]), SQRT([y])) + EXP([y] / 7)",
        "[x] ^ [y]",
        "OR([x] * 0.1 = [y] * 0.3, AND([x] > 1, [y] <= 2))",
    ],
    "dates_and_text": [
        "[end] - [day]",
        'DATEDIF([day], [end], "M") + WEEKDAY([day]) / 10',
        "MAX([day], [end]) + INT([y])",
        'IF([group] = "north", "it\'s", IF([x] > 0, [origin], "other"))',
        'OR([group] = "Never", [group] = [origin])',
    ],
}
CASE_NAMES = [*FORMULAS, "ranges", "random"]


def build_derived_table(name, table):
    if name == "ranges":
        table = table.add_computed_column("Month", "MONTH([end])")
        table = set_column_type(table, [len(table.columns) - 1], "category")
        table = bin_column(
            table.add_computed_column("Sum", "[y] + 0.2"), len(table.columns), [0.3, 2.2]
        )
        return bin_column(bin_column(table, 2, [0, 1704067200]), 0, [-1, 0.15, 2.5])
    rng = random.Random(name)
    for index, formula in enumerate(
        FORMULAS.get(name) or [generate_formula(rng) for _ in range(6)]
    ):
        table = table.add_computed_column(f"Computed {index}", formula)
    return table


@cache
def build_case(name):
    """The classes are random, so that the tree splits at many values of every derived column."""
    raw_table = generate_table(150)
    table = build_derived_table(name, raw_table)
    raw_indices = [table.names.index(x) for x in raw_table.names if x != "group"]
    table = set_included(table, raw_indices, False)
    labels = Column.from_cells("Class", random.Random(0).choices("abcdefgh", k=len(table)))
    model = id3desk.train(Table((*table.columns, labels)), "Class", "id3", group=False)
    assert sum(bool(feature.derivation) for feature in model.used_features) >= 4
    inputs = get_input_features(model.used_features, accepts_bin_labels=False)
    rows = [
        {feature.name: source.column(feature.name).get_cell_text(index) for feature in inputs}
        for source in (raw_table, generate_table(40, seed=1))
        for index in range(len(source))
    ]
    for row in rows[-10:]:
        row.update(
            (x, random.Random(str(row)).choice(["unseen", " NORTH", "Never"]))
            for x in ("group", "origin")
            if x in row
        )
    types = {feature.name: feature.column_type for feature in inputs}
    return export_cases.ExportCase(model, rows, export_cases.predict_rows(model, rows), types)


@pytest.fixture(params=CASE_NAMES)
def case(request):
    return build_case(request.param)


def test_python_module_matches_app(case, export_to_file):
    module = runpy.run_path(str(export_to_file(case.model, ".py")))
    assert list(map(module["predict"], case.rows)) == case.expected_results


def test_sql_matches_app(case, runner):
    is_typed = runner.dialect not in (None, "mysql")  # MySQL's TIMESTAMP cannot hold 1969
    test_sql.assert_matches_app(runner, case, is_typed)


@pytest.mark.parametrize("dialect", ["sqlserver", "spark", "bigquery", "snowflake"])
def test_sql_parses_in_dialect(dialect):
    query = "".join(generate_sql(build_case("arithmetic").model, ignore_progress, dialect))
    assert sqlglot.parse_one(query, read=DIALECTS[dialect].sqlglot_name).find(
        sqlglot.exp.Ln, sqlglot.exp.Log
    )


def test_pmml_matches_app(case, export_to_file, predict_cases):
    results = predict_cases(export_to_file(case.model, ".pmml"), case.get_typed_rows())
    assert [result["predicted_Class"] for result in results] == case.expected_predictions


def test_page_matches_app(case, export_to_file, chromium):
    def get_control_value(feature, text):
        if feature.column_type == "category" and text:
            return str(int(create_category_matcher(feature.categories)(text)))
        return text.replace(" ", "T")

    inputs = get_input_features(case.model.used_features, accepts_bin_labels=False)
    chromium.get(export_to_file(case.model, ".html").as_uri())
    # A date control without a time would discard the times in the rows.
    chromium.execute_script("""
        for (const control of document.querySelectorAll("input")) control.type = "text";
        for (const field of MODEL.fields) field.hasTime = true;
    """)
    cases = [[get_control_value(x, row[x.name]) for x in inputs] for row in case.rows]
    results = chromium.execute_script(test_html.PREDICT_CASES_SCRIPT, cases)
    assert [prediction for prediction, _ in results] == case.expected_predictions


def test_workbook_matches_app(case, export_to_file, recalculate_workbook, monkeypatch):
    monkeypatch.setattr("id3desk.export.formats.workbook.writer.TARGET_FORMULA_COUNT", 0)
    rows = test_workbook.build_batch_rows(case.get_typed_rows(datetime.fromisoformat))
    _, sheet = recalculate_workbook(export_to_file(case.model, ".xlsx"), rows)
    assert [row[0] for row in sheet[HEADER_ROW:][: len(case.rows)]] == case.expected_predictions
