import pandas as pd
import pytest

import id3desk
from id3desk.common.samples import list_samples
from id3desk.project.project import Project
from id3desk.project.serialization import load_project, save_project
from id3desk.table.analysis.target_inference import infer_target
from id3desk.table.io.reading import read_text

ROW_COUNT = 24
VALUES = {
    "boolean": ["Yes", "No"],
    "two_class": ["Small", "Large"],
    "three_class": ["red", "green", "blue"],
    "sparse": ["check", "ask"] + [""] * (ROW_COUNT - 2),
    "continuous": [index + 0.5 for index in range(ROW_COUNT)],
}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Survived": "boolean", "Alone": "boolean", "Port": "three_class"}, "Survived"),
        ({"is_churned?": "boolean", "Paperless": "boolean"}, "is_churned?"),
        ({"FinalDiagnosis": "three_class", "Smoker": "boolean"}, "FinalDiagnosis"),
        ({"class": "two_class", "Odor": "three_class", "Bruises": "boolean"}, "class"),
        ({"Species": "three_class", "Mass": "continuous", "Sex": "two_class"}, "Species"),
        ({"Age": "continuous", "Left": "boolean", "Plan": "three_class"}, "Left"),
        ({"Size": "two_class", "Play": "boolean", "Other": "sparse"}, "Play"),
        ({"Size": "two_class", "Play": "boolean", "Doctor's notes": "three_class"}, "Play"),
        ({"Size": "three_class", "Fruit": "three_class", "Column 3": "sparse"}, "Fruit"),
        ({"Class": "three_class", "Hours": "continuous", "Needs help": "boolean"}, "Needs help"),
        ({"Class": "two_class", "Hours": "continuous", "Passed": "boolean"}, "Passed"),
        ({"Target audience": "three_class", "Sold": "boolean"}, "Sold"),
        ({"Outcome": "continuous", "Sold": "boolean"}, "Sold"),
        ({"Size": "two_class", "Fruit": "three_class"}, "Fruit"),
        ({"Hair": "boolean", "Eggs": "boolean", "Animal": "three_class"}, "Animal"),
        ({"Hair": "three_class", "Beard": "boolean", "Sex": "two_class"}, "Sex"),
        ({"Sex": "two_class", "Tumor": "two_class", "Region": "three_class"}, "Tumor"),
        ({"Column 1": "two_class", "Column 2": "three_class", "Column 3": "sparse"}, "Column 2"),
        ({"Height": "continuous"}, "Height"),
        ({"Price": "continuous", "Height": "continuous"}, "Price"),
        ({"Type": "three_class", "Garden": "boolean", "Sale price": "continuous"}, "Sale price"),
        ({"Outcome": "continuous", "Smoker": "boolean", "Age": "continuous"}, "Outcome"),
        ({"Sold": "boolean", "Price": "continuous"}, "Sold"),
        ({"Survived": "boolean", "Ticket price": "continuous"}, "Survived"),
        ({"Price": "continuous", "Brand": "three_class"}, "Brand"),
        ({"Plays": "boolean", "Height": "continuous"}, "Plays"),
    ],
)
def test_infer_target_ranks_names_and_values_before_position(columns, expected):
    frame = pd.DataFrame(
        {name: (VALUES[key] * ROW_COUNT)[:ROW_COUNT] for name, key in columns.items()}
    )
    assert infer_target(read_text(frame.to_csv(index=False))) == expected
    assert infer_target(frame) == expected


@pytest.mark.parametrize(
    "path", [sample.path for sample in list_samples()], ids=lambda path: path.stem
)
def test_infer_target_returns_last_column_of_sample(path):
    table = id3desk.read_table(path)
    assert infer_target(table) == table.names[-1]


def test_infer_target_returns_last_column_of_public_tables(data_directory):
    paths = [*data_directory.glob("*.csv"), *data_directory.glob("repeated/*.csv")]
    assert paths
    for path in paths:
        table = id3desk.read_table(path)
        assert infer_target(table) == table.names[-1], path.name


def test_load_project_keeps_target_that_differs_from_inferred_one(tmp_path):
    table = read_text("Survived,Alone\nyes,no\nno,no\nyes,yes\nno,yes\n")
    save_project(Project(table, pinned_target="Alone"), None, path := tmp_path / "old.id3desk")
    assert infer_target(table) == "Survived"
    assert load_project(path)[0].target_name == "Alone"
