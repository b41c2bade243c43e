from xml.etree import ElementTree

import pytest
from PySide6.QtWidgets import QApplication

from id3desk.common.formatting import format_percent
from id3desk.project.serialization import load_project
from id3desk.table.editing.structure import delete_columns
from id3desk.tree.nested_dict import build_nested_dict
from id3desk.tree.settings import NodeOverride
from id3desk.ui.tree_view.image_export import TreeImage
from tests.support.tree_page import (
    click_bar,
    click_node,
    get_node_position,
    get_visible_text,
    open_large_tree,
)


@pytest.fixture
def tennis_page(driver, get_sample_path):
    return driver.open_file(get_sample_path("Play tennis"))


def test_click_shows_calculation_and_rows_of_node(driver, tennis_page):
    panel = tennis_page.panel
    assert "0.9403 − 0.6935 ≈ 0.247 bits" in get_visible_text(panel)
    click_bar(driver, panel.gain_bars, 3)
    driver.wait_until_idle()
    assert "0.9403 − 0.9111 ≈ 0.029 bits" in get_visible_text(panel)
    driver.trigger_menu_action("Copy the working as LaTeX")
    assert r"\log_{2} \frac{9}{14}" in QApplication.clipboard().text()
    click_node(driver, 3)
    assert panel.title_label.text() == "Why ask about Humidity?"
    assert tennis_page.rows_view.rows_model.row_indices.tolist() == [0, 1, 7, 8, 10]
    assert "Outlook is Sunny" in tennis_page.breadcrumb.text()
    click_node(driver, 1)
    expected = (
        "All 4 rows here are Yes. For a new case, the probability of Yes is 93%. "
        "There is nothing left to ask."
    )
    assert panel.explanation_label.text() == expected


def test_search_reveals_match_in_collapsed_subtree(driver, qtbot, tmp_path):
    page = open_large_tree(driver, tmp_path)
    driver.press_keys("Ctrl+F")
    qtbot.keyClicks(page.search_box, "category 8")
    driver.press_keys("Return")
    driver.wait_until_idle()
    node_index = driver.document.view.selected_node_index
    assert driver.document.tree.model.get_split_feature(node_index).name == "Category 8"
    assert page.search_box.match_label.text().startswith("2 of ")
    assert page.canvas.rect().contains(get_node_position(page.canvas, node_index))


def test_outline_and_breadcrumb_show_markup_as_text(driver, files_directory):
    page = driver.open_file(files_directory / "tree_markup_labels.csv")
    driver.press_keys("Ctrl+Shift+O")
    driver.press_keys("Down")
    driver.wait_until_idle()
    assert page.outline.currentIndex().data().startswith("Age band is <18. Answers")
    assert "&lt;18" in page.breadcrumb.text()


def test_walkthrough_reveals_one_stage_per_step(driver, tennis_page):
    panel, canvas = tennis_page.panel, tennis_page.canvas
    driver.click_button("Step through")
    states = []
    for _ in range(5):
        driver.wait_until_idle()
        has_entropy = "0.940" in get_visible_text(panel)
        has_selection = "Why" in panel.title_label.text()
        states.append(
            (len(canvas.scene.layout), has_entropy, panel.gain_bars.isVisible(), has_selection)
        )
        driver.press_keys("Right")
    assert states == [(1, 0, 0, 0), (1, 1, 0, 0), (1, 1, 1, 0), (1, 1, 1, 1), (4, 1, 1, 1)]
    caption = tennis_page.walkthrough_bar.caption_label.text()
    assert "Take the 4 rows where Outlook is Overcast" in caption
    driver.click_button("‹ Back")
    driver.click_button("‹ Back")
    assert len(canvas.scene.layout) == 1
    driver.press_keys("Escape")
    assert len(canvas.scene.layout) == 8


def test_walkthrough_continues_after_bar_click_and_ends_on_retraining(driver, tennis_page):
    for key in "F5", "Right", "Right":
        driver.press_keys(key)
        driver.wait_until_idle()
    click_bar(driver, tennis_page.panel.gain_bars, 1)
    driver.press_keys("PgDown")
    assert tennis_page.walkthrough_bar.step_index == 3
    driver.document.edit_settings("ask about Wind", overrides=(NodeOverride((), "ask", "Wind"),))
    driver.wait_until_idle()
    assert tennis_page.walkthrough_bar.walkthrough is None
    assert len(tennis_page.canvas.scene.layout) > 3


def test_split_panel_marks_threshold_and_follows_entropy_base(driver, get_sample_path):
    panel = driver.open_file(get_sample_path("Penguins")).panel
    driver.document.edit_settings("use CART", method="cart")  # its root is a threshold
    driver.wait_until_idle()
    assert panel.gain_chart.plot.marker_x == driver.document.tree.model.tree.thresholds[0]
    assert "≈\u00a01.514" in get_visible_text(panel)
    driver.trigger_menu_action("Entropy in base n")
    driver.wait_until_idle()
    assert "log₃" in get_visible_text(panel)
    assert "≈\u00a00.955" in get_visible_text(panel)


