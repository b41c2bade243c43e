"""Corrupted input gives a usable table or an InputError, and each outcome must occur."""

import io
import os
import random
import zipfile

import pytest

from id3desk import InputError
from id3desk.table.analysis.column_summary import summarize_column
from id3desk.table.analysis.data_check import check_table
from id3desk.table.analysis.target_inference import infer_target
from id3desk.table.editing.clipboard import parse_block
from id3desk.table.io.archive import read_table_archive, write_table_archive
from id3desk.table.io.readers import delimited
from id3desk.table.io.reading import read_table
from id3desk.table.io.writers.delimited import write_parsed_csv

ROUND_COUNT = int(os.environ.get("ID3DESK_FUZZ_ROUNDS", "150"))
TOKENS = [
    *(bytes([byte]) for byte in b",;\t|\"'\n\r\0\xff{}%@ ?-.\\"),
    *map(str.encode, ("1e999", "9" * 400, "31/02/2024", "9999-12-31 23:59:60", "€", "Total")),
    *(b"sep=;\n", b"@attribute x ", b"@data\n", b"\xef\xbb\xbf", b"\xff\xfe", b"\n\n", b"-1e308"),
]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def corrupt_bytes(data, rng):
    for _ in range(rng.randint(1, 6)):
        offset = rng.randint(0, len(data))
        inserted = rng.choice([b"", rng.choice(TOKENS), data[rng.randint(0, offset) :][:30]])
        deleted_count = rng.choice([0, 0, 1, 3, 20, 500])
        data = data[:offset] + inserted + data[offset + deleted_count :]
    return data


def overwrite_bytes(data, rng):
    """Preserve the length, since an .xls file is nearly always rejected if it changes."""
    corrupted = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        corrupted[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(corrupted)


def corrupt_zip_member(data, rng):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(output, "w") as copy:
        corrupted_name = rng.choice(original.namelist())
        for name in original.namelist():
            content = original.read(name)
            copy.writestr(name, corrupt_bytes(content, rng) if name == corrupted_name else content)
    return output.getvalue()


def assert_table_is_usable(table):
    assert {len(column) for column in table.columns} == {len(table.frame)}
    assert len(set(table.names)) == len(table.columns)
    write_parsed_csv(table, io.StringIO())
    check_table(table, infer_target(table))
    for column in table.columns:
        summarize_column(column)


def run_fuzz_rounds(read_corrupted, min_accepted_fraction):
    """Call `read_corrupted(seed)` once per round. Rejecting everything, or nothing, fails."""
    accepted_count = 0
    for seed in range(ROUND_COUNT):
        try:
            table = read_corrupted(seed)
        except InputError:
            continue
        assert_table_is_usable(table)
        accepted_count += 1
    assert min_accepted_fraction * ROUND_COUNT <= accepted_count < ROUND_COUNT


@pytest.mark.parametrize(
    ("pattern", "corrupt_format", "min_accepted_fraction"),
    [
        ("*.csv", corrupt_bytes, 0.3),
        ("*.arff", corrupt_bytes, 0.05),
        ("*.xlsx", corrupt_zip_member, 0.15),
        ("*.xls", overwrite_bytes, 0.25),
    ],
)
def test_read_table_accepts_or_rejects_corrupted_files(
    read_content, files_directory, monkeypatch, pattern, corrupt_format, min_accepted_fraction
):
    paths = sorted(files_directory.glob(pattern))
    samples = [path.read_bytes() for path in paths if path.stat().st_size < 9_000]

    def read_corrupted(seed):
        rng = random.Random(seed)
        monkeypatch.setattr(delimited, "_PANDAS_THRESHOLD_BYTES", rng.choice([0, 200_000]))
        corrupt = corrupt_format if seed % 4 else corrupt_bytes
        options = rng.choice([{}, {}, {"header_row": rng.randint(0, 9)}, {"encoding": "cp1252"}])
        return read_content(corrupt(rng.choice(samples), rng), **options)

    run_fuzz_rounds(read_corrupted, min_accepted_fraction)


def test_read_table_archive_accepts_or_rejects_corrupted_members(files_directory):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        write_table_archive(read_table(files_directory / "dates.csv"), archive)

    def read_corrupted(seed):
        data = corrupt_zip_member(file.getvalue(), random.Random(seed))
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return read_table_archive(archive)

    run_fuzz_rounds(read_corrupted, min_accepted_fraction=0.05)


def test_parse_block_returns_equal_length_columns_for_corrupted_text(files_directory):
    original = (files_directory / "clipboard.tsv").read_bytes()
    for seed in range(ROUND_COUNT):
        data = corrupt_bytes(original, random.Random(seed))
        columns = parse_block(data.decode(errors="surrogateescape"))
        assert len({len(column) for column in columns}) == 1
