import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.common.errors import InputError
from id3desk.project.project import Project
from id3desk.project.serialization import load_project, save_project
from id3desk.table.analysis.data_check import check_table
from id3desk.table.analysis.issue_messages import IssueCode
from id3desk.table.editing import declarations
from id3desk.table.editing.cells import set_cells
from id3desk.table.editing.columns import rename_categories, set_column_type, set_included
from id3desk.table.editing.structure import sort_rows
from id3desk.table.io.reading import read_text


@pytest.fixture
def table():
    """Made-up rows in which those of unknown age answer like the old."""
    ages = [*range(20, 80, 2), *[-99] * 6]
    frame = pd.DataFrame(
        {
            "Age": ages,
            "Risk": ["Low", "High", "Medium"] * 12,
            "Weight": [1.5, 2.5] * 18,
            "Left": ["no" if 0 < age < 40 else "yes" for age in ages],
        }
    )
    return read_text(frame.to_csv(index=False))


def test_missing_code_fix_travels_with_model(table, tmp_path):
    [issue] = [x for x in check_table(table, "Left") if x.code is IssueCode.MISSING_CODES]
    fixed = issue.fix(table)
    assert fixed.frame["Age"].isna().sum() == len(issue.row_indices) == 6
    assert fixed.columns[0].get_cell_text(35) == "-99"
    id3desk.train(fixed, target="Left", method="cart").save(tmp_path / "model.json")
    model = id3desk.load_model(tmp_path / "model.json")
    for ages in ([-99.0, 21.0], [-99, 21], ["-99.0", "21"]):
        cases = pd.DataFrame({"Age": ages, "Risk": "Low", "Weight": 1.5})
        assert model.predict(cases).tolist() == ["yes", "no"]


def test_project_keeps_declarations(table, tmp_path):
    table = declarations.set_weight_column(declarations.set_missing_texts(table, [0], ["-99"]), 2)
    table = declarations.set_levels(table, [1], ["High", "Low"], ["Medium"])
    table = table.replace_columns({0: table.columns[0].replace(label="How old are you?")})
    save_project(Project(table), None, tmp_path / "saved.id3desk")
    loaded = load_project(tmp_path / "saved.id3desk")[0].table
    for field in ("label", "levels", "is_weight", "is_included", "parse_options"):
        expected = [getattr(column, field) for column in table.columns]
        assert [getattr(column, field) for column in loaded.columns] == expected


def test_missing_codes_survive_edit_and_type_change(table):
    table = declarations.set_missing_texts(table, [0], ["-99"])
    table = set_cells(table, np.array([0]), [0], "-99.0")
    assert table.frame["Age"].isna().sum() == 7
    assert set_column_type(table, [0], "category").frame["Age"].isna().sum() == 7
    assert declarations.set_missing_texts(table, [0], []).frame["Age"].notna().all()
    with pytest.raises(InputError, match="“ten” is not a number"):
        declarations.set_missing_texts(table, [0], ["ten"])


def test_levels_follow_edits(table):
    renamed = rename_categories(table, 1, {"Medium": "So-so"})
    assert renamed.columns[1].levels == ("Low", "So-so", "High")
    mistyped = set_cells(table, np.array([0]), [1], "Lwo")
    assert mistyped.columns[1].categories.labels == ["Low", "Medium", "High", "Lwo"]
    assert sort_rows(table, 1, False).frame["Risk"].unique().tolist() == ["Low", "Medium", "High"]
    assert not set_column_type(table, [1], "category").columns[1].is_ordinal


def test_propose_levels_sorts_numbers_by_value():
    table = read_text("Stars,Ok\n10,yes\n9,no\n2,yes\n")
    assert declarations.propose_levels(table.columns[:1]) == (["2", "9", "10"], [])


def test_set_weight_column_keeps_one_weight_column(table):
    table = declarations.set_weight_column(declarations.set_weight_column(table, 0), 2)
    assert [column.is_weight for column in table.columns] == [False, False, True, False]
    assert not set_included(table, [2], False).columns[2].is_weight
    with pytest.raises(InputError, match="“Risk” does not hold numbers"):
        declarations.set_weight_column(table, 1)
