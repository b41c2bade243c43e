from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.support.tree_page import click_node, get_node_position, open_large_tree


def test_arrow_keys_move_selection_in_both_orientations(driver, get_sample_path):
    def press_and_get_selection(*keys):
        for key in keys:
            driver.press_keys(key)
        return driver.document.view.selected_node_index

    canvas = driver.open_file(get_sample_path("Play tennis")).canvas
    key_groups = ["Down"], ["Right"], ["Down", "Left"], ["Up"], ["Home"]
    assert [press_and_get_selection(*keys) for keys in key_groups] == [2, 3, 5, 2, 0]
    driver.press_keys("Ctrl+L")
    assert get_node_position(canvas, 2).x() > get_node_position(canvas, 0).x()
    assert press_and_get_selection("Right", "Up") == 1


def test_expansion_keeps_node_position_and_persists_after_retraining(driver, tmp_path):
    canvas, document = open_large_tree(driver, tmp_path).canvas, driver.document
    assert len(canvas.scene.layout) < 40
    assert canvas.viewport.zoom > 0.6
    node_index = int(canvas.scene.layout.node_indices[canvas.scene.hidden_child_counts > 0][-1])
    click_node(driver, node_index)
    old_position, visible_count = get_node_position(canvas, node_index), len(canvas.scene.layout)
    click_node(driver, node_index, on_badge=True)
    assert len(canvas.scene.layout) > visible_count
    assert (get_node_position(canvas, node_index) - old_position).manhattanLength() <= 1

    expected_path = document.tree.model.get_path_conditions(node_index)
    visible_count = len(canvas.scene.layout)
    document.edit_settings("limit the depth", max_depth=5)
    driver.wait_until_idle()
    selected_node = document.view.selected_node_index
    assert document.tree.model.get_path_conditions(selected_node) == expected_path
    assert len(canvas.scene.layout) == visible_count
    driver.press_keys("Ctrl+Down")
    assert canvas.scene.layout.node_indices[0] == document.view.selected_node_index


def test_viewport_follows_wheel_drag_and_minimap_when_fully_expanded(driver, qtbot, tmp_path):
    canvas = open_large_tree(driver, tmp_path).canvas
    viewport = canvas.viewport
    driver.press_keys("Ctrl+U")
    driver.wait_until_idle()
    assert len(canvas.scene.layout) == len(driver.document.tree.model.tree) > 3_000
    assert viewport.is_overview
    image = canvas.grab().toImage()
    colors = {image.pixelColor(x, y).name() for x in range(0, 700, 7) for y in range(0, 300, 5)}
    assert {"#0072b2", "#e69f00"} <= colors

    cursor = QPointF(get_node_position(canvas, 0))
    scene_anchor = viewport.map_to_scene(cursor)
    deltas = QPoint(), QPoint(0, 120)
    wheel_event = QWheelEvent(
        cursor, cursor, *deltas, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    )
    while viewport.is_overview:
        QApplication.sendEvent(canvas, wheel_event)
    assert (viewport.map_to_view(scene_anchor) - cursor).manhattanLength() < 1

    qtbot.mousePress(canvas, Qt.LeftButton, pos=QPoint(50, 50))
    qtbot.mouseMove(canvas, QPoint(90, 70))
    qtbot.mouseRelease(canvas, Qt.LeftButton, pos=QPoint(90, 70))
    assert (viewport.map_to_view(scene_anchor) - cursor).toPoint() == QPoint(40, 20)
    qtbot.mouseClick(canvas.minimap, Qt.LeftButton, pos=QPoint(160, 50))
    assert viewport.visible_rect.center().x() > 0.9 * canvas.scene.bounds.right()
    driver.click_button("Fit")
    assert not canvas.minimap.isVisible()
