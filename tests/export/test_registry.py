import zipfile
from dataclasses import replace

import pytest

import id3desk
from id3desk.common.errors import Cancelled
from id3desk.export.registry import (
    EXPORT_FORMATS,
    TreeTooLargeError,
    export_model,
    get_export_format,
    get_export_formats,
)
from tests.support.export_cases import build_export_case, predict_rows

EXTENSIONS = [export_format.extension for export_format in EXPORT_FORMATS]


def write_target_name(model, file, progress):
    file.write(model.target_name.encode())


def test_exported_model_loads_with_same_predictions(export_to_file):
    export_case = build_export_case("churn")
    loaded_model = id3desk.load_model(export_to_file(export_case.model, ".JSON"))
    assert predict_rows(loaded_model, export_case.rows) == export_case.expected_predictions


@pytest.mark.parametrize("extension", [".xlsx", ".pmml", ".dict.json"])
def test_export_suggests_valid_max_leaves_when_tree_is_too_deep(
    extension, export_to_file, files_directory, tmp_path
):
    message = r"limit for .* questions in a row; this tree has 1,499"
    with pytest.raises(TreeTooLargeError, match=message) as error:
        export_to_file(build_export_case("tree_deep").model, extension)
    assert not list(tmp_path.iterdir())
    table = id3desk.read_table(files_directory / "tree_deep.csv")
    smaller_model = id3desk.train(table, method="id3", max_leaves=error.value.max_leaves)
    assert export_to_file(smaller_model, extension).stat().st_size


def test_pmml_limits_rule_count_by_class_count():
    export_format = replace(get_export_format("tree.pmml"), max_probabilities=5)
    with pytest.raises(TreeTooLargeError, match="is 2 rules with 2 classes") as error:
        export_format.validate_model(build_export_case("churn").model)
    assert error.value.max_leaves == 2


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_export_contains_no_training_rows(extension, export_to_file):
    path = export_to_file(build_export_case("churn").model, extension)
    content = path.read_bytes()
    if extension == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert b"Contract" in content
    assert b"116.9" not in content


@pytest.mark.parametrize("extension", [x for x in EXTENSIONS if x != ".dict.json"])
def test_export_keeps_existing_file_when_cancelled(extension, tmp_path):
    def cancel_export(fraction):
        raise Cancelled

    (path := tmp_path / f"tree{extension}").write_text("original")
    with pytest.raises(Cancelled):
        export_model(build_export_case("churn").model, path, cancel_export)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["original"]


def test_export_lists_supported_extensions_for_unknown_extension(export_to_file):
    with pytest.raises(id3desk.InputError, match=r"\.xlsx.*\.sql"):
        export_to_file(build_export_case("churn").model, ".doc")


def test_export_uses_supplied_pdf_writer(tmp_path):
    path = tmp_path / "report.PDF"
    export_model(build_export_case("churn").model, path, write_pdf=write_target_name)
    assert path.read_bytes() == b"Churn"


def test_export_rejects_sql_options_for_pdf(tmp_path):
    model, path = build_export_case("churn").model, tmp_path / "report.pdf"
    with pytest.raises(id3desk.InputError, match=r"only to \.sql output; got \.pdf"):
        export_model(model, path, dialect="sqlite", write_pdf=write_target_name)


def test_get_export_formats_lists_pdf_with_documents():
    extensions = [x.extension for x in get_export_formats(write_target_name)]
    assert extensions[:4] == [".html", ".xlsx", ".pdf", ".txt"]
    assert [x.extension for x in get_export_formats()] == EXTENSIONS
