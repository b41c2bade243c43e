import pytest

from tests.support.table_cells import get_row_texts

TABLE_TEXT = "Age,Region,Bought\n" + "".join(
    f"{20 + index},{'NSE'[index % 3]},{'Yes' if index > 5 else 'No'}\n" for index in range(12)
)


@pytest.fixture
def path(driver, tmp_path):
    (path := tmp_path / "sales.csv").write_text(TABLE_TEXT)
    driver.open_file(path)
    return path


def test_changed_file_offers_refresh_that_keeps_edit_and_is_undone(driver, path):
    def accept_refresh(dialog):
        assert "Only in the file: 1 row." in dialog.summary_label.text()
        assert dialog.keep_cells_box.isVisible()
        driver.click_button("Refresh", dialog)

    driver.overwrite_cell(0, 2, "Yes")
    path.write_text(TABLE_TEXT + "70,N,Yes\n")
    banner = driver.window.workspace.source_banner
    driver.wait_until(banner.isVisible)
    driver.wait_until_idle()
    driver.handle_dialogs(accept_refresh)
    driver.click_button("Refresh…")
    driver.wait_until_idle()
    rows = get_row_texts(driver.document.project.table)
    assert (rows[0][2], rows[-1][0], banner.isVisible()) == ("Yes", "70", False)
    assert driver.document.tree.model.tree.row_counts[0] == 13
    driver.click_button("Undo")
    assert len(driver.document.project.table) == 12
    driver.wait_until(banner.isVisible)


def test_refresh_asks_for_missing_file(driver, path):
    path.unlink()
    (new_path := path.with_name("next.csv")).write_text(TABLE_TEXT + "70,N,Yes\n")
    driver.handle_dialogs(
        driver.create_path_handler(new_path), driver.create_button_handler("Refresh")
    )
    driver.trigger_menu_action("Refresh…")
    driver.wait_until_idle()
    assert (driver.document.project.source.path, len(driver.document.project.table)) == (
        new_path,
        13,
    )


def test_append_rows_confirms_unmatched_columns_and_is_undone(driver, path):
    (new_path := path.with_name("more.csv")).write_text("bought;Age\nYes;70\nNo;18\n")
    messages = []
    driver.handle_dialogs(
        driver.create_path_handler(new_path), driver.create_button_handler("Append", messages)
    )
    driver.trigger_menu_action("Append rows")
    driver.wait_until_idle()
    assert "blank in the new rows: “Region”" in messages[0]
    assert list(get_row_texts(driver.document.project.table)[-1]) == ["18", "", "No"]
    driver.click_button("Undo")
    assert len(driver.document.project.table) == 12
