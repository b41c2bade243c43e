"""The PyInstaller spec of every platform. build_installer.py runs it in the unpacked wheel."""

import os
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)

import build_macos
import build_windows
from bootstrap import PACKAGING_DIRECTORY
from build_config import APP_NAME, APP_VERSION, BuildPaths
from bundle_filter import EXCLUDED_MODULES, filter_entries
from license_notices import collect_license_entries
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

paths = BuildPaths(sys.platform)
analysis = Analysis(
    [str(PACKAGING_DIRECTORY / "launcher.py")],
    pathex=[str(Path.cwd())],
    # Static analysis cannot see modules that are imported by name or from compiled code.
    hiddenimports=[
        *collect_submodules("id3desk", on_error="raise"),
        *collect_submodules("sqlglot"),
        *collect_submodules("pyreadstat"),
        "secrets",
    ],
    datas=collect_data_files("id3desk"),
    excludes=EXCLUDED_MODULES,
)
entries = filter_entries(analysis.binaries + analysis.datas)
entries += collect_license_entries(entries + analysis.pure, paths.work_directory / "licenses")
module_archive = PYZ(analysis.pure)


def create_executable(name: str, **options: object) -> EXE:
    return EXE(
        module_archive, analysis.scripts, name=name, exclude_binaries=True, upx=False, **options
    )


if sys.platform == "win32":
    resources = {"icon": str(paths.icon_path), "version": build_windows.create_version_resource()}
    # A GUI-subsystem executable has no standard output, so the command line gets its own.
    executables = [
        create_executable(APP_NAME, console=False, **resources),
        create_executable("id3desk", console=True, **resources),
    ]
elif sys.platform == "darwin":
    executables = [
        create_executable(
            "id3desk",
            console=False,
            codesign_identity=os.environ.get("MACOS_SIGNING_IDENTITY") or None,
            entitlements_file=str(PACKAGING_DIRECTORY / "macos" / "entitlements.plist"),
        )
    ]
else:
    executables = [create_executable("id3desk")]

collection = COLLECT(*executables, entries, name=paths.bundle_directory.name, upx=False)

if sys.platform == "darwin":
    BUNDLE(
        collection,
        name=build_macos.APP_BUNDLE_NAME,
        icon=str(paths.icon_path),
        version=APP_VERSION,
        bundle_identifier=build_macos.BUNDLE_IDENTIFIER,
        info_plist=build_macos.INFO_PLIST,
    )
