import random

import numpy as np
import pytest

from id3desk.table.analysis.data_check import check_table
from id3desk.table.analysis.issue_messages import IssueCode
from id3desk.table.analysis.target_leakage import is_target_leakage
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.editing.columns import set_included
from id3desk.table.io.reading import read_table, read_text

LABELS = ["yes", "no", "no"] * 20
DATES = [f"2024-01-{day}" for day in range(10, 30)] * 3


def create_table(**columns):
    """Return `columns` with the target "Answer" and a unique, uninformative feature "Noise"."""
    noise = [f"{number}.5" for number in random.Random(0).sample(range(1000), len(LABELS))]
    columns = {"Noise": noise, "Answer": LABELS} | columns
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_text("".join("\t".join(row) + "\n" for row in rows))


def find_problems(table, target_name="Answer"):
    return [issue for issue in check_table(table, target_name) if issue.is_problem]


def test_check_table_separates_repairable_from_other_unparsable_cells():
    issues = find_problems(create_table(X=["12O.5", "soon", *map(str, range(58))]))
    assert [issue.fix_label for issue in issues] == ["Change to “120.5”", "Make blank"]


@pytest.mark.parametrize(
    ("columns", "expected_title", "expected_rows"),
    [
        ({"X": ["Montly"] + ["Monthly"] * 30 + ["Annual"] * 29}, "“Montly” may be a typo", [0]),
        ({"X": ["Noo"] + ["No"] * 30 + ["Yes"] * 29}, "“Noo” may be a typo", [0]),
        ({"X": ["Y"] + ["No"] * 30 + ["Yes"] * 29}, "“Y” may be a typo", [0]),
        ({"X": ["AA", "BB"] * 29 + ["Aa"] * 2}, "Is “Aa” the same as “AA”?", [58, 59]),
        ({"X": ["4O", *map(str, range(59))]}, "Text among the numbers of “X”", [0]),
        ({"X": ["tall", *map(str, range(59))]}, "Text among the numbers of “X”", [0]),
        ({"X": ["soon", *DATES[1:]]}, "Text among the dates of “X”", [0]),
        ({"X": [f"{index} kg" for index in range(60)]}, "“X” holds numbers with a unit", None),
        ({"X": ["same"] * 60}, "“X” never changes", None),
        ({"{X}": ["{0}"] * 60}, "“{X}” never changes", None),
        ({"X": [""] * 60}, "“X” is empty", None),
        ({"X": ["a", "b"] * 5 + [""] * 50}, "“X” is mostly blank", None),
        ({"X": ["gone", "here", "away"] * 20}, "“X” gives the answer away", None),
        (
            {"X": [str(index + 100 * (index % 3 > 0)) for index in range(60)]},
            "“X” gives the answer away",
            None,
        ),
        ({"Answer": [*LABELS[:59], "perhaps"]}, "Very rare in “Answer”: “perhaps”", [59]),
        (
            {"Answer": [*LABELS[:54], *["perhaps", "later"] * 3]},
            "Very rare in “Answer”: “perhaps” and “later”",
            [*range(54, 60)],
        ),
    ],
)
def test_check_table_reports_problem_that_its_fix_resolves(columns, expected_title, expected_rows):
    table = create_table(**columns)
    (issue,) = find_problems(table)
    assert issue.title == expected_title
    assert issue.explanation.endswith(".")
    assert issue.fix_label
    assert (None if issue.row_indices is None else issue.row_indices.tolist()) == expected_rows
    assert find_problems(issue.fix(table)) == []


def test_check_table_reports_conflicting_labels_without_fix():
    table = create_table(Noise=["0.5", *(f"{index * 7 % 59}.5" for index in range(59))])
    (issue,) = check_table(table, "Answer")
    assert (issue.title, issue.row_indices.tolist()) == ("2 rows contradict each other", [0, 1])
    assert "differ in “Answer”" in issue.explanation
    assert issue.fix is None
    assert not issue.is_problem


def test_fix_replaces_homoglyph_with_digit():
    table = create_table(X=["4O", *map(str, range(59))])
    assert find_problems(table)[0].fix(table).frame["X"][0] == 40


@pytest.mark.parametrize(
    ("frequent_label", "rare_label"),
    [
        ("Male", "Female"),
        ("Grade 1", "Grade 2"),
        ("Type A", "Type B"),
        ("B", "B-"),
        ("Stage III", "Stage II"),
        ("Iran", "Iraq"),
        ("South", "North"),
        ("Typical", "Atypical"),
    ],
)
def test_check_table_reports_no_typo_for_distinct_categories(frequent_label, rare_label):
    assert find_problems(create_table(X=[frequent_label] * 59 + [rare_label])) == []


def test_check_table_reports_identifier_as_problem_only_if_included():
    table = create_table(Ticket=[f"T{index}" for index in range(60)])
    (issue,) = check_table(table, "Answer")
    assert (issue.code, issue.is_problem) == (IssueCode.EXCLUDED_IDENTIFIER, False)
    (problem,) = find_problems(issue.fix(table))
    assert problem.title == "“Ticket” only names the rows"


@pytest.mark.parametrize(
    ("text", "value", "alternative_value"),
    [("03/04/2024", "2024-04-03", "2024-03-04"), ("1,200", "1200", "1.2")],
)
def test_fix_switches_parse_options_of_ambiguous_column(text, value, alternative_value):
    table = read_text(f"X\tY\n{text}\ta\n")
    (issue,) = check_table(table, None)
    assert issue.title == f"“{text}” is read as {value}"
    assert issue.explanation.endswith("in “X” can be read in two ways.")
    assert issue.fix_label == f"Read as {alternative_value}"
    column = issue.fix(table).columns[0]
    assert column.format_parsed_values(column.codes) == [alternative_value]


def test_check_table_skips_excluded_column():
    assert find_problems(set_included(create_table(X=["same"] * 60), [2], False)) == []


def test_check_table_reports_no_problem_for_textbook_table(files_directory):
    assert find_problems(read_table(files_directory / "plain.csv"), "Grew") == []


def test_is_target_leakage_requires_fiftyfold_error_reduction():
    assert is_target_leakage(2, 100)
    assert not is_target_leakage(3, 100)


def test_check_table_reports_monotonic_copy_of_numeric_target():
    prices = np.random.default_rng(0).integers(100, 140, 80)
    columns = {"Rooms": np.arange(80) % 7, "Log": np.log(prices), "Price": prices}
    table = Table(
        tuple(Column.from_cells(name, map(str, cells), "number") for name, cells in columns.items())
    )
    issues = [(issue.code, issue.column_index) for issue in check_table(table, "Price")]
    assert issues == [(IssueCode.NUMERIC_TARGET_LEAKAGE, 1)]
