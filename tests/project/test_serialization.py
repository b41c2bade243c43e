import errno
import json
import os
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import id3desk
from id3desk.project.serialization import PROJECT_FORMAT_VERSION, load_project, save_project
from id3desk.tree.io.schema import FORMAT_VERSION as MODEL_FORMAT_VERSION
from id3desk.tree.nested_dict import build_nested_dict
from tests.support.table_cells import get_row_texts

FORMATS_DIRECTORY = Path(__file__).parents[1] / "formats"


def get_table_contents(table):
    schema = [(column.name, column.column_type, column.is_included) for column in table.columns]
    return schema, get_row_texts(table)


def read_stored_keys(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("project.json"))
        metadata = json.loads(archive.read("table/columns.json"))
    return list(map(set, (manifest, manifest["cases"][0], metadata, metadata["columns"][0])))


@pytest.fixture
def project_path(project, tmp_path):
    path = tmp_path / "p.id3desk"
    save_project(project, project.train_model().model, path)
    return path


def test_load_project_restores_saved_state(project, project_path):
    loaded, model = load_project(project_path)
    assert get_table_contents(loaded.table) == get_table_contents(project.table)
    assert loaded.target_name == "Churn"
    assert (loaded.settings, loaded.cases) == (project.settings, project.cases)
    assert build_nested_dict(model) == build_nested_dict(loaded.train_model().model)


def test_save_project_writes_keys_of_current_format(project_path):
    reference_path = (
        FORMATS_DIRECTORY / f"project-{PROJECT_FORMAT_VERSION}-filter-and-source.id3desk"
    )
    assert read_stored_keys(project_path) == read_stored_keys(reference_path)


def test_load_project_reads_row_filter_and_source():
    project, model = load_project(FORMATS_DIRECTORY / "project-2-filter-and-source.id3desk")
    assert (project.row_filter, project.source.path.name) == ("[Calls] >= 2", "churn.csv")
    assert len(project.train_model(stored_model=model).dataset) == model.tree.row_counts[0]


@pytest.mark.parametrize("version", range(1, PROJECT_FORMAT_VERSION + 1))
def test_load_project_reads_every_format_version(version, files_directory):
    project, model = load_project(FORMATS_DIRECTORY / f"project-{version}.id3desk")
    expected_table = id3desk.read_table(files_directory / "churn.csv")
    assert get_table_contents(project.table) == get_table_contents(expected_table)
    assert project.settings.costs == {"Yes": 3}
    assert project.cases[0].prediction == "No"
    restored_model = project.train_model(stored_model=model).model
    assert build_nested_dict(restored_model) == build_nested_dict(model)
    assert (model.get_split_feature(0).name, model.leaf_count) == ("Calls", 6)
    assert model.tree.is_overridden[0]


@pytest.mark.parametrize("version", range(1, MODEL_FORMAT_VERSION + 1))
def test_load_model_reads_every_format_version(version, files_directory):
    model = id3desk.load_model(FORMATS_DIRECTORY / f"model-{version}.json")
    predictions = model.predict(id3desk.read_table(files_directory / "churn_new_cases.csv"))
    assert predictions.tolist() == (FORMATS_DIRECTORY / "model-answers.txt").read_text().split()
    assert model.accuracy.row_count == 600


def test_save_project_keeps_old_file_if_disk_is_full(project, project_path, monkeypatch):
    def raise_no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    original = project_path.read_bytes()
    monkeypatch.setattr(os, "fsync", raise_no_space)
    with pytest.raises(id3desk.InputError, match=r"No space left.*unchanged"):
        save_project(project, None, project_path)
    assert project_path.read_bytes() == original
    assert list(project_path.parent.iterdir()) == [project_path]


def test_save_project_raises_for_unwritable_directory(project, project_path):
    with pytest.raises(id3desk.InputError, match="could not be saved"):
        save_project(project, None, project_path / "inside a file.id3desk")


def test_save_project_keeps_old_file_if_process_exits(project_path):
    original = project_path.read_bytes()
    script = (
        "import os, sys\n"
        "from id3desk.project.serialization import load_project, save_project\n"
        "path = sys.argv[1]\n"
        "save_project(*load_project(path), path, lambda fraction: fraction > 0.5 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, project_path]).returncode == 9
    assert project_path.read_bytes() == original


def test_load_project_rejects_newer_format_version(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.id3desk", "w") as archive:
        archive.writestr("project.json", '{"format": "id3desk-project", "version": 99}')
    with pytest.raises(id3desk.InputError, match="newer ID3 Desk"):
        load_project(tmp_path / "p.id3desk")


def test_load_project_rejects_corruption_unless_table_is_intact(project, project_path):
    rng, original = random.Random(0), project_path.read_bytes()
    round_count, accepted_count = 300, 0
    for _ in range(round_count):
        offset = rng.randrange(len(original))
        prefix = original[:offset] + rng.randbytes(2)
        project_path.write_bytes(prefix + original[offset + 2 :] * rng.randrange(2))
        try:
            loaded, _ = load_project(project_path)
        except id3desk.InputError:
            continue
        assert get_table_contents(loaded.table) == get_table_contents(project.table)
        accepted_count += 1
    assert 0 < accepted_count < round_count
