import json
import subprocess

from tests.support.export_cases import build_export_case


def test_dot_labels_every_node(export_case, export_to_file, require_executable):
    model = export_case.model
    command = [require_executable("dot"), "-Tjson", export_to_file(model, ".dot")]
    graph = json.loads(subprocess.check_output(command))
    assert len(graph["objects"]) == len(model.tree) == len(graph.get("edges", [])) + 1
    for node in graph["objects"]:
        node_index = int(node["name"])
        first_line = next(operation["text"] for operation in node["_ldraw_"] if "text" in operation)
        feature = model.get_split_feature(node_index)
        expected = f"{feature.name}?" if feature else model.get_prediction_text(node_index)
        assert first_line == expected


def test_dot_lays_out_deep_tree(export_to_file, require_executable):
    path = export_to_file(build_export_case("tree_deep").model, ".dot")
    layout = subprocess.check_output([require_executable("dot"), "-Tplain", path])
    assert layout.count(b"\nnode ") == 2_999
