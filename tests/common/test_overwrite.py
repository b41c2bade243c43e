import shutil
import zipfile
from pathlib import Path

import pytest

import id3desk
from id3desk.export.registry import EXPORT_FORMATS
from tests.support.command_line import run_command

VERSION_1_MODEL_PATH = Path(__file__).parents[1] / "formats" / "model-1.json"
COMMAND_OUTPUTS = [
    ("train", ".json"),
    ("train", ".csv"),
    *(("classify", extension) for extension in (".csv", ".tsv", ".txt", ".xlsx")),
    *(("export", export_format.extension) for export_format in EXPORT_FORMATS),
    ("export", ".pdf"),
]


@pytest.fixture
def write_output(files_directory, tmp_path, qapp):
    table, model = files_directory / "plain.csv", tmp_path / "input.json"
    id3desk.train(id3desk.read_table(table)).save(model)
    inputs = {"train": [table], "classify": [model, table], "export": [model]}
    return lambda command, path, *flags: run_command(command, *inputs[command], "-o", path, *flags)


@pytest.mark.parametrize(("command", "extension"), COMMAND_OUTPUTS)
def test_only_own_output_is_replaced_without_force(
    command, extension, write_output, files_directory, capsys, tmp_path
):
    path = tmp_path / f"output{extension}"
    for content in (
        (files_directory / "plain.csv").read_bytes(),
        (files_directory / "typed.xlsx").read_bytes(),
        b'{"a": 1}',
    ):
        path.write_bytes(content)
        assert write_output(command, path) == 2
        assert "--force" in capsys.readouterr().err
        assert path.read_bytes() == content
    assert write_output(command, path, "--force") == 0
    assert write_output(command, path) == 0


@pytest.mark.parametrize(
    ("first_command", "second_command", "extension"),
    [
        ("classify", "export", ".xlsx"),
        ("export", "classify", ".xlsx"),
        ("classify", "export", ".txt"),
        ("classify", "train", ".csv"),
        ("export", "train", ".sql"),
    ],
)
def test_own_output_of_another_format_is_kept(
    first_command, second_command, extension, write_output, tmp_path
):
    path = tmp_path / f"output{extension}"
    assert (write_output(first_command, path), write_output(second_command, path)) == (0, 2)


def test_exported_workbook_saved_again_is_kept(write_output, tmp_path):
    exported, edited = tmp_path / "exported.xlsx", tmp_path / "edited.xlsx"
    write_output("export", exported)
    with zipfile.ZipFile(exported) as source, zipfile.ZipFile(edited, "w") as destination:
        for name in source.namelist():
            content = source.read(name).replace(b"Z</dcterms:modified", b".5Z</dcterms:modified")
            destination.writestr(name, content)
    assert write_output("export", edited) == 2


def test_empty_file_and_version_1_model_are_replaced(write_output, tmp_path):
    (path := tmp_path / "output.json").touch()
    assert write_output("train", path) == 0
    shutil.copyfile(VERSION_1_MODEL_PATH, path)
    assert write_output("train", path) == 0


def test_results_of_classifying_results_are_replaced(write_output, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    write_output("classify", first)
    for _ in range(2):
        assert run_command("classify", tmp_path / "input.json", first, "-o", second) == 0


def test_model_save_replaces_a_table_only_with_force(files_directory, tmp_path):
    path = Path(shutil.copy(files_directory / "plain.csv", tmp_path))
    model = id3desk.train(id3desk.read_table(path))
    with pytest.raises(id3desk.InputError, match="force=True"):
        model.save(path)
    assert path.read_bytes() == (files_directory / "plain.csv").read_bytes()
    model.save(path, force=True)
    assert id3desk.load_model(path).to_dict() == model.to_dict()
