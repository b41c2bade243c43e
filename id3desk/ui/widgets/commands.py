"""A command is declared once, and becomes a menu entry and a shortcut."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from id3desk.ui.widgets.basic import escape_mnemonics


class MenuId(Enum):
    FILE = auto()
    EDIT = auto()
    VIEW = auto()
    PAGE = auto()  # the menu of the current page
    HELP = auto()


@dataclass(frozen=True)
class Command:
    """Code refers to a command by `id`, such as "file.save"; `title` is only displayed."""

    id: str
    title: str
    callback: Callable[[], object]
    _: KW_ONLY
    shortcut: str | QKeySequence.StandardKey = ""  # alternatives are separated by "; "
    menu: MenuId = MenuId.PAGE  # the menu that lists a page's command
    starts_group: bool = False  # a separator precedes the menu entry
    is_enabled: Callable[[], object] | None = None
    is_checked: Callable[[], object] | None = None  # None makes the entry non-checkable


class CommandAction(QAction):
    def __init__(self, command: Command, parent: QObject) -> None:
        super().__init__(escape_mnemonics(command.title), parent)
        self.command = command
        self.setObjectName(command.id)
        if isinstance(command.shortcut, str):
            self.setShortcuts(QKeySequence.listFromString(command.shortcut))
        else:
            self.setShortcuts(command.shortcut)
        self.setCheckable(command.is_checked is not None)
        self.triggered.connect(self._run_command)

    def update_state(self) -> None:
        self.setEnabled(self._is_command_enabled())
        if self.command.is_checked:
            self.setChecked(bool(self.command.is_checked()))

    def reset_enabled(self) -> None:
        """Enable the action while its menu is closed, so that stale state blocks no shortcut."""
        self.setEnabled(True)

    def _is_command_enabled(self) -> bool:
        return self.command.is_enabled is None or bool(self.command.is_enabled())

    def _run_command(self) -> None:
        if self._is_command_enabled():
            self.command.callback()


def populate_menu(
    menu: QMenu, commands: Iterable[Command], before: QAction | None = None
) -> list[QAction]:
    """Insert `commands` at `before` (default: the end); return the new actions and separators."""
    actions: list[QAction] = []
    for command in commands:
        if command.starts_group:
            actions.append(separator := QAction(menu))
            separator.setSeparator(True)
        actions.append(action := CommandAction(command, menu))
        menu.aboutToShow.connect(action.update_state)
        menu.aboutToHide.connect(action.reset_enabled)
    if before:
        menu.insertActions(before, actions)
    else:
        menu.addActions(actions)
    return actions
