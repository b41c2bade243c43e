"""Shorter wordings of a condition, which depend on the other values of its feature."""

import msgspec

from id3desk.common.formatting import format_list
from id3desk.table.core.derivation import Binning, OrderedColumnType, format_bin_labels
from id3desk.tree.feature import Feature

MISSING_LABEL = "(blank)"
MIN_SAVED_CATEGORIES = 2  # a negation is harder to read, so it must list this many fewer


class BinaryWording(msgspec.Struct, frozen=True, tag="binary"):
    """The bounds separate 0 from 1, the only training values."""


class OrdinalWording(msgspec.Struct, frozen=True, tag="ordinal"):
    """The categories are consecutive levels of an ordinal feature."""

    includes_lowest: bool
    includes_highest: bool

    def format_categories(self, categories: tuple[str, ...]) -> str:
        if len(categories) > 1 and self.includes_lowest != self.includes_highest:
            if self.includes_lowest:
                return f"{categories[-1]} or lower"
            return f"{categories[0]} or higher"
        if len(categories) > 2:
            return f"{categories[0]} through {categories[-1]}"
        return format_list(categories, "or")


class RangeWording(msgspec.Struct, frozen=True, tag="range"):
    """The categories are consecutive bins, which read as one range: 'under 20'."""

    lower_edge: float | None
    upper_edge: float | None
    source_type: OrderedColumnType
    unit: str

    def format_categories(self, categories: tuple[str, ...]) -> str:
        edges = [edge for edge in (self.lower_edge, self.upper_edge) if edge is not None]
        if not edges:
            return format_list(categories, "or")
        return format_bin_labels(edges, self.source_type, self.unit)[self.lower_edge is not None]


class ComplementWording(msgspec.Struct, frozen=True, tag="complement"):
    """The condition matches every training category but `excluded`."""

    excluded: tuple[str, ...]
    excludes_missing_rows: bool  # training rows with a missing value took another branch

    def format_negation(self, max_categories: int | None) -> str:
        labels = self.excluded + (MISSING_LABEL,) * self.excludes_missing_rows
        if len(labels) == 2:
            return f"neither {labels[0]} nor {labels[1]}"
        return f"not {format_list(labels, 'or', max_categories)}"


type Wording = BinaryWording | OrdinalWording | RangeWording | ComplementWording


def select_category_wording(
    feature: Feature, category_indices: list[int], excludes_missing_rows: bool
) -> Wording | None:
    """Return the wording of a branch that takes `category_indices`, or None to list them."""
    if not category_indices:
        return None
    first, last = category_indices[0], category_indices[-1]
    if feature.is_ordinal and category_indices == list(range(first, last + 1)):
        range_wording = _find_range(feature, feature.categories[first], feature.categories[last])
        return range_wording or OrdinalWording(first == 0, last == len(feature.categories) - 1)
    if 2 * len(category_indices) - len(feature.categories) < MIN_SAVED_CATEGORIES:
        return None
    included = set(category_indices)
    excluded = tuple(x for index, x in enumerate(feature.categories) if index not in included)
    return ComplementWording(excluded, excludes_missing_rows) if excluded else None


def _find_range(feature: Feature, first_label: str, last_label: str) -> RangeWording | None:
    """Return None unless `feature` has bins whose labels were not renamed."""
    binning = feature.derivation
    if not isinstance(binning, Binning) or not binning.edges:
        return None
    unit = binning.parse_options.unit
    labels = format_bin_labels(binning.edges, binning.source_type, unit)
    if labels != binning.labels or not {first_label, last_label} <= set(labels):
        return None
    edges = None, *binning.edges, None
    lower_edge, upper_edge = edges[labels.index(first_label)], edges[labels.index(last_label) + 1]
    return RangeWording(lower_edge, upper_edge, binning.source_type, unit)


def intersect_wordings(
    first: Wording | None, second: Wording | None, category_count: int
) -> Wording | None:
    """Return the wording of a conjunction that matches `category_count` categories."""
    match first, second:
        case BinaryWording(), BinaryWording():
            return first
        case OrdinalWording(), OrdinalWording():
            return OrdinalWording(
                first.includes_lowest and second.includes_lowest,
                first.includes_highest and second.includes_highest,
            )
        case RangeWording(), RangeWording():
            lower_edges = [x.lower_edge for x in (first, second) if x.lower_edge is not None]
            upper_edges = [x.upper_edge for x in (first, second) if x.upper_edge is not None]
            return msgspec.structs.replace(
                first,
                lower_edge=max(lower_edges, default=None),
                upper_edge=min(upper_edges, default=None),
            )
        case ComplementWording(), ComplementWording():
            excluded = tuple(dict.fromkeys(first.excluded + second.excluded))
            if category_count - len(excluded) >= MIN_SAVED_CATEGORIES:
                return ComplementWording(
                    excluded, first.excludes_missing_rows or second.excludes_missing_rows
                )
    return None
