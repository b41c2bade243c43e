"""Calls every name, keyword, command and flag of docs/programming.md, spelled as documented."""

import csv
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import id3desk
from tests.support.command_line import run_command
from tests.support.flat_prices import FLATS_CSV

DOCUMENTATION = (Path(__file__).parents[2] / "docs" / "programming.md").read_text(encoding="utf-8")

# Python keyword and value, the equivalent flags, and the value stored in the model file.
SETTING_CASES = [
    ("group", "Region", "--group Region", "Region"),
    ("group", False, "--no-group", False),
    *(("method", name, f"--method {name}", name) for name in ("id3", "recommended", "c45", "cart")),
    ("task", "classification", "--task classification", "classification"),
    ("weights", "Calls", "--weights Calls", "Calls"),
    ("max_depth", 1, "--max-depth 1", 1),
    ("min_leaf_rows", 50, "--min-leaf-rows 50", 50),
    ("max_leaves", 3, "--max-leaves 3", 3),
    ("detail", -3, "--detail -3", -3),
    ("blanks", "learn", "--blanks learn", "learn"),
    ("blanks", "common", "--blanks common", "common"),
    ("costs", {"yes": 3}, "--cost Yes=3", {"Yes": 3}),
]
# Python keyword and value, the equivalent flags, file content, and the expected first cell.
READ_OPTION_CASES = [
    ("header_row", 0, "--header-row 0", b"A,B\nx,y\nz,y\n", "A"),
    ("header_row", 2, "--header-row 2", b"A,B\nC,D\nx,y\n", "x"),
    ("delimiter", "\t", "--delimiter tab", b"A;B\tC\nx;y\tz\n", "x;y"),
    ("encoding", "cp1252", "--encoding cp1252", "A,B\né,y\n".encode(), "Ã©"),
    ("decimal", ",", "--decimal ,", b"A;B\n1,250;x\n2,125;y\n", 1.25),
    ("decimal", ".", "--decimal .", b"A;B\n1,250;x\n2,125;y\n", 1250),
    ("day_first", True, "--day-first", b"A,B\n04/03/2024,x\n", pd.Timestamp("2024-03-04")),
    ("day_first", False, "--no-day-first", b"A,B\n04/03/2024,x\n", pd.Timestamp("2024-04-03")),
]


@pytest.fixture(scope="module")
def churn_path(files_directory):
    return files_directory / "churn.csv"


@pytest.fixture(scope="module")
def churn_table(churn_path):
    return id3desk.read_table(path=churn_path)


def test_documented_flags_and_keywords_occur_in_this_module():
    source = Path(__file__).read_text(encoding="utf-8")
    flags = re.findall(r"(?<![\w-])--[a-z][a-z-]+", DOCUMENTATION)
    table_names = re.findall(r"^\| `(?:\w+\.)?(\w+)", DOCUMENTATION, re.MULTILINE)
    keywords = re.findall(r"(\w+)=(?:None|True|False)", DOCUMENTATION)
    assert flags and table_names and keywords
    missing_names = [
        name
        for name in flags + table_names + keywords
        if not re.search(rf"(?<![\w-]){name}(?![\w-])", source)
    ]
    assert missing_names == []


