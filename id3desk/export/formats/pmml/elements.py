"""Constructors of PMML elements."""

from xml.etree.ElementTree import Element, SubElement


def create_predicate(field: str, operator: str, **attributes: str) -> Element:
    return Element("SimplePredicate", {"field": field, "operator": operator, **attributes})


def join_predicates(operator: str, predicates: list[Element]) -> Element:
    if len(predicates) < 2:
        return predicates[0] if predicates else Element("False")
    compound = Element("CompoundPredicate", booleanOperator=operator)
    compound.extend(predicates)
    return compound


def guard_pattern(field: str, pattern: str, expression: Element) -> Element:
    """Return `expression` if `field` matches `pattern`, and a missing value otherwise."""
    is_match = create_apply("matches", create_reference(field), pattern)
    return guard_missing(field, create_apply("if", is_match, expression))


def guard_missing(field: str, expression: Element) -> Element:
    """Return `expression` unless `field` is missing, for which JPMML's string functions throw."""
    return create_apply("if", create_apply("isNotMissing", create_reference(field)), expression)


def create_reference(field: str) -> Element:
    return Element("FieldRef", field=field)


def create_apply(function: str, *arguments: Element | str | float) -> Element:
    """Return a call of a PMML function. A text or a number becomes a Constant."""
    call = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            call.append(argument)
        else:
            data_type = "string" if isinstance(argument, str) else "double"
            SubElement(call, "Constant", dataType=data_type).text = str(argument)
    return call


def claim_field_name(name: str, field_names: set[str]) -> str:
    """Return `name`, extended until it is not in `field_names`, and add it to that set."""
    while name in field_names:
        name += "_"
    field_names.add(name)
    return name


def add_field(parent: Element, tag: str, name: str, is_numeric: bool = False) -> Element:
    optype, data_type = ("continuous", "double") if is_numeric else ("categorical", "string")
    return SubElement(parent, tag, name=name, optype=optype, dataType=data_type)
