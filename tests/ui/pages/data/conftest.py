import pytest

from tests.support.table_editor_driver import TableEditorDriver


@pytest.fixture
def editor_driver(driver):
    return TableEditorDriver(driver)


@pytest.fixture(params=["synchronous", "background"])
def table_driver(editor_driver, files_directory, request, monkeypatch):
    """`editor_driver` with plain.csv open: six rows of Soil, Water, Height and Grew."""
    if request.param == "background":
        monkeypatch.setattr("id3desk.ui.tasks.scheduling.MAX_SYNCHRONOUS_CELLS", 0)
    return editor_driver.open_file(files_directory / "plain.csv")
