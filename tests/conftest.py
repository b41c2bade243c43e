import os
from pathlib import Path

import pytest
from hypothesis import settings

from id3desk.common.samples import list_samples

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # The offscreen plugin does not find the system fonts there.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def files_directory():
    """The directory of small tables in the formats and dialects that users save."""
    return Path(__file__).parent / "files"


@pytest.fixture(scope="session")
def data_directory():
    """The directory of the 30 public datasets, which are not in the repository."""
    if "ID3DESK_DATA" not in os.environ:
        pytest.skip("set ID3DESK_DATA to the directory of public datasets")
    return Path(os.environ["ID3DESK_DATA"])


@pytest.fixture(scope="session")
def get_sample_path():
    """A function from the title of a bundled sample to its path."""
    return {sample.title: sample.path for sample in list_samples()}.__getitem__
