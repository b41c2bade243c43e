import pytest

import id3desk
from id3desk.project.project import Project, SavedCase
from id3desk.tree.settings import NodeOverride


@pytest.fixture
def project(files_directory):
    """The churn table with class costs, a forced root split and one saved case."""
    cases = (SavedCase({"Calls": "3"}, "No", 0.9, "Rule 1"),)
    table = id3desk.read_table(files_directory / "churn.csv")
    return Project(table, "Churn", cases=cases).with_settings(
        costs={"Yes": 3.0}, overrides=(NodeOverride((), "ask", "Calls", 4.0),)
    )
