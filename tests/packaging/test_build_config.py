"""Checks of each platform's build that run on any platform."""

import json
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest
from PySide6.QtCore import qVersion
from PySide6.QtGui import QImage

import build_windows
import bundle_filter
from bootstrap import PACKAGING_DIRECTORY, PINS_PATH
from build_config import ICON_DIRECTORY, PROJECT_METADATA
from license_notices import VENDORED_NOTICE_DIRECTORY


def requires_program(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"requires {program}")


def test_every_dependency_is_pinned():
    def parse_names(lines):
        return {re.split(r"[^\w-]", line)[0].lower().replace("_", "-") for line in lines}

    extras = PROJECT_METADATA["optional-dependencies"]
    requirements = PROJECT_METADATA["dependencies"] + extras["installer"] + extras["test"]
    pinned_names = parse_names(PINS_PATH.read_text("utf-8").splitlines())
    assert parse_names(requirements + extras["lint"]) <= pinned_names


def test_qt_notice_matches_installed_qt_version():
    notice = (VENDORED_NOTICE_DIRECTORY / "Qt_third-party_code.txt").read_text("utf-8")
    assert notice.startswith(f"Third-party code in Qt {qVersion().rpartition('.')[0]}\n")


@pytest.mark.skipif(sys.platform != "linux", reason="the notice lists the Linux wheel's crates")
def test_rust_notice_lists_every_crate_of_python_calamine():
    notice = (VENDORED_NOTICE_DIRECTORY / "Rust_crates.txt").read_text("utf-8")
    [sbom_file] = [file for file in metadata.files("python-calamine") if "sboms" in file.parts]
    components = json.loads(sbom_file.read_text("utf-8"))["components"]
    crate_names = {crate["name"] for crate in components if crate["scope"] == "required"}
    assert "calamine" in crate_names
    assert crate_names <= set(re.findall(r"^(\S+) \d", notice, re.MULTILINE))


@requires_program("makensis")
def test_windows_installer_compiles_and_requests_no_elevation(tmp_path):
    bundle_directory = tmp_path / "stub bundle"
    (bundle_directory / "_internal").mkdir(parents=True)
    (bundle_directory / "ID3 Desk.exe").write_text("program")
    (bundle_directory / "_internal" / "library").write_text("library")
    icon_path, setup_path = tmp_path / "app.ico", tmp_path / "id3desk-setup.exe"
    QImage(str(ICON_DIRECTORY / "app.png")).scaledToWidth(48).save(str(icon_path))
    build_windows.compile_installer(bundle_directory, icon_path, setup_path)
    assert b'requestedExecutionLevel level="asInvoker"' in setup_path.read_bytes()


def test_sign_command_receives_path_with_spaces(monkeypatch, tmp_path):
    monkeypatch.setenv("WINDOWS_SIGN_COMMAND", "echo signed> {file}")
    build_windows.sign_executable(executable_path := tmp_path / "ID3 Desk.exe")
    assert executable_path.read_text().strip() == "signed"


@pytest.mark.parametrize(
    ("command", "expected_message"),
    [("echo", "must contain {file}"), ("echo {file} && exit 3", "exited with 3 for app.exe")],
)
def test_invalid_sign_command_stops_build(monkeypatch, tmp_path, command, expected_message):
    monkeypatch.setenv("WINDOWS_SIGN_COMMAND", command)
    with pytest.raises(SystemExit, match=expected_message):
        build_windows.sign_executable(tmp_path / "app.exe")


@requires_program("desktop-file-validate")
def test_desktop_entry_is_valid():
    entry_path = PACKAGING_DIRECTORY / "linux" / "id3desk.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry_path]) == b""


@pytest.mark.parametrize(
    ("library_template", "plugin_template"),
    [
        ("PySide6/Qt/lib/libQt6{}.so.6", "PySide6/Qt/plugins/imageformats/libq{}.so"),
        ("PySide6/Qt6{}.dll", "PySide6/plugins/imageformats/q{}.dll"),
        ("PySide6/Qt/lib/Qt{0}.framework/Qt{0}", "PySide6/Qt/plugins/imageformats/libq{}.dylib"),
    ],
    ids=["Linux", "Windows", "macOS"],
)
def test_filter_keeps_only_linked_qt_libraries(monkeypatch, library_template, plugin_template):
    core, svg, pdf = (library_template.format(name) for name in ("Core", "Svg", "Pdf"))
    svg_plugin, pdf_plugin = plugin_template.format("svg"), plugin_template.format("pdf")
    imports = {svg_plugin: [svg], pdf_plugin: [pdf], svg: [core], pdf: [core], core: []}
    monkeypatch.setattr(
        bundle_filter, "get_imports", lambda path: [(name, None) for name in imports[path]]
    )
    monkeypatch.setattr(bundle_filter, "is_system_library", lambda entry: False)
    entries = [(name, name, "BINARY") for name in imports]
    entries += [("valid link", svg, "SYMLINK"), ("dangling link", pdf, "SYMLINK")]
    destinations = {destination for destination, _, _ in bundle_filter.filter_entries(entries)}
    assert destinations == {svg_plugin, svg, core, "valid link"}


@pytest.mark.skipif(sys.platform != "linux", reason="system libraries are filtered only on Linux")
def test_filter_bundles_private_libraries_of_interpreter(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    (tmp_path / "lib").mkdir()
    for name in "libexpat.so.1", "libgcc_s.so.1":
        (tmp_path / "lib" / name).touch()
    names = "libexpat.so.1", "libgcc_s.so.1", "libz.so.1"
    entries = [(name, f"/usr/lib/{name}", "BINARY") for name in names]
    assert bundle_filter.filter_entries(entries) == [
        ("libexpat.so.1", str(tmp_path / "lib" / "libexpat.so.1"), "BINARY")
    ]
