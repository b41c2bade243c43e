"""The code and the display text of each issue that the data check reports."""

from enum import Enum, auto
from typing import NamedTuple


class IssueCode(Enum):
    INCLUDED_IDENTIFIER = auto()
    EXCLUDED_IDENTIFIER = auto()
    EMPTY_COLUMN = auto()
    MOSTLY_MISSING = auto()
    CONSTANT_COLUMN = auto()
    TARGET_LEAKAGE = auto()
    RARE_CLASS = auto()
    RARE_CLASSES = auto()
    CONFLICTING_LABELS = auto()
    TYPO = auto()
    CASE_VARIANT = auto()
    UNPARSABLE_NUMBERS = auto()
    UNPARSABLE_DATES = auto()
    AMBIGUOUS_NUMBERS = auto()
    AMBIGUOUS_DATES = auto()
    UNIT_SUFFIX = auto()
    MISSING_CODES = auto()
    OUTLIERS = auto()
    MIXED_CURRENCIES = auto()
    NUMERIC_TARGET_LEAKAGE = auto()


class FixCode(Enum):
    """The value is the template of the button label."""

    EXCLUDE_COLUMN = "Leave it out"
    INCLUDE_COLUMN = "Use it anyway"
    MERGE_CLASSES = "Merge as {merged_label}"
    DELETE_ROWS = "Delete {rows}"
    REPLACE_VALUES = "Change to {replacement}"
    CLEAR_CELLS = "Make blank"
    SWITCH_PARSE_OPTIONS = "Read as {alternative_value}"
    REMOVE_UNIT = "Remove {unit}"
    DECLARE_MISSING = "Treat {values} as missing"


class IssueTemplate(NamedTuple):
    """Whole sentences, whose placeholders name the `parameters` of a DataIssue."""

    title: str
    explanation: str


ISSUE_TEMPLATES = {
    IssueCode.INCLUDED_IDENTIFIER: IssueTemplate(
        "{column} only names the rows",
        "A tree that asked about it would learn the rows by heart and fail on new ones.",
    ),
    IssueCode.EXCLUDED_IDENTIFIER: IssueTemplate(
        "{column} only names the rows",
        "It is left out. "
        "A tree that asked about it would learn the rows by heart and fail on new ones.",
    ),
    IssueCode.EMPTY_COLUMN: IssueTemplate(
        "{column} is empty", "It has no value for the tree to ask about."
    ),
    IssueCode.MOSTLY_MISSING: IssueTemplate(
        "{column} is mostly blank",
        "{percent} of its cells are blank, so a question about it rests on few rows.",
    ),
    IssueCode.CONSTANT_COLUMN: IssueTemplate(
        "{column} never changes", "Every row says {value}, so it cannot tell rows apart."
    ),
    IssueCode.TARGET_LEAKAGE: IssueTemplate(
        "{column} gives the answer away",
        "It alone tells {target} in {percent} of the rows. "
        "If it is only known afterwards, the tree will look perfect and fail on new cases.",
    ),
    IssueCode.RARE_CLASS: IssueTemplate(
        "Very rare in {column}: {labels}",
        "With only {rows} to go by, the tree will hardly learn to give this answer. "
        "More such rows would help most.",
    ),
    IssueCode.RARE_CLASSES: IssueTemplate(
        "Very rare in {column}: {labels}",
        "With only {rows} to go by, the tree will hardly learn to give these answers. "
        "More such rows would help most.",
    ),
    IssueCode.CONFLICTING_LABELS: IssueTemplate(
        "{row_count:,} rows contradict each other",
        "They match another row in every input but differ in {column}, so no tree gets them all "
        "right. That is normal in real data. Keep them: without them the tree would look better "
        "than it is.",
    ),
    IssueCode.TYPO: IssueTemplate(
        "{value} may be a typo",
        "In {column}, {value} stands in {rows} and {replacement} in {replacement_row_count:,}. "
        "The tree takes them for different values.",
    ),
    IssueCode.CASE_VARIANT: IssueTemplate(
        "Is {value} the same as {replacement}?",
        "In {column}, {value} stands in {rows} and {replacement} in {replacement_row_count:,}. "
        "The tree takes them for different values, which is right if letter case has a meaning "
        "here.",
    ),
    IssueCode.UNPARSABLE_NUMBERS: IssueTemplate(
        "Text among the numbers of {column}",
        "{cells} cannot be read as a number: {examples}. "
        "Such a cell counts as blank until you correct it.",
    ),
    IssueCode.UNPARSABLE_DATES: IssueTemplate(
        "Text among the dates of {column}",
        "{cells} cannot be read as a date: {examples}. "
        "Such a cell counts as blank until you correct it.",
    ),
    IssueCode.AMBIGUOUS_NUMBERS: IssueTemplate(
        "{text} is read as {value}", "The numbers in {column} can be read in two ways."
    ),
    IssueCode.AMBIGUOUS_DATES: IssueTemplate(
        "{text} is read as {value}", "The dates in {column} can be read in two ways."
    ),
    IssueCode.UNIT_SUFFIX: IssueTemplate(
        "{column} holds numbers with a unit",
        "Because of the {unit} in its cells, the tree cannot ask about more and less.",
    ),
    IssueCode.MISSING_CODES: IssueTemplate(
        "Likely code for missing in {column}: {values}",
        "It stands in {rows}, while the usual values run from {lower} to {upper}. "
        "Unless it is declared missing, the tree takes it for a measurement.",
    ),
    IssueCode.OUTLIERS: IssueTemplate(
        "Outlier in {column}: {values}",
        "It stands in {rows}, far from the usual values, which run from {lower} to {upper}. "
        "If it is a typo or in another unit, correct it. If it is real, keep it.",
    ),
    IssueCode.MIXED_CURRENCIES: IssueTemplate(
        "{column} mixes currencies",
        "Amounts in {currencies} are compared as plain numbers. Convert them to one currency.",
    ),
    IssueCode.NUMERIC_TARGET_LEAKAGE: IssueTemplate(
        "{column} gives the answer away",
        "It puts the rows in nearly the same order as {target}. If it is computed from it, or "
        "only known afterwards, the tree will look perfect and fail on new cases.",
    ),
}
