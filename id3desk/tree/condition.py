"""A predicate on one feature, shared by branch labels, rules, node overrides and exports."""

from typing import NamedTuple

import msgspec

from id3desk.common.formatting import format_list
from id3desk.table.core.column import format_value
from id3desk.table.parsing.durations import format_duration
from id3desk.table.parsing.parse_options import ColumnType
from id3desk.tree.condition_wording import (
    MISSING_LABEL,
    BinaryWording,
    ComplementWording,
    OrdinalWording,
    RangeWording,
    Wording,
    intersect_wordings,
)


class _BoundTemplates(NamedTuple):
    lower: str
    upper: str


_SYMBOL_TEMPLATES = _BoundTemplates("> {bound}", "≤ {bound}")
_NUMBER_TEMPLATES = _BoundTemplates("over {bound}", "at most {bound}")
_DATE_TEMPLATES = _BoundTemplates("after {bound}", "on or before {bound}")


class Condition(msgspec.Struct, frozen=True, omit_defaults=True):
    """A test of one column: membership in a set of categories, or else lying within bounds.

    With neither, any non-missing value matches. With an empty set, only a missing value can.
    """

    feature_name: str = msgspec.field(name="column")
    column_type: ColumnType = msgspec.field(name="kind")
    categories: tuple[str, ...] | None = msgspec.field(default=None, name="values")
    lower_bound: float | None = msgspec.field(default=None, name="above")  # exclusive
    upper_bound: float | None = msgspec.field(default=None, name="at_most")  # inclusive
    matches_missing: bool = msgspec.field(default=False, name="blank")
    # Training rows with a missing value matched, so the display text mentions missing values.
    has_missing_rows: bool = msgspec.field(default=False, name="blank_seen")
    unit: str = ""  # displayed after each bound
    is_duration: bool = False  # the bounds are seconds, displayed as h:mm:ss
    wording: Wording | None = None  # for display only, so `==` ignores it

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and self._get_identity() == other._get_identity()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._get_identity())

    def _get_identity(self) -> tuple[object, ...]:
        return msgspec.structs.astuple(self)[:-1]

    def matches_value(self, value: str | float | None) -> bool:
        """`value` is a category, a number, a date in seconds since 1970, or None if missing."""
        if value is None:
            return self.matches_missing
        if self.categories is not None:
            return value in self.categories
        number = float(value)
        return (self.lower_bound is None or number > self.lower_bound) and (
            self.upper_bound is None or number <= self.upper_bound
        )

    def intersect_with(self, descendant: Condition) -> Condition:
        """Return the conjunction with a condition on the same feature further down the path."""
        categories = self.categories if descendant.categories is None else descendant.categories
        if self.categories and descendant.categories:
            allowed = set(self.categories)
            categories = tuple(name for name in descendant.categories if name in allowed)
        lower_bounds = self.lower_bound, descendant.lower_bound
        upper_bounds = self.upper_bound, descendant.upper_bound
        wording = intersect_wordings(self.wording, descendant.wording, len(categories or ()))
        return Condition(
            feature_name=self.feature_name,
            column_type=self.column_type,
            categories=categories,
            lower_bound=max((bound for bound in lower_bounds if bound is not None), default=None),
            upper_bound=min((bound for bound in upper_bounds if bound is not None), default=None),
            matches_missing=self.matches_missing and descendant.matches_missing,
            has_missing_rows=self.matches_missing and descendant.has_missing_rows,
            unit=self.unit,
            is_duration=self.is_duration,
            wording=wording,
        )

    def omit_missing_label(self) -> Condition:
        """Return an equivalent condition whose display text does not mention missing values."""
        wording = self.wording
        if isinstance(wording, ComplementWording):
            wording = ComplementWording(wording.excluded, excludes_missing_rows=False)
        return msgspec.structs.replace(self, has_missing_rows=False, wording=wording)

    def format_label(self, max_categories: int | None = None) -> str:
        """Return a branch label such as 'Sunny' or '≤ 30', abbreviating a long category list."""
        return self._format_test(_SYMBOL_TEMPLATES, max_categories)

    def format_predicate(self, max_categories: int | None = None) -> str:
        """Return the test in words, such as 'Sunny' or 'over 30 and at most 45'."""
        templates = _DATE_TEMPLATES if self.column_type == "date" else _NUMBER_TEMPLATES
        return self._format_test(templates, max_categories)

    def format_sentence(self, max_categories: int | None = None) -> str:
        """Return text such as 'Outlook is Sunny' or 'Age is over 30 and at most 45'."""
        return f"{self.feature_name} is {self.format_predicate(max_categories)}"

    def _format_bound(self, bound: float) -> str:
        if self.is_duration:
            return format_duration(bound)
        return format_value(bound, self.column_type, self.unit)

    def _format_test(self, templates: _BoundTemplates, max_categories: int | None) -> str:
        if self.categories == ():
            return MISSING_LABEL
        has_one_bound = (self.lower_bound is None) != (self.upper_bound is None)
        if self.categories and isinstance(self.wording, OrdinalWording | RangeWording):
            text = self.wording.format_categories(self.categories)
        elif self.categories:
            text = format_list(self.categories, "or", max_categories)
            if isinstance(self.wording, ComplementWording):
                negation = self.wording.format_negation(max_categories)
                if len(negation) < len(text):
                    return f"{MISSING_LABEL} or {negation}" if self.has_missing_rows else negation
        elif has_one_bound and isinstance(self.wording, BinaryWording):
            text = ("0" if self.lower_bound is None else "1") + self.unit
        else:
            bounds = (templates.lower, self.lower_bound), (templates.upper, self.upper_bound)
            parts = [
                template.format(bound=self._format_bound(bound))
                for template, bound in bounds
                if bound is not None
            ]
            text = " and ".join(parts) or "filled in"
        return f"{text} or {MISSING_LABEL}" if self.has_missing_rows else text
