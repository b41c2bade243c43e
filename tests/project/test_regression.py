from pathlib import Path

from id3desk import load_model
from id3desk.project.project import Project
from id3desk.project.serialization import load_project
from id3desk.table.editing.structure import delete_columns, rename_column
from id3desk.table.io.reading import read_text
from id3desk.tree.io.serialization import save_model

TABLE_TEXT = "X,Weight,Score\n" + "".join(f"{i},{1 + i % 2}.5,{i // 5}\n" for i in range(60))


def test_version_1_numeric_target_stays_classification(tmp_path):
    """The release wrote this file from the columns X and Score of `TABLE_TEXT`."""
    project, stored = load_project(
        Path(__file__).parents[1] / "formats/project-1-numeric-classes.id3desk"
    )
    expected = [str(index // 5) for index in range(60)]
    for model in stored, project.train_model(stored_model=stored).model:
        assert not model.is_regression
        save_model(model, tmp_path / "model.json")
        predictions = load_model(tmp_path / "model.json").predict(project.table)
        assert predictions.astype(str).tolist() == expected
    assert len(project.train_model().model.classes) == 12


def test_weights_follow_rename_deletion_and_target():
    project = Project(read_text(TABLE_TEXT), "Score").with_settings(weights="Weight", method="cart")
    project = project.with_table(rename_column(project.table, 1, "W"))
    assert project.train_model().dataset.weights[:2].tolist() == [1.5, 2.5]
    assert project.with_table(delete_columns(project.table, [1])).settings.weights is None
    assert project.with_target("W").settings.weights is None


def test_task_is_reset_with_target():
    project = Project(read_text(TABLE_TEXT), "Score").with_settings(task="classification")
    assert not project.with_table(rename_column(project.table, 2, "S")).is_regression
    assert project.with_target("X").is_regression
    assert project.with_table(delete_columns(project.table, [2])).settings.task is None
