"""Helpers for the tests of the Tree page and its canvas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.support.datasets import generate_dataset


def open_large_tree(driver, directory):
    """Train a tree of more than 3,000 nodes and return the Tree page."""
    path = directory / "large.csv"
    generate_dataset(8_000, 8, 0).to_csv(path, index=False)
    page = driver.open_file(path)
    driver.document.edit_settings("use ID3", method="id3")
    driver.wait_until_idle()
    return page


def get_node_position(canvas, node_index, *, on_badge=False):
    """Return the center of a visible node or its badge, in widget coordinates."""
    get_rect = canvas.scene.get_badge_rect if on_badge else canvas.scene.get_node_rect
    rect = get_rect(canvas.scene.layout.find_layout_index(node_index))
    return canvas.viewport.map_to_view(rect.center()).toPoint()


def click_node(driver, node_index, *, on_badge=False):
    canvas = driver.page.canvas
    position = get_node_position(canvas, node_index, on_badge=on_badge)
    driver.qtbot.mouseClick(canvas, Qt.LeftButton, pos=position)
    driver.wait_until_idle()


def click_bar(driver, bar_chart, bar_index):
    position = bar_chart.get_row_rect(bar_index).center().toPoint()
    driver.qtbot.mouseClick(bar_chart, Qt.LeftButton, pos=position)


def get_visible_text(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())
