import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QApplication

from tests.support.tree_page import open_large_tree


def trigger_export(driver, title_prefix):
    driver.trigger_menu_action(title_prefix, driver.window.workspace.toolbar.export_button.menu())


def export_file(driver, title_prefix, path):
    driver.handle_dialogs(driver.create_path_handler(path))
    trigger_export(driver, title_prefix)
    driver.wait_until_idle()
    return path


def test_image_export_writes_each_format_with_markup_as_text(driver, files_directory, tmp_path):
    driver.open_file(files_directory / "tree_markup_labels.csv")
    svg = ElementTree.parse(export_file(driver, "Picture", tmp_path / "tree.svg"))
    assert {"<18", "Age band?", "Class"} <= {text.strip() for text in svg.getroot().itertext()}
    assert QImage(str(export_file(driver, "Picture", tmp_path / "tree.png"))).width() > 1_200
    assert export_file(driver, "Picture", tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")
    driver.press_keys("Ctrl+Shift+C")
    driver.wait_until_idle()
    assert QApplication.clipboard().image().width() > 1_200


def test_copy_image_allows_only_visible_part_above_node_limit(driver, tmp_path):
    open_large_tree(driver, tmp_path)
    messages = []
    driver.handle_dialogs(
        driver.create_button_handler("The whole tree"), driver.create_button_handler("OK", messages)
    )
    driver.press_keys("Ctrl+Shift+C")
    driver.wait_until(lambda: messages)
    assert "2,000 nodes" in messages[0]
    QApplication.clipboard().clear()
    driver.handle_dialogs(driver.create_button_handler("The part in view"))
    driver.press_keys("Ctrl+Shift+C")
    driver.wait_until_idle()
    assert not QApplication.clipboard().image().isNull()


def test_worksheet_omits_results_before_answer_key(driver, get_sample_path, tmp_path):
    driver.open_file(get_sample_path("Play tennis"))
    solution = export_file(driver, "Worked solution", tmp_path / "solution.html").read_text("utf-8")
    assert all(gain in solution for gain in ("≈ 0.247", "≈ 0.152", "≈ 0.048", "≈ 0.029"))
    worksheet = export_file(driver, "Worksheet", tmp_path / "worksheet.html").read_text("utf-8")
    exercises, answer_key = worksheet.split("Answer key")
    assert "Overcast" in exercises
    assert "≈" not in exercises
    assert "Outlook is" not in exercises
    assert "Ask about Outlook." in answer_key


def test_worksheet_offers_textbook_id3_for_other_method(driver, get_sample_path, tmp_path):
    driver.open_file(get_sample_path("Play tennis"))
    driver.document.edit_settings("use CART", method="cart")
    driver.wait_until_idle()
    path = tmp_path / "worksheet.html"
    driver.handle_dialogs(
        driver.create_button_handler("Use Textbook ID3"), driver.create_path_handler(path)
    )
    trigger_export(driver, "Worksheet")
    driver.wait_until(path.exists)
    assert "by the Textbook ID3 method" in path.read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="requires Poppler's pdftotext")
@pytest.mark.parametrize(
    ("action_title", "expected_text"),
    [("Print the tree", "Humidity?"), ("Print a worksheet", "Answer key")],
)
def test_print_command_outputs_text(
    driver, get_sample_path, tmp_path, monkeypatch, action_title, expected_text
):
    def accept_with_output_file(dialog):
        dialog.printer().setOutputFileName(str(output_path))
        return True

    output_path = tmp_path / "printed.pdf"
    driver.open_file(get_sample_path("Play tennis"))
    monkeypatch.setattr(QPrintDialog, "exec", accept_with_output_file)
    driver.trigger_menu_action(action_title)
    driver.wait_until_idle()
    assert expected_text in subprocess.check_output(["pdftotext", output_path, "-"], text=True)
