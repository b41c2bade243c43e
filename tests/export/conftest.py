import shutil

import pytest

from id3desk.export.registry import export_model
from tests.support.export_cases import (
    FILE_METHODS,
    PUBLIC_DATASET_METHODS,
    SYNTHETIC_DATASETS,
    build_export_case,
)


@pytest.fixture(params=[*FILE_METHODS, *SYNTHETIC_DATASETS, *PUBLIC_DATASET_METHODS])
def export_case(request):
    if request.param in PUBLIC_DATASET_METHODS:
        return build_export_case(request.param, request.getfixturevalue("data_directory"))
    return build_export_case(request.param)


@pytest.fixture
def export_to_file(tmp_path):
    def export(model, extension):
        export_model(model, path := tmp_path / f"tree{extension}")
        return path

    return export


@pytest.fixture(scope="session")
def require_executable():
    def find_executable(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find_executable
