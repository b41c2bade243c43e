from id3desk.table.core.table import Table
from id3desk.table.editing.structure import rename_column


def test_displayed_target_persists_when_column_is_added(driver, get_sample_path):
    driver.open_file(get_sample_path("Fruit"))
    document = driver.document
    for row_index in range(len(document.project.table)):
        driver.overwrite_cell(row_index, 3, "ab"[row_index % 2])
    for column_index, name in (2, "Kind"), (3, "Outcome"):
        table = rename_column(document.project.table, column_index, name)
        document.edit_table("rename column", table)
    driver.wait_until_idle()
    assert document.tree.model.target_name == "Kind"
    driver.press_keys("Ctrl+Z")
    driver.press_keys("Ctrl+Z")
    driver.wait_until_idle()
    assert document.tree.model.target_name == "Label"


def test_target_of_typed_table_is_inferred_until_tree_is_displayed(driver):
    def type_column(column_index, name, values):
        """Return the target name after the column has been entered."""
        table = rename_column(driver.document.project.table, column_index, name)
        driver.document.edit_table("add column", table)
        for row_index, value in enumerate(values):
            driver.overwrite_cell(row_index, column_index, value)
        driver.wait_until_idle()
        model = driver.document.tree.model
        return model.target_name if model else None

    driver.press_keys("Ctrl+N")
    driver.wait_until_idle()
    type_column(0, "Sky", "aabb")
    assert type_column(1, "Wind", "cdcd") == "Wind"
    assert type_column(2, "Sail", "eeff") == "Sail"
    driver.go_to_page("Tree")
    assert type_column(3, "Crew", "ghhg") == "Sail"


def test_group_setting_follows_renamed_column(driver, get_sample_path):
    driver.open_file(get_sample_path("Play tennis"))
    document = driver.document
    document.edit_settings("group the rows", group="Outlook")
    document.edit_table("rename column", rename_column(document.project.table, 0, "Sky"))
    assert document.project.settings.group == "Sky"
    assert document.project.with_target("Sky").settings.group is None
    remaining_columns = Table(document.project.table.columns[1:])
    assert document.project.with_table(remaining_columns).settings.group is None