def test_documented_example_runs(files_directory, tmp_path, monkeypatch, capsys):
    for name in "churn.csv", "churn_new_cases.csv":
        (files_directory / name).copy_into(tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", DOCUMENTATION, re.DOTALL)[1], namespace)
    assert "on new rows" in capsys.readouterr().out
    assert set(namespace["answers"]) == {"Yes", "No"}


def test_table_exposes_frame_kinds_and_notes(churn_table):
    assert isinstance(churn_table, id3desk.Table)
    assert churn_table.frame["MonthlyFee"].iloc[0] == 45.51
    assert list(churn_table.kinds) == list(churn_table.frame.columns)
    assert set(churn_table.kinds.values()) == {"identifier", "category", "number"}
    assert any("decimal" in str(note) for note in churn_table.notes)


def test_model_predicts_saves_and_loads(tmp_path):
    frame = pd.DataFrame({"Sky": ["sun", "rain"], "Play": [1, 0]}, index=[7, 3])
    model = id3desk.train(rows=frame, target="Play", method="id3", max_depth=None)
    assert isinstance(model, id3desk.Model)
    assert model.leaf_count == 2
    assert model.to_dict() == {"Sky": {"rain": "0", "sun": "1"}}
    assert model.predict(rows=frame).to_dict() == {7: "1", 3: "0"}
    (path := tmp_path / "model.json").write_text("other content")
    with pytest.raises(id3desk.InputError, match="already exists"):
        model.save(path=path, force=False)
    model.save(path, True)
    reloaded = id3desk.load_model(path=path)
    assert isinstance(reloaded, id3desk.Model)
    assert reloaded.predict(frame).equals(model.predict(frame))


def test_train_stores_accuracy_only_on_request(churn_table, tmp_path):
    def get_stored_accuracy(**options):
        id3desk.train(churn_table, "Churn", **options).save(tmp_path / "model.json")
        return json.loads((tmp_path / "model.json").read_bytes())["accuracy"]

    assert get_stored_accuracy() is None
    expected = id3desk.evaluate(churn_table, "Churn").accuracy
    stored = get_stored_accuracy(accuracy=True)
    for name in "right", "low", "high", "guessing":
        assert stored[name] == getattr(expected, name)


def test_evaluate_exposes_accuracy_and_cost(churn_table):
    quality = id3desk.evaluate(rows=churn_table, target="Churn", method="cart", test=None)
    accuracy = quality.accuracy
    assert f"Right {100 * accuracy.right:.0f} times" in quality.headline
    assert 0 < accuracy.low < accuracy.right < accuracy.high < 1
    majority_fraction = churn_table.frame["Churn"].value_counts(normalize=True).max()
    assert accuracy.guessing == pytest.approx(majority_fraction)
    assert isinstance(accuracy.caveats, tuple)
    assert (accuracy.cost, quality.overlap_count) == (None, 0)
    cost = id3desk.evaluate(churn_table, "Churn", costs={"Yes": 3}).accuracy.cost
    assert 0 < cost.low < cost.mean < cost.high
    assert cost.mean < cost.baseline


def test_evaluate_counts_test_rows_that_overlap_training(churn_table):
    frame = churn_table.frame
    assert id3desk.evaluate(frame[:400], "Churn", test=frame[390:]).overlap_count == 10


@pytest.mark.parametrize(("keyword", "value", "flags", "stored_value"), SETTING_CASES)
def test_setting_keyword_and_flag_give_same_model(
    keyword, value, flags, stored_value, churn_path, churn_table, tmp_path
):
    api_path, cli_path = tmp_path / "api.json", tmp_path / "cli.json"
    id3desk.train(churn_table, target="Churn", **{keyword: value}).save(api_path)
    arguments = ["--target", "Churn", "--no-accuracy", "-o", cli_path, *flags.split()]
    assert run_command("train", churn_path, *arguments) == 0
    assert json.loads(api_path.read_bytes())["settings"][keyword] == stored_value
    assert api_path.read_bytes() == cli_path.read_bytes()


@pytest.mark.parametrize("keyword", ["depth", "missing_strategy"])
def test_train_rejects_undocumented_keyword(keyword, churn_table):
    with pytest.raises(id3desk.InputError, match=f"no setting “{keyword}”.*blanks"):
        id3desk.train(churn_table, **{keyword: "learn"})


@pytest.mark.parametrize(("keyword", "value", "flags", "content", "expected"), READ_OPTION_CASES)
def test_read_keyword_and_flag_give_same_cell(
    keyword, value, flags, content, expected, tmp_path, capsys
):
    (path := tmp_path / "table.csv").write_bytes(content)
    assert id3desk.read_table(path, **{keyword: value}).frame.iloc[0, 0] == expected
    assert run_command("show", path, *flags.split()) == 0
    first_cell = list(csv.reader(capsys.readouterr().out.splitlines()))[1][0]
    assert type(expected)(first_cell) == expected


def test_sheet_keyword_and_flag_select_sheet(tmp_path, capsys):
    with pd.ExcelWriter(path := tmp_path / "workbook.xlsx") as writer:
        for name in "First", "Second":
            frame = pd.DataFrame({name: ["a", "b"], "Class": ["x", "y"]})
            frame.to_excel(writer, sheet_name=name, index=False)
    assert list(id3desk.read_table(path, sheet="Second").kinds) == ["Second", "Class"]
    assert run_command("show", path, "--sheet", "Second") == 0
    assert capsys.readouterr().out.startswith("Second,Class")


def test_evaluate_command_accepts_test_and_compare(churn_table, tmp_path, capsys):
    training_path, test_path = tmp_path / "training.csv", tmp_path / "test.csv"
    churn_table.frame[:400].to_csv(training_path, index=False)
    churn_table.frame[400:].to_csv(test_path, index=False)
    expected = id3desk.evaluate(
        id3desk.read_table(training_path), test=id3desk.read_table(test_path)
    )
    assert run_command("evaluate", training_path, "--test", test_path) == 0
    assert capsys.readouterr().out.startswith(expected.headline)
    assert run_command("evaluate", training_path, "--compare") == 0
    assert "C4.5" in capsys.readouterr().out


def test_classify_and_export_commands_write_outputs(churn_path, churn_table, tmp_path):
    model_path, csv_path, sql_path = (
        tmp_path / f"output.{name}" for name in ("json", "csv", "sql")
    )
    model = id3desk.train(churn_table, "Churn")
    model.save(model_path)
    assert run_command("classify", model_path, churn_path, "-o", csv_path) == 0
    assert (
        pd.read_csv(csv_path, sep=";")["Prediction"].tolist() == model.predict(churn_table).tolist()
    )
    sql_path.write_text("other content")
    flags = "--dialect", "mysql", "--table", "leads", "--force"
    assert run_command("export", model_path, "-o", sql_path, *flags) == 0
    assert "`leads`" in sql_path.read_text(encoding="utf-8")


def test_predict_proba_has_one_column_per_class_and_agrees_with_predict(churn_table):
    model, rows = id3desk.train(churn_table, "Churn", "cart"), churn_table.frame.iloc[::-7]
    probabilities = model.predict_proba(rows)
    assert model.task == "classification"
    assert list(probabilities.columns) == ["No", "Yes"]
    assert probabilities.sum(axis=1).tolist() == pytest.approx([1] * len(rows))
    assert probabilities.idxmax(axis=1).to_dict() == model.predict(rows).to_dict()
    assert model.predict_proba(rows.iloc[:0]).shape == (0, 2)
    with pytest.raises(id3desk.InputError, match="predict_proba"):
        model.predict_interval(rows)


def test_numeric_target_gives_floats_intervals_and_error_metrics(tmp_path):
    (path := tmp_path / "flats.csv").write_text(FLATS_CSV)
    table = id3desk.read_table(path)
    id3desk.train(table, "Price", "cart", accuracy=True).save(tmp_path / "model.json")
    model = id3desk.load_model(tmp_path / "model.json")
    predictions, intervals = model.predict(table), model.predict_interval(table)
    assert (model.task, predictions.dtype) == ("regression", float)
    assert predictions[0] == model.to_dict()["Size"]["Small"]["Garden"]["No"] == pytest.approx(1e5)
    assert predictions.between(intervals["low"], intervals["high"]).all()
    result = id3desk.evaluate(table, "Price", "cart")
    assert result.metrics.keys() == {"mae", "rmse", "r2"}
    assert result.metrics["mae"].low < result.metrics["mae"].value < result.metrics["mae"].high
    assert (result.accuracy, result.caveats) == (None, model.accuracy.caveats)
    with pytest.raises(id3desk.InputError, match="predict_interval"):
        model.predict_proba(table)
    with pytest.raises(id3desk.InputError, match="Costs apply to classes"):
        id3desk.train(table, "Price", costs={"100000": 2})
    assert id3desk.train(table, "Price", "cart", task="classification").task == "classification"


def test_evaluate_gives_classification_metrics(churn_table):
    result = id3desk.evaluate(churn_table, "Churn", "cart")
    assert result.metrics["accuracy"].value == pytest.approx(result.accuracy.right)
    assert (
        0.5 < result.metrics["auc"].low < result.metrics["auc"].value < result.metrics["auc"].high
    )


def test_computed_column_flag_matches_add_computed_column(churn_path, churn_table, tmp_path):
    formula, path = "IF([Calls] >= 4, 1, 0)", tmp_path / "model.json"
    flags = "--computed-column", f"Frequent={formula}", "--target", "Frequent", "--method", "cart"
    assert run_command("train", churn_path, *flags, "--no-accuracy", "-o", path) == 0
    expected = id3desk.train(
        churn_table.add_computed_column("Frequent", formula), "Frequent", "cart"
    )
    assert id3desk.load_model(path).to_dict() == expected.to_dict()
    with pytest.raises(SystemExit):
        run_command("evaluate", churn_path, "--computed-column", "Frequent")
