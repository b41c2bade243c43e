def test_row_filter_applies_on_every_page_and_is_undone(driver, qtbot, get_sample_path):
    def enter_filter(dialog):
        qtbot.keyClicks(dialog.editor.input, "wind =")
        assert not dialog.ok_button.isEnabled()
        qtbot.keyClicks(dialog.editor.input, ' "Strong"')
        driver.click_button("Use these rows", dialog)

    driver.open_file(get_sample_path("Play tennis"))
    driver.handle_dialogs(enter_filter)
    driver.trigger_menu_action("Use only rows where")
    driver.wait_until_idle()
    banner = driver.window.workspace.filter_banner
    assert banner.message_label.text() == 'Using only rows where [Wind] = "Strong"  (6 of 14 rows)'
    expected_indices = [1, 5, 6, 10, 11, 13]
    assert driver.page.rows_view.rows_model.row_indices.tolist() == expected_indices
    assert sorted(driver.document.tree.evaluation.predictions.table_row_indices) == expected_indices
    for title in "Data", "Rules", "Quality", "Classify":
        driver.go_to_page(title)
        assert banner.isVisible()
    assert len(driver.document.project.table) == 14
    driver.click_button("Use all rows")
    driver.wait_until_idle()
    assert (driver.document.tree.model.tree.row_counts[0], banner.isVisible()) == (14, False)
    driver.click_button("Undo")
    driver.wait_until_idle()
    assert driver.document.tree.model.tree.row_counts[0] == 6
