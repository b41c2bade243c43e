"""Run Windows CPython with the pinned Windows wheels under Wine, on Debian.

As a script, this runs the tests there; its arguments are pytest's.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bootstrap import (
    PARALLEL_TEST_OPTIONS,
    PINS_PATH,
    PROJECT_ROOT,
    PYTHON_VERSION,
    get_install_marker,
    log_message,
    run_command,
)
from build_config import PROJECT_METADATA

WINE_DIRECTORY = PROJECT_ROOT / "build" / "wine"
CPYTHON_DIRECTORY = WINE_DIRECTORY / f"cpython-{PYTHON_VERSION}"
WINE_PREFIX = WINE_DIRECTORY / "prefix"
SYSTEM_DIRECTORY = WINE_PREFIX / "drive_c" / "windows" / "system32"
WINE_VARIABLES = {
    "WINEPREFIX": str(WINE_PREFIX),
    "WINEDEBUG": "-all",
    # An empty value disables a module: these open dialogs or write outside the prefix.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase,mscms=n,b",
    "LC_ALL": "C.UTF-8",
}
# Wine 8 lacks these system DLLs or some of their functions. Qt uses them for legacy codecs and
# color profiles, so stubs that return 0 suffice. DLL name -> the PySide6 binary that imports it.
STUBBED_DLLS = {"icuuc.dll": "Qt6Core.dll", "mscms.dll": "plugins/platforms/qwindows.dll"}


def convert_to_windows_path(path: Path) -> str:
    return "Z:" + str(path.absolute()).replace("/", "\\")


def prepare_environment(extra: str) -> Path:
    """Create or update a Windows virtual environment with the dependencies of `extra`.

    Returns a shell script that runs its python.exe under Wine.
    """
    directory = WINE_DIRECTORY / extra
    launcher_path = directory / "python"
    marker = get_install_marker(directory, extra)
    if marker.exists():
        return launcher_path
    log_message(f"Installing into {directory}. The first time, this takes a few minutes.")
    _install_cpython()
    with keep_wineserver_running():
        venv_options = "--clear", "--without-pip"
        _write_launcher(CPYTHON_DIRECTORY / "python", CPYTHON_DIRECTORY / "python.exe")
        run_command(CPYTHON_DIRECTORY / "python", "-m", "venv", *venv_options, directory)
        _write_launcher(launcher_path, directory / "Scripts" / "python.exe")
        _install_wheels(extra, directory / "Lib" / "site-packages")
        _install_system_dlls(directory / "Lib" / "site-packages" / "PySide6")
        pip_options = "-q", "--no-index", "--no-deps", "--no-build-isolation"
        run_command(
            launcher_path, "-m", "pip", "install", *pip_options, "-e", ".", cwd=PROJECT_ROOT
        )
    marker.touch()
    return launcher_path


@contextmanager
def keep_wineserver_running() -> Iterator[None]:
    """Keep the prefix's services up for the block, then end every process of the prefix.

    Otherwise the first program starts them, and they inherit its pipes and hold them open.
    """
    environment = {**os.environ, **WINE_VARIABLES}
    options = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def stop_wineserver() -> None:
        for option in "--kill", "--wait":
            subprocess.run(["wineserver", option], check=False, **options)

    WINE_PREFIX.mkdir(parents=True, exist_ok=True)
    stop_wineserver()
    subprocess.run(["wineserver", "--persistent"], check=True, **options)
    try:
        subprocess.run(["wine", "wineboot", "--init"], check=True, **options)
        yield
    finally:
        stop_wineserver()


def _write_launcher(launcher_path: Path, python_path: Path) -> None:
    # Only the interpreter gets WINEPATH: an installed app must not find the build's DLLs.
    dll_directories = CPYTHON_DIRECTORY, CPYTHON_DIRECTORY / "Library" / "bin"
    wine_path = ";".join(map(convert_to_windows_path, dll_directories))
    assignments = map("=".join, {**WINE_VARIABLES, "WINEPATH": wine_path}.items())
    command = shlex.join(["env", *assignments, "wine", str(python_path)])
    # Under Wine 8, CPython fails to start if a standard stream is a regular file, so use pipes.
    launcher_path.write_text(f'#!/bin/bash\nset -o pipefail\ntrue | {command} "$@" 2>&1 | cat\n')
    launcher_path.chmod(0o755)


def _install_cpython() -> None:
    if not (CPYTHON_DIRECTORY / "python.exe").exists():
        if not shutil.which("micromamba"):
            sys.exit("micromamba was not found. It installs Windows CPython from conda-forge.")
        options = "-y", "-q", "--platform", "win-64", "-c", "conda-forge", "-p", CPYTHON_DIRECTORY
        run_command("micromamba", "create", *options, f"python={PYTHON_VERSION}")
    # Wine 8 crashes in WMI queries and CopyFile2. The standard library has a fallback for each.
    (CPYTHON_DIRECTORY / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    site_hook_path = CPYTHON_DIRECTORY / "Lib" / "sitecustomize.py"
    site_hook_path.write_text("import _winapi\ndel _winapi.CopyFile2\n")


def _install_wheels(extra: str, site_packages: Path) -> None:
    """Install with the host's pip, which is several times as fast as pip under Wine."""
    # pip evaluates environment markers for the host, so Windows-only pins are requested by name.
    windows_only_requirements = [
        line.partition(";")[0]
        for line in PINS_PATH.read_text("utf-8").splitlines()
        if re.search(r"== '(win32|nt)'", line)
    ]
    run_command(
        *(sys.executable, "-m", "pip", "install", "-q", "-c", PINS_PATH, "--target", site_packages),
        *("--only-binary=:all:", "--platform=win_amd64", f"--python-version={PYTHON_VERSION}"),
        *PROJECT_METADATA["dependencies"],
        *PROJECT_METADATA["optional-dependencies"][extra],
        *windows_only_requirements,
        *("pip", "setuptools", "tzdata"),
    )


