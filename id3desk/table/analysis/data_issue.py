"""The result record of the data check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from id3desk.common.arrays import IntArray
from id3desk.table.analysis.issue_messages import ISSUE_TEMPLATES, FixCode, IssueCode
from id3desk.table.core.table import Table


@dataclass(frozen=True, eq=False)
class DataIssue:
    """One diagnostic. Its indices and `fix` are valid only for the table that was checked."""

    code: IssueCode
    column_index: int
    parameters: Mapping[str, str | int]  # for the templates of `code` and `fix_code`
    fix_code: FixCode | None = None
    fix: Callable[[Table], Table] | None = None  # None if there is nothing to change
    row_indices: IntArray | None = None  # ascending; None for the whole column
    is_problem: bool = True  # False if only informational

    @property
    def title(self) -> str:
        return ISSUE_TEMPLATES[self.code].title.format_map(self.parameters)

    @property
    def explanation(self) -> str:
        return ISSUE_TEMPLATES[self.code].explanation.format_map(self.parameters)

    @property
    def fix_label(self) -> str:
        return self.fix_code.value.format_map(self.parameters) if self.fix_code else ""
