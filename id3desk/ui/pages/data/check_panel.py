"""The data check panel: one card per `DataIssue`, with a button for its fix."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from id3desk.common.formatting import format_count
from id3desk.table.analysis.data_check import check_table
from id3desk.table.analysis.data_issue import DataIssue
from id3desk.table.core.table import Table
from id3desk.ui.pages.data.edit_controller import EditController
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.tasks.scheduling import is_small_table
from id3desk.ui.widgets.basic import (
    STRETCH,
    clear_layout,
    create_button,
    create_frame,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    format_tooltip,
)

_CARDS_PER_BATCH = 8
_DEBOUNCE_MS = 600  # delays the check of a large table until typing pauses


class CheckPanel(QFrame):
    problem_count_changed = Signal(int)

    def __init__(self, controller: EditController) -> None:
        super().__init__()
        self._controller, self._task_runner = controller, controller.document.task_runner
        self.issues: list[DataIssue] = []
        self._requested_input: tuple[Table, str | None] | None = None
        self._checked_table: Table | None = None
        self.status_label = create_label(role="muted", word_wrap=True)
        self._card_layout = create_vbox(spacing=10)
        self.more_button = create_button("Show more", self._add_cards, "link")
        self.retry_button = create_button("Check again", self._start_check, "link")
        for button in self.more_button, self.retry_button:
            button.hide()
        header_widgets = create_label("Data check", "title"), self.status_label, self.retry_button
        content = create_vbox(
            *header_widgets, self._card_layout, self.more_button, STRETCH, margins=14, spacing=10
        )
        self._content = create_frame(content, "canvas")
        self.setLayout(create_vbox(create_scroll_area(self._content, "Data check")))
        self.setMinimumWidth(260)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._start_check)

    @property
    def is_current(self) -> bool:
        """Whether `issues` refers to the document's current table."""
        return self._checked_table is self._controller.table

    def sync_with_document(self) -> None:
        """Schedule a check if the table or the target has changed."""
        check_input = self._controller.table, self._controller.project.target_name
        if check_input == self._requested_input:
            return
        is_first_check = self._requested_input is None
        self._requested_input = check_input
        self._checked_table = None
        self._task_runner.discard_task(TaskKey.CHECK_DATA)
        if is_small_table(check_input[0]) or is_first_check:
            self._start_check()
        else:
            self._content.setEnabled(False)
            self._debounce_timer.start()

    def _start_check(self) -> None:
        table, target_name = self._controller.table, self._controller.project.target_name
        self._debounce_timer.stop()
        self.retry_button.hide()
        if not is_small_table(table):
            self.status_label.setText("Checking…")
        self._task_runner.start_task(
            TaskKey.CHECK_DATA,
            "Checking the data",
            lambda progress: check_table(table, target_name, progress),
            on_success=lambda issues: self._show_issues(table, issues),
            on_cancel=self._show_canceled,
        )

    def _show_canceled(self) -> None:
        self._show_issues(self._controller.table, [])
        self.status_label.setText("The check was cancelled.")
        self.retry_button.show()

    def _show_issues(self, table: Table, issues: list[DataIssue]) -> None:
        self._checked_table, self.issues = table, issues
        problem_count = sum(issue.is_problem for issue in issues)
        if problem_count:
            self.status_label.setText(
                f"{format_count(problem_count, 'thing')} to look at. A fix can be undone."
            )
        elif len(table):
            self.status_label.setText("No problems found.")
        else:
            self.status_label.setText(
                "As you add rows, likely typos and other traps are listed here."
            )
        clear_layout(self._card_layout)
        self._last_button = self.retry_button
        self._add_cards()
        self._content.setEnabled(True)
        self.problem_count_changed.emit(problem_count)

    def _add_cards(self) -> None:
        start = self._card_layout.count()
        for issue in self.issues[start : start + _CARDS_PER_BATCH]:
            self._card_layout.addWidget(card := self._create_card(issue))
            for button in card.findChildren(QPushButton):
                self.setTabOrder(self._last_button, button)
                self._last_button = button
        self.more_button.setVisible(self._card_layout.count() < len(self.issues))

    def _create_card(self, issue: DataIssue) -> QFrame:
        buttons = create_hbox(
            STRETCH,
            show_button := create_button("Show", lambda: self._select_issue_cells(issue), "link"),
        )
        show_button.setAccessibleDescription(issue.title)
        labels = (
            create_label(issue.title, "strong", word_wrap=True),
            create_label(issue.explanation, "muted", word_wrap=True),
        )
        if issue.fix is not None:
            buttons.insertWidget(0, self._create_fix_button(issue))
        return create_frame(create_vbox(*labels, buttons, margins=12, spacing=6), "card")

    def _create_fix_button(self, issue: DataIssue) -> QPushButton:
        fix_button = create_button(
            issue.fix_label, lambda: self._apply_fix(issue), "" if issue.is_problem else "link"
        )
        fix_button.setToolTip(format_tooltip(issue.fix_label))
        fix_button.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        fix_button.setMinimumWidth(60)  # a long value must not widen the card
        fix_button.setAccessibleDescription(issue.title)
        return fix_button

    def _apply_fix(self, issue: DataIssue) -> None:
        fix = issue.fix
        if fix is not None and self._controller.editor.commit_edit() and self.is_current:
            self._controller.editor.setFocus()
            undo_text = issue.fix_label[:1].lower() + issue.fix_label[1:]
            self._controller.apply_edit(
                undo_text, lambda table, _: fix(table), preserves_rows=False
            )

    def _select_issue_cells(self, issue: DataIssue) -> None:
        editor, row_indices = self._controller.editor, issue.row_indices
        if not editor.commit_edit() or not self.is_current:
            return
        self._controller.set_visible_rows(
            row_indices if row_indices is not None and len(row_indices) > 1 else None
        )
        editor.set_current_cell(
            0 if row_indices is None else editor.table_model.map_to_view_row(int(row_indices[0])),
            issue.column_index,
        )
        if row_indices is None:
            editor.selectColumn(issue.column_index)
        editor.setFocus()
