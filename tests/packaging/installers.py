"""Context managers that install an artifact from dist/ and yield the id3desk executable."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from bootstrap import PINS_PATH, PROJECT_ROOT
from build_config import DIST_DIRECTORY

COMMAND_TIMEOUT_SECONDS = 900
MAX_INSTALLED_BYTES = 220_000_000
START_MENU_SHORTCUT = "Microsoft/Windows/Start Menu/Programs/ID3 Desk.lnk"


def find_artifact(pattern):
    paths = list(DIST_DIRECTORY.glob(pattern))
    assert len(paths) == 1, f"expected one {pattern} in dist/; run `bootstrap.py installer` first"
    return paths[0]


def run_checked(*command, **options):
    """Run `command`, assert that it succeeds, and return its standard output."""
    result = subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=COMMAND_TIMEOUT_SECONDS,
        **options,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compute_directory_size(directory):
    return sum(path.lstat().st_size for path in directory.rglob("*"))


def read_pdf_text(path):
    return run_checked("pdftotext", "-enc", "UTF-8", path, "-")


def _install_with_pip(directory, requirement):
    run_checked(sys.executable, "-m", "venv", directory)
    script_directory = directory / ("Scripts" if os.name == "nt" else "bin")
    pip_options = "--no-compile", "-c", PINS_PATH
    run_checked(script_directory / "python", "-m", "pip", "install", *pip_options, requirement)
    return script_directory / "id3desk"


@contextmanager
def install_wheel(directory):
    yield _install_with_pip(directory, find_artifact("*.whl"))


@contextmanager
def install_git_url(directory):
    yield _install_with_pip(directory, f"git+{PROJECT_ROOT.as_uri()}")


@contextmanager
def install_archive(directory):
    run_checked("tar", "-xf", find_artifact("*.tar.gz"), "-C", directory, "--strip-components=1")
    yield directory / "id3desk"


@contextmanager
def install_deb(directory):
    run_checked("dpkg-deb", "--extract", find_artifact("*.deb"), directory)
    yield directory / (directory / "usr/bin/id3desk").readlink().relative_to("/")


@contextmanager
def install_setup_exe(directory):
    # NSIS requires its last argument unquoted, even if it contains spaces.
    subprocess.run(f'"{find_artifact("*-setup.exe")}" /S /D={directory}', check=True)
    shortcut_path = Path(os.environ["APPDATA"], START_MENU_SHORTCUT)
    assert shortcut_path.exists()
    yield directory / "id3desk.exe"
    subprocess.run(f'"{directory / "Uninstall.exe"}" /S _?={directory}', check=True)
    assert not shortcut_path.exists()
    assert [path.name for path in directory.iterdir()] == ["Uninstall.exe"]


@contextmanager
def install_dmg(directory):
    run_checked("hdiutil", "attach", find_artifact("*.dmg"), "-nobrowse", "-mountpoint", directory)
    run_checked("codesign", "--verify", "--deep", "--strict", directory / "ID3 Desk.app")
    yield directory / "ID3 Desk.app/Contents/MacOS/id3desk"
    run_checked("hdiutil", "detach", directory, "-force")


NATIVE_INSTALLERS = {
    "linux": [install_archive, install_deb],
    "win32": [install_setup_exe],
    "darwin": [install_dmg],
}[sys.platform]
INSTALLERS = [install_wheel, install_git_url, *NATIVE_INSTALLERS]
