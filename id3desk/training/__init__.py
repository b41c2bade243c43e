"""Tree induction: split criteria, split search, refinement and pruning."""
