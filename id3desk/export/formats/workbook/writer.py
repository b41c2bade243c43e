"""An Excel workbook that predicts typed or pasted cases with formulas and no macros."""

import io
from collections.abc import Callable
from typing import Any, BinaryIO

import xlsxwriter

from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.export.formats.workbook.formula_sheet import (
    BATCH_INPUT_RANGE,
    FIRST_INPUT_ROW,
    FRACTION_NOTE_CELL,
    HEADER_ROW,
    MISSING_COLUMN_CELL,
    write_formula_sheet,
)
from id3desk.export.formats.workbook.lookup_tables import (
    write_lookup_tables,
    write_value,
)
from id3desk.export.formats.workbook.path_formulas import (
    FIRST_BATCH_ROW,
    SINGLE_CASE_ROW,
    FormulaLayout,
)
from id3desk.export.formats.workbook.result_cells import (
    FRACTION_FORMAT,
    PERCENT_FORMAT,
    build_prediction_format,
    get_estimate_value,
)
from id3desk.export.shared.derivations import describe_derivations, plan_inputs
from id3desk.export.shared.metadata import (
    describe_accuracy,
    describe_estimates,
    describe_model,
    get_estimate_title,
)
from id3desk.prediction.input_warnings import format_training_range
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel
from id3desk.tree.presentation.rules import iterate_rules

MIN_BATCH_ROW_COUNT, MAX_BATCH_ROW_COUNT = 200, 2_000
TARGET_FORMULA_COUNT = 60_000  # determines the batch row count within those limits

_CELL_FORMATS = {
    "title": {"bold": True, "font_size": 16},
    "hint": {"font_color": "#586480"},
    "header": {"bold": True, "bg_color": "#3355d1", "font_color": "#ffffff"},
    "label": {"bold": True, "valign": "top"},
    "prediction": {"bold": True, "bg_color": "#e1e7fb", "align": "left"},
    "estimate": {"num_format": PERCENT_FORMAT, "bg_color": "#e1e7fb", "align": "left"},
    "batch_estimate": {"num_format": FRACTION_FORMAT, "bg_color": "#e1e7fb", "align": "left"},
    "result": {"bg_color": "#e1e7fb"},
    "wrapped_result": {"bg_color": "#e1e7fb", "text_wrap": True, "valign": "top"},
    "wrapped_text": {"text_wrap": True, "valign": "top"},
    "integer": {"valign": "top", "align": "left"},
    "percentage": {"valign": "top", "align": "left", "num_format": PERCENT_FORMAT},
    "warning": {"bold": True, "font_color": "#8a5300"},
}
# Categories are formatted as text, so that Excel converts neither 10-14 to a date nor 007 to 7.
_NUMBER_FORMATS = {"category": "@", "number": "General", "date": "yyyy-mm-dd"}
_INPUT_FORMAT = {"bg_color": "#fffbe8", "border": 1, "border_color": "#c1c9d8", "align": "left"}


def write_workbook(model: TreeModel, file: BinaryIO, progress: ProgressCallback) -> None:
    # XlsxWriter would wrap an OSError from `file` and leave its ZIP archive open.
    buffer = io.BytesIO()
    workbook = xlsxwriter.Workbook(buffer, {"in_memory": True})
    workbook.set_properties({"comments": "Made with ID3 Desk"})
    layout = FormulaLayout(plan_inputs(model, accepts_bin_labels=True), len(model.tree.levels) - 1)
    batch_rows = _get_batch_rows(layout)
    writer = _VisibleSheetWriter(workbook, model, layout)
    writer.write_single_case_sheet()
    writer.write_batch_sheet(batch_rows)
    writer.write_rules_sheet(scale_progress(progress, 0, 0.1))
    write_lookup_tables(workbook, model, layout.plan, scale_progress(progress, 0.1, 0.3))
    write_formula_sheet(workbook, layout, batch_rows, scale_progress(progress, 0.3, 0.7))
    workbook.close()
    file.write(buffer.getbuffer())


def _get_input_format(feature: Feature) -> str:
    """A duration is text too, since Excel would take 59:30 for hours and minutes."""
    return _NUMBER_FORMATS[
        "category" if feature.parse_options.duration_format else feature.column_type
    ]


