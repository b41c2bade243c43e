"""The rules as plain text, and the tree as nested dictionaries."""

import json
from collections.abc import Iterator

from id3desk.common.progress import ProgressCallback
from id3desk.export.shared.metadata import (
    describe_estimates,
    describe_support,
    format_header_comment,
    replace_unprintable,
)
from id3desk.tree.model import TreeModel
from id3desk.tree.nested_dict import build_nested_dict
from id3desk.tree.presentation.rules import iterate_rules

_UNSEEN_CATEGORY_NOTE = (
    "A case that fits no rule, because of a value that the tree has not seen there, gets the "
    "answer of the rows that reached that question."
)


def generate_rules_text(model: TreeModel, progress: ProgressCallback) -> Iterator[str]:
    yield format_header_comment(model, "", describe_estimates(model), _UNSEEN_CATEGORY_NOTE) + "\n"
    rule_count = model.leaf_count
    for rule_number, rule in enumerate(iterate_rules(model), 1):
        progress(rule_number / rule_count)
        sentence = replace_unprintable(rule.format_sentence(model.target_name))
        # The sentence of a regression rule already states the interval.
        support = (
            model.format_support(rule.node_index)
            if model.is_regression
            else describe_support(model, rule.node_index)
        )
        yield f"Rule {rule_number}. {sentence} ({support})\n"


def generate_nested_dict(model: TreeModel, progress: ProgressCallback) -> Iterator[str]:
    """Yield JSON that is also a valid Python literal."""
    yield from json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(build_nested_dict(model))
    yield "\n"
