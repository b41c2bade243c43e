import numpy as np
import pandas as pd
from PySide6.QtCore import Qt


def write_repeated_rows(path, patient_count=60, rows_per_patient=4):
    """Write synthetic data in which the features and the target are constant per patient."""
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(
        {
            "Patient": np.arange(patient_count) + 1,
            "Dose": rng.integers(6, 150, patient_count),
            "Age": rng.integers(18, 43, patient_count),
            "Outcome": rng.choice(["no", "yes"], patient_count),
        }
    )
    patients.loc[patients.index.repeat(rows_per_patient)].to_csv(path, index=False)


def test_options_dialog_shows_disables_and_sets_group_column(driver, qtbot, tmp_path):
    write_repeated_rows(tmp_path / "v.csv")
    displayed_titles = []

    def select_next_item(dialog):
        displayed_titles.append(dialog.group_box.currentText())
        qtbot.keyClick(dialog.group_box, Qt.Key_Down)
        driver.click_button("OK", dialog)

    driver.open_file(tmp_path / "v.csv")
    for expected_setting, expected_name in (False, None), ("Patient", "Patient"):
        driver.handle_dialogs(select_next_item)
        driver.click_button("Options…")
        driver.wait_until_idle()
        assert driver.document.project.settings.group == expected_setting
        assert driver.document.tree.training_result.source_dataset.group_name == expected_name
    assert displayed_titles == ["Automatic (by Patient)", "Not grouped"]
