"""Maps a cell to the category value that the app would match it with."""

from string import digits

from sqlglot import exp

from id3desk.export.formats.sql.cells import Cell
from id3desk.export.formats.sql.expressions import Expression, create_lookup, fill_template
from id3desk.export.formats.sql.variables import Variables
from id3desk.export.shared.category_matching import (
    build_category_lookup,
    build_missing_label_lists,
    find_boolean_values,
    find_time_values,
)
from id3desk.tree.feature import Feature, index_numeric_categories


def define_category(feature: Feature, cell: Cell, variables: Variables) -> Expression:
    """Return the value as spelled in training, an unseen value unchanged, or NULL if missing."""
    lookup = build_category_lookup(feature, include_ascii_lowercase=True)
    matches = [create_lookup(cell.text, lookup.exact.items())]
    if lookup.lowercase:
        lowercase = variables.define_template("lowercase", "LOWER(txt)", txt=cell.text)
        matches.append(create_lookup(lowercase, lookup.lowercase.items()))
    if indices := index_numeric_categories(feature.categories):
        pairs = ((key, feature.categories[index]) for key, index in indices.items())
        matches.append(create_lookup(_define_numeric_key(cell.text, variables), pairs))
    if typed_values := find_boolean_values(feature) | find_time_values(feature):
        match = create_lookup(cell.text, typed_values.items())
        if cell.is_typed is not None:
            match = fill_template("CASE WHEN typed THEN hit END", typed=cell.is_typed, hit=match)
        matches.append(match)
    coalesce = exp.Coalesce(this=matches[0], expressions=[*matches[1:], cell.text.copy()])
    return variables.define("category", _mask_missing_labels(feature, cell.text, coalesce))


def _mask_missing_labels(feature: Feature, text: Expression, category: Expression) -> Expression:
    exact, lowercase, _ = build_missing_label_lists(feature, include_ascii_lowercase=True)
    for key, labels in ("txt", exact), ("LOWER(txt)", lowercase):
        if labels:
            template = f"CASE WHEN {key} IN (labels) THEN NULL ELSE category END"
            category = fill_template(template, txt=text, labels=labels, category=category)
    return category


def _define_numeric_key(text: Expression, variables: Variables) -> Expression:
    """The SQL equivalent of `normalize_numeric_category`."""
    unsigned = variables.define_template(
        "unsigned",
        "REPLACE(CASE WHEN txt LIKE '-%' THEN SUBSTRING(txt, 2, LENGTH(txt)) ELSE txt END, "
        "',', '.')",
        txt=text,
    )
    stripped = variables.define_template(
        "stripped",
        """CASE WHEN unsigned LIKE '.%' OR unsigned = '' THEN NULL
          WHEN LTRIM(unsigned, digits) = '' THEN LTRIM(unsigned, '0')
          WHEN TRIM(unsigned, digits) = '.' AND LENGTH(LTRIM(unsigned, digits)) IN (2, 3)
          THEN RTRIM(TRIM(unsigned, '0'), '.') END""",
        unsigned=unsigned,
        digits=digits,
    )
    return variables.define_template(
        "key",
        """CASE WHEN txt LIKE '-%' THEN '-' ELSE '' END
        || CASE WHEN stripped = '' OR stripped LIKE '.%' THEN '0' ELSE '' END || stripped""",
        txt=text,
        stripped=stripped,
    )
