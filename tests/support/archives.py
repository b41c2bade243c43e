"""In-memory round trip of a table through the project archive."""

import io
import zipfile

from id3desk.table.io.archive import read_table_archive, write_table_archive


def copy_through_archive(table):
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        write_table_archive(table, archive)
        return read_table_archive(archive)
