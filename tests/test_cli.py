import csv
import subprocess
import sys

import pytest

import id3desk
from tests.support.command_line import run_command


def test_classify_uses_model_saved_by_train(files_directory, tmp_path, capsys):
    model_path, output_path = tmp_path / "model.json", tmp_path / "out.csv"
    assert (
        run_command(
            "train",
            files_directory / "plain.csv",
            "--method",
            "id3",
            "--max-depth",
            3,
            "-o",
            model_path,
        )
        == 0
    )
    assert "Saved a tree" in capsys.readouterr().err
    assert (
        run_command(
            "classify", model_path, files_directory / "tree_new_cases.csv", "-o", output_path
        )
        == 0
    )
    rows = list(csv.DictReader(output_path.open(encoding="utf-8-sig")))
    assert list(rows[0]) == [
        "Height",
        "Plot",
        "Water",
        "Soil",
        "Prediction",
        "Probability",
        "Rule",
        "Note",
    ]
    assert [row["Prediction"] for row in rows] == ["yes", "no", "no"]
    assert "Soil" not in rows[1]["Note"]  # the tree does not use it
    assert "Height" in rows[2]["Note"]


def test_show_prints_table_to_stdout_and_notes_to_stderr(files_directory, capsys):
    assert run_command("show", files_directory / "churn.csv") == 0
    output = capsys.readouterr()
    assert output.out.splitlines()[1] == "C1000,Monthly,9,45.51,3,South,Yes"
    assert "decimal" in output.err


def test_evaluate_prints_metrics_of_api_result(files_directory, capsys):
    path = files_directory / "churn.csv"
    quality = id3desk.evaluate(id3desk.read_table(path), costs={"Yes": 3})
    assert run_command("evaluate", path, "--cost", "Yes=3", "--compare") == 0
    output = capsys.readouterr().out
    assert output.startswith(quality.headline)
    for expected_text in (
        f"{quality.accuracy.right:.2%}",
        f"{quality.result.predictions.recall[1]:.2%}",
        "CART",
    ):
        assert expected_text in output
    assert "Cost per 100 new rows  Leaves" in output
    assert run_command("evaluate", path, "--test", path) == 2
    assert "only 600 rows also found in the training table" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "is_grouped"),
    [([], True), (["--group", "patient id"], True), (["--no-group"], False)],
)
def test_group_flags_control_fold_assignment(flags, is_grouped, files_directory, capsys):
    assert (
        run_command("evaluate", files_directory.parent / "hard_files" / "repeat_visits.csv", *flags)
        == 0
    )
    assert ("on new patients (grouped by Patient ID)" in capsys.readouterr().out) == is_grouped


@pytest.mark.parametrize("target", [None, "Churn"])
def test_guessed_target_is_reported(target, files_directory, tmp_path, capsys, caplog):
    path, flags = files_directory / "churn.csv", ["--target", target] if target else []
    assert run_command("train", path, "--no-accuracy", "-o", tmp_path / "model.json", *flags) == 0
    id3desk.train(rows=id3desk.read_table(path), target=target)
    for text in capsys.readouterr().err, caplog.text:
        assert text.count("was guessed: “Churn”") == (target is None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show missing.csv", "could not be opened"),
        ("train t.csv --target Nothing -o m.json", "no column called"),
        ("train t.csv --method j48 -o m.json", "no method"),
        ("train t.csv -o t.csv", "also an input"),
        ("classify t.csv t.csv -o out.csv", "not an ID3 Desk model"),
    ],
)
def test_invalid_input_prints_one_line_and_exits_with_2(
    arguments, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("Sky,Play\nsun,yes\nrain,no\n")
    assert run_command(*arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("script", "forbidden_module"),
    [
        ("import id3desk; id3desk.train(id3desk.read_table(sys.argv[1]))", "PySide6"),
        ("import id3desk.cli, id3desk.ui.application", "numpy"),
    ],
)
def test_entry_point_avoids_heavy_import(script, forbidden_module, files_directory):
    check_script = f"import sys; {script}; sys.exit({forbidden_module!r} in sys.modules)"
    assert (
        subprocess.run(
            [sys.executable, "-c", check_script, files_directory / "plain.csv"]
        ).returncode
        == 0
    )
