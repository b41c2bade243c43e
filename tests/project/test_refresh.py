import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from id3desk.common.errors import InputError
from id3desk.project.appending import append_rows
from id3desk.project.loading import load_file
from id3desk.project.refresh import plan_refresh
from id3desk.project.serialization import load_project, save_project
from id3desk.project.source import Edits
from id3desk.table.editing.cells import set_cells
from id3desk.table.editing.columns import rename_categories, set_column_type, set_included
from id3desk.table.editing.structure import (
    delete_columns,
    delete_rows,
    insert_rows,
    rename_column,
    sort_rows,
)
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.table.io.reading import read_text
from tests.support.table_cells import get_row_texts

HEADER = "Age,Region,Size,Bought"
ROWS = [
    f"{20 + i},{'NSE'[i % 3]},{'SML'[i // 2 % 3]},{'Yes' if i > 14 else 'No'}" for i in range(30)
]
NEW_ROW = "77,N,M,Yes"


def write_rows(path, rows, header=HEADER):
    path.write_text("\n".join([header, *rows]) + "\n")
    return path


def get_lines(table):
    return [",".join(row) for row in get_row_texts(table)]


def edit_cell(project, row_index, column_index, text):
    return project.with_table(set_cells(project.table, np.array([row_index]), [column_index], text))


def refresh_project(project, keep_edited_cells=True, keep_unmatched_rows=False):
    plan = plan_refresh(project, project.source.path)
    table, source = plan.apply_refresh(keep_edited_cells, keep_unmatched_rows)
    return replace(project, table=table, source=source), " ".join(plan.describe_differences())


@pytest.fixture
def path(tmp_path):
    return write_rows(tmp_path / "sales.csv", ROWS)


@pytest.fixture
def project(path):
    return load_file(path).project


def test_refresh_keeps_column_definitions(project, path):
    table = set_included(project.table, [1], False).add_computed_column("Twice", "[Age] * 2")
    age, _, size = table.columns[:3]
    options = structs.replace(age.parse_options, missing_codes=(-99.0,))
    table = table.replace_columns(
        {
            0: age.replace(parse_options=options),
            2: size.replace(levels=("S", "M", "L"), label="Box"),
        }
    )
    project = project.with_table(table)
    project = project.with_table(rename_column(table, 0, "Years"))
    write_rows(path, [*ROWS, NEW_ROW, "-99,S,S,No"])
    project, text = refresh_project(project)
    age, region, size, *_ = project.table.columns
    assert get_lines(project.table)[-2:] == [f"{NEW_ROW},154", "-99,S,S,No,"]
    assert (age.name, region.is_included, size.label) == ("Years", False, "Box")
    assert size.categories.labels == ["S", "M", "L"]
    assert "Only in the file: 2 rows." in text
    assert not project.source.has_file_changed()


def test_refresh_keeps_fixed_type(project, path):
    project = project.with_table(set_column_type(project.table, [0], "category"))
    write_rows(path, [*ROWS, NEW_ROW])
    assert refresh_project(project)[0].table.kinds["Age"] == "category"


def test_refresh_reports_changed_columns(project, path):
    project = project.with_table(delete_columns(project.table, [2]))
    rows = [f"{row.split(',')[3]},{row.split(',')[0]},S,x" for row in [*ROWS, NEW_ROW]]
    write_rows(path, rows, "bought,Age,Size,Shop")
    project, text = refresh_project(project)
    assert project.table.names == ["Age", "Region", "Bought", "Shop"]
    assert get_lines(project.table)[-2:] == ["49,E,Yes,x", "77,,Yes,x"]
    assert "New columns: “Shop”" in text
    assert "No longer in the file, so blank in new rows: “Region”" in text


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_refresh_keeps_edited_cells_on_request(project, path, step, is_sorted):
    project = edit_cell(project, 1, 3, "Yes")
    project = project.with_table(rename_categories(project.table, 1, {"E": "East"}))
    project = edit_cell(project, 2, 4, "note")
    if is_sorted:
        project = project.with_table(sort_rows(project.table, 0, True))
    expected_lines = sorted([*get_lines(project.table), f"{NEW_ROW},"])
    write_rows(path, [*ROWS, NEW_ROW][::step])
    refreshed, _ = refresh_project(project)
    assert sorted(get_lines(refreshed.table)) == expected_lines
    assert set(refreshed.source.edits.column_names) == {"Region", "Bought"}
    refreshed, _ = refresh_project(project, keep_edited_cells=False)
    assert [line.rpartition(",")[0] for line in get_lines(refreshed.table)] == [*ROWS, NEW_ROW][
        ::step
    ]


