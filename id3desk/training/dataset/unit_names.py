"""What a column's title and texts say about whether it identifies a person or another unit."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from id3desk.common.arrays import Array

MAX_SAMPLED_LABELS = 200

_PERSON = (
    "patient|subject|subj|participant|respondent|person|individual|customer|cust|client"
    "|user|member|student|pupil|employee|child|donor|applicant|player|driver|owner|guest|resident"
    "|doctor|physician|nurse|teacher|contact|animal|household|account|paciente|cliente|kunde"
)
_ID = "id|uuid|guid|identifier|no|nr|num|number|code|key|ref|#"
_PERSONAL_TEXT_TITLE = re.compile(
    rf"(({_PERSON}|full|first|last|given|family|middle|maiden|sur|fore|nick|vor|nach) ?)*"
    r"(name|nom|nombre|nome|naam)|prénom|apellidos?|initials|login"
    rf"|(({_PERSON}|home|street|postal|ip|e ?mail) )?(address|e ?mail)"
)
_PERSON_ID_TITLE = re.compile(
    rf"(.* )?({_PERSON}|pat|pt) ?({_ID})|id ({_PERSON})|id|pid|uid|usubjid|mrn|ssn|iban"
    r"|(passport|nhs|social security|medical record|(tele)?phone|mobile) (no|nr|number)"
)
_PERSON_TITLE = re.compile(_PERSON)
_ID_TITLE = re.compile(r"(.* )?(id|uuid|guid|identifier)|id .*")
_ATTRIBUTE_TITLE = re.compile(
    r"\b(age|year|month|week|day|hour|minute|time|date|period|zip|zipcode|postcode|postal|country"
    r"|state|region|county|city|town|district|neighbou?rhood|price|cost|amount|income|salary|score"
    r"|count|dose|weight|height|type|category|class|status|species|diagnosis)\b"
)
_CONTACT_VALUE = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\+\d[\d ()./-]{7,}|\(?\d{3}\)?[ .-]\d{2,3}[ .-]\d{4}"
    r"|[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12,}"
)
_SERIAL_VALUE = re.compile(r"(\D*)(\d{1,15})")
_GIVEN_NAMES = re.compile(
    "adam|ahmed|aisha|alan|alex|ali|alice|amy|ana|andrea|andrew|ann|anna|anne|anthony|antonio"
    "|barbara|ben|betty|bob|brian|carl|carla|carlos|carol|chen|chris|christopher|clara|dan|daniel"
    "|david|deborah|donald|donna|elena|elizabeth|emily|emma|eric|eva|eve|fatima|frank|george|grace"
    "|hannah|hans|helen|henry|hugo|ian|ivan|jack|james|jan|jane|jason|jean|jennifer|jessica|joao"
    "|john|jose|joseph|joshua|juan|julia|karen|kate|kenneth|kevin|kimberly|laura|lena|leo|liam"
    "|linda|lisa|lucas|lucy|luis|marco|margaret|maria|marie|mark|mary|matthew|mei|melissa|mia"
    "|michael|michelle|mohammed|muhammad|nancy|nina|noah|olga|oliver|olivia|omar|patricia|paul"
    "|pedro|peter|pierre|priya|rahul|raj|rebecca|richard|robert|rosa|ryan|sam|sandra|sara|sarah"
    "|sofia|sophie|stephanie|steven|susan|thomas|tom|wei|william|yuki|zoe"
)


class TitleType(Enum):
    PERSONAL_TEXT = auto()  # "Last name", "E-mail"
    PERSON_ID = auto()  # "patient_id", "MRN"
    PERSON = auto()  # "Subject", which may also hold school subjects
    OTHER_ID = auto()  # "store_id"
    ATTRIBUTE = auto()  # "Age", "Zip code": new cases share its values with the training rows
    UNKNOWN = auto()


def classify_title(title: str) -> TitleType:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    words = " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))
    for title_type, match in (
        (TitleType.PERSONAL_TEXT, _PERSONAL_TEXT_TITLE.fullmatch),
        (TitleType.PERSON_ID, _PERSON_ID_TITLE.fullmatch),
        (TitleType.PERSON, _PERSON_TITLE.fullmatch),
        (TitleType.ATTRIBUTE, _ATTRIBUTE_TITLE.search),
        (TitleType.OTHER_ID, _ID_TITLE.fullmatch),
    ):
        if match(words):
            return title_type
    return TitleType.UNKNOWN


def has_contact_values(labels: Sequence[str]) -> bool:
    """Whether most labels are e-mail addresses, telephone numbers or UUIDs."""
    sample = _sample_labels(labels)
    return 2 * sum(bool(_CONTACT_VALUE.fullmatch(label[:200])) for label in sample) > len(sample)


def has_person_names(labels: Sequence[str]) -> bool:
    """Whether a quarter of the labels are short and contain a common given name."""
    sample = [re.findall(r"[^\W\d_]+", x[:200].casefold()) for x in _sample_labels(labels)]
    count = sum(len(words) <= 4 and any(map(_GIVEN_NAMES.fullmatch, words)) for words in sample)
    return count >= max(3, len(sample) / 4)


def has_serial_values(labels: Sequence[str]) -> bool:
    """Whether the labels are numbers behind at most three prefixes, such as P017."""
    matches = [_SERIAL_VALUE.fullmatch(label) for label in _sample_labels(labels)]
    prefixes = [match[1] for match in matches if match]
    return len(prefixes) >= 0.95 * len(matches) and len(set(prefixes)) <= 3


def is_numbering(values: Array) -> bool:
    """Whether ascending integers count from about 1, or from 100 or more, with few gaps."""
    low, high = values[0], values[-1]
    is_year = low >= 1800 and high <= 2100 and low % 1000 != 1
    return bool((0 <= low <= 3 or low >= 100) and 4 * len(values) > high - low and not is_year)


def is_account_number(values: Array) -> bool:
    """Whether ascending integers have at least four digits, similar lengths and no rounding."""
    is_long = values[0] >= 1000 and values[-1] < 100 * values[0]
    return bool(is_long and values[-1] > 2100 and np.mean(values % 5 == 0) < 0.5)


def _sample_labels(labels: Sequence[str]) -> Sequence[str]:
    return labels[:: len(labels) // MAX_SAMPLED_LABELS + 1]
