import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

import id3desk
from id3desk.common.storage import write_atomically

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


def test_killed_save_leaves_only_previous_file(tmp_path):
    (path := tmp_path / "table.csv").write_text("earlier")
    script = (
        "import os, sys; from id3desk.common.storage import write_atomically\n"
        "with write_atomically(sys.argv[1]) as file: file.write(bytes(100_000)); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks open files")
def test_save_over_open_file_says_to_close_it(tmp_path):
    (path := tmp_path / "table.csv").write_text("earlier")
    expects_error = pytest.raises(id3desk.InputError, match="Close it")
    with path.open(), expects_error, write_atomically(path) as file:
        file.write(b"later")
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks open files")
def test_save_retries_until_lock_is_released(tmp_path, monkeypatch):
    (path := tmp_path / "table.csv").write_text("earlier")
    with path.open() as locking_file:
        monkeypatch.setattr("time.sleep", lambda seconds: locking_file.close())
        with write_atomically(path) as file:
            file.write(b"later")
    assert path.read_text() == "later"


def test_save_removes_only_stale_staging_files(tmp_path):
    stale, live, foreign = (tmp_path / f".{stem}.saving" for stem in ("0a" * 6, "1b" * 6, "notes"))
    for path in stale, live, foreign:
        path.touch()
    for path in stale, foreign:
        os.utime(path, (0, 0))
    with write_atomically(tmp_path / "table.csv"):
        pass
    assert set(tmp_path.iterdir()) == {live, foreign, tmp_path / "table.csv"}


@posix_only
@pytest.mark.parametrize("can_link", [True, False])
def test_save_keeps_permissions_with_and_without_linking(can_link, tmp_path, monkeypatch):
    if not can_link:
        monkeypatch.setattr(os, "link", Mock(side_effect=OSError))
    path, reference = tmp_path / "table.csv", tmp_path / "reference"
    reference.touch()
    for content in b"first", b"second":
        with write_atomically(path) as file:
            file.write(content)
        assert (path.read_bytes(), path.stat().st_mode) == (content, reference.stat().st_mode)
        path.chmod(0o600)
        reference.chmod(0o600)
    assert set(tmp_path.iterdir()) == {path, reference}


@posix_only
def test_failed_writes_print_one_message_each(files_directory, tmp_path):
    model, table = tmp_path / "model.json", files_directory / "churn.csv"
    id3desk.train(id3desk.read_table(table)).save(model)
    (output_directory := tmp_path / "output").mkdir()
    # A file size limit fails writes as a full disk does, in the scratch directory too.
    script = """
import gc, resource, sys
from id3desk.cli import main
model, table = sys.argv[1:3]
sys.dont_write_bytecode = True
for limit, arguments in (
    (500, ["export", model, "-o", sys.argv[3] + "/a.xlsx"]),
    (20_000, ["export", model, "-o", sys.argv[3] + "/b.xlsx"]),
    (500, ["export", model, "-o", sys.argv[3] + "/c.html"]),
    (500, ["classify", model, table, "-o", sys.argv[3] + "/d.csv"]),
    (20_000, ["classify", model, table, "-o", sys.argv[3] + "/e.xlsx"]),
    (3_000, ["classify", model, sys.argv[4], "-o", sys.argv[3] + "/f.xlsx"]),
):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    assert main(arguments) == 2
    gc.collect()
"""
    (short := tmp_path / "short.csv").write_bytes(b"".join(table.read_bytes().splitlines(True)[:3]))
    command = [sys.executable, "-c", script, model, table, output_directory, short]
    process = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in process.stderr
    assert "Exception" not in process.stderr
    assert process.stderr.count("could not be saved") == 6
    assert not list(output_directory.iterdir())
