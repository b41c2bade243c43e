"""The derived fields that parse an input column, and the predicates on them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from xml.etree.ElementTree import Element

from id3desk.export.formats.pmml.derivations import convert_predicate, translate_to_pmml
from id3desk.export.formats.pmml.elements import (
    add_field,
    claim_field_name,
    create_apply,
    create_predicate,
    create_reference,
    guard_missing,
    guard_pattern,
    join_predicates,
)
from id3desk.export.shared.category_matching import (
    build_category_lookup,
    build_missing_label_lists,
    find_boolean_values,
    find_time_values,
    format_date_digits,
)
from id3desk.table.formulas.program import Program
from id3desk.table.parsing.numbers import format_exact_number
from id3desk.tree.condition import Condition
from id3desk.tree.feature import (
    UNSEEN_CODE,
    Feature,
    create_category_matcher,
    index_numeric_categories,
)

_WHITESPACE = r"(?:\s|\p{Z})"  # PMML4S truncates a Constant at a bracketed character class
# Applied in order, these are equivalent to `normalize_numeric_category`.
_NUMERIC_KEY_REPLACEMENTS = (
    (r"^(-?)0*(\d+)", "$1$2"),
    (r"(\d),", "$1."),
    (r"(\.\d)0$", "$1"),
    (r"(\d)\.0$", "$1"),
)


class FeatureEncoder:
    """Adds the derived fields of one feature, and builds the predicates on those fields."""

    def __init__(self, feature: Feature, transformations: Element, field_names: set[str]) -> None:
        """The name of each derived field is made unique in `field_names` and added to it."""
        self._feature = feature
        self._transformations = transformations
        self._field_names = field_names
        self._lookup = build_category_lookup(feature)
        self._value_field = self._lowercase_field = feature.name
        # Per category, the (field, text) pairs that match it in addition to `_lookup`.
        self._aliases: dict[str, list[tuple[str, str]]] = {}
        self._add_value_fields()

    def _add_value_fields(self) -> None:
        feature = self._feature
        if feature.column_type == "category":
            self._add_trimmed_field()
            self._mask_missing_labels()
            self._add_category_fields()
        elif feature.column_type == "date":
            self._add_trimmed_field()
            self._add_date_field()
        else:
            self._mask_missing_codes()

    @cached_property
    def encoded_field(self) -> str:
        """The field that a formula reads. For a category it is an index, and is added on demand."""
        if self._feature.column_type != "category":
            return self._value_field
        tests = (
            convert_predicate(join_predicates("or", self._build_category_predicates((category,))))
            for category in self._feature.categories
        )
        indices = (create_apply("if", x, float(i), UNSEEN_CODE) for i, x in enumerate(tests))
        index = guard_missing(
            self._value_field, create_apply("max", UNSEEN_CODE, UNSEEN_CODE, *indices)
        )
        return self._add_derived_field("index", index, is_numeric=True)

    def build_predicate(self, condition: Condition) -> Element:
        predicates = []
        if condition.matches_missing:
            predicates.append(create_predicate(self._value_field, "isMissing"))
        if condition.categories is None:
            predicates += self._build_bound_predicates(condition)
        else:
            predicates += self._build_category_predicates(condition.categories)
        return join_predicates("or", predicates)

    def _build_bound_predicates(self, condition: Condition) -> list[Element]:
        bounds = ("greaterThan", condition.lower_bound), ("lessOrEqual", condition.upper_bound)
        is_date = condition.column_type == "date"
        format_bound = format_date_digits if is_date else format_exact_number
        return [
            create_predicate(self._value_field, operator, value=format_bound(bound))
            for operator, bound in bounds
            if bound is not None
        ] or [create_predicate(self._value_field, "isNotMissing")]

    def _build_category_predicates(self, categories: tuple[str, ...]) -> list[Element]:
        """Evaluators disagree on the quoting inside an Array, so each text is a predicate."""
        match_lists = self._lookup.get_match_lists(categories)
        pairs = [(self._value_field, text) for text in match_lists.exact]
        pairs += [pair for category in categories for pair in self._aliases.get(category, ())]
        predicates = [create_predicate(field, "equal", value=text) for field, text in pairs]
        if match_lists.lowercase:
            inclusions = [
                create_predicate(self._lowercase_field, "equal", value=text)
                for text in match_lists.lowercase
            ]
            exclusions = [
                create_predicate(self._value_field, "notEqual", value=text)
                for text in match_lists.excluded
            ]
            predicates.append(
                join_predicates("and", [join_predicates("or", inclusions), *exclusions])
            )
        return predicates

    def _add_trimmed_field(self) -> None:
        field = self._value_field
        # Evaluators treat an empty Constant as missing, so each replacement keeps a group.
        pattern = f"(?s)^{_WHITESPACE}*(.*?){_WHITESPACE}*$"
        trimmed = create_apply("replace", create_reference(field), pattern, "$1")
        self._value_field = self._add_derived_field(
            "trimmed", guard_pattern(field, f"(?s).*(?!{_WHITESPACE}).+", trimmed)
        )

    def _mask_missing_codes(self) -> None:
        if codes := self._feature.parse_options.missing_codes:
            reference = create_reference(self._value_field)
            self._add_masked_field([create_apply("notEqual", reference, code) for code in codes])

    def _mask_missing_labels(self) -> None:
        exact, lowercase, _ = build_missing_label_lists(self._feature)
        reference = create_reference(self._value_field)
        tests = [create_apply("notEqual", reference, text) for text in exact]
        tests += [
            create_apply("notEqual", create_apply("lowercase", reference), x) for x in lowercase
        ]
        if tests:
            self._add_masked_field(tests)

    def _add_masked_field(self, tests: list[Element]) -> None:
        """Make the value missing unless all of `tests` hold."""
        field = self._value_field
        is_kept = tests[0] if len(tests) == 1 else create_apply("and", *tests)
        masked = guard_missing(field, create_apply("if", is_kept, create_reference(field)))
        is_numeric = self._feature.column_type == "number"
        self._value_field = self._add_derived_field("valid", masked, is_numeric)

    def _add_category_fields(self) -> None:
        feature, field = self._feature, self._value_field
        lowercase = create_apply("lowercase", create_reference(field))
        self._lowercase_field = self._add_derived_field(
            "lower case", guard_missing(field, lowercase)
        )
        match_category = create_category_matcher(feature.categories)
        for text, category in (find_boolean_values(feature) | find_time_values(feature)).items():
            if match_category(text) == UNSEEN_CODE:
                self._aliases.setdefault(category, []).append((field, text))
        if indices := index_numeric_categories(feature.categories):
            normalized = create_reference(field)
            for pattern, replacement in _NUMERIC_KEY_REPLACEMENTS:
                normalized = create_apply("replace", normalized, pattern, replacement)
            key_field = self._add_derived_field("numeric key", guard_missing(field, normalized))
            for key, index in indices.items():
                self._aliases.setdefault(feature.categories[index], []).append((key_field, key))

    def _add_date_field(self) -> None:
        """Convert 2024-03-04 to 20240304000000, since evaluators support different date types."""
        field = self._value_field
        padded = create_apply("concat", create_reference(field), "T00:00:00")
        all_digits = create_apply("replace", padded, r"\D*(\d)", "$1")
        digits = create_apply("replace", all_digits, r"^(\d{14}).*", "$1")
        self._value_field = self._add_derived_field(
            "digits", guard_pattern(field, r"^\d{4}-\d\d-\d\d.*", digits), is_numeric=True
        )

    def _add_derived_field(self, suffix: str, expression: Element, is_numeric: bool = False) -> str:
        """Return the name of the new field."""
        name = claim_field_name(f"{self._feature.name} ({suffix})", self._field_names)
        add_field(self._transformations, "DerivedField", name, is_numeric).append(expression)
        return name


class DerivedFeatureEncoder(FeatureEncoder):
    """Computes a feature by running `program` on the fields of `inputs`."""

    def __init__(
        self,
        feature: Feature,
        transformations: Element,
        field_names: set[str],
        program: Program,
        inputs: Sequence[FeatureEncoder],
    ) -> None:
        self._program, self._inputs = program, inputs
        super().__init__(feature, transformations, field_names)

    def _add_value_fields(self) -> None:
        step_numbers = count(1)
        expression = translate_to_pmml(
            self._program,
            lambda index: self._inputs[index].encoded_field,
            lambda step: self._add_derived_field(
                f"step {next(step_numbers)}", step, is_numeric=True
            ),
        )
        self._value_field = self._add_derived_field("computed", expression, is_numeric=True)

    def _build_category_predicates(self, categories: tuple[str, ...]) -> list[Element]:
        indices = map(self._feature.categories.index, categories)
        return [create_predicate(self._value_field, "equal", value=str(x)) for x in indices]
