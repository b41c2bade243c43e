"""Each installation method gives a complete, working id3desk outside the checkout."""

import csv
import os
import shutil
import sys
from contextlib import nullcontext
from uuid import uuid4

import pytest
from PySide6.QtCore import QSettings

from id3desk import __version__
from id3desk.common.assets import get_asset_path
from tests.packaging.desktop_driver import TIMEOUT_SECONDS, start_process, start_xvfb
from tests.packaging.installers import (
    INSTALLERS,
    MAX_INSTALLED_BYTES,
    NATIVE_INSTALLERS,
    compute_directory_size,
    read_pdf_text,
    run_checked,
)

pytestmark = pytest.mark.built
EXPORT_EXTENSIONS = ".txt", ".sql", ".py", ".xlsx", ".html", ".pdf", ".dot", ".pmml"


@pytest.fixture(scope="module", params=INSTALLERS, ids=lambda installer: installer.__name__)
def installer(request):
    return request.param


@pytest.fixture(scope="module")
def installation(installer, tmp_path_factory):
    directory = tmp_path_factory.mktemp("installed")
    with installer(directory) as executable:
        yield directory, executable


@pytest.fixture
def run_id3desk(installation, tmp_path):
    return lambda *arguments: run_checked(installation[1], *arguments, cwd=tmp_path)


def test_version_option_prints_version(run_id3desk):
    assert run_id3desk("--version").strip() == f"ID3 Desk {__version__}"


def test_installed_size_is_within_limit(installer, installation):
    if installer not in NATIVE_INSTALLERS:
        pytest.skip("the limit applies to the frozen app")
    assert compute_directory_size(installation[0]) <= MAX_INSTALLED_BYTES


def test_every_resource_is_installed(installation):
    def list_resource_paths(directory):
        return {
            path.relative_to(directory) for path in directory.rglob("*") if ".py" not in path.suffix
        }

    resource_directory = next(installation[0].rglob("samples/index.json")).parent.parent
    assert {
        name
        for name in list_resource_paths(get_asset_path()) - list_resource_paths(resource_directory)
        if name.suffix
    } == set()


def test_show_reads_workbook_and_legacy_encoding(run_id3desk, files_directory):
    assert "01020" in run_id3desk("show", files_directory / "typed.xlsx")
    assert "Größe" in run_id3desk("show", files_directory / "windows1252.csv")


def test_cli_trains_evaluates_classifies_and_exports(run_id3desk, tmp_path):
    table_path = get_asset_path("samples", "Play tennis.csv")
    run_id3desk("train", table_path, "-o", "model.json")
    assert run_id3desk("evaluate", table_path)
    run_id3desk("classify", "model.json", table_path, "-o", "answers.csv")
    result_rows = list(
        csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    )
    assert len(result_rows) == 14
    assert all(row["Prediction"] == row["Play"] for row in result_rows)
    for extension in EXPORT_EXTENSIONS:
        run_id3desk("export", "model.json", "-o", f"tree{extension}")
        assert (tmp_path / f"tree{extension}").stat().st_size > 100


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="requires pdftotext")
def test_cli_report_contains_text(run_id3desk, tmp_path):
    run_id3desk("train", get_asset_path("samples", "Play tennis.csv"), "-o", "model.json")
    run_id3desk("export", "model.json", "-o", "report.pdf")
    assert "Outlook" in read_pdf_text(tmp_path / "report.pdf")


def test_window_opens_table(installation, tmp_path, qtbot):
    """The recent-files setting is the only evidence that is available on every platform."""
    directory, executable = installation
    gui_executable = next(directory.glob("ID3 Desk.exe"), executable)
    table_path = shutil.copy(
        get_asset_path("samples", "Play tennis.csv"), tmp_path / f"{uuid4()}.csv"
    )
    environment = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    del environment["QT_QPA_PLATFORM"]
    native_format, is_linux = QSettings.Format.NativeFormat, sys.platform == "linux"
    if is_linux:
        settings = QSettings(str(tmp_path / "id3desk" / "ID3 Desk.conf"), native_format)
    else:
        settings = QSettings(native_format, QSettings.Scope.UserScope, "id3desk", "ID3 Desk")

    def is_in_recent_files():
        settings.sync()
        return table_path.name in str(settings.value("recent"))

    with (
        start_xvfb() if is_linux else nullcontext("") as display,
        start_process(
            gui_executable, table_path, env={**environment, "DISPLAY": display}, cwd=tmp_path
        ) as app,
    ):
        qtbot.waitUntil(
            lambda: is_in_recent_files() or app.poll() is not None, timeout=TIMEOUT_SECONDS * 1000
        )
        assert app.poll() is None
