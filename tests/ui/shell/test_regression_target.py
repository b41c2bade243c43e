import pytest
from PySide6.QtCore import Qt

from id3desk.project.project import Project
from tests.support.flat_prices import FLATS_CSV


@pytest.fixture
def toolbar(driver, qtbot, tmp_path):
    """The toolbar after selecting Textbook ID3, and then the numeric column Price."""
    (path := tmp_path / "flats.csv").write_text(FLATS_CSV)
    driver.open_file(path)
    driver.document.edit_project(
        "setup", driver.document.project.with_target("Garden").with_settings(method="id3")
    )
    toolbar = driver.window.workspace.toolbar
    qtbot.keyClick(toolbar.target_combo, Qt.Key_Down)
    driver.wait_until_idle()
    return toolbar


def test_numeric_target_trains_regression_tree(driver, toolbar):
    combo = toolbar.method_combo
    assert driver.document.tree.model.is_regression
    assert [combo.itemText(index) for index in range(combo.count())] == ["Recommended", "CART"]
    assert toolbar.accuracy_label.text().startswith("Typically off by $")
    banner = driver.window.workspace.regression_banner
    assert "Textbook ID3 predicts only classes" in banner.message_label.text()
    driver.handle_dialogs(driver.create_button_handler("Group and predict"))
    driver.click_button("Predict ranges instead…")
    driver.wait_until_idle()
    assert len(driver.document.tree.model.classes) == 3
    assert (combo.currentText(), banner.isVisible()) == ("Textbook ID3", False)


def test_options_offer_task_without_costs(driver, qtbot, toolbar):
    def select_classification(dialog):
        assert not dialog.balance_button.isVisible()
        assert not dialog.weights_box.isVisible()  # no other column is numeric
        qtbot.keyClick(dialog.task_box, Qt.Key_Up)
        driver.click_button("OK", dialog)

    driver.handle_dialogs(select_classification)
    driver.click_button("Options…")
    driver.wait_until_idle()
    assert len(driver.document.tree.model.classes) == 84


def test_opened_project_shows_stored_tree_during_training(
    driver, toolbar, block_function, tmp_path
):
    driver.handle_dialogs(driver.create_path_handler(tmp_path / "p.id3desk"))
    driver.click_button("Save")
    driver.wait_until_idle()
    old_document, headline = driver.document, toolbar.accuracy_label.text()
    release_event = block_function(Project, "train_model", progress_index=1)
    driver.window.file_controller.open_file(tmp_path / "p.id3desk")
    driver.wait_until(
        lambda: driver.document is not old_document and driver.page.canvas.isVisible()
    )
    assert driver.document.tree.training_result is None
    assert driver.window.workspace.toolbar.accuracy_label.text() == headline
    release_event.set()
    driver.wait_until_idle()
