"""The page shown while no document is open: start buttons, recent files and sample tables."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLayout, QPushButton

from id3desk.common.samples import list_samples
from id3desk.ui.controllers.files import FileController, get_recent_paths
from id3desk.ui.widgets.basic import (
    STRETCH,
    ElidedLabel,
    clear_layout,
    create_button,
    create_frame,
    create_grid,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    format_tooltip,
    insert_tab_stop_before,
)

TILES_PER_ROW = 3
TILE_SPACING = 10


class TileButton(QPushButton):
    """A button that shows a title above `detail_labels`."""

    def __init__(
        self, title: str, detail_labels: list[QLabel], on_click: Callable[[], object]
    ) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setAccessibleDescription(" ".join(label.text() for label in detail_labels))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        labels = ElidedLabel(title, "strong"), *detail_labels
        self.setLayout(create_vbox(*labels, STRETCH, margins=(14, 10, 14, 8), spacing=3))
        line_count = sum(2 if label.wordWrap() else 1 for label in labels)
        self._height = line_count * self.fontMetrics().height() + 3 * len(labels) + 20
        self.clicked.connect(lambda: on_click())

    def sizeHint(self) -> QSize:
        return QSize(300, self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, self._height)


class WelcomePage(QFrame):
    def __init__(self, file_controller: FileController) -> None:
        super().__init__()
        self._file_controller = file_controller
        self.open_button = create_button("Open…", file_controller.show_open_dialog, "primary")
        button_row = create_hbox(
            self.open_button,
            create_button("New table", file_controller.create_table),
            create_button("Paste a table", file_controller.create_table_from_clipboard),
            8,
            create_label("or drop an Excel or CSV file, a project or a model here", "muted"),
            STRETCH,
        )
        self._recent_heading = create_label("Recent", "heading")
        self._recent_grid = _create_tile_grid()
        self.sample_tiles: dict[str, TileButton] = {}
        content = create_frame(
            create_vbox(
                *(_create_header(), 8, button_row, 8),
                *(self._recent_heading, self._recent_grid, 4),
                *(create_label("Samples", "heading"), self._create_sample_grid()),
            )
        )
        content.setMaximumWidth(1120)
        centered_row = create_hbox(STRETCH, content, STRETCH)
        centered_row.setStretch(1, 100)
        page_layout = create_vbox(STRETCH, centered_row, STRETCH, STRETCH, margins=(32, 16, 32, 16))
        scroll_area = create_scroll_area(create_frame(page_layout, "canvas"), "Welcome")
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(create_vbox(scroll_area))
        self.refresh()

    def refresh(self) -> None:
        """Rebuild the row of recent files."""
        clear_layout(self._recent_grid)
        paths = get_recent_paths()[:TILES_PER_ROW]
        self._recent_heading.setVisible(bool(paths))
        for column_index, path in enumerate(paths):
            directory_label = ElidedLabel(str(path.parent), "muted")
            open_path = partial(self._file_controller.open_file, path)
            tile = TileButton(path.name, [directory_label], open_path)
            self._recent_grid.addWidget(tile, 0, column_index)
            insert_tab_stop_before(next(iter(self.sample_tiles.values())), tile)
        self.open_button.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focus_widget = self.focusWidget()
        is_enter_key = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter_key and isinstance(focus_widget, QPushButton):
            focus_widget.click()
        else:
            super().keyPressEvent(event)

    def _create_sample_grid(self) -> QGridLayout:
        grid = _create_tile_grid()
        for index, sample in enumerate(list_samples()):
            labels = [
                create_label(sample.description, "muted", word_wrap=True),
                ElidedLabel(sample.credit, "muted"),
            ]
            open_sample = partial(self._file_controller.open_file, sample.path, add_to_recent=False)
            tile = TileButton(sample.title, labels, open_sample)
            tile.setToolTip(format_tooltip(sample.credit))
            grid.addWidget(tile, *divmod(index, TILES_PER_ROW))
            self.sample_tiles[sample.title] = tile
        return grid


def _create_header() -> QLayout:
    icon_label = QLabel()
    icon_label.setPixmap(QGuiApplication.windowIcon().pixmap(56))
    subtitle = "Turn a spreadsheet into a decision tree that you can read, check and use."
    labels = create_label("ID3 Desk", "title"), create_label(subtitle, "muted")
    return create_hbox(icon_label, 6, create_vbox(*labels, spacing=2), STRETCH)


def _create_tile_grid() -> QGridLayout:
    grid = create_grid(TILE_SPACING, TILE_SPACING)
    for column_index in range(TILES_PER_ROW):
        grid.setColumnStretch(column_index, 1)
    return grid
