"""Build an installer into dist/. Run through `bootstrap.py installer`.

With `--wine`, build the Windows installer on Linux: only PyInstaller runs under Wine.
"""

import shutil
import sys
from pathlib import Path

from PIL import Image

import build_linux
import build_macos
import build_windows
import wine_environment
from bootstrap import PACKAGING_DIRECTORY, PROJECT_ROOT, log_message, run_command
from build_config import DIST_DIRECTORY, ICON_DIRECTORY, BuildPaths

PLATFORM_BUILDERS = {"linux": build_linux, "win32": build_windows, "darwin": build_macos}


def build_wheel(output_directory: Path) -> Path:
    build_options = "--quiet", "--outdir", output_directory
    # In PROJECT_ROOT, the build/ directory would shadow the `build` package.
    run_command(sys.executable, "-m", "build", *build_options, PROJECT_ROOT, cwd=output_directory)
    [wheel_path] = output_directory.glob("*.whl")
    return wheel_path


def freeze_wheel(wheel_path: Path, python: Path, paths: BuildPaths) -> None:
    """Run PyInstaller on the unpacked wheel, so that the app has exactly what pip installs."""
    source_directory = paths.work_directory / "wheel"
    shutil.unpack_archive(wheel_path, source_directory, "zip")
    with Image.open(ICON_DIRECTORY / "app.png") as icon:
        icon.save(paths.icon_path)
    run_command(
        *(python, "-m", "PyInstaller", "--log-level=WARN"),
        *("--workpath", paths.work_directory, "--distpath", paths.bundle_directory.parent),
        PACKAGING_DIRECTORY / "id3desk.spec",
        cwd=source_directory,
    )


def main(use_wine: bool) -> None:
    paths = BuildPaths("win32" if use_wine else sys.platform)
    shutil.rmtree(paths.work_directory, ignore_errors=True)
    paths.work_directory.mkdir(parents=True)
    if not use_wine:  # The Wine build adds to the native build's output.
        shutil.rmtree(DIST_DIRECTORY, ignore_errors=True)
    DIST_DIRECTORY.mkdir(exist_ok=True)
    wheel_path = build_wheel(paths.work_directory)
    shutil.copy(wheel_path, DIST_DIRECTORY)
    python = wine_environment.prepare_environment("installer") if use_wine else Path(sys.executable)
    freeze_wheel(wheel_path, python, paths)
    PLATFORM_BUILDERS[paths.target_platform].build_packages(paths)
    for artifact_path in sorted(DIST_DIRECTORY.iterdir()):
        log_message(f"{artifact_path} ({artifact_path.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main(use_wine="--wine" in sys.argv)
