"""Recognizes ID3 Desk's own outputs, which are the only files replaced without `force`."""

import json
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

from id3desk.common.errors import InputError
from id3desk.common.storage import PathLike, open_for_reading

type Recognizer = Callable[[BinaryIO], bool]

_PREFIX_BYTES = 1 << 20  # holds the header row of the widest table
_PROVENANCE_PATTERN = rb"A decision tree of [^\n]* by ID3 Desk \("
# A suffix makes each name unique if the input already has such a column.
_RESULT_HEADER_TEMPLATE = (
    rb"Prediction{suffix}{delimiter}"
    rb"(?:Probability|Confidence|80% low{suffix}{delimiter}80% high)"  # release 1.0: Confidence
    rb"{suffix}{delimiter}Rule{suffix}{delimiter}Note{suffix}"
).replace(b"{suffix}", rb"[ _(\d)]*")


def check_replaceable(path: PathLike, output_format: str) -> None:
    """Raise InputError if `path` has content other than an ID3 Desk output of `output_format`.

    `output_format` is "model", "results" or the extension of an export format.
    """
    description, is_own_output = _OUTPUT_FORMATS[output_format]
    try:
        if not Path(path).is_file() or not Path(path).stat().st_size:
            return
        with open_for_reading(path) as file:
            if is_own_output(file):
                return
    except BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error:
        pass  # malformed, so not an output
    raise InputError(
        f"“{path}” already exists and is not {description} written by ID3 Desk, so it was left "
        "unchanged. Choose another name, or replace it with --force (force=True in Python)."
    )


def _create_prefix_recognizer(pattern: bytes) -> Recognizer:
    return lambda file: re.match(pattern, file.read(_PREFIX_BYTES)) is not None


def _create_content_recognizer(pattern: bytes) -> Recognizer:
    return lambda file: re.search(pattern, file.read()) is not None


def _is_exported_workbook(file: BinaryIO) -> bool:
    """False once a spreadsheet program has saved it, since it may then hold typed cases."""
    with ZipFile(file) as archive:
        properties = archive.read("docProps/core.xml")
        has_form = b'name="One case"' in archive.read("xl/workbook.xml")
    timestamps = re.findall(rb"<dcterms:(?:created|modified)[^>]*>([^<]*)", properties)
    return has_form and b"Made with ID3 Desk" in properties and len(set(timestamps)) == 1


def _is_results_table(file: BinaryIO) -> bool:
    prefix = file.read(_PREFIX_BYTES)
    if not prefix.startswith(b"PK\3\4"):
        names = _RESULT_HEADER_TEMPLATE.replace(b"{delimiter}", rb"[,;|\t]")
        header = rb'\xef\xbb\xbf(?:[^"\r\n]|"[^"]*")*?[,;|\t]%s\r\n' % names
        return re.match(header, prefix) is not None
    with ZipFile(file) as archive, archive.open("xl/worksheets/sheet1.xml") as sheet:
        first_row = sheet.read(_PREFIX_BYTES).partition(b"</row>")[0]
    # Spreadsheet programs save shared strings, so a file edited in one does not match.
    header = b"\n".join(re.findall(rb"<is><t>([^<]*)</t>", first_row))
    names = _RESULT_HEADER_TEMPLATE.replace(b"{delimiter}", b"\n")
    return re.search(rb"(?:\A|\n)%s\Z" % names, header) is not None


def _is_nested_dictionary(file: BinaryIO) -> bool:
    """The format has no signature field, so its structure and indentation are checked."""
    text = file.read().decode()
    pending = [tree := json.loads(text)]
    while pending:
        match pending.pop():
            case str() | float():
                pass
            case dict(node) if len(node) == 1:
                (branches,) = node.values()
                if not isinstance(branches, dict):
                    return False
                pending += branches.values()
            case _:
                return False
    return text == json.dumps(tree, ensure_ascii=False, indent=2) + "\n"


_MODEL_FORMAT = (
    "a model",
    _create_prefix_recognizer(rb'(?:\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"id3desk-model"'),
)
_PDF_CREATOR_PATTERN = re.escape(b"/Creator (\xfe\xff" + "ID3 Desk".encode("utf-16-be"))
_OUTPUT_FORMATS: dict[str, tuple[str, Recognizer]] = {
    "model": _MODEL_FORMAT,
    "results": ("a table of results", _is_results_table),
    ".json": _MODEL_FORMAT,
    ".dict.json": ("a nested dictionary", _is_nested_dictionary),
    ".html": ("a web page", _create_content_recognizer(rb"<footer[^>]*>\s*Made with ID3 Desk")),
    ".xlsx": ("an unedited exported workbook", _is_exported_workbook),
    ".txt": ("a list of rules", _create_prefix_recognizer(_PROVENANCE_PATTERN)),
    ".sql": ("an SQL query", _create_prefix_recognizer(b"-- " + _PROVENANCE_PATTERN)),
    ".py": (
        "a Python function",
        _create_prefix_recognizer(rb'"""[^"]*"""\s*# ' + _PROVENANCE_PATTERN),
    ),
    ".dot": ("a Graphviz graph", _create_prefix_recognizer(b"// " + _PROVENANCE_PATTERN)),
    ".pmml": ("a PMML model", _create_content_recognizer(rb'<Application name="ID3 Desk"')),
    ".pdf": (
        "a PDF report",
        _create_content_recognizer(_PDF_CREATOR_PATTERN + rb"|/Creator \(ID3 Desk\)"),
    ),
}
