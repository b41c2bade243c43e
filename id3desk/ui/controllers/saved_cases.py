"""Converts the list of entered cases to a table, and saves it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from id3desk.prediction.result_format import (
    INTERVAL_COLUMN_NAMES,
    PROBABILITY_COLUMN_NAME,
    format_probability,
)
from id3desk.project.project import SavedCase
from id3desk.table.core.column import Column
from id3desk.table.core.table import Table
from id3desk.table.io.raw.header import make_unique_names
from id3desk.ui.controllers.result_tables import save_result_table
from id3desk.ui.state.document import Document


def save_cases(
    parent: QWidget, document: Document, on_finished: Callable[[], object] | None = None
) -> None:
    """Ask for a path and save the cases. Without a project, this marks the document as clean."""
    cases = document.cases

    def on_saved() -> None:
        if document.project is None and document.cases is cases:
            document.undo_stack.setClean()
        if on_finished:
            on_finished()

    save_result_table(
        parent, document, build_cases_table(cases), f"{document.name} cases", on_saved
    )


def build_cases_table(cases: tuple[SavedCase, ...]) -> Table:
    """Return the input columns, the result columns and, if any is known, the true target.

    The list outlives a change of target, so it can have both probabilities and intervals.
    """
    has_intervals = any(case.interval for case in cases)
    has_probabilities = not all(case.interval for case in cases)
    texts = [(name, [x.values.get(name, "") for x in cases]) for name in collect_input_names(cases)]
    texts.append(("Prediction", [case.prediction for case in cases]))
    if has_probabilities:
        probabilities = (case.probability for case in cases)
        cells = ["" if x is None else format_probability(x) for x in probabilities]
        texts.append((PROBABILITY_COLUMN_NAME, cells))
    if has_intervals:
        for index, name in enumerate(INTERVAL_COLUMN_NAMES):
            texts.append((name, [case.interval[index] if case.interval else "" for case in cases]))
    texts += [("Rule", [case.rule for case in cases]), ("Note", [case.note for case in cases])]
    if any(case.true_class for case in cases):
        name = "True value" if has_intervals else "True class"
        texts.append((name, [case.true_class for case in cases]))
    names = make_unique_names([name for name, _ in texts])
    return Table(tuple(map(Column.from_cells, names, (cells for _, cells in texts), strict=True)))


def collect_input_names(cases: tuple[SavedCase, ...]) -> list[str]:
    """Return the input column names of all cases, in order of first appearance."""
    return list({name: None for case in cases for name in case.values})
