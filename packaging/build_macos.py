"""Package the frozen app as an .app in a .dmg.

It is signed if MACOS_SIGNING_IDENTITY is set, and notarized if APPLE_ID is also set.
"""

import os

from bootstrap import run_command
from build_config import APP_NAME, APP_VERSION, ARCHITECTURE, AUTHORS, DIST_DIRECTORY, BuildPaths
from id3desk.table.io.registry import TABLE_EXTENSIONS

APP_BUNDLE_NAME = f"{APP_NAME}.app"
BUNDLE_IDENTIFIER = "org.id3desk.ID3Desk"
PROJECT_TYPE_IDENTIFIER = f"{BUNDLE_IDENTIFIER}.project"
VIEWER_EXTENSIONS = [extension.removeprefix(".") for extension in (*TABLE_EXTENSIONS, ".json")]

INFO_PLIST = {
    "LSMinimumSystemVersion": "14.4",  # The oldest macOS that Qt 6.12 supports.
    "CFBundleVersion": APP_VERSION,
    "NSHumanReadableCopyright": AUTHORS,
    "NSPrincipalClass": "NSApplication",
    "LSApplicationCategoryType": "public.app-category.education",
    # Finder accepts a document dropped on the app only if its type is listed here.
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": f"{APP_NAME} project",
            "CFBundleTypeRole": "Editor",
            "CFBundleTypeIconFile": "app.icns",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [PROJECT_TYPE_IDENTIFIER],
        },
        {
            "CFBundleTypeName": "Table or model",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "CFBundleTypeExtensions": VIEWER_EXTENSIONS,
        },
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": PROJECT_TYPE_IDENTIFIER,
            "UTTypeDescription": f"{APP_NAME} project",
            "UTTypeConformsTo": ["public.data", "public.content"],
            "UTTypeTagSpecification": {"public.filename-extension": ["id3desk"]},
        }
    ],
}


def build_packages(paths: BuildPaths) -> None:
    staging_directory = paths.work_directory / "disk"
    app_path = paths.bundle_directory.with_name(APP_BUNDLE_NAME)
    # ditto preserves the symlinks and extended attributes that the signature covers.
    run_command("ditto", app_path, staging_directory / APP_BUNDLE_NAME)
    (staging_directory / "Applications").symlink_to("/Applications")
    image_path = DIST_DIRECTORY / f"id3desk-{APP_VERSION}-macos-{ARCHITECTURE}.dmg"
    run_command(
        "hdiutil",
        "create",
        "-volname",
        APP_NAME,
        "-srcfolder",
        staging_directory,
        "-format",
        "ULFO",
        image_path,
    )
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        run_command("codesign", "--timestamp", "--sign", identity, image_path)
    if identity and os.environ.get("APPLE_ID"):
        account_options = (
            *("--apple-id", os.environ["APPLE_ID"]),
            *("--team-id", os.environ["APPLE_TEAM_ID"]),
            *("--password", os.environ["APPLE_APP_PASSWORD"]),
        )
        run_command("xcrun", "notarytool", "submit", image_path, "--wait", *account_options)
        run_command("xcrun", "stapler", "staple", image_path)