def test_refresh_does_not_copy_edits_to_unrelated_rows(project, path):
    project = edit_cell(project, 0, 0, "21")
    new_rows = [f"{int(row[:2]) + 100}{row[2:]}" for row in reversed(ROWS)]
    write_rows(path, new_rows)
    assert plan_refresh(project, path).may_lose_edited_rows
    assert get_lines(refresh_project(project)[0].table) == new_rows


def test_refresh_keeps_appended_rows_on_request(project, path):
    appended = append_rows(project.table, read_text(f"{HEADER}\n90,S,S,No"), {}).table
    project = project.with_table(appended)
    write_rows(path, [*ROWS, NEW_ROW])
    project, _ = refresh_project(project, keep_unmatched_rows=True)
    assert get_lines(project.table) == [*ROWS, NEW_ROW, "90,S,S,No"]
    assert project.source.edits == Edits(has_added_rows=True)


def test_refresh_rejects_unrelated_file(project, path):
    write_rows(path, ["1,a", "2,b"], "X,Y")
    with pytest.raises(InputError, match="none of this table's columns"):
        plan_refresh(project, path)


@pytest.mark.parametrize(
    ("edit_table", "expected"),
    [
        (lambda table: insert_rows(table, 3, 2), Edits(has_added_rows=True)),
        (lambda table: delete_rows(table, np.array([3])), Edits(has_deleted_rows=True)),
        (lambda table: sort_rows(table, 1, True), Edits(is_sorted=True)),
        (lambda table: set_included(table, [1], False), Edits()),
        (lambda table: set_cells(table, np.array([29, 30]), [1], "W"), Edits(("Region",), True)),
    ],
)
def test_with_table_records_edits(project, edit_table, expected):
    assert project.with_table(edit_table(project.table)).source.edits == expected


def test_has_file_changed_compares_content(project, path):
    os.utime(path, (1, 1))
    assert not project.source.has_file_changed()
    write_rows(path, ROWS[::-1])
    assert project.source.has_file_changed()
    path.unlink()
    assert not project.source.has_file_changed()


@pytest.mark.parametrize("is_data_moved", [False, True])
def test_load_project_finds_source_after_move(tmp_path, is_data_moved):
    (old_directory := tmp_path / "old" / "data").mkdir(parents=True)
    path = write_rows(old_directory / "sales.csv", ROWS)
    project = edit_cell(load_file(path, ReadOptions(decimal=",")).project, 0, 0, "5")
    save_project(project, None, tmp_path / "old" / "p.id3desk")
    shutil.copytree(tmp_path / "old", tmp_path / "new")
    shutil.rmtree(old_directory if is_data_moved else tmp_path / "new" / "data")
    source = load_project(tmp_path / "new" / "p.id3desk")[0].source
    expected_path = tmp_path / "new" / "data" / "sales.csv" if is_data_moved else path
    assert source == replace(project.source, path=expected_path)


def test_append_rows_matches_names_and_converts_notation():
    table = read_text("Day,Cost,Shop\n25/01/2024,1.5,A\n03/02/2024,2.25,B")
    table = table.add_computed_column("Twice", "[Cost] * 2")
    incoming = read_text("Extra;price;day\nx;3,5;03/04/2024\ny;1.200,5;03/28/2024")
    table, warnings = append_rows(table, incoming, {"Cost": "Price"})
    assert table.frame["Twice"].tolist() == [3, 4.5, 7, 2401]
    assert table.frame["Day"].dt.month.tolist() == [1, 2, 3, 3]
    assert warnings == [
        "Not in the file, so blank in the new rows: “Shop”.",
        "Not in the table, so not added: “Extra”.",
    ]


def test_append_rows_warns_of_repeated_rows_and_text_among_numbers(project):
    incoming = read_text(f"{HEADER}\n{ROWS[0]}\nold,N,S,No")
    repeated, unparsable = append_rows(project.table, incoming, {}).warnings
    assert repeated == "Identical to a row already in the table: 1 row."
    assert "“old”" in unparsable