def _install_system_dlls(pyside_directory: Path) -> None:
    """Add to the prefix what Windows 10 has and Wine 8 lacks, so that none of it is bundled."""
    shutil.copy(CPYTHON_DIRECTORY / "ucrtbase.dll", SYSTEM_DIRECTORY)
    for dll_name, importer_name in STUBBED_DLLS.items():
        function_names = _list_imported_functions(pyside_directory / importer_name, dll_name)
        assembly = "".join(
            f".globl {name}\n{name}: xor %eax,%eax; ret\n" for name in function_names
        )
        _link_dll(dll_name, assembly, exports=function_names)
    # Rust's standard library imports ProcessPrng, which has the signature of RtlGenRandom.
    _link_dll("bcryptprimitives.dll", "", exports=["ProcessPrng = advapi32.SystemFunction036"])


def _list_imported_functions(binary_path: Path, dll_name: str) -> list[str]:
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", binary_path], text=True)
    import_table = headers.partition(f"DLL Name: {dll_name}")[2].partition("\n\n")[0]
    return re.findall(r"^\s*\w+\s+\d+\s+(\w+)$", import_table, re.MULTILINE)


def _link_dll(dll_name: str, assembly: str, exports: list[str]) -> None:
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        (directory / "stub.s").write_text(assembly)
        (directory / "stub.def").write_text("\n".join(["EXPORTS", *exports, ""]))
        run_command("x86_64-w64-mingw32-as", "stub.s", "-o", "stub.o", cwd=directory)
        linker_options = "--shared", "--entry", "0", "-o", SYSTEM_DIRECTORY / dll_name
        run_command("x86_64-w64-mingw32-ld", *linker_options, "stub.o", "stub.def", cwd=directory)


def run_tests(pytest_arguments: list[str]) -> None:
    python = prepare_environment("test")
    # Qt's offscreen plugin reads only this directory, which is empty in a new prefix.
    font_directory = SYSTEM_DIRECTORY.with_name("Fonts")
    for font_path in Path("/usr/share/fonts/truetype/dejavu").glob("DejaVuSans*.ttf"):
        shutil.copy(font_path, font_directory)
    with keep_wineserver_running():
        run_command(
            python, "-m", "pytest", *PARALLEL_TEST_OPTIONS, *pytest_arguments, cwd=PROJECT_ROOT
        )


if __name__ == "__main__":
    run_tests(sys.argv[1:])
