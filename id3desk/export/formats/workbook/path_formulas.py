"""The formulas that route one case through the tree, in one row of the hidden Working sheet.

Each level has a cell that reads the lookup tables, so formula length is independent of tree size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from xlsxwriter.utility import xl_col_to_name

from id3desk.export.formats.workbook.cell_formulas import (
    KEY_STRIDE,
    build_encode_formula,
    build_normalize_formula,
)
from id3desk.export.formats.workbook.derivations import build_derived_formulas
from id3desk.export.shared.derivations import InputPlan
from id3desk.tree.feature import Feature

# 1-based rows of the Working sheet. Three rows hold one item per feature and column group:
# in the normalized columns,
POSITION_ROW = 1  # the feature's 1-based position among the pasted columns; 0 if it is absent
NAME_ROW = 3
FLAG_ROW = 4  # `column_flag` of cell_formulas
# and in the encoded columns.
TOKEN_ROW = 1  # the feature's token in Tree_asked
MIN_ROW = 3
MAX_ROW = 4
SINGLE_CASE_ROW = 2
FIRST_BATCH_ROW = 5  # from here on, a row computes the same row of "Many cases"


@dataclass(frozen=True)
class FormulaLayout:
    """The columns of the Working sheet, as letters.

    From the left: whether the row has a case, the normalized inputs, the encoded inputs, the
    derived features, the node number at each depth, the note, and the steps of derived features.
    """

    plan: InputPlan
    depth: int

    @property
    def features(self) -> list[Feature]:
        """The columns that the user enters."""
        return self.plan.inputs

    def get_normalized_column(self, feature_index: int) -> str:
        return xl_col_to_name(1 + feature_index)

    def get_encoded_column(self, feature_index: int) -> str:
        return xl_col_to_name(1 + len(self.features) + feature_index)

    def get_node_column(self, depth: int) -> str:
        return xl_col_to_name(1 + 2 * len(self.features) + len(self.plan.derived) + depth)

    def get_flag_cell(self, feature_index: int) -> str:
        return f"${self.get_normalized_column(feature_index)}${FLAG_ROW}"

    @property
    def terminal_node_column(self) -> str:
        return self.get_node_column(self.depth)

    @property
    def note_column(self) -> str:
        return self.get_node_column(self.depth + 1)

    @property
    def column_count(self) -> int:
        derived_count = sum(map(len, self._derived_formulas))
        return 2 * len(self.features) + derived_count + self.depth + 3

    @cached_property
    def _derived_formulas(self) -> tuple[list[str], list[str]]:
        """The formulas of the derived features and of their steps, with `{row}` for the row."""
        return build_derived_formulas(
            self.plan,
            lambda index: self.get_encoded_column(index) + "{row}",
            lambda index: self.get_node_column(self.depth + 2 + index) + "{row}",
        )

    def generate_row(self, row: int, has_case: str, input_cells: list[str]) -> Iterator[str]:
        """Yield the formulas of the 1-based `row`, from the left.

        `has_case` is a Boolean formula. `input_cells` refers to the value of each feature.
        """
        yield f"=IF({has_case},1,0)"
        for formula in self._generate_formulas(row, input_cells):
            yield f'=IF($A{row}=1,{formula},"")'

    def _generate_formulas(self, row: int, input_cells: list[str]) -> Iterator[str]:
        flags = [
            "FALSE" if row == SINGLE_CASE_ROW else self.get_flag_cell(index)
            for index in range(len(self.features))
        ]
        yield from map(build_normalize_formula, self.features, input_cells, flags, strict=True)
        for index, feature in enumerate(self.features):
            normalized_cell = f"{self.get_normalized_column(index)}{row}"
            yield build_encode_formula(feature, index, normalized_cell, flags[index])
        feature_formulas, step_formulas = self._derived_formulas
        yield from (formula.format(row=row) for formula in feature_formulas)
        yield "1"  # the root
        for depth in range(self.depth):
            node_cell = f"{self.get_node_column(depth)}{row}"
            yield _build_child_formula(node_cell, self._get_encoded_range(row))
        yield self._build_note_formula(row)
        yield from (formula.format(row=row) for formula in step_formulas)

    def _get_encoded_range(self, row: int) -> str:
        first, last = map(self.get_encoded_column, (0, len(self.plan.features) - 1))
        return f"${first}${row}:${last}${row}"

    def _build_note_formula(self, row: int) -> str:
        node = f"{self.terminal_node_column}{row}"
        node_note = f'INDEX(Tree_note,{node})&""'
        if not self.features:
            return node_note
        values, tokens, minima, maxima = map(
            self._get_encoded_range, (row, TOKEN_ROW, MIN_ROW, MAX_ROW)
        )
        is_on_path = f"ISNUMBER(FIND({tokens},INDEX(Tree_asked,{node})))"
        is_out_of_range = f"(({values}<{minima})+({values}>{maxima}))"
        return (
            f'TRIM(IF(SUMPRODUCT({is_on_path}*({values}=""))>0,'
            '"A value that the tree asked for is blank or could not be read. ","")'
            f"&IF(SUMPRODUCT({is_on_path}*ISNUMBER({values})*{is_out_of_range})>0,"
            f'"A value is unlike any that the tree learned from. ","")&{node_note})'
        )


def _build_child_formula(node: str, encoded_range: str) -> str:
    """The formula returns `node` itself at a leaf, or if the split has no matching branch."""
    value = f"INDEX({encoded_range},1,INDEX(Tree_column,{node}))"
    threshold = f"INDEX(Tree_bound,{node})"
    # Unlike >, FREQUENCY compares numbers at full precision, as the app does.
    threshold_child = f"INDEX(Tree_first,{node})+1-INDEX(FREQUENCY({value},{threshold}),1)"
    category_child = (
        f"IFERROR(INDEX(Branch_child,MATCH({node}*{KEY_STRIDE}+{value},Branch_key,0)),{node})"
    )
    return (
        f'IF(INDEX(Tree_column,{node})=0,{node},IF({value}="",INDEX(Tree_blank,{node}),'
        f"IF(ISNUMBER({threshold}),{threshold_child},{category_child})))"
    )
