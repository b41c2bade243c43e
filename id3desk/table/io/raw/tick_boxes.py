"""Recodes the columns of a multiple-choice question, in which a blank means "not selected"."""

import re
from collections import defaultdict

import numpy as np

from id3desk.common.formatting import format_list
from id3desk.common.quoting import quote_text
from id3desk.table.core.column import Column
from id3desk.table.io.raw.header_band import NAME_SEPARATOR
from id3desk.table.io.raw.raw_table import RawTable
from id3desk.table.parsing.parse_options import STRING_DTYPE

_MAX_RAW_VALUE_COUNT = 100
_TICK_MARK = re.compile(r"\d\d?|[x✓✔]|checked|selected", re.IGNORECASE)
_FREE_TEXT_OPTION = re.compile(r".*\bspecify\b.*|text", re.IGNORECASE)


def recode_tick_boxes(raw_table: RawTable) -> None:
    """Replace the cells of tick-box columns with Yes and No, and append a note.

    A question's columns have the name or label "Question - Option". Each holds only blanks and
    one text: the option, or a mark such as 1.
    """
    ticks_by_question: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    names_and_columns = zip(raw_table.header_names or [], raw_table.columns, strict=False)
    for index, (name, column) in enumerate(names_and_columns):
        title = column.label or name
        question, separator, option = title.partition(NAME_SEPARATOR)
        if not separator or len(column.raw_values) > _MAX_RAW_VALUE_COUNT:
            continue
        used_values = column.raw_values[np.unique(column.codes[raw_table.row_mask])].tolist()
        tick, *other_texts = {" ".join(text.split()) for text in used_values} - {""} or {""}
        is_free_text = not tick and _FREE_TEXT_OPTION.fullmatch(title.rpartition(separator)[2])
        is_option = title.endswith(separator + tick)
        if not (other_texts or is_free_text) and (
            not tick or is_option or _TICK_MARK.fullmatch(tick)
        ):
            ticks_by_question[question][index] = (tick, option)
    questions = []
    for question, ticks in ticks_by_question.items():
        if len(ticks) > 1 and any(
            _is_tick_evidence(raw_table, index, *tick) for index, tick in ticks.items()
        ):
            questions.append(quote_text(question))
            for index in ticks:
                raw_table.columns[index] = _recode_column(raw_table.columns[index])
    if questions:
        raw_table.notes.append(
            f"Ticked boxes were read as Yes and empty ones as No in "
            f"{format_list(questions, max_items=3)}."
        )


def _is_tick_evidence(raw_table: RawTable, index: int, tick: str, option: str) -> bool:
    """A mark must repeat and alternate with blanks, or it may be a measurement."""
    if tick and option.endswith(tick):
        return True
    column = raw_table.columns[index]
    is_ticked = (column.raw_values != "")[column.codes[raw_table.row_mask]]
    return bool(1 < is_ticked.sum() < len(is_ticked))


def _recode_column(column: Column) -> Column:
    is_ticked = np.strings.strip(column.raw_values) != ""
    return column.replace(
        raw_values=np.array(["No", "Yes", ""], STRING_DTYPE),
        codes=is_ticked.astype(np.uint8)[column.codes],
    )
