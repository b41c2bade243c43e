"""Derives a noun for the sampling unit from the name of the group column."""

import re

GENERIC_UNIT = "groups"
_IDENTIFIER_WORDS = {
    "id", "ids", "identifier", "uuid", "guid", "key", "code", "ref", "reference", "no", "nr", "num",
    "number", "name", "email", "e", "mail",
}  # fmt: skip
_PLURALS = {
    "person": "people",
    "child": "children",
    "woman": "women",
    "man": "men",
    "mouse": "mice",
    "sheep": "sheep",
    "fish": "fish",
    "subj": "subjects",
    "cust": "customers",
}
# Nouns that name a unit even without an identifier word, as in a column named "Patient".
_UNIT_NOUNS = {
    "account", "animal", "client", "company", "customer", "device", "donor", "employee", "family",
    "farm", "hospital", "household", "individual", "machine", "member", "participant", "patient",
    "plant", "player", "pupil", "respondent", "school", "site", "speaker", "store", "student",
    "subject", "team", "user",
}  # fmt: skip
_MIN_NOUN_LENGTH = 4  # shorter words are mostly abbreviations
_QUALIFIERS = {"first", "last", "full", "unique", "serial", "phone", "record", "study"}


def derive_unit_noun(group_name: str) -> str:
    """Return 'patients' for 'patient_id' or 'PatientNo', and GENERIC_UNIT for 'id'."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", group_name).lower())
    for word in words:
        for noun in word, word.removesuffix("id"), word.removesuffix("s"):
            if noun in _UNIT_NOUNS or noun in _PLURALS:
                return _pluralize_noun(noun)
    nouns = [word for word in words if word not in _IDENTIFIER_WORDS]
    if len(nouns) == 1 < len(words) and nouns[0] not in _QUALIFIERS:
        (noun,) = nouns
        if noun.isascii() and len(noun) >= _MIN_NOUN_LENGTH:
            return _pluralize_noun(noun)
    return GENERIC_UNIT


def _pluralize_noun(noun: str) -> str:
    if noun in _PLURALS:
        return _PLURALS[noun]
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    if re.search(r"(ss|x|ch|sh)$", noun):
        return f"{noun}es"
    return f"{noun.removesuffix('s')}s"
