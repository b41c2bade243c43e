"""The hidden Working sheet, which locates the input columns and routes each case."""

from typing import Any

from xlsxwriter.utility import xl_cell_to_rowcol

from id3desk.common.progress import ProgressCallback
from id3desk.export.formats.workbook.lookup_tables import MAX_NUMBER, write_value
from id3desk.export.formats.workbook.path_formulas import (
    FIRST_BATCH_ROW,
    FLAG_ROW,
    MAX_ROW,
    MIN_ROW,
    NAME_ROW,
    POSITION_ROW,
    SINGLE_CASE_ROW,
    TOKEN_ROW,
    FormulaLayout,
)
from id3desk.tree.feature import Feature

# The inputs on the visible sheets. Rows are 1-based.
FIRST_INPUT_ROW = 10  # of "One case"
HEADER_ROW = FIRST_BATCH_ROW - 1  # of "Many cases"
BATCH_INPUT_RANGE = "'Many cases'!$E:$ZZ"
# The messages that this sheet computes for "Many cases".
MISSING_COLUMN_CELL = f"$A${POSITION_ROW}"
FRACTION_NOTE_CELL = f"$A${FLAG_ROW}"


def write_formula_sheet(
    workbook: Any, layout: FormulaLayout, batch_rows: range, progress: ProgressCallback
) -> None:
    """`batch_rows` are the 1-based rows of "Many cases" that get a prediction."""
    sheet = workbook.add_worksheet("Working")
    sheet.hide()
    feature_indices = range(len(layout.features))
    for index in feature_indices:
        _write_column_lookup(sheet, layout, index, batch_rows)
    for index in range(len(layout.plan.features)):
        _write_training_range(sheet, layout, index)
    _write_messages(sheet, layout)

    def write_row(row: int, has_case: str, input_cells: list[str]) -> None:
        for column, formula in enumerate(layout.generate_row(row, has_case, input_cells)):
            sheet.write_formula(row - 1, column, formula, None, "")

    form_cells = [f"'One case'!$B${FIRST_INPUT_ROW + index}" for index in feature_indices]
    last_input_row = FIRST_INPUT_ROW + len(form_cells) - 1
    has_single_case = f"COUNTA({form_cells[0]}:$B${last_input_row})>0" if form_cells else "TRUE"
    write_row(SINGLE_CASE_ROW, has_single_case, form_cells)
    batch_cells = [
        f"INDEX({BATCH_INPUT_RANGE},ROW(),{layout.get_normalized_column(index)}${POSITION_ROW})"
        for index in feature_indices
    ]
    has_batch_case = f'AND({MISSING_COLUMN_CELL}="",COUNTA(INDEX({BATCH_INPUT_RANGE},ROW(),0))>0)'
    for row in batch_rows:
        progress(row / batch_rows.stop)
        write_row(row, has_batch_case, batch_cells)


def _write_column_lookup(sheet: Any, layout: FormulaLayout, index: int, batch_rows: range) -> None:
    """Write the name, position and flag of the feature at `index`."""
    feature, column = layout.features[index], layout.get_normalized_column(index)
    name_cell, position_cell = f"{column}{NAME_ROW}", f"{column}{POSITION_ROW}"
    source_position, flag = "0", "FALSE"
    if feature.derivation:
        source_position = _build_position_formula(f"Source_{index}")
        flag = f"{_build_position_formula(name_cell)}=0"
    elif feature.fraction_limit:
        flag = _build_fraction_test(feature, position_cell, batch_rows)
    position = _build_position_formula(name_cell, default=source_position)
    sheet.write_string(name_cell, feature.name)
    sheet.write_formula(position_cell, f"{{={position}}}", None, index + 1)
    sheet.write_formula(f"{column}{FLAG_ROW}", f"{{={flag}}}", None, False)


def _write_training_range(sheet: Any, layout: FormulaLayout, index: int) -> None:
    """Write the token and the range of encoded values of the feature at `index`."""
    feature, column = layout.plan.features[index], layout.get_encoded_column(index)
    minimum = -MAX_NUMBER if feature.min_value is None else feature.min_value
    maximum = MAX_NUMBER if feature.max_value is None else feature.max_value
    if feature.column_type == "category":
        minimum, maximum = 1, len(feature.categories)
    for row, value in (TOKEN_ROW, f"|{index + 1}|"), (MIN_ROW, minimum), (MAX_ROW, maximum):
        row_index, column_index = xl_cell_to_rowcol(f"{column}{row}")
        write_value(sheet, row_index, column_index, value)


def _write_messages(sheet: Any, layout: FormulaLayout) -> None:
    if layout.features:
        last_column = layout.get_normalized_column(len(layout.features) - 1)
        positions, names = (f"B{row}:{last_column}{row}" for row in (POSITION_ROW, NAME_ROW))
        missing_name = f"INDEX({names},1,MATCH(0,{positions},0))"
        message = f'"No column is called "&{missing_name}&". Add or rename it."'
        sheet.write_formula(MISSING_COLUMN_CELL, f'=IFERROR({message},"")', None, "")
    flags = ",".join(
        layout.get_flag_cell(index)
        for index, feature in enumerate(layout.features)
        if feature.fraction_limit
    )
    if flags:
        note = '" A column of percentages holds fractions, so 0.45 is read as 45%."'
        sheet.write_formula(FRACTION_NOTE_CELL, f'=IF(OR({flags}),{note},"")', None, "")


def _build_fraction_test(feature: Feature, position_cell: str, batch_rows: range) -> str:
    """Return an array formula that is true if a pasted column holds 0.45 instead of 45%."""
    first, last = (
        f"INDEX({BATCH_INPUT_RANGE},{row},{position_cell})"
        for row in (batch_rows[0], batch_rows[-1])
    )
    cells, limit = f"{first}:{last}", repr(feature.fraction_limit)
    conditions = (
        f"MAX({cells})<={limit}",
        f"MIN({cells})>=-{limit}",
        f"SUM(IF(ISNUMBER({cells}),MOD({cells},1),0))>0",
        f'SUM(IF(ISNUMBER(FIND("%",{cells})),1,0))=0',
        f'LEFT(CELL("format",{first}))<>"P"',
    )
    return f"IFERROR(AND({','.join(conditions)}),FALSE)"


def _build_position_formula(name: str, default: str = "0") -> str:
    """Return an array formula for the 1-based position of `name` in the pasted header."""
    header = f"INDEX({BATCH_INPUT_RANGE},{HEADER_ROW},0)"
    is_exact = f"EXACT({header},{name})"
    is_equivalent = f"EXACT({_build_name_key(header)},{_build_name_key(name)})"
    return f"IFERROR(MATCH(TRUE,{is_exact},0),IFERROR(MATCH(TRUE,{is_equivalent},0),{default}))"


def _build_name_key(names: str) -> str:
    """Return a formula that removes letter case, spaces and underscores from column names."""
    return f'SUBSTITUTE(SUBSTITUTE(LOWER({names})," ",""),"_","")'
