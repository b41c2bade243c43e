"""Package the frozen app as a .deb and a portable archive."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from string import Template

from bootstrap import PACKAGING_DIRECTORY, run_command
from build_config import (
    APP_VERSION,
    ARCHITECTURE,
    AUTHORS,
    DIST_DIRECTORY,
    ICON_DIRECTORY,
    LICENSE_PATH,
    PROJECT_METADATA,
    BuildPaths,
)

TEMPLATE_DIRECTORY = PACKAGING_DIRECTORY / "linux"
INSTALL_PREFIX = "opt/id3desk"
# Installed path -> source path.
DESKTOP_INTEGRATION_FILES = {
    "usr/share/applications/id3desk.desktop": TEMPLATE_DIRECTORY / "id3desk.desktop",
    "usr/share/mime/packages/id3desk.xml": TEMPLATE_DIRECTORY / "id3desk.xml",
    "usr/share/icons/hicolor/scalable/apps/id3desk.svg": ICON_DIRECTORY / "app.svg",
    "usr/share/icons/hicolor/512x512/apps/id3desk.png": ICON_DIRECTORY / "app.png",
    "usr/share/doc/id3desk/copyright": LICENSE_PATH,
}
# Qt skips these plugins if their libraries are absent, so the package only recommends those.
OPTIONAL_PLUGIN_PATTERN = re.compile(r"wayland|wlshell|libqgtk3|printsupport/", re.IGNORECASE)


def build_packages(paths: BuildPaths) -> None:
    bundle = paths.bundle_directory
    # Debug symbols are three quarters of a CPython built from source.
    interpreter_binaries = [*bundle.rglob("libpython3*"), *bundle.rglob("lib-dynload/*.so")]
    run_command("strip", "--strip-unneeded", *interpreter_binaries)
    _normalize_permissions(bundle)
    archive_path = DIST_DIRECTORY / f"id3desk-{APP_VERSION}-linux-{ARCHITECTURE}.tar.gz"
    with tarfile.open(archive_path, "w:gz", compresslevel=6) as archive:
        archive.add(bundle, f"id3desk-{APP_VERSION}", filter=_set_root_owner)
    _build_deb(paths)


def _build_deb(paths: BuildPaths) -> None:
    staging_root = paths.work_directory / "debian" / "id3desk"
    shutil.copytree(paths.bundle_directory, staging_root / INSTALL_PREFIX, symlinks=True)
    for installed_path, source_path in DESKTOP_INTEGRATION_FILES.items():
        (staging_root / installed_path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source_path, staging_root / installed_path)
    (staging_root / "usr/bin").mkdir()
    (staging_root / "usr/bin/id3desk").symlink_to(f"/{INSTALL_PREFIX}/id3desk")
    (staging_root / "DEBIAN").mkdir()
    control_text = Template((TEMPLATE_DIRECTORY / "control").read_text("utf-8")).substitute(
        version=APP_VERSION,
        architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        authors=AUTHORS,
        size=sum(path.lstat().st_size for path in staging_root.rglob("*")) // 1024,
        libraries=_compute_depends_field(staging_root),
        summary=PROJECT_METADATA["description"],
    )
    (staging_root / "DEBIAN/control").write_text(control_text, "utf-8")
    _normalize_permissions(staging_root)
    deb_options = "--root-owner-group", "-Zxz", "-z3"
    run_command("dpkg-deb", *deb_options, "--build", staging_root, DIST_DIRECTORY)


def _compute_depends_field(staging_root: Path) -> str:
    """Return the Debian packages that the binaries under `staging_root` link to."""
    app_directory = staging_root / INSTALL_PREFIX
    library_paths = [
        path
        for path in app_directory.rglob("*.so*")
        if not path.is_symlink()
        and not OPTIONAL_PLUGIN_PATTERN.search(str(path.relative_to(app_directory)))
    ]
    # dpkg-shlibdeps requires debian/control in its working directory.
    debian_directory = staging_root.parent
    (debian_directory / "control").write_text(
        "Source: id3desk\n\nPackage: id3desk\nArchitecture: any\n"
    )
    options = "-O", "--warnings=0", "--ignore-missing-info", f"-l{app_directory / '_internal'}"
    command = ["dpkg-shlibdeps", *options, app_directory / "id3desk", *library_paths]
    output = subprocess.check_output(command, cwd=debian_directory.parent, text=True)
    return output.partition("=")[2].strip()


def _normalize_permissions(directory: Path) -> None:
    """Make `directory` world-readable, independently of the builder's umask."""
    for path in directory, *directory.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755 if os.access(path, os.X_OK) else 0o644)


def _set_root_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="root", gname="root", deep=False)
