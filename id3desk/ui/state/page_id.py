"""Identifies the pages without importing them, which would slow down start-up."""

from enum import Enum


class PageId(Enum):
    """The value is the page's package name; `PAGE_TITLES` holds the display text."""

    DATA = "data"
    TREE = "tree"
    RULES = "rules"
    EVALUATION = "evaluation"
    PREDICTION = "prediction"

    @property
    def module_name(self) -> str:
        return f"id3desk.ui.pages.{self.value}.page"

    @property
    def class_name(self) -> str:
        return f"{self.value.capitalize()}Page"


PAGE_TITLES = {
    PageId.DATA: "Data",
    PageId.TREE: "Tree",
    PageId.RULES: "Rules",
    PageId.EVALUATION: "Quality",
    PageId.PREDICTION: "Classify",
}
