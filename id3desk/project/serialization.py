"""The .id3desk file: a zip archive of the table, settings and model. See docs/formats.md."""

from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from id3desk.common.errors import InputError
from id3desk.common.limits import MAX_CELLS
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.storage import PathLike, open_for_reading, write_atomically
from id3desk.project.project import Project, SavedCase
from id3desk.project.source import StoredSource, decode_source, encode_source
from id3desk.table.core.derivation import infer_version_1_binning
from id3desk.table.core.table import Table
from id3desk.table.core.type_inference import infer_parse_options
from id3desk.table.io.archive import ARCHIVE_ERRORS, read_table_archive, write_table_archive
from id3desk.tree.io.schema import validate_file_header
from id3desk.tree.io.serialization import decode_model, write_model
from id3desk.tree.model import TreeModel
from id3desk.tree.settings import Settings

PROJECT_EXTENSION = ".id3desk"
PROJECT_FORMAT_NAME = "id3desk-project"
PROJECT_FORMAT_VERSION = 2
_MANIFEST_MEMBER, _MODEL_MEMBER = "project.json", "model.json"
_MAX_MEMBER_BYTES = 25 * MAX_CELLS


class _Manifest(msgspec.Struct):
    format: str
    version: int
    target_name: str | None = msgspec.field(name="target")
    is_target_selected: bool = msgspec.field(name="target_is_chosen")
    settings: Settings
    cases: tuple[SavedCase, ...]
    row_filter: str = ""
    source: StoredSource | None = None


def save_project(
    project: Project,
    model: TreeModel | None,
    path: PathLike,
    progress: ProgressCallback = ignore_progress,
) -> None:
    """Write `path` atomically, or raise InputError. `model` is None or trained on `project`."""
    manifest = _Manifest(
        format=PROJECT_FORMAT_NAME,
        version=PROJECT_FORMAT_VERSION,
        target_name=project.target_name,
        is_target_selected=project.selected_target is not None,
        settings=project.settings,
        cases=project.cases,
        row_filter=project.row_filter,
        source=encode_source(project.source, Path(path).absolute().parent)
        if project.source
        else None,
    )
    with (
        write_atomically(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_MANIFEST_MEMBER, msgspec.json.format(msgspec.json.encode(manifest)))
        write_table_archive(project.table, archive, scale_progress(progress, 0, 0.8))
        if model:
            with archive.open(_MODEL_MEMBER, "w", force_zip64=True) as member:
                write_model(model, member, scale_progress(progress, 0.8, 1))


def load_project(
    path: PathLike, progress: ProgressCallback = ignore_progress
) -> tuple[Project, TreeModel | None]:
    """Return the project and its stored model, if any.

    Raises InputError if the file is unreadable, damaged or of a newer format version.
    """
    file_name = Path(path).name
    with open_for_reading(path) as file:
        try:
            with ZipFile(file) as archive:
                return _read_project_archive(archive, Path(path).absolute(), progress)
        except ARCHIVE_ERRORS as error:
            raise InputError(
                f"“{file_name}” is damaged or is not an ID3 Desk project. "
                "Open a backup, or the spreadsheet that it came from."
            ) from error


def _migrate_version_1(table: Table) -> Table:
    """Version 1 stored no unit, and marked a binned column only by its name and labels."""
    columns = {}
    for index, column in enumerate(table.columns):
        if column.column_type == "number":
            column = infer_parse_options(
                column, "number", column.parse_options, is_forced=True
            ).column
        derivation = infer_version_1_binning(column.name, column.raw_values)
        columns[index] = column.replace(derivation=derivation)
    return table.replace_columns(columns)


def _read_project_archive(
    archive: ZipFile, path: Path, progress: ProgressCallback
) -> tuple[Project, TreeModel | None]:
    file_name = path.name
    if any(member.file_size > _MAX_MEMBER_BYTES for member in archive.infolist()):
        raise InputError(
            f"“{file_name}” unpacks to more than the limit of {MAX_CELLS:,} cells allows."
        )
    content = archive.read(_MANIFEST_MEMBER)
    validate_file_header(content, file_name, "project", PROJECT_FORMAT_NAME, PROJECT_FORMAT_VERSION)
    manifest = msgspec.json.decode(content, type=_Manifest)
    table = read_table_archive(archive, scale_progress(progress, 0, 0.8))
    if manifest.version == 1:
        table = _migrate_version_1(table)
    project = Project(
        table,
        settings=manifest.settings,
        cases=manifest.cases,
        row_filter=manifest.row_filter,
        source=decode_source(manifest.source, path.parent) if manifest.source else None,
    )
    # Another release might infer a different target.
    if manifest.target_name in table.names and (
        manifest.is_target_selected or project.target_name != manifest.target_name
    ):
        project = replace(project, selected_target=manifest.target_name)
    if manifest.version == 1 and manifest.target_name and project.is_regression:
        project = project.with_settings(task="classification")  # the only task of version 1
    if _MODEL_MEMBER not in archive.namelist():
        return project, None
    return project, decode_model(
        archive.read(_MODEL_MEMBER), file_name, scale_progress(progress, 0.8, 1)
    )
