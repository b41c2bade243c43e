import pytest

from id3desk.evaluation.units import derive_unit_noun


@pytest.mark.parametrize(
    ("column_name", "expected"),
    [
        ("patient_id", "patients"),
        ("CustomerNo", "customers"),
        ("Subject", "subjects"),
        ("userid", "users"),
        ("Batch number", "batches"),
        ("person", "people"),
        ("id", "groups"),
        ("Full name", "groups"),
        ("USUBJID", "groups"),
    ],
)
def test_derive_unit_noun_pluralizes_column_name(column_name, expected):
    assert derive_unit_noun(column_name) == expected
