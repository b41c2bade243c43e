"""Collect the license of each bundled library, for the About box."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from bootstrap import PACKAGING_DIRECTORY
from bundle_filter import TocEntry, is_system_library

# The component's name in the About box, and the files that hold its license.
type LicenseSource = tuple[str, list[Path]]

# Notices of code that is bundled without one: see docs/releasing.md.
VENDORED_NOTICE_DIRECTORY = PACKAGING_DIRECTORY / "licenses"
# resources/licences covers these. Qt's wheels contain no license text.
PACKAGES_WITH_RESOURCE_LICENSE = {"id3desk", "PySide6", "shiboken6"}
LICENSE_FILE_PATTERN = re.compile(r"\.dist-info/.*(licen[cs]e|copying)", re.IGNORECASE)


def collect_license_entries(entries: list[TocEntry], output_directory: Path) -> list[TocEntry]:
    """Write one notice per component of `entries`, and return the entries that bundle them.

    Exits if a component has no license file.
    """
    output_directory.mkdir(exist_ok=True)
    for component_name, license_paths in [
        _find_python_license(),
        *_find_distribution_licenses(entries),
        *_find_system_library_licenses(entries),
        *((path.stem, [path]) for path in VENDORED_NOTICE_DIRECTORY.glob("*.txt")),
    ]:
        if not license_paths:
            sys.exit(f"{component_name} is bundled, but its license file was not found.")
        text = "\n\n".join(path.read_text("utf-8", "replace") for path in license_paths)
        (output_directory / f"{component_name}.txt").write_text(text, "utf-8")
    return [
        (f"id3desk/resources/licences/{path.name}", str(path), "DATA")
        for path in output_directory.iterdir()
    ]


def _find_python_license() -> LicenseSource:
    directories = sysconfig.get_path("stdlib"), sys.base_prefix  # Windows uses the latter.
    return "Python", [path for each in directories for path in Path(each).glob("LICENSE*.txt")]


def _find_distribution_licenses(entries: list[TocEntry]) -> Iterator[LicenseSource]:
    package_names = {re.split(r"[./\\]", destination)[0] for destination, _, _ in entries}
    distributions_by_package = metadata.packages_distributions()
    distribution_names = {"pyinstaller"}  # Its bootloader is the app's executable.
    for package_name in package_names - PACKAGES_WITH_RESOURCE_LICENSE:
        distribution_names.update(distributions_by_package.get(package_name, []))
    for distribution_name in distribution_names:
        license_paths = [
            Path(file.locate())
            for file in metadata.files(distribution_name) or []
            if LICENSE_FILE_PATTERN.search(file.as_posix())
        ]
        yield distribution_name, sorted(license_paths, key=lambda path: len(path.parts))


def _find_system_library_licenses(entries: list[TocEntry]) -> Iterator[LicenseSource]:
    for library_name, _, _ in filter(is_system_library, entries):
        if not library_name.startswith("libpython"):
            command = ["dpkg-query", "--search", f"*/{library_name}"]
            package_name = subprocess.check_output(command, text=True).partition(":")[0]
            yield package_name, list(Path("/usr/share/doc", package_name).glob("copyright"))
