"""Install ID3 Desk's dependencies on a machine that has only Python, then run a command:

run [ARGUMENTS]        start the app; the arguments are those of the id3desk command
test [ARGUMENTS]       run the tests; the arguments are pytest's
lint                   check style, types and import contracts
installer              build this system's installer into dist/
wine-installer         on Debian, build the Windows installer under Wine and test it
wine-test [ARGUMENTS]  on Debian, run the tests with Windows CPython under Wine
"""

# This script also runs on an older Python, which must be able to parse it and locate a newer one.
from __future__ import annotations

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent
PACKAGING_DIRECTORY = PROJECT_ROOT / "packaging"
PINS_PATH = PACKAGING_DIRECTORY / "pins.txt"
DEVELOPMENT_ENVIRONMENT = PROJECT_ROOT / ".venv"
# Separate, so that PyInstaller cannot collect a test dependency.
INSTALLER_ENVIRONMENT = PROJECT_ROOT / "build" / "environment"
# The newest version for which every dependency has a wheel.
PYTHON_VERSION = (PROJECT_ROOT / ".python-version").read_text("utf-8").strip()
# One worker runs a whole file, so that its module-scoped fixtures are created once.
PARALLEL_TEST_OPTIONS = "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"

# Shared libraries that Qt's Linux wheel links to, and the Debian package of each.
QT_LIBRARY_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
# Programs that a command runs, and the Debian package of each.
INSTALLER_PROGRAM_PACKAGES = {"objdump": "binutils", "dpkg-shlibdeps": "dpkg-dev"}
WINE_PROGRAM_PACKAGES = {
    "wine": "wine",
    "/usr/lib/wine/wine64": "wine64",
    "x86_64-w64-mingw32-ld": "binutils-mingw-w64-x86-64",
    "makensis": "nsis",
    "Xvfb": "xvfb",
    "openbox": "openbox",
    "xdotool": "xdotool",
    "import": "imagemagick",
    "pdftotext": "poppler-utils",
}


def run_command(*command: str | Path, cwd: Path | None = None) -> None:
    """Run `command` with inherited output. If it fails, exit with its status."""
    if exit_status := subprocess.run(command, cwd=cwd, check=False).returncode:
        sys.exit(exit_status)


