import json
import subprocess
import sys
from dataclasses import replace

import pytest

import id3desk
from id3desk.export.registry import get_export_format
from id3desk.ui.controllers import export as export_controller
from id3desk.ui.controllers.export import create_export_commands
from tests.support.pdf import extract_pdf_text
from tests.support.play_tennis import TENNIS_CSV


@pytest.fixture
def tennis_page(driver, tmp_path):
    (path := tmp_path / "tennis.csv").write_text(TENNIS_CSV)
    return driver.open_file(path, "Classify")


def run_export(driver, command_id, path, *dialog_handlers):
    driver.handle_dialogs(driver.create_path_handler(path), *dialog_handlers)
    (command,) = [
        command
        for command in create_export_commands(driver.window, driver.document)
        if command.id == command_id
    ]
    command.callback()
    driver.wait_until(path.exists)
    driver.wait_until_idle()
    return path


def test_export_writes_nested_dictionary(driver, tennis_page, tmp_path):
    path = run_export(driver, "export.dict.json", tmp_path / "tree.dict.json")
    assert json.loads(path.read_text())["Outlook"]["Overcast"] == "Yes"


def test_export_waits_for_retraining_and_evaluation(driver, files_directory, tmp_path):
    driver.open_file(files_directory / "churn.csv", "Classify")
    driver.document.edit_settings("limit the depth", max_depth=1)
    model = id3desk.load_model(run_export(driver, "export.json", tmp_path / "tree.json"))
    assert len(model.tree.levels) == 2
    assert model.accuracy == driver.document.tree.evaluation.accuracy


def test_export_offers_smaller_tree_above_rule_limit(driver, tennis_page, tmp_path, monkeypatch):
    limited_format = replace(get_export_format("x.txt"), max_rules=3)
    monkeypatch.setattr(export_controller, "get_export_format", lambda *_: limited_format)
    messages = []
    accept_smaller_tree = driver.create_button_handler("Export a smaller tree", messages)
    text = run_export(driver, "export.txt", tmp_path / "tree.txt", accept_smaller_tree).read_text()
    assert "is 3 rules; this tree has 5" in messages[0]
    assert text.count("\nRule ") == driver.document.tree.model.leaf_count == 3


def test_pdf_report_contains_every_section(driver, files_directory, tmp_path):
    driver.open_file(files_directory / "churn.csv", "Classify")
    text = extract_pdf_text(run_export(driver, "export.pdf", tmp_path / "report.pdf"))
    for section_title in (
        "The data",
        "The method",
        "The tree",
        "The main rules",
        "Quality",
        "Caveats",
    ):
        assert section_title in text
    assert driver.document.tree.evaluation.headline in text
    assert "Not offered to it: CustomerID" in text
    assert "Answered Yes" in text


@pytest.mark.parametrize("name", ["tree_markup_labels", "tree_deep"])
def test_cli_writes_pdf_report_without_training_table(name, files_directory, tmp_path, monkeypatch):
    model = id3desk.train(id3desk.read_table(files_directory / f"{name}.csv"), method="id3")
    model.save(tmp_path / "model.json")
    for variable in "QT_QPA_PLATFORM", "DISPLAY":
        monkeypatch.delenv(variable, raising=False)
    command = [sys.executable, "-m", "id3desk", "export", "model.json", "-o", "report.pdf"]
    subprocess.run(command, cwd=tmp_path, check=True)
    text = extract_pdf_text(tmp_path / "report.pdf")
    assert "has not been measured" in text
    assert model.get_condition(1).format_sentence() in text
