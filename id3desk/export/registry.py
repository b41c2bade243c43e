"""The export formats, each with its writer and its limits on tree size."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import BinaryIO

from id3desk.common.errors import InputError
from id3desk.common.formatting import format_list
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.common.storage import PathLike, write_atomically
from id3desk.export.formats.dot import generate_dot
from id3desk.export.formats.html import generate_html
from id3desk.export.formats.pmml.document import generate_pmml
from id3desk.export.formats.python import generate_python
from id3desk.export.formats.sql import DEFAULT_TABLE, generate_sql
from id3desk.export.formats.text import generate_nested_dict, generate_rules_text
from id3desk.tree.io.serialization import write_model
from id3desk.tree.model import TreeModel

type Writer = Callable[[TreeModel, BinaryIO, ProgressCallback], None]
type TextGenerator = Callable[[TreeModel, ProgressCallback], Iterable[str]]


class TreeTooLargeError(InputError):
    """Any tree with at most `max_leaves` leaves is within the limit that was exceeded."""

    def __init__(self, description: str, max_leaves: int) -> None:
        super().__init__(
            f"{description} Grow a smaller tree (--max-leaves {max_leaves}), or choose another "
            "format."
        )
        self.description, self.max_leaves = description, max_leaves


class FormatGroup(Enum):
    """A section of the Export menu."""

    DOCUMENT = auto()
    TEXT = auto()
    MODEL = auto()


@dataclass(frozen=True)
class ExportFormat:
    title: str
    extension: str
    write: Writer
    _: KW_ONLY
    group: FormatGroup = FormatGroup.TEXT
    max_rules: int | None = None
    max_depth: int | None = None
    max_features: int | None = None  # that the tree splits on
    max_categories: int | None = None  # per feature
    max_probabilities: int | None = None  # rules times classes

    def validate_model(self, model: TreeModel) -> None:
        """Raise TreeTooLargeError, or InputError for `max_categories`, if a limit is exceeded."""
        features = model.used_features
        max_class_rules = None
        if self.max_probabilities and model.classes:
            max_class_rules = self.max_probabilities // len(model.classes)
        # A tree with n + 1 leaves has at most n splits.
        for size, limit, unit, extra_leaf_count in (
            (len(model.tree.levels) - 1, self.max_depth, "questions in a row", 1),
            (len(features), self.max_features, "columns", 1),
            (model.leaf_count, self.max_rules, "rules", 0),
            (model.leaf_count, max_class_rules, f"rules with {len(model.classes):,} classes", 0),
        ):
            if limit is not None and size > limit:
                raise TreeTooLargeError(
                    f"The limit for “{self.title}” is {limit:,} {unit}; this tree has {size:,}.",
                    limit + extra_leaf_count,
                )
        for feature in features:
            category_count = len(feature.categories)
            if self.max_categories is not None and category_count > self.max_categories:
                raise InputError(
                    f"The limit for “{self.title}” is {self.max_categories:,} different values in "
                    f"a column; “{feature.name}” has {category_count:,}. Leave that column out "
                    "of the tree, or choose another format."
                )

    def save_model(
        self, model: TreeModel, path: PathLike, progress: ProgressCallback = ignore_progress
    ) -> None:
        """Validate `model` and write it to `path` atomically."""
        self.validate_model(model)
        with write_atomically(path) as file:
            self.write(model, file, progress)


def _create_text_writer(generate_text: TextGenerator) -> Writer:
    def write_text(model: TreeModel, file: BinaryIO, progress: ProgressCallback) -> None:
        file.writelines(map(str.encode, generate_text(model, progress)))

    return write_text


def _write_workbook(model: TreeModel, file: BinaryIO, progress: ProgressCallback) -> None:
    # XlsxWriter is slow to import.
    from id3desk.export.formats.workbook.writer import write_workbook

    write_workbook(model, file, progress)


# The formats that need no Qt. An extension precedes any that is its suffix.
EXPORT_FORMATS = (
    ExportFormat(
        "Web page with a form",
        ".html",
        _create_text_writer(generate_html),
        group=FormatGroup.DOCUMENT,
        max_rules=2_000,
        max_categories=20_000,
    ),
    ExportFormat(
        "Excel workbook",
        ".xlsx",
        _write_workbook,
        group=FormatGroup.DOCUMENT,
        max_rules=5_000,
        max_depth=100,
        max_features=200,
        max_categories=5_000,
    ),
    ExportFormat("Rules as text", ".txt", _create_text_writer(generate_rules_text)),
    ExportFormat(
        "SQL query",
        ".sql",
        _create_text_writer(generate_sql),
        max_rules=5_000,
        max_features=500,  # more would exceed the column and join limits of databases
    ),
    ExportFormat("Python function", ".py", _create_text_writer(generate_python), max_rules=50_000),
    ExportFormat("Graphviz DOT", ".dot", _create_text_writer(generate_dot), max_rules=2_000),
    ExportFormat(
        "PMML",
        ".pmml",
        _create_text_writer(generate_pmml),
        max_rules=20_000,
        max_depth=200,  # libxml2, which many evaluators use, limits nesting to 256 levels
        max_categories=20_000,
        max_probabilities=250_000,
    ),
    ExportFormat(
        "Nested dictionary",
        ".dict.json",
        _create_text_writer(generate_nested_dict),
        max_rules=100_000,
        max_depth=90,  # Python parses 200 nested brackets, and each split needs two
    ),
    ExportFormat("ID3 Desk model", ".json", write_model, group=FormatGroup.MODEL),
)


def get_export_formats(write_pdf: Writer | None = None) -> list[ExportFormat]:
    """Return the formats in menu order, including PDF if `write_pdf` is given.

    The caller supplies that writer because it needs Qt, which this layer must not import.
    """
    formats = list(EXPORT_FORMATS)
    if write_pdf:
        formats.append(ExportFormat("PDF report", ".pdf", write_pdf, group=FormatGroup.DOCUMENT))
    return sorted(formats, key=lambda export_format: export_format.group.value)


def get_export_format(path: PathLike, write_pdf: Writer | None = None) -> ExportFormat:
    """Return the format for the extension of `path`. Raise InputError if there is none."""
    file_name, formats = Path(path).name, get_export_formats(write_pdf)
    for export_format in formats:
        if file_name.lower().endswith(export_format.extension):
            return export_format
    extensions = format_list([export_format.extension for export_format in formats], "or")
    raise InputError(f"“{file_name}” must end in {extensions} to say which format to write.")


def configure_sql(
    export_format: ExportFormat, dialect: str | None, table: str | None
) -> ExportFormat:
    """Return `export_format` with the SQL options applied. Other formats raise InputError."""
    if dialect is None and table is None:
        return export_format
    if export_format.extension != ".sql":
        raise InputError(
            f"--dialect and --table apply only to .sql output; got {export_format.extension}."
        )
    table = DEFAULT_TABLE if table is None else table
    write = _create_text_writer(partial(generate_sql, dialect=dialect, table=table))
    return replace(export_format, write=write)


def export_model(
    model: TreeModel,
    path: PathLike,
    progress: ProgressCallback = ignore_progress,
    *,
    dialect: str | None = None,
    table: str | None = None,
    write_pdf: Writer | None = None,
) -> None:
    """Write `model` in the format for the extension of `path`.

    `dialect` and `table` apply to SQL only. Raise InputError for an unknown extension, an invalid
    option or a model that exceeds the format's limits.
    """
    export_format = configure_sql(get_export_format(path, write_pdf), dialect, table)
    export_format.save_model(model, path, progress)
