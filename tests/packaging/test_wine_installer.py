"""The real setup.exe under Wine: install, use the window and the command line, and uninstall."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import id3desk
from id3desk.common.assets import get_asset_path
from id3desk.common.colors import get_class_color
from tests.packaging.desktop_driver import start_desktop, start_process
from tests.packaging.installers import (
    MAX_INSTALLED_BYTES,
    START_MENU_SHORTCUT,
    compute_directory_size,
    find_artifact,
    read_pdf_text,
    run_checked,
)
from wine_environment import (
    WINE_DIRECTORY,
    WINE_PREFIX,
    WINE_VARIABLES,
    convert_to_windows_path,
    keep_wineserver_running,
)

pytestmark = pytest.mark.wine
TENNIS_PATH = get_asset_path("samples", "Play tennis.csv")
SCREENSHOT_PATH = WINE_DIRECTORY / "screenshot.png"
REPORT_MENU_POSITION = 3  # In the Export menu. Under Wine, AT-SPI cannot read the items.
UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\ID3Desk"


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with (
        start_desktop(tmp_path_factory.mktemp("desktop")) as driver,
        pytest.MonkeyPatch.context() as monkeypatch,
    ):
        for name, value in {**WINE_VARIABLES, "DISPLAY": driver.environment["DISPLAY"]}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("QT_QPA_PLATFORM")
        with keep_wineserver_running():
            yield driver


@pytest.fixture(scope="module")
def install_directory(desktop):
    """Install silently to the default location. The teardown checks the uninstaller."""
    [app_data] = WINE_PREFIX.glob("drive_c/users/*/AppData")
    directory = app_data / "Local" / "Programs" / "ID3 Desk"
    shortcut_path = app_data / "Roaming" / START_MENU_SHORTCUT
    for stale_directory in directory, app_data / "Local" / "id3desk":
        shutil.rmtree(stale_directory, ignore_errors=True)
    subprocess.run(["wine", "reg", "delete", r"HKCU\Software\id3desk", "/f"], capture_output=True)
    run_checked("wine", find_artifact("*-setup.exe"), "/S")
    assert shortcut_path.exists()
    assert id3desk.__version__ in run_checked("wine", "reg", "query", UNINSTALL_KEY)
    yield directory
    (directory / "notes.txt").write_text("a user's file")
    # The uninstaller returns at once, and continues from a temporary copy of itself.
    subprocess.run(["wine", directory / "Uninstall.exe", "/S"], check=True)
    query_command = "wine", "reg", "query", UNINSTALL_KEY
    desktop.wait_until(
        "the uninstaller", lambda: subprocess.run(query_command, capture_output=True).returncode
    )
    assert [path.name for path in directory.iterdir()] == ["notes.txt"]
    assert not shortcut_path.exists()


@contextmanager
def launch_app(desktop, install_directory):
    # Under Wine 8, CPython fails to start if a standard stream is a file, as pytest's capture is.
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with start_process("wine", install_directory / "ID3 Desk.exe", **streams) as app:
        try:
            desktop.wait_for_title("ID3 Desk")
            yield
        finally:
            desktop.save_screenshot(SCREENSHOT_PATH)
        desktop.press_keys("ctrl+q")
        desktop.wait_until("the app to exit", lambda: app.poll() is not None)
    assert app.returncode == 0
    for log_path in install_directory.parent.parent.glob("id3desk/**/*.log"):
        assert "Traceback" not in log_path.read_text("utf-8", "replace")


def submit_file_dialog(desktop, title_prefix, path):
    desktop.wait_until(
        f"the dialog {title_prefix!r}", lambda: desktop.get_window_title().startswith(title_prefix)
    )
    desktop.press_keys("End", "shift+Home")  # Selects the suggested name.
    desktop.type_text(convert_to_windows_path(path))
    desktop.press_keys("Return")

    def activate_main_window():
        # Wine 8 leaves no window active when a native dialog closes.
        desktop.run_x_client(
            "xdotool", "search", "--onlyvisible", "--name", "ID3 Desk$", "windowactivate"
        )
        return desktop.get_window_title() == "Tennis — ID3 Desk"

    desktop.wait_until(
        "the dialog to close", lambda: not desktop.get_window_title().startswith(title_prefix)
    )
    desktop.wait_until("the main window", activate_main_window)


def is_tree_drawn(desktop):
    pixels = np.frombuffer(desktop.capture_pixels(), "S3")
    return all(
        (pixels == bytes.fromhex(get_class_color(index)[1:])).sum() > 500 for index in (0, 1)
    )


def assert_report_is_legible(pdf_path):
    words = set(re.findall(r"\w+", read_pdf_text(pdf_path)))
    assert {"Predicting", "Play", "Outlook", "Sunny", "Humidity"} <= words


def test_installed_size_is_within_limit(install_directory):
    assert compute_directory_size(install_directory) <= MAX_INSTALLED_BYTES


def test_window_opens_workbook_trains_saves_and_exports_pdf(desktop, install_directory, tmp_path):
    pd.read_csv(TENNIS_PATH).to_excel(tmp_path / "Tennis.xlsx", index=False)
    with launch_app(desktop, install_directory):
        desktop.press_keys("ctrl+o")
        submit_file_dialog(desktop, "Open", tmp_path / "Tennis.xlsx")
        desktop.wait_until("both classes' bars on the canvas", lambda: is_tree_drawn(desktop))
        desktop.press_keys("ctrl+s")
        submit_file_dialog(desktop, "Save project", tmp_path / "Tennis.id3desk")
        desktop.wait_until("the project file", (tmp_path / "Tennis.id3desk").exists)
        desktop.press_keys("ctrl+e", *["Down"] * REPORT_MENU_POSITION, "Return")
        submit_file_dialog(desktop, "Export: PDF report", tmp_path / "report.pdf")
        desktop.wait_until("the report", (tmp_path / "report.pdf").exists)
    assert_report_is_legible(tmp_path / "report.pdf")
    assert (tmp_path / "Tennis.id3desk").stat().st_size > 0


def test_cli_trains_classifies_and_exports(install_directory, tmp_path):
    def run_id3desk(*arguments):
        return run_checked("wine", install_directory / "id3desk.exe", *arguments, cwd=tmp_path)

    pd.read_csv(TENNIS_PATH).to_excel(tmp_path / "Données.xlsx", index=False)
    run_id3desk("train", "Données.xlsx", "-o", "model.json")
    run_id3desk("classify", "model.json", "Données.xlsx", "-o", "results.csv")
    results = pd.read_csv(tmp_path / "results.csv")
    assert list(results["Prediction"]) == list(pd.read_csv(TENNIS_PATH)["Play"])
    run_id3desk("export", "model.json", "-o", "tree.sql")
    assert "Outlook" in (tmp_path / "tree.sql").read_text("utf-8")
    run_id3desk("export", "model.json", "-o", "report.pdf")
    assert_report_is_legible(tmp_path / "report.pdf")
