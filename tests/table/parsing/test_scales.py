import pytest

from id3desk.table.parsing.scales import sort_scale_labels


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly Agree",
        "Disagree strongly|Tend to disagree|Agree strongly",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Satisfied|Very satisfied",
        "Not at all important|Not very important|Slightly important|Extremely important",
        "Very difficult|Difficult|Easy",
        "Much worse|About the same|Better",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Monthly|Weekly|Daily",
        "None|Mild|Severe",
        "low|med|high|vhigh",
        "Poor|Fair|Good|Very good|Excellent",
        "Jan|Feb|Oct|Dec",
        "Mon|Wed|Sun",
        "Under 18|18-24|25–34|65+",
        "<=30|31...40|>40",
        "None|Less than $10,000|$10,000 to $19,999|$100,000 or more",
        "<10K|10-20K|20K+",
        "Less than 6 months|6 months to 1 year|1-2 years|Over 10 years",
        "0|1|2|3+",
        "-10 to -5|-5 to 0|0 to 5",
        "1 - Not at all|2|3|10 - A lot",
        "1 = Poor|2 = Good|3 = Excellent",
    ],
)
def test_sort_scale_labels_returns_ascending_order(scale):
    levels = tuple(scale.split("|"))
    assert sort_scale_labels(frozenset(levels)) == levels


@pytest.mark.parametrize(
    "labels",
    [
        "Low|High",
        "Red|Green|Blue",
        "Low|High|Purple",
        "Agree|Satisfied|Likely",
        "1|2|3",
        "2-1|0-3|1-1",
        "1-5|2-8|3-9",
        "1 - North|2 - South|3 - West",
        "Room 1|Room 2|Room 3",
        "1-2 kg|3-4 cm|5-6 kg",
    ],
)
def test_sort_scale_labels_rejects_nominal_labels(labels):
    assert sort_scale_labels(frozenset(labels.split("|"))) is None
