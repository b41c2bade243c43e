"""Cross-validated accuracy, leaf count, AUC and Brier score on the public datasets.

ID3DESK_DATA=DIRECTORY python -m tests.benchmarks.accuracy [DETAIL [METHOD]]
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import brier_score_loss, roc_auc_score

import id3desk

NON_CORE_DATASETS = {"monks-1", "monks-2", "monks-3", "weather.nominal", "contact-lenses"}


def iterate_core_datasets(data_directory):
    """Yield (name, DataFrame, fold of each row), with the column types that the peers used."""
    for name, column_types in json.loads((data_directory / "types.json").read_text()).items():
        if name in NON_CORE_DATASETS:
            continue
        path = data_directory / f"{name}.csv"
        frame = pd.read_csv(path, dtype=str, keep_default_na=False, na_values="")
        numeric_names = [column for column in column_types if column_types[column] == "numeric"]
        frame[numeric_names] = frame[numeric_names].apply(pd.to_numeric)
        yield name, frame, np.loadtxt(data_directory / "folds" / f"{name}.txt", int)


def cross_validate(frame, fold_indices, has_ranking, **settings):
    """Return the mean accuracy in percent, leaf count, AUC and Brier score."""
    target_name, fold_results = frame.columns[-1], []
    for fold_index in np.unique(fold_indices):
        model = id3desk.train(frame[fold_indices != fold_index], target_name, **settings)
        test_frame = frame[fold_indices == fold_index]
        accuracy = (model.predict(test_frame) == test_frame[target_name]).mean()
        ranking = np.nan, np.nan
        if has_ranking:
            is_positive = test_frame[target_name] == model.classes[1]
            scores = model.predict_proba(test_frame)[model.classes[1]]
            ranking = roc_auc_score(is_positive, scores), brier_score_loss(is_positive, scores)
        fold_results.append((accuracy * 100, model.leaf_count, *ranking))
    return np.mean(fold_results, axis=0)


def print_row(name, accuracy, leaf_count, auc, brier, c50_accuracy, c50_leaf_count):
    ranking = " | " if np.isnan(auc) else f"{auc:.3f} | {brier:.3f}"
    print(
        f"| {name} | {accuracy:.2f} | {leaf_count:.1f} | {ranking} "
        f"| {c50_accuracy:.2f} | {c50_leaf_count:.1f} |",
        flush=True,
    )


def main(detail=0, method="recommended"):
    data_directory = Path(os.environ["ID3DESK_DATA"])
    peers = pd.read_csv(data_directory / "folds" / "peers.csv")
    c50 = peers[peers["learner"] == "C5.0"].set_index("dataset")
    ranking_names = set(pd.read_csv(data_directory / "folds" / "ranking-peers.csv")["dataset"])
    print("| Table | Accuracy | Leaves | AUC | Brier | C5.0 accuracy | C5.0 leaves |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    results = []
    for name, frame, fold_indices in iterate_core_datasets(data_directory):
        figures = cross_validate(
            frame, fold_indices, name in ranking_names, method=method, detail=int(detail)
        )
        results.append((*figures, c50["accuracy"][name] * 100, c50["leaves"][name]))
        print_row(name, *results[-1])
    means = np.nanmean(results, axis=0)
    means[[1, 5]] = np.exp(np.log(np.array(results)[:, [1, 5]]).mean(axis=0))  # leaf counts
    print_row("All", *means)
    print(f"Mean AUC {means[2]:.4f}, mean Brier score {means[3]:.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
