"""Regenerates the screenshots of the guide and the manual from the real window.

xvfb-run -s "-screen 0 1600x1000x24" python -m tests.screenshots
"""

from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from id3desk.common.samples import list_samples
from id3desk.ui.state.page_id import PageId
from tests.benchmarks.common import measure_action, open_window

ROOT_DIRECTORY = Path(__file__).parents[1]
HELP_DIRECTORY = ROOT_DIRECTORY / "resources" / "help"
DOCS_DIRECTORY = ROOT_DIRECTORY / "docs" / "pictures"
ANIMATION_DELAY_MS = 400


def main():
    sample_paths = {sample.title: sample.path for sample in list_samples()}
    with open_window() as window:

        def run_action(action):
            measure_action(window, action)
            QTest.qWait(ANIMATION_DELAY_MS)

        def show_page(page_id):
            run_action(lambda: window.workspace.show_page(page_id))

        def open_file(path, page_id):
            run_action(lambda: window.file_controller.open_file(path, add_to_recent=False))
            show_page(page_id)

        def save_screenshot(path):
            run_action(lambda: window.status_bar.set_message(""))
            window.grab().save(str(path))

        run_action(window.activateWindow)  # Xvfb has no window manager to give it the focus
        save_screenshot(HELP_DIRECTORY / "welcome.png")
        open_file(sample_paths["Play tennis"], PageId.TREE)
        save_screenshot(HELP_DIRECTORY / "tree.png")
        show_page(PageId.PREDICTION)
        for value in "Sunny", "High":
            QTest.keyClicks(window.focusWidget(), value)
            run_action(lambda: QTest.keyClicks(window.focusWidget(), "\t"))
        save_screenshot(HELP_DIRECTORY / "classify.png")
        open_file(sample_paths["Penguins"], PageId.TREE)
        run_action(window.findChild(QAction, "tree.toggle_walkthrough").trigger)
        run_action(lambda: window.workspace.current_page.walkthrough_bar.go_to_step(8))
        save_screenshot(DOCS_DIRECTORY / "lesson.png")
        open_file(ROOT_DIRECTORY / "tests" / "files" / "churn.csv", PageId.DATA)
        save_screenshot(HELP_DIRECTORY / "data.png")
        run_action(lambda: window.workspace.notes_banner.set_message(""))
        for page_id, file_name in (PageId.RULES, "rules.png"), (PageId.EVALUATION, "quality.png"):
            show_page(page_id)
            save_screenshot(HELP_DIRECTORY / file_name)


if __name__ == "__main__":
    main()
