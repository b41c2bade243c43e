import pytest

from id3desk.table.editing.binning import bin_column


def test_raw_value_for_binned_feature_is_added_to_table(driver, type_keys, tmp_path):
    rows = "".join(f"{age},{'yes' if 10 <= age < 20 else 'no'}\n" for age in [*range(30)] * 2)
    (path := tmp_path / "ages.csv").write_text("Age,Class\n" + rows)
    driver.open_file(path)
    driver.document.edit_table("group", bin_column(driver.document.project.table, 0, [10, 20]))
    driver.wait_until_idle()
    case_view = driver.go_to_page("Classify").single_case_view
    field = case_view.form.fields["Age (ranges)"]
    type_keys("1")
    assert (field.feedback_label.text(), case_view.row_prediction.prediction) == (
        "Read as under 10.",
        "no",
    )
    type_keys("2")
    assert case_view.row_prediction.prediction == "yes"
    type_keys("\n")
    driver.trigger_menu_action("yes", case_view.case_list.add_to_table_button.menu())
    assert [column.get_cell_text(60) for column in driver.document.project.table.columns] == [
        "12",
        "10 to under 20",
        "yes",
    ]


@pytest.mark.parametrize(
    ("text", "expected_feedback", "expected_prediction"),
    [("65", "", "high"), ("65%", "", "high"), ("0.65", "Read as 0.65%.", "low")],
)
def test_form_parses_percentages_on_displayed_scale(
    driver, type_keys, tmp_path, text, expected_feedback, expected_prediction
):
    rows = "".join(f"{rate}%,{'high' if rate > 50 else 'low'}\n" for rate in range(10, 91))
    (path := tmp_path / "rates.csv").write_text("Rate,Class\n" + rows)
    case_view = driver.open_file(path, "Classify").single_case_view
    field = case_view.form.fields["Rate"]
    assert field.editor.placeholderText() == "10% to 90%"
    type_keys(text)
    assert (field.feedback_label.text(), case_view.row_prediction.prediction) == (
        expected_feedback,
        expected_prediction,
    )
