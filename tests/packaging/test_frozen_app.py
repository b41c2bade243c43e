"""The frozen Linux app in a real window, driven only by keyboard.

It runs as an unprivileged user, from a read-only directory with spaces and accents in its path,
and without Python on PATH.
"""

import csv
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.common.assets import get_asset_path
from id3desk.common.colors import get_class_color
from id3desk.export.registry import EXPORT_FORMATS
from tests.packaging.desktop_driver import NOBODY_UID, start_desktop, start_process
from tests.packaging.installers import install_archive, run_checked

pytestmark = [
    pytest.mark.built,
    pytest.mark.skipif(sys.platform != "linux", reason="drives the app under Xvfb"),
]
TENNIS_PATH = get_asset_path("samples", "Play tennis.csv")
FRENCH_COLUMN_NAMES = ["Météo", "Température", "Humidité", "Vent", "Joué"]
# Dialogs that offer several formats. In the others, the app appends the extension.
EXTENSIONS_BY_DIALOG = {
    "Picture": [".png", ".svg", ".pdf"],
    "Worked solution": [".pdf", ".html"],
    "Worksheet": [".pdf", ".html"],
}
FILE_SIGNATURES = {
    ".pdf": b"%PDF-",
    ".png": b"\x89PNG",
    ".svg": b"<?xml",
    ".xlsx": b"PK",
    ".html": b"<!doctype html>",
    ".pmml": b"<?xml",
}


@pytest.fixture(scope="module")
def executable():
    # pytest's temporary directory is accessible only to its owner.
    with tempfile.TemporaryDirectory() as parent_directory:
        (install_directory := Path(parent_directory, "Mes programmes", "ID3 Désk")).mkdir(
            parents=True
        )
        with install_archive(install_directory) as command:
            run_checked("chmod", "-R", "a+rX,a-w", parent_directory)
            yield command


@pytest.fixture
def home_directory():
    with tempfile.TemporaryDirectory(prefix="Données de ") as name:
        pd.read_csv(TENNIS_PATH).to_excel(Path(name, "Tennis.xlsx"), index=False)
        french_frame = (
            pd.read_csv(TENNIS_PATH)
            .set_axis(FRENCH_COLUMN_NAMES, axis=1)
            .replace("Sunny", "Ensoleillé")
        )
        french_frame.to_csv(Path(name, "Matchs.csv"), sep=";", encoding="cp1252", index=False)
        if os.geteuid() == 0:
            run_checked("chown", "-R", str(NOBODY_UID), name)
        yield Path(name)


@pytest.fixture
def desktop(tmp_path):
    with start_desktop(tmp_path) as desktop:
        yield desktop


@pytest.fixture
def launch_app(executable, home_directory, desktop, tmp_path):
    @contextmanager
    def run_app(*arguments):
        environment = {
            **desktop.environment,
            "HOME": str(home_directory),
            "PATH": str(home_directory / "no programs"),
        }
        user_options = (
            {"user": NOBODY_UID, "group": NOBODY_UID, "extra_groups": []}
            if os.geteuid() == 0
            else {}
        )
        with (
            (tmp_path / "stderr_file").open("w") as stderr_file,
            start_process(
                executable,
                *arguments,
                env=environment,
                cwd=home_directory,
                stderr=stderr_file,
                **user_options,
            ) as app,
        ):
            try:
                desktop.wait_until(
                    "the window", lambda: desktop.get_window_title().endswith("ID3 Desk")
                )
                yield
                desktop.press_keys("ctrl+q")
                desktop.wait_until("the app to exit", lambda: app.poll() is not None)
            finally:
                logs = [Path(stderr_file.name), *home_directory.rglob("faults.log")]
                print(log_text := "".join(log.read_text("utf-8", "replace") for log in logs))
        assert app.returncode == 0
        assert "Traceback" not in log_text

    return run_app


def submit_file_dialog(desktop, dialog, path):
    """Submit `path` in a file dialog, and wait until the main window is active again."""
    desktop.wait_until(
        f"the dialog {dialog!r}", lambda: desktop.get_window_title().startswith(dialog)
    )
    desktop.press_keys("ctrl+a")
    desktop.submit_text(str(path))
    desktop.wait_until(
        "the dialog to close", lambda: desktop.get_window_title().endswith("— ID3 Desk")
    )


def open_file(desktop, path):
    desktop.press_keys("ctrl+o")
    submit_file_dialog(desktop, "Open", path)
    desktop.wait_for_title(f"{path.stem} — ID3 Desk")


def wait_for_tree(desktop, root_feature):
    def is_drawn():
        pixels = np.frombuffer(
            desktop.capture_pixels(desktop.find_control("Tree", "filler", "panel")), "S3"
        )
        return all(
            (pixels == bytes.fromhex(get_class_color(index)[1:])).sum() > 500 for index in (0, 1)
        )

    desktop.wait_for_text(f"Why ask about {root_feature}?")
    desktop.wait_until("both classes' bars on the canvas", is_drawn)


@pytest.mark.parametrize(
    "name",
    [
        "typed.xls",
        "date.arff",
        "dates.csv",
        "shift_jis.csv",
        "utf16_excel.txt",
        "empty.csv",
        "../hard_files/survey.sav",
    ],
)
def test_show_output_matches_source_checkout(executable, files_directory, name):
    """Each file requires a reader or codec that is imported lazily."""

    def run_show(*command):
        result = subprocess.run([*command, "show", files_directory / name], capture_output=True)
        return result.returncode, result.stdout, result.stderr

    assert run_show(executable) == run_show(sys.executable, "-m", "id3desk")


