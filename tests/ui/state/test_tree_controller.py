from PySide6.QtCore import QThread

from id3desk.project.project import Project
from id3desk.ui.tasks.runner import TaskKey


def test_latest_edit_supersedes_training_of_stale_tree(driver, get_sample_path, block_function):
    page = driver.open_file(get_sample_path("Play tennis"))
    tree = driver.document.tree
    release_event = block_function(Project, "train_model", progress_index=1)
    for max_depth in 0, 1:
        driver.document.edit_settings("limit the depth", max_depth=max_depth)
        driver.wait_for_task(TaskKey.TRAIN)
    assert page.canvas.is_dimmed
    assert driver.window.workspace.toolbar.accuracy_label.text() == "The tree is out of date"
    leaf_counts = []
    tree.model_changed.connect(lambda: leaf_counts.append(tree.model.leaf_count))
    release_event.set()
    driver.wait_until_idle()
    assert leaf_counts == [3]
    assert not page.canvas.is_dimmed


def test_training_resumes_after_cancellation(driver, get_sample_path, block_function):
    release_event = block_function(Project, "train_model", progress_index=1)
    driver.window.file_controller.open_file(get_sample_path("Play tennis"))
    driver.wait_for_task(TaskKey.TRAIN)
    driver.wait_until(driver.window.status_bar.cancel_button.isVisible)
    driver.click_button("Cancel")
    driver.wait_until_idle()
    assert driver.document.tree.model is None
    release_event.set()
    driver.click_button("Grow the tree")
    driver.wait_until_idle()
    assert driver.document.tree.model.leaf_count == 5


def test_closing_window_stops_training_thread(driver, get_sample_path, block_function):
    block_function(Project, "train_model", progress_index=1)
    driver.window.file_controller.open_file(get_sample_path("Play tennis"))
    driver.wait_for_task(TaskKey.TRAIN)
    assert driver.window.close()
    assert not any(thread.isRunning() for thread in driver.window.findChildren(QThread))
