import pytest

import id3desk
from id3desk.api.functions import train_from_options
from id3desk.explanation.calculation_steps import build_candidate_steps
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.explanation.split_analysis import analyze_node
from id3desk.explanation.text_formats import format_as_latex, format_as_text


@pytest.fixture
def analysis(files_directory):
    table = id3desk.read_table(files_directory / "tree_markup_labels.csv")
    return analyze_node(train_from_options(table, None), 0)


def build_steps(analysis, formatter):
    stump = analysis.build_stump(0)
    return build_candidate_steps(analysis, analysis.selected_candidate, stump, formatter, 50)


def test_format_as_text_includes_labels_and_formulas(analysis):
    text = format_as_text("A & B", build_steps(analysis, MathFormatter()))
    assert "<18" in text
    assert "−(2/4) log₂(2/4) − (2/4) log₂(2/4) = 1.000" in text


def test_format_as_latex_escapes_special_characters(analysis):
    latex = format_as_latex("A & B", build_steps(analysis, MathFormatter(is_latex=True)))
    assert r"\textbf{A \& B}" in latex
    assert r"{$<$18}" in latex
    assert latex.isascii()