def test_window_opens_workbook_and_cp1252_file(launch_app, desktop, home_directory):
    with launch_app():
        desktop.wait_for_text("Play tennis")
        open_file(desktop, home_directory / "Tennis.xlsx")
        wait_for_tree(desktop, "Outlook")
        open_file(desktop, home_directory / "Matchs.csv")
        wait_for_tree(desktop, "Météo")
        desktop.wait_for_text("Ensoleillé")


def test_pages_guide_and_about_box_open(launch_app, desktop, home_directory):
    with launch_app(home_directory / "Tennis.xlsx"):
        wait_for_tree(desktop, "Outlook")
        for page_number, expected_text in (
            (1, "Data check"),
            (3, "5 rules"),
            (4, "Size against accuracy"),
        ):
            desktop.press_keys(f"ctrl+{page_number}")
            desktop.wait_for_text(expected_text)
        desktop.press_keys("F1")
        desktop.wait_for_text("Entropy and gain")
        desktop.wait_for_title("ID3 Desk guide")
        desktop.press_keys("Escape")
        desktop.wait_for_title("Tennis — ID3 Desk")
        desktop.press_keys("alt+h")
        desktop.select_menu_item("About ID3 Desk")
        desktop.wait_for_title("About ID3 Desk")
        for component_name in (
            f"ID3 Desk {id3desk.__version__}",
            "chardet",
            "Expat",
        ):
            desktop.wait_for_text(component_name)
        desktop.press_keys("Escape")
        desktop.wait_for_title("Tennis — ID3 Desk")


def test_model_without_table_classifies_row_and_file(launch_app, desktop, home_directory):
    id3desk.train(id3desk.read_table(TENNIS_PATH)).save(home_directory / "Model.json")
    (home_directory / "Model.json").chmod(0o644)
    with launch_app(home_directory / "Model.json"):
        for column, value in ("Outlook", "Sunny"), ("Humidity", "High"):
            desktop.focus_control(column)
            desktop.type_text(value)
        desktop.wait_for_text("from 3 rows like this case")
        assert desktop.find_control("No", "label")
        desktop.press_keys("ctrl+shift+o")
        submit_file_dialog(desktop, "Classify a file", home_directory / "Tennis.xlsx")
        desktop.focus_control("Save results…")
        desktop.press_keys("space")
        submit_file_dialog(desktop, "Save", home_directory / "answers.csv")
        desktop.wait_until("the results file", (home_directory / "answers.csv").exists)
    result_rows = list(
        csv.DictReader((home_directory / "answers.csv").read_text("utf-8-sig").splitlines())
    )
    assert [row["Prediction"] for row in result_rows] == list(pd.read_csv(TENNIS_PATH)["Play"])


def test_export_menu_writes_every_format(launch_app, desktop, home_directory):
    def open_export_dialog(item_number):
        # AT-SPI does not expose a button's menu, so its items are selected by position.
        desktop.press_keys("ctrl+e", *["Down"] * item_number, "Return")
        desktop.wait_until(
            "a dialog", lambda: desktop.get_window_title() not in ("", "Tennis — ID3 Desk")
        )
        if "SQL" in desktop.get_window_title():  # Accepts the default dialect and table name.
            desktop.press_keys("Return")
        desktop.wait_until("a file dialog", lambda: desktop.find_control("File name:"))
        return desktop.wait_until(
            "its title", lambda: desktop.get_window_title().replace("Tennis — ID3 Desk", "")
        )

    exported_paths, dialog_titles = [], []
    with launch_app(home_directory / "Tennis.xlsx"):
        wait_for_tree(desktop, "Outlook")
        while (
            dialog := open_export_dialog(len(dialog_titles) + 1)
        ) not in dialog_titles:  # The menu wraps around.
            dialog_titles.append(dialog)
            for extension_index, extension in enumerate(EXTENSIONS_BY_DIALOG.get(dialog, [""])):
                if extension_index:
                    open_export_dialog(len(dialog_titles))
                stem = f"export{len(exported_paths)}"
                submit_file_dialog(desktop, dialog, home_directory / f"{stem}{extension}")
                exported_paths += desktop.wait_until(
                    dialog, lambda stem=stem: list(home_directory.glob(f"{stem}.*"))
                )
        desktop.press_keys("Escape")
        desktop.wait_for_title("Tennis — ID3 Desk")
    extensions = {"".join(path.suffixes) for path in exported_paths}
    assert extensions >= {
        *FILE_SIGNATURES,
        *(export_format.extension for export_format in EXPORT_FORMATS),
    }
    for path in exported_paths:
        content = path.read_bytes()
        signature = FILE_SIGNATURES.get(path.suffix)
        assert (
            content.lower().startswith(signature.lower()) if signature else b"Outlook" in content
        ), path


def test_saved_project_reopens_without_source_table(launch_app, desktop, home_directory):
    project_path = home_directory / "Mon projet.id3desk"
    with launch_app(home_directory / "Matchs.csv"):
        wait_for_tree(desktop, "Météo")
        desktop.press_keys("ctrl+s")
        submit_file_dialog(desktop, "Save project", project_path)
        desktop.wait_for_title("Mon projet — ID3 Desk")
    (home_directory / "Matchs.csv").unlink()
    with launch_app(project_path):
        desktop.wait_for_title("Mon projet — ID3 Desk")
        wait_for_tree(desktop, "Météo")
        desktop.wait_for_text("The 14 rows at this node")
