import pytest

from tests.support.export_cases import (
    FILE_METHODS,
    PUBLIC_DATASET_METHODS,
    SYNTHETIC_DATASETS,
    build_export_case,
)


@pytest.fixture(params=[*FILE_METHODS, *SYNTHETIC_DATASETS, *PUBLIC_DATASET_METHODS])
def export_case(request):
    """Each model and set of edge-case rows that the export tests use."""
    is_public = request.param in PUBLIC_DATASET_METHODS
    data_directory = request.getfixturevalue("data_directory") if is_public else None
    return build_export_case(request.param, data_directory)
