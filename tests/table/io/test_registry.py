import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import pytest

from id3desk.table.io.readers.base import InputFile
from id3desk.table.io.registry import READERS, TABLE_EXTENSIONS
from tests.support.table_cells import get_row_texts


def test_registry_imports_without_numpy():
    script = "import sys, id3desk.table.io.registry; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_registry_assigns_each_extension_to_one_reader():
    assert len(set(TABLE_EXTENSIONS)) == len(TABLE_EXTENSIONS)


@pytest.mark.parametrize("entry", READERS, ids=lambda entry: entry.extensions[0])
def test_reader_accepts_files_with_its_extensions(entry, files_directory, tmp_path):
    with closing(sqlite3.connect(tmp_path / "cases.db")) as connection:
        connection.execute("CREATE TABLE cases (x)")
    directories = (files_directory, files_directory.with_name("hard_files"), tmp_path)
    paths = [path for directory in directories for path in directory.iterdir()]
    paths = [path for path in paths if path.suffix in entry.extensions]
    assert paths
    reader = import_module(entry.module_name)
    assert all(reader.can_read(InputFile(path.read_bytes(), None, path)) for path in paths)


@pytest.mark.parametrize("file_name", ["plain.csv", "typed.xlsx", "typed.xls", "date.arff"])
def test_read_table_selects_reader_by_content(read_content, files_directory, file_name):
    content = (files_directory / file_name).read_bytes()
    expected_rows = get_row_texts(read_content(content, file_name))
    for extension in TABLE_EXTENSIONS:
        assert get_row_texts(read_content(content, f"renamed{extension}")) == expected_rows
