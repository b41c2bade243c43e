from PySide6.QtCore import QPoint, Qt

from id3desk.ui.pages.rules.table_model import RuleColumn


def get_column_texts(page, column):
    model = page.table_model
    return [model.index(row_index, column).data() for row_index in range(model.rowCount())]


def test_rules_page_sorts_filters_and_shares_selection_with_tree(driver, qtbot, get_sample_path):
    driver.open_file(get_sample_path("Play tennis"))
    driver.document.view.select_node(5)
    page = driver.go_to_page("Rules")
    assert page.table_view.currentIndex().data() == "Outlook is Rain, and Wind is Weak"
    assert get_column_texts(page, RuleColumn.CONDITIONS)[0] == "Outlook is Overcast"
    header = page.table_view.horizontalHeader()
    position = QPoint(header.sectionViewportPosition(RuleColumn.PREDICTION) + 30, 8)
    qtbot.mouseClick(header.viewport(), Qt.LeftButton, pos=position)
    assert get_column_texts(page, RuleColumn.PREDICTION) == ["No", "No", "Yes", "Yes", "Yes"]
    qtbot.keyClick(page.class_box, Qt.Key_Down)
    assert get_column_texts(page, RuleColumn.PREDICTION) == ["No", "No"]
    probabilities = driver.document.tree.model.probabilities[page.table_model.leaf_indices]
    assert get_column_texts(page, RuleColumn.PROBABILITY) == [f"{x:.0%}" for x in probabilities]
    driver.press_keys("Down")
    driver.press_keys("Return")
    driver.wait_until_idle()
    assert driver.page.canvas.highlights.selected_node == 6
    driver.click_button("See rule 4 among the others")
    assert "Humidity is High, then Play is No" in driver.page.rule_text_view.toPlainText()
