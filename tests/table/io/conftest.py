import pytest

from id3desk.table.io.reading import read_table


@pytest.fixture
def read_content(tmp_path):
    """A function that writes text or bytes to a file and reads it with `read_table`."""

    def write_and_read(content, file_name="table.csv", **options):
        path = tmp_path / file_name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return write_and_read
