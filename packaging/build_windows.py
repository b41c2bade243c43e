"""Package the frozen app as an NSIS installer, signed if WINDOWS_SIGN_COMMAND is set."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from bootstrap import PACKAGING_DIRECTORY, run_command
from build_config import APP_NAME, APP_VERSION, ARCHITECTURE, AUTHORS, DIST_DIRECTORY, BuildPaths

FILE_PLACEHOLDER = "{file}"


def build_packages(paths: BuildPaths) -> None:
    setup_path = DIST_DIRECTORY / f"id3desk-{APP_VERSION}-windows-{ARCHITECTURE}-setup.exe"
    for executable_path in paths.bundle_directory.glob("*.exe"):
        sign_executable(executable_path)
    compile_installer(paths.bundle_directory, paths.icon_path, setup_path)
    sign_executable(setup_path)


def compile_installer(bundle_directory: Path, icon_path: Path, setup_path: Path) -> None:
    default_directory = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=default_directory)
    if makensis is None:
        sys.exit("makensis was not found. Install NSIS: winget install NSIS.NSIS")
    definitions = {
        "APP_NAME": APP_NAME,
        "APP_VERSION": APP_VERSION,
        "AUTHORS": AUTHORS,
        "BUNDLE_FILES": bundle_directory / "*",
        "ICON_PATH": icon_path,
        "SETUP_PATH": setup_path,
        # NSIS for Windows has only 32-bit stubs, and a 64-bit Wine runs only 64-bit programs.
        "STUB_TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
    }
    define_options = [f"-D{name}={value}" for name, value in definitions.items()]
    script_path = PACKAGING_DIRECTORY / "windows" / "installer.nsi"
    run_command(makensis, "-V2", "-WX", *define_options, script_path)


def sign_executable(executable_path: Path) -> None:
    """Run the shell command WINDOWS_SIGN_COMMAND, if set, with the quoted path for `{file}`."""
    if not (command_template := os.environ.get("WINDOWS_SIGN_COMMAND")):
        return
    if FILE_PLACEHOLDER not in command_template:
        sys.exit(f"WINDOWS_SIGN_COMMAND must contain {FILE_PLACEHOLDER}, the file to sign.")
    command = command_template.replace(FILE_PLACEHOLDER, f'"{executable_path}"')
    # The command may contain a credential, so the error does not repeat it.
    if exit_status := subprocess.run(command, shell=True, check=False).returncode:
        sys.exit(f"WINDOWS_SIGN_COMMAND exited with {exit_status} for {executable_path.name}.")


def create_version_resource() -> object:
    """Return the VERSIONINFO resource that Explorer and Task Manager display."""
    from PyInstaller.utils.win32 import versioninfo  # Importable only on Windows.

    version_numbers = (*map(int, APP_VERSION.split(".")), 0)
    fields = {
        "CompanyName": AUTHORS,
        "FileDescription": APP_NAME,
        "FileVersion": APP_VERSION,
        "ProductName": APP_NAME,
        "ProductVersion": APP_VERSION,
    }
    # 0x0409 is US English, and 0x04B0 is UTF-16.
    string_table = versioninfo.StringTable(
        "040904B0", [versioninfo.StringStruct(*field) for field in fields.items()]
    )
    translation = versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [0x0409, 0x04B0])])
    return versioninfo.VSVersionInfo(
        versioninfo.FixedFileInfo(version_numbers, version_numbers),
        [versioninfo.StringFileInfo([string_table]), translation],
    )