def log_message(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def is_library_loadable(library_name: str) -> bool:
    try:
        ctypes.CDLL(library_name)
    except OSError:
        return False
    return True


def find_missing_qt_packages() -> list[str]:
    packages = [
        package
        for library_name, package in QT_LIBRARY_PACKAGES.items()
        if not is_library_loadable(library_name)
    ]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        packages.append("fonts-dejavu-core")
    return packages


def find_missing_program_packages(program_packages: dict[str, str]) -> list[str]:
    return [package for program, package in program_packages.items() if not shutil.which(program)]


def install_system_packages(packages: list[str]) -> None:
    """Install Debian `packages` with apt-get, or only list them where it is unavailable."""
    if not packages or sys.platform != "linux":
        return
    package_list = " ".join(packages)
    sudo_prefix = [] if os.geteuid() == 0 else ["sudo"]
    if not all(shutil.which(program) for program in [*sudo_prefix, "apt-get"]):
        log_message(f"These system packages are missing (Debian names): {package_list}")
        log_message("If the next step fails, install them with your system's package manager.")
        return
    log_message(f"Installing the system packages that ID3 Desk needs: {package_list}")
    apt_command = [*sudo_prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # One unreachable source fails the update although the packages are available from the others.
    subprocess.run([*apt_command, "update"], check=False)
    run_command(*apt_command, "install", "-y", "--no-install-recommends", *packages)


def evaluate_expression(interpreter: list[str], expression: str) -> str:
    """Return `expression` as printed by the `interpreter` command, or "" if that fails."""
    if not shutil.which(interpreter[0]):
        return ""
    command = [*interpreter, "-c", f"import sys; print({expression})"]
    result = subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, text=True, check=False)
    return "" if result.returncode else result.stdout.strip()


def get_python_version(interpreter: list[str]) -> str:
    """Return the interpreter's "major.minor" version, or "" if it does not run."""
    return evaluate_expression(interpreter, "'%d.%d' % sys.version_info[:2]")


def find_interpreter() -> list[str]:
    """Return the command of Python PYTHON_VERSION, else of the running Python if it is newer."""
    # Each candidate is run, because a pyenv shim exists even if its version is not installed.
    for candidate in [sys.executable], [f"python{PYTHON_VERSION}"], ["py", f"-{PYTHON_VERSION}"]:
        if get_python_version(candidate) == PYTHON_VERSION:
            return candidate
    if sys.version_info[:2] < tuple(map(int, PYTHON_VERSION.split("."))):
        sys.exit(
            f"ID3 Desk needs Python {PYTHON_VERSION}, and this is {sys.version.split()[0]}. "
            f"Install Python {PYTHON_VERSION} from python.org, then repeat this command."
        )
    return [sys.executable]


def format_compiler_advice(python_version: str) -> str:
    compiler = {
        "win32": "Microsoft C++ Build Tools",
        "darwin": "xcode-select --install",
    }.get(sys.platform, f"on Debian: sudo apt install gcc python{python_version}-dev")
    return (
        f"The installation failed. On Python {python_version}, clevercsv has no wheel and must be "
        "compiled. Install one of these, then repeat this command:\n"
        f"- Python {PYTHON_VERSION}, from python.org or your package manager. It can stay beside "
        f"{python_version}, and is found automatically.\n"
        f"- A C compiler ({compiler})."
    )


def get_install_marker(directory: Path, extra: str) -> Path:
    """Return the file whose existence shows that `directory` has the current dependencies."""
    inputs = [(PROJECT_ROOT / "pyproject.toml").read_bytes(), PINS_PATH.read_bytes()]
    inputs += [os.fsencode(PROJECT_ROOT), PYTHON_VERSION.encode()]
    return directory / f"installed-{extra}-{hashlib.sha256(b''.join(inputs)).hexdigest()[:12]}"


def prepare_environment(directory: Path, extra: str = "") -> Path:
    """Create or update a virtual environment with the project and `extra`; return its Python."""
    python = directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    marker = get_install_marker(directory, extra)
    if python.exists() and marker.exists():
        return python
    interpreter = find_interpreter()
    version = get_python_version(interpreter)
    if evaluate_expression(interpreter, "sys.base_prefix") == "/usr":
        # Debian packages these parts of its Python separately.
        if not evaluate_expression(interpreter, "__import__('ensurepip')"):
            install_system_packages([f"python{version}-venv"])
        if extra == "installer" and not is_library_loadable(f"libpython{version}.so.1.0"):
            install_system_packages([f"libpython{version}"])
    log_message(f"Installing into {directory}. The first time, this takes a few minutes.")
    clear_option = [] if get_python_version([str(python)]) == version else ["--clear"]
    run_command(*interpreter, "-m", "venv", *clear_option, directory, cwd=PROJECT_ROOT)
    requirement = f".[{extra}]" if extra else "."
    pip_command = [python, "-m", "pip", "install", "-q", "-c", PINS_PATH, "-e", requirement]
    if exit_status := subprocess.run(pip_command, cwd=PROJECT_ROOT, check=False).returncode:
        sys.exit(exit_status if version == PYTHON_VERSION else format_compiler_advice(version))
    marker.touch()
    return python


def run_app(arguments: list[str]) -> None:
    run_command(prepare_environment(DEVELOPMENT_ENVIRONMENT), "-m", "id3desk", *arguments)


def run_tests(arguments: list[str]) -> None:
    python = prepare_environment(DEVELOPMENT_ENVIRONMENT, "test")
    run_command(python, "-m", "pytest", *PARALLEL_TEST_OPTIONS, *arguments, cwd=PROJECT_ROOT)


def run_linters(_arguments: list[str]) -> None:
    script_directory = prepare_environment(DEVELOPMENT_ENVIRONMENT, "lint").parent
    checks = ["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]
    failed_checks = [
        " ".join([linter, *options])
        for linter, *options in checks
        if subprocess.run(
            [script_directory / linter, *options], cwd=PROJECT_ROOT, check=False
        ).returncode
    ]
    if failed_checks:
        sys.exit(f"Failed: {', '.join(failed_checks)}")


def build_installer(arguments: list[str]) -> None:
    install_system_packages(find_missing_program_packages(INSTALLER_PROGRAM_PACKAGES))
    python = prepare_environment(INSTALLER_ENVIRONMENT, "installer")
    run_command(python, PACKAGING_DIRECTORY / "build_installer.py", *arguments)


def build_and_test_wine_installer(arguments: list[str]) -> None:
    install_system_packages(find_missing_program_packages(WINE_PROGRAM_PACKAGES))
    build_installer(["--wine"])
    run_tests(["--numprocesses=0", "-m", "wine", "tests/packaging", *arguments])


def run_wine_tests(arguments: list[str]) -> None:
    install_system_packages(find_missing_program_packages(WINE_PROGRAM_PACKAGES))
    python = prepare_environment(DEVELOPMENT_ENVIRONMENT)
    run_command(python, PACKAGING_DIRECTORY / "wine_environment.py", *arguments)


COMMANDS = {
    "run": run_app,
    "test": run_tests,
    "lint": run_linters,
    "installer": build_installer,
    "wine-installer": build_and_test_wine_installer,
    "wine-test": run_wine_tests,
}


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in COMMANDS:
        sys.exit(__doc__)
    if sys.platform == "linux":
        install_system_packages(find_missing_qt_packages())
    COMMANDS[arguments[0]](arguments[1:])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
