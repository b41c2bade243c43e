"""Loads a table, a project or a model, depending on the file's extension."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.project.project import Project, SavedCase
from id3desk.project.serialization import PROJECT_EXTENSION, load_project
from id3desk.project.source import read_source
from id3desk.table.io.raw.read_options import ReadOptions
from id3desk.tree.io.serialization import load_model
from id3desk.tree.model import TreeModel


class FileVersion(NamedTuple):
    """Changes whenever a file is rewritten; `inode` covers coarse modification times."""

    size: int
    modified_ns: int
    inode: int


def read_file_version(path: Path) -> FileVersion | None:
    """Return None if `path` is missing or inaccessible."""
    try:
        status = path.stat()
    except OSError:
        return None
    return FileVersion(status.st_size, status.st_mtime_ns, status.st_ino)


@dataclass(frozen=True, eq=False)
class LoadResult:
    """A table file gives `project`; a model file, `model`; a project file, up to both."""

    name: str
    project: Project | None = None
    model: TreeModel | None = None
    project_path: Path | None = None
    source_path: Path | None = None
    read_options: ReadOptions | None = None  # the options for `source_path`, if it is a table
    cases: tuple[SavedCase, ...] = ()  # recovered with a model that has no project
    file_version: FileVersion | None = None  # of `project_path`


def load_file(
    path: Path, options: ReadOptions | None = None, progress: ProgressCallback = ignore_progress
) -> LoadResult:
    """Load `path`, or raise InputError. `options` apply only to a table."""
    extension = path.suffix.lower()
    if extension == PROJECT_EXTENSION:
        version = read_file_version(path)  # first, so that a write during loading is detected
        project, model = load_project(path, progress)
        return LoadResult(path.stem, project, model, project_path=path, file_version=version)
    if extension == ".json":
        return LoadResult(path.stem, model=load_model(path, progress), source_path=path)
    options = options or ReadOptions()
    table, source = read_source(path, options, progress)
    project = Project(table, source=source)
    return LoadResult(path.stem, project, source_path=path, read_options=options)
