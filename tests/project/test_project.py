from dataclasses import replace


def test_train_model_keeps_stored_model_if_retraining_differs(project):
    stored_model = project.with_settings(max_depth=1).train_model().model
    result = project.train_model(stored_model=stored_model)
    assert result.model is stored_model
    assert result.override_nodes == [0]
    assert len(result.get_row_indices(1)) == stored_model.tree.row_counts[1]


def test_with_table_updates_overrides_and_cases_for_renamed_column(project):
    columns = tuple(
        column.replace(name="Rings") if column.name == "Calls" else column
        for column in project.table.columns
    )
    renamed = project.with_table(replace(project.table, columns=columns))
    assert renamed.train_model().model.get_split_feature(0).name == "Rings"
    assert renamed.cases[0].values == {"Rings": "3"}
