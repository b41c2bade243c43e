"""The light and dark themes. Custom widgets call `get_theme_colors` in every paint event."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QMainWindow

from id3desk.common.assets import get_asset_path
from id3desk.common.colors import get_class_color

THEME_SETTING = "look"
THEME_TITLES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True, kw_only=True)
class ThemeColors:
    """Hexadecimal RGB strings. The field names are the placeholders of `style.qss`."""

    surface: str  # background of cards, tables and panels
    canvas: str  # background of pages
    chrome: str  # background of the toolbar and the page list
    alternate_row: str
    divider: str
    outline: str  # tree edges and the borders of controls
    text: str
    muted_text: str
    disabled_text: str
    accent: str
    accent_soft: str
    on_accent: str  # text on an `accent` background
    bar: str  # a chart bar that is not highlighted
    warning: str
    warning_soft: str
    success: str


LIGHT_COLORS = ThemeColors(
    surface="#ffffff",
    canvas="#fbfcfe",
    chrome="#f4f6fa",
    alternate_row="#f6f8fb",
    divider="#dfe3ea",
    outline="#c1c9d8",
    text="#1b2233",
    muted_text="#586480",
    disabled_text="#9aa3b5",
    accent="#3355d1",
    accent_soft="#e1e7fb",
    on_accent="#ffffff",
    bar="#b7c2de",
    warning="#8a5300",
    warning_soft="#fff3d6",
    success="#0a7552",
)
DARK_COLORS = ThemeColors(
    surface="#20242e",
    canvas="#171a22",
    chrome="#1b1e27",
    alternate_row="#252a35",
    divider="#343a49",
    outline="#505a72",
    text="#e8ebf3",
    muted_text="#a3adc4",
    disabled_text="#667088",
    accent="#8ba4ff",
    accent_soft="#2c375e",
    on_accent="#10142a",
    bar="#4f5b7d",
    warning="#ffcf70",
    warning_soft="#40341a",
    success="#5fd6a8",
)
_current_colors = LIGHT_COLORS


def get_theme_colors() -> ThemeColors:
    return _current_colors


@cache
def get_class_qcolor(class_index: int) -> QColor:
    return QColor(get_class_color(class_index))


def blend_colors(foreground: QColor | str, background: QColor | str, opacity: float) -> QColor:
    """Return the opaque result of painting `foreground` over `background` at `opacity` (0 to 1)."""
    top, bottom = QColor(foreground), QColor(background)
    return QColor(
        round(top.red() * opacity + bottom.red() * (1 - opacity)),
        round(top.green() * opacity + bottom.green() * (1 - opacity)),
        round(top.blue() * opacity + bottom.blue() * (1 - opacity)),
    )


def get_theme_name() -> str:
    """Return the stored key of `THEME_TITLES`."""
    return str(QSettings().value(THEME_SETTING, "system"))


def set_theme_name(theme_name: str) -> None:
    QSettings().setValue(THEME_SETTING, theme_name)
    apply_theme()


def apply_theme() -> None:
    """Apply the stored theme to the application's palette and to every main window."""
    global _current_colors
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    theme_name = get_theme_name()
    is_system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = theme_name == "dark" or (theme_name != "light" and is_system_dark)
    _current_colors = DARK_COLORS if is_dark else LIGHT_COLORS
    app.setPalette(_build_palette(_current_colors))
    for window in app.topLevelWidgets():
        if isinstance(window, QMainWindow):
            apply_stylesheet(window)


def apply_stylesheet(window: QMainWindow) -> None:
    """Style `window`. An application stylesheet would restyle a page during its construction."""
    template = Template(get_asset_path("theme", "style.qss").read_text(encoding="utf-8"))
    stylesheet = template.substitute(
        asdict(_current_colors),
        theme_directory=get_asset_path("theme").as_posix(),
        title_point_size=window.font().pointSize() + 5,
    )
    if stylesheet != window.styleSheet():
        window.setStyleSheet(stylesheet)


def _build_palette(colors: ThemeColors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.chrome), QColor(colors.surface))
    text_roles = role.WindowText, role.Text, role.ButtonText
    for color_roles, color in (
        ((role.Window, role.Base, role.Button, role.ToolTipBase), colors.surface),
        ((*text_roles, role.ToolTipText, role.HighlightedText), colors.text),
        ((role.AlternateBase,), colors.alternate_row),
        ((role.Highlight,), colors.accent_soft),
        ((role.Link, role.Accent), colors.accent),
        ((role.PlaceholderText,), colors.muted_text),
        ((role.Mid,), colors.outline),
    ):
        for color_role in color_roles:
            palette.setColor(color_role, QColor(color))
    for color_role in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, color_role, QColor(colors.disabled_text))
    return palette
