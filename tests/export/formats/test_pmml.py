import json

import numpy as np
import pandas as pd
import pytest

import id3desk
from tests.support import export_cases


@pytest.fixture(scope="module")
def predict_with_pmml4s(require_executable):
    require_executable("java")
    pypmml = pytest.importorskip("pypmml")

    def predict_cases(path, cases):
        cases = [{name: x for name, x in case.items() if x is not None} for case in cases]
        return json.loads(pypmml.Model.fromFile(str(path)).predict(json.dumps(cases)))

    yield predict_cases
    pypmml.Model.close()


@pytest.fixture(scope="module")
def predict_with_jpmml(require_executable):
    require_executable("java")
    jpmml = pytest.importorskip("jpmml_evaluator")
    backend = jpmml.make_backend("py4j")  # a separate process, unlike the JNI backends

    def predict_cases(path, cases):
        evaluator = jpmml.make_evaluator(str(path), backend=backend).verify()
        if not cases[0]:
            return [evaluator.evaluate({})] * len(cases)
        results, errors = evaluator.evaluateAll(pd.DataFrame(cases, dtype=object), error_col=None)
        if errors is not None:
            raise ValueError(errors.tolist())
        return results.to_dict("records")

    yield predict_cases
    backend.destroyGateway()


@pytest.fixture(params=["pmml4s", "jpmml"])
def predict_cases(request):
    return request.getfixturevalue(f"predict_with_{request.param}")


def test_evaluator_matches_app(export_case, export_to_file, predict_cases):
    model = export_case.model
    results = predict_cases(export_to_file(model, ".pmml"), export_case.get_typed_rows())
    predictions = [result[f"predicted_{model.target_name}"] for result in results]
    assert predictions == export_case.expected_predictions
    expected = export_case.expected_results
    for name in expected[0].keys() - {"prediction", "rule_number"}:
        assert [result[name] for result in results] == [result[name] for result in expected]
    if not model.is_regression:
        node_indices = np.array(export_cases.find_row_nodes(model, export_case.rows))
        actual = [[result[f"probability_{x}"] for x in model.classes] for result in results]
        np.testing.assert_allclose(actual, model.compute_probabilities(node_indices))


def test_numeric_categories_match_app(export_to_file, predict_cases):
    values = ["01020", "2", "-3.5", "07", "007", "x", "x"]
    frame = pd.DataFrame({"Code": values, "Class": list("abcdeff")})
    model = id3desk.train(pd.concat([frame] * 3), "Class", "id3")
    cases = [{"Code": text} for text in ("1020", "2.0", "2,00", "-03.50", "2.000", "7", "07")]
    expected = export_cases.predict_rows(model, cases)
    assert expected == list("abbcffd")
    results = predict_cases(export_to_file(model, ".pmml"), cases)
    assert [result["predicted_Class"] for result in results] == expected


def test_boolean_input_matches_yes_and_no(export_to_file, predict_with_jpmml):
    frame = pd.DataFrame({"Member": ["Yes", "No"] * 3, "Class": ["a", "b"] * 3})
    path = export_to_file(id3desk.train(frame, "Class", "id3"), ".pmml")
    results = predict_with_jpmml(path, [{"Member": True}, {"Member": False}])
    assert [result["Class"] for result in results] == ["a", "b"]


def test_number_field_rejects_text_unless_it_marks_a_blank(export_to_file, predict_with_jpmml):
    model = export_cases.train_single_column_model("amounts")
    path = export_to_file(model, ".pmml")
    [result] = predict_with_jpmml(path, [{"Input": "N/A"}])
    assert [result["Class"]] == export_cases.predict_rows(model, [{"Input": ""}])
    with pytest.raises(ValueError, match="invalid value"):
        predict_with_jpmml(path, [{"Input": "<5"}])


def test_export_names_invalid_xml_character(export_to_file):
    model = id3desk.train(pd.DataFrame({"A": ["x\x02y", "z"], "Class": ["a", "b"]}), "Class")
    with pytest.raises(id3desk.InputError, match=r"U\+0002"):
        export_to_file(model, ".pmml")
