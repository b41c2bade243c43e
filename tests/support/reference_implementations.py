"""Slow, direct implementations of the fast code, and small random tables to compare them on."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise
from math import log2

import numpy as np
import pandas as pd

SCORE_TOLERANCE = 1e-9


def compute_entropy(labels):
    fractions = [count / len(labels) for count in Counter(labels).values()]
    return -sum(fraction * log2(fraction) for fraction in fractions)


def compute_gini(labels):
    return 1 - sum((count / len(labels)) ** 2 for count in Counter(labels).values())


def compute_impurity_decrease(labels, branches, compute_impurity=compute_entropy):
    """`branches` identifies the branch of each row."""
    children = defaultdict(list)
    for label, branch in zip(labels, branches, strict=True):
        children[branch].append(label)
    child_impurity = sum(len(child) * compute_impurity(child) for child in children.values())
    return compute_impurity(labels) - child_impurity / len(labels)


def list_values(series):
    return [None if pd.isna(value) else value for value in series]


def impute_missing(series):
    """Replace missing values by the median of a numeric series, or else by the mode."""
    known = series.dropna()
    if known.empty:
        return series
    return series.fillna(known.median() if series.dtype.kind == "f" else known.mode().min())


def list_binary_splits(values, is_numeric):
    """Return every binary split as one branch per row. Missing values go to either side."""
    distinct_values = sorted({value for value in values if value is not None})
    if is_numeric:
        subsets = [set(distinct_values[:stop]) for stop in range(1, len(distinct_values) + 1)]
        subsets += [{*subset, None} for subset in subsets if None in values]
    else:
        categories = set(values)
        sizes = range(1, len(categories))
        subsets = [set(subset) for size in sizes for subset in combinations(categories, size)]
    splits = [[value in subset for value in values] for subset in subsets]
    return [split for split in splits if len(set(split)) == 2]


def train_id3(frame, target, row_indices=None, max_depth=None):
    """Return a class for a leaf, or else (column, [(row indices, subtree), ...])."""
    row_indices = list(frame.index) if row_indices is None else row_indices
    labels = list(frame.loc[row_indices, target])
    counts = Counter(labels)
    best = None
    for name in frame.columns.drop(target) if len(counts) > 1 and max_depth != 0 else []:
        values = list_values(frame.loc[row_indices, name])
        if len(set(values)) < 2:
            continue
        splits = [values]
        if frame[name].dtype.kind == "f":
            thresholds = [lower for lower, _ in pairwise(sorted(set(values)))]
            splits = [[value > threshold for value in values] for threshold in thresholds]
        for branches in splits:
            gain = compute_impurity_decrease(labels, branches)
            if best is None or gain > best[0] + SCORE_TOLERANCE:
                best = gain, name, branches
    if best is None:
        return min(counts, key=lambda label: (-counts[label], label))
    _, name, branches = best
    children = [
        [row for row, row_branch in zip(row_indices, branches, strict=True) if row_branch == branch]
        for branch in sorted(set(branches))
    ]
    child_depth = None if max_depth is None else max_depth - 1
    return name, [(rows, train_id3(frame, target, rows, child_depth)) for rows in children]


def generate_random_frame(seed, max_row_count=40, class_count=None, has_missing=True):
    """Few rows and few values, so that ties, missing values and conflicting rows are common."""
    rng = np.random.default_rng(seed)
    row_count, columns = int(rng.integers(1, max_row_count)), {}
    for index in range(rng.integers(1, 6)):
        codes = rng.integers(rng.integers(1, 6), size=row_count)
        is_numeric = rng.random() < 0.4
        series = pd.Series(codes * 1.5 - 2 if is_numeric else np.array(list("abcde"))[codes])
        is_missing = rng.random(row_count) < has_missing * rng.choice([0, 0.2])
        columns[f"C{index}"] = series.mask(is_missing)
    class_count = class_count or rng.integers(1, 6)
    labels = np.where(rng.random(row_count) < 0.6, codes, rng.integers(9, size=row_count))
    return pd.DataFrame({**columns, "Class": [f"k{label}" for label in labels % class_count]})