def _get_batch_rows(layout: FormulaLayout) -> range:
    """Return the 1-based rows of "Many cases" that get formulas: a multiple of 100."""
    row_count = TARGET_FORMULA_COUNT // layout.column_count // 100 * 100
    row_count = min(max(row_count, MIN_BATCH_ROW_COUNT), MAX_BATCH_ROW_COUNT)
    return range(FIRST_BATCH_ROW, FIRST_BATCH_ROW + row_count)


class _VisibleSheetWriter:
    def __init__(self, workbook: Any, model: TreeModel, layout: FormulaLayout) -> None:
        self._workbook, self._model, self._layout = workbook, model, layout
        self._formats = {
            name: workbook.add_format(properties) for name, properties in _CELL_FORMATS.items()
        }
        self._formats["prediction"].set_num_format(build_prediction_format(model))
        self._result_names = "Prediction", get_estimate_title(model), "Rule", "Note"

    def write_single_case_sheet(self) -> None:
        model, features, formats = self._model, self._layout.features, self._formats
        sheet = self._add_sheet(
            "One case", "Fill in the yellow cells. Leave empty what you do not know."
        )
        sheet.hide_gridlines(2)
        for column, width in enumerate((220, 260, 380)):
            sheet.set_column_pixels(column, column, width)
        formulas = self._build_result_formulas(lambda column: f"Working!{column}{SINGLE_CASE_ROW}")
        format_names = "prediction", "estimate", "wrapped_result", "wrapped_result"
        results = zip(self._result_names, formulas, format_names, strict=True)
        for row, (label, formula, format_name) in enumerate(results, 3):
            sheet.write_string(row, 0, label, formats["label"])
            sheet.merge_range(row, 1, row, 2, "", formats[format_name])
            sheet.write_formula(row, 1, formula, formats[format_name], "")
        sheet.set_row(5, 48)
        sheet.set_row(6, 32)
        sheet.write_row(FIRST_INPUT_ROW - 2, 0, ("Question", "Your case", ""), formats["header"])
        for index, feature in enumerate(features):
            self._write_input_row(sheet, index, feature)
        footer_lines = (
            *describe_derivations(self._layout.plan),
            describe_model(model),
            *describe_accuracy(model),
            describe_estimates(model),
        )
        for row, line in enumerate(footer_lines, FIRST_INPUT_ROW + len(features)):
            sheet.merge_range(row, 0, row, 2, "", formats["wrapped_text"])
            sheet.write_string(row, 0, line, formats["wrapped_text"])
            sheet.set_row(row, 15 * (len(line) // 120 + 1))
        sheet.set_selection(FIRST_INPUT_ROW - 1, 1, FIRST_INPUT_ROW - 1, 1)

    def write_batch_sheet(self, batch_rows: range) -> None:
        formats, first_input_column = self._formats, len(self._result_names)
        sheet = self._add_sheet(
            "Many cases",
            f"Paste up to {len(batch_rows):,} cases with their column names into E{HEADER_ROW}, in "
            "any order, or type under the names there. The answers appear on the left.",
        )
        for column, width in enumerate((120, 190 if self._model.is_regression else 90, 240, 200)):
            sheet.set_column_pixels(column, column, width)
        sheet.write_row(HEADER_ROW - 1, 0, self._result_names, formats["header"])
        for column, feature in enumerate(self._layout.features, first_input_column):
            input_format = self._workbook.add_format(
                {"num_format": _get_input_format(feature), "align": "left"}
            )
            sheet.set_column(column, column, min(max(len(feature.name) + 3, 12), 30), input_format)
            sheet.write_string(HEADER_ROW - 1, column, feature.name, formats["header"])
        sheet.write_formula(2, 0, _build_warning_formula(batch_rows[-1]), formats["warning"], "")
        # With ROW(), cutting, sorting or deleting cases breaks no reference.
        formulas = self._build_result_formulas(
            lambda column: f"INDEX(Working!${column}:${column},ROW())"
        )
        column_formats = [formats[x] for x in ("prediction", "batch_estimate", "result", "result")]
        for row in batch_rows:
            for column, formula in enumerate(formulas):
                sheet.write_formula(row - 1, column, formula, column_formats[column], "")
        sheet.freeze_panes(HEADER_ROW, 2)
        sheet.set_selection(HEADER_ROW - 1, first_input_column, HEADER_ROW - 1, first_input_column)

    def write_rules_sheet(self, progress: ProgressCallback) -> None:
        model, formats, header_row = self._model, self._formats, 3
        sheet = self._add_sheet(
            "Rules", "Each case follows one rule. Changing this sheet changes no answer."
        )
        columns = [
            ("Rule", 7, formats["integer"]),
            ("If", 90, formats["wrapped_text"]),
            (f"Then {model.target_name} is", 24, formats["label"]),
            ("Rows", 10, formats["integer"]),
            (get_estimate_title(model), 26 if model.is_regression else 12, formats["percentage"]),
        ]
        if model.is_weighted:
            columns.append(("Share of weight", 16, formats["percentage"]))
        for column, (title, width, _) in enumerate(columns):
            sheet.write_string(header_row, column, title, formats["header"])
            sheet.set_column(column, column, width)
        for rule_number, rule in enumerate(iterate_rules(model), 1):
            progress(rule_number / len(model.tree))
            row, conditions_text = header_row + rule_number, rule.format_conditions()
            values = (
                rule_number,
                conditions_text,
                rule.prediction,
                model.tree.row_counts[rule.node_index],
                get_estimate_value(model, rule.node_index),
                model.weight_fractions[rule.node_index],
            )
            sheet.set_row(row, min(15 * (len(conditions_text) // 90 + 1) + 1, 400))
            for column, (_, _, cell_format) in enumerate(columns):
                write_value(sheet, row, column, values[column], cell_format)
        sheet.freeze_panes(header_row + 1, 0)

    def _write_input_row(self, sheet: Any, index: int, feature: Feature) -> None:
        row = FIRST_INPUT_ROW - 1 + index
        sheet.write_string(row, 0, feature.name, self._formats["label"])
        # In a cell with a percentage format, typing either 45 or 45% gives 45%.
        number_format = "0.00%" if feature.unit else _get_input_format(feature)
        input_format = self._workbook.add_format({**_INPUT_FORMAT, "num_format": number_format})
        sheet.write_blank(row, 1, None, input_format)
        if feature.column_type == "category":
            hint = " Choose from the list"
            validation = {"validate": "list", "source": f"=Choices_{index}", "show_error": False}
            sheet.data_validation(row, 1, row, 1, validation)
        else:
            type_name: str = "percentage" if feature.unit else feature.column_type
            type_name = "duration" if feature.parse_options.duration_format else type_name
            hint = f" A {type_name}; the tree learned from {format_training_range(feature)}"
        sheet.write_string(row, 2, hint, self._formats["hint"])

    def _build_result_formulas(self, get_cell: Callable[[str], str]) -> list[str]:
        """Return a formula per result column. `get_cell` maps a Working column to its cell."""
        node = get_cell(self._layout.terminal_node_column)
        results = [f"INDEX(Tree_{name},{node})" for name in ("answer", "estimate", "rule")]
        results.append(get_cell(self._layout.note_column))
        return [f'=IF(ISNUMBER({node}),{result},"")' for result in results]

    def _add_sheet(self, name: str, instructions: str) -> Any:
        sheet = self._workbook.add_worksheet(name)
        title = f"{self._model.target_name}: {name.lower()}"
        sheet.write_string(0, 0, title, self._formats["title"])
        sheet.write_string(1, 0, instructions, self._formats["hint"])
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet


def _build_warning_formula(last_row: int) -> str:
    """Report a missing column, or else cases below `last_row` and rescaled percentages."""
    inputs = BATCH_INPUT_RANGE
    last_cell = f"INDEX({inputs},ROWS({inputs}),COLUMNS({inputs}))"
    has_overflow = f"COUNTA(INDEX({inputs},{last_row + 1},1):{last_cell})>0"
    overflow_note = (
        f'IF({has_overflow},"Cases below row {last_row} get no answer. Paste them in parts.","")'
    )
    missing_column = f"Working!{MISSING_COLUMN_CELL}"
    return f'=IF({missing_column}="",{overflow_note}&Working!{FRACTION_NOTE_CELL},{missing_column})'
