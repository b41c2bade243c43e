"""Drives the real main window with simulated mouse and keyboard input."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMenu

from tests.support.table_editor_driver import TableEditorDriver

TIMEOUT_MS = 120_000


class WindowDriver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def document(self):
        return self.window.document

    @property
    def page(self):
        return self.window.workspace.current_page

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)

    def wait_until_idle(self):
        """Wait until no background task is running or scheduled."""
        QApplication.processEvents()
        self.wait_until(lambda: (self.document or self.window.task_runner).is_idle)
        QApplication.processEvents()  # new widgets are shown in the next event loop iteration

    def wait_for_task(self, key):
        """Wait until the task with `key` has started."""
        self.wait_until(lambda: self.window.task_runner.is_running(key))

    def open_file(self, path, page_title=None):
        """Open `path`, wait for training and evaluation, and return the current page."""
        self.window.file_controller.open_file(path)
        self.wait_until_idle()
        return self.go_to_page(page_title) if page_title else self.page

    def go_to_page(self, title):
        page_list = self.window.workspace.page_list
        item = page_list.findItems(title, Qt.MatchExactly)[0]
        position = page_list.visualItemRect(item).center()
        self.qtbot.mouseClick(page_list.viewport(), Qt.LeftButton, pos=position)
        self.wait_until_idle()
        return self.page

    def press_keys(self, key_sequence):
        """Send a key sequence such as "Ctrl+Z" to the focus widget."""
        self.qtbot.keySequence(self.get_focus_widget(), key_sequence)

    def type_text(self, text):
        for character in text:
            self.qtbot.keyClick(self.get_focus_widget(), character)

    def click_cell(self, row_index, column_index):
        self.go_to_page("Data")
        TableEditorDriver(self).click_cell(row_index, column_index)

    def overwrite_cell(self, row_index, column_index, text):
        self.click_cell(row_index, column_index)
        self.type_text(text)
        self.press_keys("Return")

    def get_focus_widget(self):
        # Without a window manager, nothing reactivates the window after a dialog closes.
        top_window = QApplication.activeModalWidget() or self.window
        if not QApplication.activePopupWidget() and not top_window.isActiveWindow():
            top_window.activateWindow()
            self.wait_until(top_window.isActiveWindow)
        return QApplication.focusWidget() or top_window

    def get_command(self, command_id):
        """Return the current page's command with `command_id`."""
        (command,) = (item for item in self.page.create_commands() if item.id == command_id)
        return command

    def click_button(self, text, parent=None):
        """Click the first visible button with `text` inside `parent` (default: the window)."""
        children = (parent or self.window).findChildren(QAbstractButton)
        buttons = [button for button in children if button.isVisible()]
        texts = [button.text().replace("&", "") for button in buttons]
        assert text in texts, f"no visible button has the text {text!r}; found {texts}"
        self.qtbot.mouseClick(buttons[texts.index(text)], Qt.LeftButton)

    def trigger_menu_action(self, title_prefix, menu=None):
        """Trigger the first matching enabled action of `menu` (default: the whole menu bar)."""
        for searched_menu in [menu] if menu else self.window.menuBar().findChildren(QMenu):
            searched_menu.aboutToShow.emit()
            actions = [
                action
                for action in searched_menu.actions()
                if action.text().startswith(title_prefix) and action.isEnabled()
            ]
            searched_menu.aboutToHide.emit()
            if actions:
                return actions[0].trigger()
        raise AssertionError(f"no enabled menu action starts with {title_prefix!r}")

    def trigger_export(self, title_prefix, *dialog_handlers):
        self.handle_dialogs(*dialog_handlers)
        self.trigger_menu_action(title_prefix, self.window.workspace.toolbar.export_button.menu())

    def handle_dialogs(self, *handlers):
        """Pass each of the next modal dialogs to one handler, in order. Call before they open."""
        pending_handlers, handled_dialogs = list(handlers), []
        poll_timer = QTimer(self.window, interval=5)

        def poll_for_dialog():
            dialog = QApplication.activeModalWidget()
            if dialog is None or any(dialog is handled for handled in handled_dialogs):
                return
            handled_dialogs.append(dialog)
            handler = pending_handlers.pop(0)
            if not pending_handlers:
                poll_timer.stop()

            def run_handler():
                try:
                    handler(dialog)
                except BaseException:
                    dialog.reject()
                    raise

            # `poll_timer` cannot fire again while its slot runs, and a handler may open a dialog.
            QTimer.singleShot(0, run_handler)

        poll_timer.timeout.connect(poll_for_dialog)
        poll_timer.start()

    def create_button_handler(self, button_text, messages=None):
        """Return a dialog handler that clicks a button and appends its message to `messages`."""

        def handle_dialog(dialog):
            if messages is not None:
                messages.append(dialog.text())
            self.click_button(button_text, dialog)

        return handle_dialog

    def create_path_handler(self, path):
        """Return a dialog handler that enters `path` in a file dialog and accepts it."""

        def handle_dialog(dialog):
            assert isinstance(dialog, QFileDialog)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        return handle_dialog
