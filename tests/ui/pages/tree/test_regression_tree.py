"""The Tree and Rules pages, pictures and handouts with a numeric target or row weights."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt

from id3desk.ui.pages.rules.table_model import RuleColumn
from id3desk.ui.tree_view.image_export import TreeImage
from id3desk.ui.tree_view.overview import render_overview
from id3desk.ui.widgets.theme import LIGHT_COLORS
from tests.support.synthetic_prices import generate_prices
from tests.support.tree_page import click_bar, click_node, get_visible_text


@pytest.fixture
def page(driver, tmp_path):
    generate_prices(120).to_csv(path := tmp_path / "prices.csv", index=False)
    driver.open_file(path)
    project = driver.document.project.with_target("Price")
    driver.document.edit_project("predict Price", project.with_settings(method="cart", max_depth=2))
    driver.wait_until_idle()
    return driver.go_to_page("Tree")


def get_svg_texts(model):
    root = ElementTree.fromstring(TreeImage.from_model(model).encode_svg())
    return {text.strip() for text in root.itertext()}


def test_panel_works_variance_and_plots_selected_column(driver, page):
    panel, model = page.panel, driver.document.tree.model
    assert "Variance reduction" in get_visible_text(panel)
    assert "ntropy" not in get_visible_text(panel)
    assert panel.scatter_chart.isVisible()
    assert panel.scatter_chart.plot.marker_x == model.tree.thresholds[0]
    values = [bar.value for bar in panel.gain_bars.bars]
    assert values == sorted(values, reverse=True)
    click_bar(driver, panel.gain_bars, [bar.name for bar in panel.gain_bars.bars].index("Zone"))
    driver.wait_until_idle()
    assert "North: mean" in panel.scatter_chart.accessibleDescription()
    assert not panel.scatter_chart.grab().isNull()
    click_node(driver, 3)
    assert model.format_interval(3) in panel.explanation_label.text()


def test_picture_overview_and_outline_show_means_and_color_scale(driver, page):
    model, scene = driver.document.tree.model, page.canvas.scene
    means = [model.format_target_value(mean) for mean in model.moments.means]
    scale_ends = [model.format_target_value(x(model.predictions)) for x in (np.min, np.max)]
    assert get_svg_texts(model) >= {*(f"mean {mean}" for mean in means), *scale_ends}
    size = QSize(round(scene.bounds.width()), round(scene.bounds.height()))
    overview = render_overview(scene, scene.bounds, size, LIGHT_COLORS)
    colors = [
        overview.pixelColor((scene.get_node_center(index) - scene.bounds.topLeft()).toPoint())
        for index in np.argsort(model.predictions)
    ]
    lightness = [0.3 * x.red() + 0.59 * x.green() + 0.11 * x.blue() for x in colors]
    assert lightness == sorted(lightness, reverse=True)
    assert lightness[0] > 2 * lightness[-1]
    driver.press_keys("Ctrl+Shift+O")
    root_color = page.outline.currentIndex().data(Qt.DecorationRole)
    assert root_color == colors[np.argsort(model.predictions).tolist().index(0)]


def test_walkthrough_and_overrides_apply_to_regression(driver, page):
    def select_zone(dialog):
        names = [bar.name for bar in dialog.gain_bars.bars]
        click_bar(driver, dialog.gain_bars, names.index("Zone"))
        driver.wait_until(lambda: "Zone removes" in dialog.result_label.text())
        assert dialog.result_label.text().endswith("of the variance.")
        driver.click_button("Ask this", dialog)

    driver.click_button("Step through")
    driver.press_keys("Right")
    driver.wait_until_idle()
    assert "Measure their variance" in page.walkthrough_bar.caption_label.text()
    assert not page.panel.scatter_chart.isVisible()
    driver.press_keys("Escape")
    driver.handle_dialogs(select_zone)
    driver.click_button("Ask something else…")
    driver.wait_until(lambda: driver.document.tree.model.get_split_feature(0).name == "Zone")
    driver.wait_until_idle()
    assert "Asking about Area would remove" in page.panel.explanation_label.text()


def test_worksheet_offers_cart_and_asks_for_variance(driver, page, tmp_path):
    driver.document.edit_settings("use Recommended", method="recommended")
    driver.wait_until_idle()
    path = tmp_path / "worksheet.html"
    handlers = driver.create_button_handler("Use CART"), driver.create_path_handler(path)
    driver.trigger_export("Worksheet", *handlers)
    driver.wait_until(path.exists)
    exercises, answer_key = path.read_text("utf-8").split("Answer key")
    assert "Variance reduction: ___" in exercises
    assert "≈" not in exercises
    assert "Ask about Area." in answer_key


def test_rules_show_intervals_and_weighted_shares(driver, page):
    rules_page, document = driver.go_to_page("Rules"), driver.document
    view = rules_page.table_view
    hidden_columns = {column for column in RuleColumn if view.isColumnHidden(column)}
    assert hidden_columns == {RuleColumn.PROBABILITY, RuleColumn.WEIGHT_FRACTION}
    assert not rules_page.class_box.isVisible()

    document.edit_settings("use weights", weights="Weight")
    driver.wait_until_idle()
    model, leaf_index = document.tree.model, rules_page.table_model.leaf_indices[0]
    cells = {column: rules_page.table_model.index(0, column).data() for column in RuleColumn}
    weights = generate_prices(120)["Weight"]
    row_indices = document.tree.training_result.get_table_row_indices(leaf_index)
    share = f"{weights[row_indices].sum() / weights.sum():.0%}"
    assert not view.isColumnHidden(RuleColumn.WEIGHT_FRACTION)
    assert cells[RuleColumn.WEIGHT_FRACTION] == share
    assert cells[RuleColumn.INTERVAL] == model.format_interval(leaf_index)
    assert any(text.endswith(f"({share})") for text in get_svg_texts(model))
    assert "Weights the rows: Weight." in get_visible_text(driver.go_to_page("Tree").panel)


def test_override_cuts_ordered_categories_at_typed_level(driver, qtbot, page):
    def enter_level(dialog):
        names = [bar.name for bar in dialog.gain_bars.bars]
        click_bar(driver, dialog.gain_bars, names.index("Condition"))
        driver.wait_until(lambda: "Condition removes" in dialog.result_label.text())
        assert dialog.threshold_edit.text() in ("Low", "Medium")
        assert not dialog.grab().isNull()
        dialog.threshold_edit.selectAll()
        qtbot.keyClicks(dialog.threshold_edit, "Medium")
        driver.wait_until(lambda: dialog.override and dialog.override.threshold == 1)
        driver.click_button("Ask this", dialog)

    driver.handle_dialogs(enter_level)
    driver.click_button("Ask something else…")
    driver.wait_until(lambda: driver.document.tree.model.tree.is_overridden[0])
    driver.wait_until_idle()
    assert driver.document.tree.model.get_condition(1).categories == ("Low", "Medium")
    plot = page.panel.gain_chart.plot
    assert plot.marker_x == 1.5
    assert list(map(plot.x_axis.format_tick, (0, 0.5, 1, 2))) == ["Low", "", "Medium", "High"]
