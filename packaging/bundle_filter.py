"""Select the files of the frozen app from those that PyInstaller collected."""

import re
import sys
from pathlib import Path, PurePath

from PyInstaller.depend.bindepend import get_imports

# An entry of PyInstaller's table of contents: (destination, source path, type code).
type TocEntry = tuple[str, str, str]

EXCLUDED_MODULES = [
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtOpenGL", "PySide6.QtQml"),
    *("ssl", "_ssl", "_hashlib", "_uuid", "_zstd", "readline", "curses", "tkinter", "pydoc_data"),
    *("PIL", "setuptools", "pandas.io.formats.style", "numpy.f2py"),
]
INCLUDED_QT_PLUGIN_PATTERN = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\b"
    r"|imageformats/(lib)?q(svg|jpeg|ico|icns)\b"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|wayland-shell-integration/libxdg-shell"
    r"|(iconengines|styles|platformthemes|printsupport|wayland-decoration-client)/"
)
# The app has no translations and does not use OpenGL. Windows 10 includes the Universal CRT.
EXCLUDED_FILE_PATTERN = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw\.dll|ucrtbase\.dll|api-ms-win-", re.IGNORECASE
)
# Small libraries that a Linux desktop may lack, or has under another soname. All others come from
# the user's system, where they match its drivers, fonts and themes and receive security updates.
BUNDLED_SYSTEM_LIBRARY_PATTERN = re.compile(
    r"lib(python|bz2|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)
# Dependencies of the standard library. A relocatable Python, such as conda's, has private builds
# of them, with symbols that the system's builds may lack.
INTERPRETER_LIBRARY_PATTERN = re.compile(r"lib(bz2|expat|ffi|lzma|mpdec|sqlite3|z)\.so")


def filter_entries(entries: list[TocEntry]) -> list[TocEntry]:
    entries = [entry for entry in map(_prefer_interpreter_library, entries) if _is_included(entry)]
    unused_libraries = _find_unused_qt_libraries(entries)
    entries = [entry for entry in entries if _get_qt_library_name(entry[0]) not in unused_libraries]
    destinations = {PurePath(destination) for destination, _, _ in entries}
    # A symlink at the bundle's top level targets a library below it, which may have been removed.
    return [
        (destination, source, type_code)
        for destination, source, type_code in entries
        if type_code != "SYMLINK"
        or len(PurePath(destination).parts) > 1
        or any(path.is_relative_to(source) for path in destinations)
    ]


def is_system_library(entry: TocEntry) -> bool:
    """Return whether `entry` is a Linux library from neither a wheel nor a relocatable Python."""
    destination, source, type_code = entry
    return (
        sys.platform == "linux"
        and type_code == "BINARY"
        and not Path(source).is_relative_to(sys.prefix)
        and _find_interpreter_library(destination) is None
    )


def _find_interpreter_library(library_name: str) -> Path | None:
    path = Path(sys.base_prefix, "lib", library_name)
    is_private = sys.base_prefix != "/usr" and INTERPRETER_LIBRARY_PATTERN.match(library_name)
    return path if is_private and path.exists() else None


def _prefer_interpreter_library(entry: TocEntry) -> TocEntry:
    """PyInstaller keeps the first library of a name, which is the system's if Qt links to it."""
    destination, source, type_code = entry
    return destination, str(_find_interpreter_library(destination) or source), type_code


def _is_included(entry: TocEntry) -> bool:
    destination = PurePath(entry[0]).as_posix()
    if is_system_library(entry):
        return bool(BUNDLED_SYSTEM_LIBRARY_PATTERN.match(destination))
    if destination.startswith("PySide6/") and "/plugins/" in destination:
        return bool(INCLUDED_QT_PLUGIN_PATTERN.match(destination.partition("/plugins/")[2]))
    return not EXCLUDED_FILE_PATTERN.search(destination)


def _get_qt_library_name(path: str) -> str | None:
    """Return the Qt library that `path` belongs to on any platform, such as "Gui", or None."""
    match = re.search(r"\b(?:lib)?Qt6(\w+)\.(?:so|dll)|\bQt(\w+)\.framework", path)
    return "".join(match.groups("")) if match else None


def _find_unused_qt_libraries(entries: list[TocEntry]) -> set[str]:
    """Return the Qt libraries that no extension module or plugin links to, even transitively."""
    binaries = [
        (_get_qt_library_name(destination), source)
        for destination, source, type_code in entries
        if type_code in ("BINARY", "EXTENSION") and destination.startswith("PySide6")
    ]
    unused_libraries = {name for entry in entries if (name := _get_qt_library_name(entry[0]))}
    pending_sources = [source for name, source in binaries if name is None]
    while pending_sources:
        imports = get_imports(pending_sources.pop())
        linked_libraries = {_get_qt_library_name(name) for name, _ in imports} & unused_libraries
        unused_libraries -= linked_libraries
        pending_sources += [source for name, source in binaries if name in linked_libraries]
    return unused_libraries
