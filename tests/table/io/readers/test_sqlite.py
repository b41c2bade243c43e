import sqlite3
from contextlib import closing

import pytest

from id3desk import InputError, read_table
from id3desk.common.errors import Cancelled
from id3desk.table.io.reading import list_sheet_names
from tests.support.table_cells import get_row_texts

SCRIPT = '''
PRAGMA journal_mode = WAL;
CREATE TABLE sites (name);
CREATE TABLE "my ""visits""" (dose, day, ok);
INSERT INTO "my ""visits""" VALUES (1.125, '2024-03-04', 'yes'), (850, NULL, 'no');
CREATE VIEW doses AS SELECT dose FROM "my ""visits""";
CREATE VIEW endless AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)
    SELECT max(n) FROM r;
'''


@pytest.fixture
def path(tmp_path):
    database_path = tmp_path / "clinic #1 100%.db"
    with closing(sqlite3.connect(database_path)) as connection:
        connection.executescript(SCRIPT)
    return database_path


def test_read_table_opens_largest_table_without_writing(path):
    content = path.read_bytes()
    table = read_table(path)
    assert get_row_texts(table) == [["1.125", "2024-03-04", "yes"], ["850", "", "no"]]
    assert table.frame["dose"].tolist() == [1.125, 850]
    assert "“sites”" in table.notes[0]
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], content)


def test_sheet_selects_table_or_view(path):
    assert list_sheet_names(path) == ["sites", 'my "visits"', "doses", "endless"]
    assert read_table(path, sheet="DOSES").names == ["dose"]
    with pytest.raises(InputError, match="no table called “x”"):
        read_table(path, sheet="x")


def test_read_table_includes_rows_in_write_ahead_log(path):
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        connection.execute("INSERT INTO sites VALUES ('north')")
        assert get_row_texts(read_table(path, sheet="sites")) == [["north"]]


def test_read_table_cancels_endless_view(path):
    def raise_cancelled(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, sheet="endless", progress=raise_cancelled)


def test_read_table_rejects_damaged_database(path, read_content):
    with pytest.raises(InputError, match="SQLite"):
        read_content(path.read_bytes()[:200], "cut.db")
