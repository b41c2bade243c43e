"""The installed size, and the time to first paint compared with a bare PySide6 window.

Needs Xvfb, and `packaging/bootstrap.py installer` to have been run.
"""

import mmap
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.packaging.desktop_driver import SCREEN_HEIGHT, SCREEN_WIDTH, start_process, start_xvfb

DIST_DIRECTORY = Path(__file__).resolve().parents[2] / "dist"
ROUND_COUNT = 15
BARE_WINDOW_SCRIPT = f"""
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([])
window = QMainWindow()
window.resize({SCREEN_WIDTH}, {SCREEN_HEIGHT})
window.show()
app.exec()
"""


def measure_first_paint(command, environment, framebuffer):
    """Return the seconds until the center pixel, initially black, is painted."""
    center_offset = len(framebuffer) - 4 * (SCREEN_WIDTH * SCREEN_HEIGHT // 2 + SCREEN_WIDTH // 2)
    while any(framebuffer[center_offset : center_offset + 3]):
        time.sleep(0.01)
    start_time = time.perf_counter()
    with start_process(*command, env=environment) as process:
        while not any(framebuffer[center_offset : center_offset + 3]):
            assert process.poll() is None, f"{command[0]} ended without showing a window"
            time.sleep(0.001)
        return time.perf_counter() - start_time


def main():
    [archive] = DIST_DIRECTORY.glob("*.tar.gz")
    with tempfile.TemporaryDirectory() as directory, start_xvfb("-fbdir", directory) as display:
        (install_directory := Path(directory, "app")).mkdir()
        subprocess.run(
            ["tar", "-xf", archive, "-C", install_directory, "--strip-components=1"], check=True
        )
        installed_bytes = sum(path.lstat().st_size for path in install_directory.rglob("*"))
        archive_bytes = archive.stat().st_size
        print(f"Installed: {installed_bytes / 1e6:.0f} MB. Archive: {archive_bytes / 1e6:.0f} MB.")
        commands = {
            "Bare PySide6 window": [sys.executable, "-c", BARE_WINDOW_SCRIPT],
            "ID3 Desk, installed": [install_directory / "id3desk"],
            "ID3 Desk, from source": [sys.executable, "-m", "id3desk"],
        }
        environment = {"DISPLAY": display, "HOME": directory, "LANG": "C.UTF-8", "PATH": os.defpath}
        durations = {name: [] for name in commands}
        with Path(directory, "Xvfb_screen0").open("rb") as file:
            framebuffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        for _ in range(ROUND_COUNT):  # interleaved, so that background load affects all equally
            for name, command in commands.items():
                durations[name].append(measure_first_paint(command, environment, framebuffer))
    medians = {name: statistics.median(values) for name, values in durations.items()}
    for name, median in medians.items():
        print(f"{name:24}{median:6.3f} s{median / medians['Bare PySide6 window']:6.2f}x")


if __name__ == "__main__":
    main()
