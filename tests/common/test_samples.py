import subprocess
import sys

import pytest

import id3desk
from id3desk.common.assets import get_asset_path
from id3desk.common.samples import list_samples

SAMPLES = {sample.title: sample for sample in list_samples()}
parametrize_samples = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)


def train_sample(title):
    return id3desk.train(id3desk.read_table(SAMPLES[title].path))


def test_list_samples_includes_every_sample_file():
    expected_paths = set(get_asset_path("samples").glob("*.csv"))
    assert {sample.path for sample in list_samples()} == expected_paths


@parametrize_samples
def test_sample_has_license_or_is_marked_synthetic(sample):
    is_licensed = sample.credit.startswith("Real data: ") and "Licence " in sample.credit
    assert is_licensed or sample.credit.startswith("Made up")


@parametrize_samples
def test_sample_reads_without_guesses_and_trains_small_tree(sample):
    table = id3desk.read_table(sample.path)
    model = id3desk.train(table)
    observed, predictions = table.frame.iloc[:, -1], model.predict(table)
    assert all("ordered categories" in note for note in table.notes)
    assert model.target_name == observed.name
    assert 2 <= model.leaf_count <= 15
    if model.task == "regression":
        assert ((predictions - observed) ** 2).mean() < observed.var() / 3
    else:
        baseline_accuracy = observed.value_counts(normalize=True).max()
        assert (predictions == observed.astype(str)).mean() >= baseline_accuracy


def test_teaching_samples_train_textbook_trees():
    assert train_sample("Play tennis").to_dict() == {
        "Outlook": {
            "Overcast": "Yes",
            "Rain": {"Wind": {"Strong": "No", "Weak": "Yes"}},
            "Sunny": {"Humidity": {"High": "No", "Normal": "Yes"}},
        }
    }
    assert train_sample("Fruit").to_dict() == {"Color": {"Red": "Not Banana", "Yellow": "Banana"}}
    assert list(train_sample("Needs a tutor").to_dict()) == ["Regular"]


def test_list_samples_does_not_import_numpy():
    script = (
        "import sys; from id3desk.common.samples import list_samples\n"
        "list_samples(); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