def test_overrides_are_saved_undoable_and_reported_when_unapplied(driver, tennis_page, tmp_path):
    def select_wind(dialog):
        driver.press_keys("Down")
        driver.press_keys("Down")
        driver.wait_until(lambda: "Gain ≈ 0.048 bits" in dialog.result_label.text())
        driver.click_button("Ask this", dialog)

    document, banner = driver.document, tennis_page.override_controls.unapplied_banner
    driver.handle_dialogs(select_wind)
    driver.click_button("Ask something else…")
    driver.wait_until(lambda: document.tree.model.get_split_feature(0).name == "Wind")
    driver.wait_until_idle()
    assert "You chose this question" in tennis_page.panel.explanation_label.text()
    click_node(driver, 1)
    driver.click_button("Stop here")
    driver.wait_until_idle()
    assert document.tree.model.tree.is_overridden.nonzero()[0].tolist() == [0, 1]

    project_path = tmp_path / "overrides.id3desk"
    driver.handle_dialogs(driver.create_path_handler(project_path))
    driver.press_keys("Ctrl+S")
    driver.wait_until_idle()
    assert load_project(project_path)[0].train_model().override_nodes == [0, 1]

    document.edit_table("delete Wind", delete_columns(document.project.table, [3]))
    driver.wait_until_idle()
    assert "ask about Wind at the top" in banner.message_label.text()
    for _ in range(3):
        driver.press_keys("Ctrl+Z")
    driver.wait_until_idle()
    assert document.tree.model.get_split_feature(0).name == "Outlook"
    assert not banner.isVisible()


def test_manual_tree_uses_typed_threshold(driver, qtbot, files_directory):
    def enter_calls_threshold(dialog):
        bar_index = [bar.name for bar in dialog.gain_bars.bars].index("Calls")
        click_bar(driver, dialog.gain_bars, bar_index)
        driver.wait_until(lambda: dialog.override and dialog.override.feature_name == "Calls")
        dialog.threshold_edit.selectAll()
        qtbot.keyClicks(dialog.threshold_edit, "99")
        driver.wait_until(lambda: "on each side" in dialog.result_label.text())
        dialog.threshold_edit.selectAll()
        qtbot.keyClicks(dialog.threshold_edit, "2,5")
        driver.wait_until(lambda: dialog.override and dialog.override.threshold == 2.5)
        driver.click_button("Ask this", dialog)

    driver.open_file(files_directory / "churn.csv")
    controller = driver.document.tree
    driver.trigger_menu_action("Build the whole tree by hand")
    driver.wait_until_idle()
    driver.handle_dialogs(enter_calls_threshold)
    driver.click_button("Ask a question…")
    driver.wait_until(lambda: controller.model.leaf_count == 2)
    driver.wait_until_idle()
    assert list(build_nested_dict(controller.model)["Calls"]) == ["≤ 2.5", "> 2.5"]
    click_node(driver, 2)
    driver.click_button("Grow from here")
    driver.wait_until_idle()
    assert controller.model.leaf_count > 2
    assert "steered by hand" in get_visible_text(driver.go_to_page("Quality"))


def test_page_paints_reloaded_tree_of_depth_1500(driver, files_directory, tmp_path):
    project_path = tmp_path / "deep.id3desk"
    driver.open_file(files_directory / "tree_deep.csv")
    driver.document.edit_settings("use ID3", method="id3")
    driver.wait_until(lambda: driver.document.tree.model.leaf_count == 1_500)
    driver.handle_dialogs(driver.create_path_handler(project_path))
    driver.press_keys("Ctrl+S")
    driver.wait_until(lambda: not driver.document.is_modified)
    driver.window.show_document(None)
    driver.window.file_controller.open_file(project_path)
    driver.wait_until(lambda: driver.document and driver.document.tree.training_result)
    driver.press_keys("Ctrl+U")
    driver.wait_until(lambda: driver.page.canvas.scene.layout.height == 1_500)
    driver.document.view.select_node(2_998)
    driver.wait_until(lambda: "Why answer" in driver.page.panel.title_label.text())
    assert not driver.page.grab().isNull()


def test_refined_tree_shows_deciding_loss_exclusions_and_leaf_probabilities(
    driver, files_directory
):
    panel = driver.open_file(files_directory / "churn.csv", "Tree").panel
    bars, model = panel.gain_bars.bars, driver.document.tree.model
    assert [bar.value for bar in bars] == [x.loss_change for x in panel.analysis.candidates]
    entropy_text, gain_text, loss_text = next(x for x in bars if x.is_highlighted).value_texts
    assert gain_text == f"{model.tree.gains[0]:.3f}"
    assert entropy_text == f"{model.tree.impurities[0] - model.tree.gains[0]:.3f}"
    assert loss_text == "0"
    assert "CustomerID" in panel.exclusions_label.text()
    svg_root = ElementTree.fromstring(TreeImage.from_model(model).encode_svg())
    probability_texts = set(map(format_percent, model.probabilities[model.tree.is_leaf]))
    assert probability_texts <= {text.strip() for text in svg_root.itertext()}
