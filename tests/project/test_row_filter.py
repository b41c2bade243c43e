from dataclasses import replace

import numpy as np
import pytest

from id3desk.common.errors import InputError
from id3desk.project.project import Project
from id3desk.project.serialization import load_project, save_project
from id3desk.table.editing.structure import delete_columns, delete_rows, rename_column
from id3desk.table.io.reading import read_text
from id3desk.tree.nested_dict import build_nested_dict


@pytest.fixture
def filtered_project(project):
    return replace(project.with_settings(method="cart"), row_filter="[Calls] >= 2")


def test_train_model_equals_training_after_deleting_other_rows(filtered_project):
    is_selected = (filtered_project.table.frame["Calls"] >= 2).to_numpy()
    table = delete_rows(filtered_project.table, np.flatnonzero(~is_selected))
    expected = replace(filtered_project, table=table, row_filter="").train_model()
    result = filtered_project.train_model()
    assert build_nested_dict(result.model) == build_nested_dict(expected.model)
    assert result.get_table_row_indices(0).tolist() == np.flatnonzero(is_selected).tolist()


def test_row_filter_follows_rename_and_is_saved(filtered_project, tmp_path):
    table = filtered_project.table
    project = filtered_project.with_table(rename_column(table, table.names.index("Calls"), "C"))
    save_project(project, None, tmp_path / "p.id3desk")
    assert load_project(tmp_path / "p.id3desk")[0].row_filter == "[C] >= 2"


def test_train_model_names_unusable_filter(filtered_project):
    table = filtered_project.table
    with pytest.raises(InputError, match=r"row filter .*Calls.* cannot be applied"):
        filtered_project.with_table(
            delete_columns(table, [table.names.index("Calls")])
        ).train_model()
    with pytest.raises(InputError, match="matches no row"):
        replace(filtered_project, row_filter="[Calls] < 0").train_model()


def test_weight_error_names_row_of_whole_table():
    table = read_text("X,W,Y\n1,,a\n2,1.5,b\n3,2.5,a\n4,-1,b")
    project = Project(table, "Y", row_filter="[X] > 1").with_settings(weights="W")
    with pytest.raises(InputError, match="row 4 of"):
        project.train_model()
