"""Pooled out-of-fold R², leaf count and interval coverage on the public regression datasets.

ID3DESK_DATA=DIRECTORY python -m tests.benchmarks.regression [METHOD]
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

import id3desk
from id3desk.prediction.inference import find_terminal_nodes


def cross_validate(frame, fold_indices, method):
    """Return R², the mean leaf count, and the fraction of rows within their 80% interval."""
    observed = frame.iloc[:, -1].to_numpy(float)
    predictions, is_covered, leaf_counts = np.empty(len(frame)), np.empty(len(frame), bool), []
    for fold_index in np.unique(fold_indices):
        is_test = fold_indices == fold_index
        model = id3desk.train(frame[~is_test], frame.columns[-1], method)
        predictions[is_test] = model.predict(frame[is_test])
        lower, upper = model.moments.intervals[find_terminal_nodes(model, frame[is_test])].T
        is_covered[is_test] = (lower <= observed[is_test]) & (observed[is_test] <= upper)
        leaf_counts.append(model.leaf_count)
    return r2_score(observed, predictions), np.mean(leaf_counts), is_covered.mean()


def main(method="recommended"):
    directory = Path(os.environ["ID3DESK_DATA"]) / "regression"
    print("| Table | R² | Leaves | Coverage |\n|---|--:|--:|--:|")
    results = {}
    for path in sorted(directory.glob("*.csv")):
        fold_indices = np.loadtxt(directory / "folds" / f"{path.stem}.txt", int)
        results[path.stem] = cross_validate(pd.read_csv(path), fold_indices, method)
    r2_scores, leaf_counts, coverages = np.transpose(list(results.values()))
    results["All"] = r2_scores.mean(), np.exp(np.log(leaf_counts).mean()), coverages.mean()
    for name, (r2, leaf_count, coverage) in results.items():
        print(f"| {name} | {r2:.3f} | {leaf_count:.1f} | {coverage:.1%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
