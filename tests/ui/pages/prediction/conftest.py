import pytest
from PySide6.QtWidgets import QApplication

import id3desk
from tests.support.play_tennis import TENNIS_CSV


@pytest.fixture
def tennis_page(driver, tmp_path):
    """The prediction page for the play-tennis table."""
    (path := tmp_path / "tennis.csv").write_text(TENNIS_CSV)
    return driver.open_file(path, "Classify")


@pytest.fixture
def model_only_page(driver, files_directory, tmp_path):
    """The prediction page for a model file that is opened without its training table."""
    id3desk.train(id3desk.read_table(files_directory / "churn.csv")).save(
        path := tmp_path / "churn.json"
    )
    return driver.open_file(path)


@pytest.fixture
def type_keys(driver, qtbot):
    """A function that types into the focus widget, sending Tab and Enter for tab and newline."""

    def send_keys(text):
        driver.window.activateWindow()
        driver.wait_until(QApplication.focusWidget)
        for character in text:
            if character in "\t\n":
                driver.press_keys("Tab" if character == "\t" else "Return")
            else:
                qtbot.keyClick(QApplication.focusWidget(), character)
        driver.wait_until_idle()

    return send_keys
